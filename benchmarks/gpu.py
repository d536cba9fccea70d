"""Checks a card, and times heed on it: training beside PyTorch, and translating beside CTranslate2.

A peer that this Python lacks is left out. Each system's best setting counts, and speeds are compared only at one
precision. The last line printed is JSON.
"""

import argparse
import importlib.util
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from workloads import MULTI30K, ROOT, SHAPES, corpus_lines, prepare_training_data

HERE = Path(__file__).parent
TORCH_PRECISIONS = {"float32": "fp32", "tf32": "tf32", "bfloat16": "bf16"}
Row = dict[str, Any]


def output_of(*command: object) -> str:
    return subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True, check=True).stdout


def train(options: argparse.Namespace, shape: str, data: Path, output: Path, changes: Mapping[str, Any]) -> None:
    files = {part: {side: f"{data}/{part}.{side}" for side in ("source", "target")} for part in ("train", "valid")}
    settings = {"output": str(output), "data": files, "tokenizer": {"model": f"{data}/tokenizer.model"}, **changes}
    overrides = [word for key, value in settings.items() for word in ("--set", f"{key}={json.dumps(value)}")]
    output_of(options.heed, "train", SHAPES[shape].config_path, "--device", options.device, "--overwrite", *overrides)


def heed_training_speed(options: argparse.Namespace, shape: str, precision: str, data: Path, output: Path) -> float:
    """The first third of the steps warms up."""
    changes = {"max_steps": 3 * options.steps, "log_every": options.steps, "precision": precision}
    train(options, shape, data, output, {f"training.{key}": value for key, value in changes.items()})
    events = map(json.loads, (output / "metrics.jsonl").read_text().splitlines())
    steps = {event["step"]: event for event in events if event["event"] == "train"}
    first, last = steps[options.steps], steps[3 * options.steps]
    return float((last["tokens"] - first["tokens"]) / (last["seconds"] - first["seconds"]))


def torch_training_speed(options: argparse.Namespace, shape: str, precision: str, data: Path) -> float | None:
    command = [sys.executable, options.baseline, "--spm", data / "tokenizer.model", "--shape", shape]
    command += ["--train", data / "train.source", data / "train.target", "--precision", TORCH_PRECISIONS[precision]]
    speeds = []
    for mode in options.torch_modes:
        try:
            flags = [f"--{name}" for name in mode.split("+") if name != "eager"]
            speeds.append(float(json.loads(output_of(*command, *flags).splitlines()[-1])["tokens_per_second"]))
        except subprocess.CalledProcessError:
            print(f"PyTorch failed on {shape} as {mode}", file=sys.stderr)
    return max(speeds, default=None)


def words_a_second(command: Sequence[object], lines: list[str]) -> float:
    """The first line is answered before the clock starts, so loading does not count."""
    environment = {**os.environ, "PYTHONPATH": str(HERE), "PYTHONUTF8": "1"}
    pipe = subprocess.PIPE
    with subprocess.Popen(list(map(str, command)), stdin=pipe, stdout=pipe, env=environment) as process:
        assert process.stdin and process.stdout
        process.stdin.write(f"{lines[0]}\n".encode())
        process.stdin.flush()
        process.stdout.readline()
        start = time.perf_counter()
        answer, _ = process.communicate("".join(f"{line}\n" for line in lines).encode())
        seconds = time.perf_counter() - start
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return len(answer.split()) / seconds


def row(task: str, precision: str, heed: float, peer: float | None) -> Row:
    ratio = f"{peer:12,.0f} for the peer, a ratio of {heed / peer:.2f}" if peer else "and no peer"
    print(f"{task:16}{precision:9}{heed:12,.0f} a second for heed, {ratio}", flush=True)
    return {"task": task, "precision": precision, "heed": heed, "peer": peer}


def has_peer(package: str, test: str) -> bool:
    found = importlib.util.find_spec(package) and importlib.util.find_spec("sentencepiece")
    if (
        found
        and subprocess.run(
            [sys.executable, "-c", f"import {package}; assert {test}"], capture_output=True, check=False
        ).returncode
        == 0
    ):
        return True
    print(f"{package} is left out: it or sentencepiece is not installed, or it cannot use this device", file=sys.stderr)
    return False


def measure_decoding(options: argparse.Namespace, data: Path, scratch: Path) -> list[Row]:
    model, export = scratch / "decoding", scratch / "export"
    recipe = {"max_steps": 10 * options.steps, "optimizer": "muon", "learning_rate": 0.004, "weight_decay": 0.1}
    train(options, "small", data, model, {f"training.{key}": value for key, value in recipe.items()})
    output_of(options.heed, "export", model, "--out", export)
    lines = list(itertools.islice(itertools.cycle(corpus_lines(MULTI30K, "raw/val")[0]), 100 * options.steps))
    device = options.device.split(":")[0]
    with_peer = has_peer("ctranslate2", f"ctranslate2.get_supported_compute_types({device!r})")
    rows = []
    for precision in (name for name in options.precisions if name != "tf32"):
        flags = ["--device", options.device, "--precision", precision, "--beam", 4, "--verbatim"]
        own = words_a_second([options.heed, "translate", model, *flags], lines)
        settings = {"precision": precision, "beam": 4, "prefix": "", "threads": 1, "workers": 2, "device": device}
        driver = [sys.executable, "-m", "drivers.ctranslate2_decoding", model, export, "bulk"]
        peers = [
            words_a_second([*driver, json.dumps(settings | {"batch": size})], lines)
            for size in (128, 1024)
            if with_peer
        ]
        rows.append(row("translate small", precision, own, max(peers, default=None)))
    return rows


def main() -> None:
    shapes, modes = ["tiny", "small", "rnn", "base"], ["eager", "graphs", "compile", "compile+graphs"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--shapes", nargs="*", choices=shapes, default=shapes)
    parser.add_argument("--precisions", nargs="+", choices=TORCH_PRECISIONS, default=["tf32", "bfloat16", "float32"])
    parser.add_argument("--torch-modes", nargs="*", choices=modes, default=["graphs", "compile+graphs"])
    parser.add_argument("--steps", type=int, default=100, help="twice as many are timed")
    parser.add_argument("--no-decoding", action="store_true")
    parser.add_argument("--heed", type=Path, default=ROOT / "build/heed", help="the binary")
    parser.add_argument("--baseline", type=Path, default=HERE / "torch_gpu_baseline.py")
    options = parser.parse_args()
    check = subprocess.run([options.heed, "info", "--check-device", options.device], check=False)
    if check.returncode != 0:
        sys.exit(check.returncode)
    # All shapes share one tokenizer of 8,000 pieces.
    data = prepare_training_data(SHAPES["tiny"], ROOT / "runs/benchmark-gpu")
    with_torch = options.device.startswith("cuda") and has_peer("torch", "torch.cuda.is_available()")
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for shape, precision in itertools.product(options.shapes, options.precisions):
            own = heed_training_speed(options, shape, precision, data, Path(scratch, "model"))
            rows.append(
                row(
                    f"train {shape}",
                    precision,
                    own,
                    torch_training_speed(options, shape, precision, data) if with_torch else None,
                )
            )
        rows += [] if options.no_decoding else measure_decoding(options, data, Path(scratch))
    print(json.dumps(rows))


if __name__ == "__main__":
    main()
