"""Runs the suites that the options select, and reports them as Markdown tables and as JSON."""

import json
import re
import subprocess
import sys
from argparse import Namespace
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import decoding
import training
from options import parse_options
from processes import Command, RunFailed, note, output_of
from workloads import ROOT

# A row's key, its heading, and its format.
COLUMNS = [
    ("shape", "Shape", "{}"),
    ("model", "Model", "{}"),
    ("precision", "Precision", "{}"),
    ("mode", "Mode", "{}"),
    ("sentences", "Sentences", "{:,}"),
    ("system", "System", "{}"),
    ("tokens_per_second", "Tokens/s", "{:,.0f}"),
    ("range", "Range", "{0[0]:,.0f}-{0[1]:,.0f}"),
    ("speed_ratio", "Speed ratio", "{:.2f}"),
    ("over", "Over", "{}"),
    ("percent_of_peak", "Of FMA peak", "{:.0f}%"),
    ("thread_scaling", "Over one thread", "{:.2f}"),
    ("over_float32", "Over float32", "{:.2f}"),
    ("busy_delay", "Delay over idle", "{:.2f}"),
    ("bleu", "BLEU", "{:.2f}"),
    ("peak_mib", "Peak MiB", "{:,.0f}"),
    ("memory_ratio", "Memory ratio", "{:.2f}"),
    ("first_seconds", "First line, s", "{:.3f}"),
    ("other_seconds", "Not training, s", "{:.2f}"),
    ("seconds", "Seconds", "{:.1f}"),
    ("failure", "Failure", "{}"),
]
CAPTIONS = {
    "training": "Training: medians. Speed is over the faster PyTorch run, and memory over the leaner.",
    "decoding": "Decoding: medians. Ratios are over the peer in the same group.",
    "variants": "Training `small` with each attention variant: medians.",
}


def table(rows: list[dict[str, Any]]) -> str:
    columns = [
        [heading, *(style.format(row[key]) if key in row else "" for row in rows)]
        for key, heading, style in COLUMNS
        if any(key in row for row in rows)
    ]
    widths = [max(map(len, column)) for column in columns]
    header, *body = zip(*columns, strict=True)
    lines = [header, tuple("-" * width for width in widths), *body]
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)


def fma_peak(options: Namespace) -> float:
    command = Command([ROOT / "build/benchmarks/fma_peak", options.threads])
    return max(float(output_of(command, options.work / "logs/fma_peak.log")[0]) for _ in range(options.repeats))


def describe_machine(options: Namespace) -> dict[str, Any]:
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    peers = {"torch", "joeynmt", "pymarian", "ctranslate2"}
    return {
        "cpu": cpu[1] if cpu else "unknown CPU",
        "threads": options.threads,
        "fma_peak_gflops": fma_peak(options),
        "versions": {package.name: package.version for package in distributions() if package.name in peers},
    }


def main() -> int:
    options = parse_options()
    idle = {"heed-other": not options.other_heed, "heed-1-thread": options.threads == 1}
    options.systems = [system for system in options.systems if not idle.get(system)]
    (options.work / "logs").mkdir(parents=True, exist_ok=True)
    machine = describe_machine(options)
    suites: dict[str, list[dict[str, Any]]] = {"training": [], "decoding": [], "variants": []}
    try:
        if "training" in options.suites:
            for shape in options.shapes:
                suites["training"] += training.measure_shape(shape, options)
                # A busy spell would lower the peak, and so flatter every share of it.
                machine["fma_peak_gflops"] = max(machine["fma_peak_gflops"], fma_peak(options))
                training.add_shares_of_peak(suites["training"], machine["fma_peak_gflops"], options.threads)
        if "decoding" in options.suites:
            if not options.model:
                note("Decoding is left out: name trained models with --model.")
            for model in options.model:
                suites["decoding"] += decoding.measure_model(model, options)
        if "variants" in options.suites:
            suites["variants"] = training.measure_variants(options)
    finally:  # What was measured before a failure or Ctrl-C is kept.
        print("{cpu}, {threads} threads, FMA peak {fma_peak_gflops:.0f} GFLOP/s".format(**machine))
        print(", ".join(f"{name} {version}" for name, version in sorted(machine["versions"].items())))
        for name, rows in suites.items():
            if rows:
                print(f"\n{CAPTIONS[name]}\n\n{table(rows)}")
        options.json.parent.mkdir(parents=True, exist_ok=True)
        options.json.write_text(json.dumps({"machine": machine, **suites}, indent=1) + "\n")
        note(f"\nEach run's figures are in {options.json}")
    return int(any("failure" in row for rows in suites.values() for row in rows))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (RunFailed, subprocess.CalledProcessError, OSError) as error:
        sys.exit(f"benchmark: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
