"""Measures heed on pretrained models. It needs the packages of tests/requirements.txt.

python benchmarks/pretrained.py tuning T5_FOLDER    fine-tuning speed and memory, beside `transformers`
python benchmarks/pretrained.py memory              importing and running a random model of NLLB-600M's shape
"""

import argparse
import itertools
import json
import os
import string
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

from processes import KEEP_FREED_MEMORY, Command, Figures, driver, output_of, take_turns
from run import table
from training import run_python_peer
from workloads import EUROPARL, ROOT, corpus_lines

BATCH_TOKENS = 1024
PREFIX = "translate English to French: "


def tune_with_heed(options: argparse.Namespace, work: Path, rank: int) -> Figures:
    training = {"init_from": "base", "max_steps": options.steps + 1, "batch_tokens": BATCH_TOKENS, "log_every": 1}
    data = {split: {side: f"{split}.{side}" for side in ("source", "target")} for split in ("train", "valid")}
    config = {
        "output": "tuned",
        "data": {**data, "source_prefix": PREFIX},
        "training": training | {"adapter_rank": rank},
    }
    (work / "tune.json").write_text(json.dumps(config))
    _, peak = output_of(Command([options.heed, "train", work / "tune.json", "--overwrite"]), work / "heed.log")
    events = map(json.loads, (work / "tuned/metrics.jsonl").read_text().splitlines())
    first, *_, last = (event for event in events if event["event"] == "train")
    return {
        "tokens_per_second": (last["tokens"] - first["tokens"]) / (last["seconds"] - first["seconds"]),
        "peak_mib": peak,
    }


def measure_tuning(options: argparse.Namespace, work: Path) -> list[dict[str, Any]]:
    for side, lines in zip(("source", "target"), corpus_lines(EUROPARL, EUROPARL.train), strict=True):
        for split, chosen in (("train", lines[2:4002]), ("valid", lines[:2])):
            (work / f"{split}.{side}").write_text("".join(f"{line}\n" for line in chosen))
    output_of(Command([options.heed, "import", options.folder, "--out", work / "base"]), work / "import.log")
    arguments = (options.folder, work, PREFIX, options.steps, BATCH_TOKENS)
    peer = driver("transformers_tuning", len(os.sched_getaffinity(0)), *arguments, **KEEP_FREED_MEMORY)
    systems = {
        "heed": partial(tune_with_heed, options, work, 0),
        "heed, adapters of rank 16": partial(tune_with_heed, options, work, 16),
        "transformers": partial(run_python_peer, peer, work / "transformers.log"),
    }
    rows = take_turns("tuning", systems, options.repeats)
    for row in rows if not any("failure" in row for row in rows) else ():
        row["speed_ratio"] = row["tokens_per_second"] / rows[-1]["tokens_per_second"]
    return rows


def write_random_nllb(folder: Path) -> Any:
    """Writes the config and tokenizer.json of NLLB-200's distilled 600M, and returns a model with random weights."""
    import transformers

    spellings = (
        "".join(letters) for size in range(1, 5) for letters in itertools.product(string.ascii_lowercase, repeat=size)
    )
    words = (mark + word for word in spellings for mark in ("", "▁"))
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "▁", *itertools.islice(words, 255_996)]
    transformers.NllbTokenizer(vocab={piece: index for index, piece in enumerate(pieces)}).save_pretrained(folder)
    config = transformers.M2M100Config(vocab_size=256_206, max_position_embeddings=1024)
    config.save_pretrained(folder)
    return transformers.AutoModelForSeq2SeqLM.from_config(config)


def measure_memory(options: argparse.Namespace, work: Path) -> list[dict[str, Any]]:
    import torch

    rows: list[dict[str, Any]] = []

    def measure(name: str, *arguments: str | Path) -> None:
        start = time.perf_counter()
        _, peak = output_of(Command([options.heed, *arguments]), work / "heed.log")
        rows.append({"system": name, "peak_mib": peak, "seconds": time.perf_counter() - start})

    folder = work / "download"
    model = write_random_nllb(folder)
    for name in ("pytorch_model.bin", "model.safetensors"):
        if name.endswith(".bin"):
            torch.save(model.state_dict(), folder / name)
        else:
            model.half().save_pretrained(folder)
        measure(f"import {name}, {model.dtype}", "import", folder, "--out", work / "model", "--overwrite")
        rows[-1]["memory_ratio"] = rows[-1]["peak_mib"] / ((folder / name).stat().st_size / 2**20)
    (work / "source").write_text(
        "".join(f"{line.lower()}\n" for line in (ROOT / "data/test.en").read_text().splitlines()[:48])
    )
    languages = ["--source-language", "en", "--target-language", "de"]
    measure(
        "translate 48 lines, int8",
        "translate",
        work / "model",
        "-i",
        work / "source",
        "--precision",
        "int8",
        *languages,
    )
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["tuning", "memory"])
    parser.add_argument("folder", type=Path, nargs="?", help="t5-small, as downloaded")
    parser.add_argument("--heed", type=Path, default=ROOT / "build/heed", help="the binary")
    parser.add_argument("--steps", type=int, default=6, help="timed updates in a run")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    if options.what == "tuning" and not options.folder:
        parser.error("tuning needs the folder of t5-small")
    with tempfile.TemporaryDirectory() as work:
        print(table((measure_tuning if options.what == "tuning" else measure_memory)(options, Path(work))))


if __name__ == "__main__":
    main()
