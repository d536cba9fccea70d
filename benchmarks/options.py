"""The command line of scripts/benchmark. Run by itself, this checks the options and prints that of --python."""

import argparse
import os
from collections.abc import Callable, Sequence
from pathlib import Path

from variants import VARIANTS
from workloads import ROOT, SHAPES

HEED_SYSTEMS = ["heed", "heed-1-thread", "heed-bfloat16", "heed-other"]
TRAINING_SYSTEMS = [*HEED_SYSTEMS, "pytorch", "pytorch-compiled", "joeynmt", "marian"]
SYSTEMS = [*TRAINING_SYSTEMS, "ctranslate2"]


def add_list(parser: argparse.ArgumentParser, flag: str, names: Sequence[str], default: Sequence[str] = ()) -> None:
    def chosen(text: str) -> list[str]:
        if not set(text.split(",")) <= set(names):
            raise argparse.ArgumentTypeError(f"choose from {','.join(names)}")
        return list(dict.fromkeys(text.split(",")))

    text = f"any of {','.join(names)} (default: {','.join(default) or 'all'})"
    parser.add_argument(flag, type=chosen, default=list(default or names), metavar="A,B", help=text)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it must be at least 1")
    return int(text)


def existing(inside: str = "") -> Callable[[str], Path]:
    def check(text: str) -> Path:
        if not Path(text, inside).is_file():
            raise argparse.ArgumentTypeError(f"there is no file {Path(text, inside)}")
        return Path(text).absolute()

    return check


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/benchmark", description="Times heed and its peers, in turn.")
    add = parser.add_argument
    add_list(parser, "--suites", ["training", "decoding", "variants"], ["training", "decoding"])
    add_list(parser, "--systems", SYSTEMS)
    add("--repeats", type=positive, default=3, help="runs of each system (default: 3)")
    add("--threads", type=positive, default=len(os.sched_getaffinity(0)), help="default: every core")
    add("--heed", type=existing(), default=ROOT / "build/heed", metavar="BINARY", help="default: build/heed")
    add("--other-heed", type=existing(), metavar="BINARY", help="a second build to time, as the system heed-other")
    add("--python", type=existing(), help="an interpreter that has the peers, in place of .venv-benchmark")
    add("--work", type=Path, default=ROOT / "runs/benchmark", metavar="FOLDER", help="for caches and logs")
    add("--json", type=Path, metavar="FILE", help="where the results go (default: results.json in --work)")

    add_list(parser, "--shapes", list(SHAPES), ["tiny", "small", "rnn"])
    add_list(parser, "--variants", list(VARIANTS))
    add("--steps", type=positive, help="timed updates in a run (default: by shape, 20 for tiny)")
    add(
        "--baseline",
        type=existing(),
        default=ROOT / "benchmarks/torch_baseline.py",
        metavar="FILE",
        help="the PyTorch trainer to time (default: benchmarks/torch_baseline.py)",
    )

    add(
        "--model",
        type=existing("config.json"),
        action="append",
        default=[],
        metavar="FOLDER",
        help="to decode with; repeatable",
    )
    add_list(parser, "--precisions", ["float32", "int8"])
    add_list(parser, "--modes", ["bulk", "single", "busy"])
    add("--source", type=existing(), metavar="FILE", help="sentences to decode (default: Multi30k's test set)")
    add("--reference", type=existing(), metavar="FILE", help="their translations, for BLEU")
    add("--source-prefix", default="", metavar="TEXT", help="a prompt before each sentence, as T5 needs")
    add("--sentences", type=positive, help="how many to decode (default: by the model's size and the mode)")
    add("--beam", type=positive, default=4, help="default: 4")
    add("--retune", action="store_true", help="search for CTranslate2's best settings again")

    options = parser.parse_args()
    if bool(options.source) != bool(options.reference):
        parser.error("give --source and --reference together")
    if options.suites == ["decoding"] and not options.model:
        parser.error("decoding needs --model FOLDER")
    options.work = options.work.absolute()
    options.json = options.json or options.work / "results.json"
    return options


if __name__ == "__main__":
    print(parse_options().python or "")
