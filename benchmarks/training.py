"""The training suite: target tokens a second, end-of-sentence included and padding not, after a warm-up."""

import importlib.util
import json
import re
import tempfile
import time
from argparse import Namespace
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from drivers.job import WARM_UP_STEPS, Job
from options import TRAINING_SYSTEMS
from processes import KEEP_FREED_MEMORY, Command, Figures, RunFailed, driver, note, output_of, take_turns
from variants import VARIANTS
from workloads import SHAPES, Shape, prepare_training_data


def run_heed(binary: Path, shape: Shape, job: Job, log: Path, changes: Mapping[str, Any]) -> Figures:
    data: dict[str, Any] = {
        split: {side: f"{job.data}/{split}.{side}" for side in ("source", "target")} for split in ("train", "valid")
    }
    settings = {
        "output": f"{job.scratch}/model",
        "data": data | {"cache": f"{job.scratch}/cache", "max_length_ratio": 1000},
        "tokenizer": {"model": job.tokenizer},
        "training.max_steps": WARM_UP_STEPS + job.steps,
        "training.log_every": 1,
        **changes,
    }
    overrides = [word for key, value in settings.items() for word in ("--set", f"{key}={json.dumps(value)}")]
    start = time.perf_counter()
    _, peak = output_of(Command([binary, "train", shape.config_path, "--threads", job.threads, *overrides]), log)
    wall = time.perf_counter() - start
    events = map(json.loads, Path(job.scratch, "model/metrics.jsonl").read_text().splitlines())
    steps = {event["step"]: event for event in events if event["event"] == "train"}
    first, last = steps[WARM_UP_STEPS], steps[WARM_UP_STEPS + job.steps]
    return {
        "tokens_per_second": (last["tokens"] - first["tokens"]) / (last["seconds"] - first["seconds"]),
        "peak_mib": peak,
        # Launch, reading and encoding the corpus, the last validation and saving: a bound on the time to start.
        "other_seconds": wall - last["seconds"],
    }


def run_python_peer(command: Command, log: Path) -> Figures:
    output, peak = output_of(command, log)
    return {**json.loads(output.splitlines()[-1]), "peak_mib": peak}


def run_marian(job: Job, log: Path) -> Figures:
    _, peak = output_of(driver("marian_training", 1, job.to_json(), **KEEP_FREED_MEMORY), log)
    # Marian reports each update on stderr, as "Cost 9.1 * TOKENS @ ... : Time SECONDS".
    updates = re.findall(r"Cost \S+ \* ([\d,]+) @ .* Time ([\d.]+)s", log.read_text())[WARM_UP_STEPS:]
    if len(updates) != job.steps:
        raise RunFailed(f"{log} does not report {job.steps} timed updates")
    tokens = sum(int(count.replace(",", "")) for count, _ in updates)
    seconds = sum(float(taken) for _, taken in updates)
    return {"tokens_per_second": tokens / seconds, "tokens_per_step": tokens / job.steps, "peak_mib": peak}


def run_system(
    system: str, shape_name: str, data: Path, options: Namespace, changes: Mapping[str, Any] | None = None
) -> Figures:
    """`changes` are config keys for heed."""
    shape, log = SHAPES[shape_name], options.work / f"logs/{shape_name}-{system}.log"
    threads = 1 if system == "heed-1-thread" else options.threads
    with tempfile.TemporaryDirectory(dir=options.work) as scratch:
        job = Job(shape.settings(), str(data), scratch, options.steps or shape.steps, threads)
        if system == "heed-bfloat16":
            changes = {"training.precision": "bfloat16"}
        if system.startswith("heed"):
            return run_heed(
                options.other_heed if system == "heed-other" else options.heed, shape, job, log, changes or {}
            )
        if system == "marian":
            return run_marian(job, log)
        if system == "joeynmt":
            return run_python_peer(driver("joey_training", threads, job.to_json(), **KEEP_FREED_MEMORY), log)
        mode = "compiled" if system == "pytorch-compiled" else "eager"
        cache = str(options.work / "torch-compile")
        command = driver(
            "pytorch_training", threads, job.to_json(), options.baseline, mode, TORCHINDUCTOR_CACHE_DIR=cache
        )
        return run_python_peer(command, log)


def obstacle(system: str, shape_name: str) -> str | None:
    package = {"pytorch": "torch", "joeynmt": "joeynmt", "marian": "pymarian"}.get(system.split("-")[0])
    if package and not importlib.util.find_spec(package):
        return f"{package} is not installed"
    if system == "marian" and shape_name == "rnn":
        return "its RNN has another cell"
    if system == "heed-bfloat16" and "bf16" not in Path("/proc/cpuinfo").read_text():
        return "this CPU has no instructions for it"
    return None


def add_shares_of_peak(rows: list[dict[str, Any]], peak_gflops: float, threads: int) -> None:
    for row in (row for row in rows if "failure" not in row and row["system"] != "heed-bfloat16"):
        own_peak = peak_gflops / threads if row["system"] == "heed-1-thread" else peak_gflops
        row["percent_of_peak"] = row["tokens_per_second"] * SHAPES[row["shape"]].mflop_per_token / own_peak / 10


def add_ratios(rows: list[dict[str, Any]]) -> None:
    measured = [row for row in rows if "failure" not in row]
    baselines = [row for row in measured if row["system"].startswith("pytorch")]
    baseline = max(baselines, key=lambda row: row["tokens_per_second"], default=None)
    speeds = {row["system"]: row["tokens_per_second"] for row in measured}
    for row in measured:
        if baseline:
            row["speed_ratio"] = row["tokens_per_second"] / baseline["tokens_per_second"]
            # Against the leaner baseline, so that the compiler's memory does not flatter the others.
            row["memory_ratio"] = row["peak_mib"] / min(other["peak_mib"] for other in baselines)
        if row["system"] == "heed" and "heed-1-thread" in speeds:
            row["thread_scaling"] = speeds["heed"] / speeds["heed-1-thread"]
        if row["system"] == "heed-bfloat16" and "heed" in speeds:
            row["over_float32"] = speeds["heed-bfloat16"] / speeds["heed"]


def measure_shape(shape_name: str, options: Namespace) -> list[dict[str, Any]]:
    data = prepare_training_data(SHAPES[shape_name], options.work)
    systems = {}
    for system in TRAINING_SYSTEMS:
        if system not in options.systems:
            continue
        if reason := obstacle(system, shape_name):
            note(f"{shape_name}, {system} is left out: {reason}")
        else:
            systems[system] = partial(run_system, system, shape_name, data, options)
    rows = take_turns(shape_name, systems, options.repeats)
    add_ratios(rows)
    return [row | {"shape": shape_name} for row in rows]


def add_twin_ratios(rows: list[dict[str, Any]]) -> None:
    speeds = {row["system"]: row["tokens_per_second"] for row in rows if "failure" not in row}
    for row in rows:
        twin = VARIANTS[row["system"]].twin
        if row["system"] in speeds and twin in speeds:
            row |= {"over": twin, "speed_ratio": speeds[row["system"]] / speeds[twin]}


def measure_variants(options: Namespace) -> list[dict[str, Any]]:
    data = prepare_training_data(SHAPES["small"], options.work)
    wanted = {*options.variants, *(VARIANTS[name].twin for name in options.variants)}
    systems = {
        name: partial(run_system, "heed", "small", data, options, variant.settings)
        for name, variant in VARIANTS.items()
        if name in wanted
    }
    rows = take_turns("small", systems, options.repeats)
    add_twin_ratios(rows)
    return rows
