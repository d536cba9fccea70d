#!/usr/bin/env python3
"""Checks that two builds of heed train the same weights, bit for bit, and translate alike with them.

Run it after a change that should alter no result. Both builds must come from one compiler. Each case trains a tiny
model on the bundled corpus; the cases cover every architecture, both optimisers, resuming, fine-tuning, averaging,
several ranks, and the names that `heed compare` gives its runs.
"""

import argparse
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

DATA = Path(__file__).resolve().parent.parent / "data"
SCORES = ["dot", "bilinear", "additive", "product", "minus", "multiway", "none", "distance"]
RNN = "model.encoder.type=rnn model.decoder.type=rnn"
LSTM = f"{RNN} model.encoder.cell=lstm model.decoder.cell=lstm model.encoder.layers=2 model.decoder.layers=2"
ARCHITECTURES = {
    "transformer": "",
    "post-norm": "model.norm=post model.positions=learned model.max_positions=8 model.tie_embeddings=none "
    "model.encoder.activation=gelu model.decoder.activation=swish",
    "shifted": "model.encoder.token_shift=true model.decoder.token_shift=true model.positions=none "
    "model.encoder.self_attention.radius=2 model.decoder.self_attention.radius=3",
    "gru": RNN,
    "lstm": f"{LSTM} model.decoder.heads=2 model.decoder.attention.query=previous",
    "cnn": "model.encoder.type=cnn model.encoder.dilation=2",
    "hybrid": "model.decoder.type=rnn model.decoder.attention.window=predictive model.decoder.attention.half_width=3",
}
VARIANTS = {
    **{f"{name}-muon": settings for name, settings in ARCHITECTURES.items()},
    **{f"{name}-adam": f"{settings} training.optimizer=adam" for name, settings in ARCHITECTURES.items()},
    **{f"rnn-{score}": f"{RNN} model.decoder.attention.score={score}" for score in SCORES},
    **{
        f"self-{score}": f"model.decoder.self_attention.score={score} model.decoder.attention.score={score}"
        for score in ["dot", "additive", "multiway"]
    },
    "monotonic": f"{RNN} model.decoder.attention.window=monotonic model.decoder.attention.score=scaled_dot",
    "sharded": "training.shard_tokens=64 training.average_share=0.5 tokenizer.sampling=0.1 model.word_dropout=0.1",
}


@dataclass
class Build:
    """One binary, and the folder in which it does one case."""

    binary: Path
    folder: Path
    settings: str = ""

    def run(self, *arguments: str, ranks: int = 1) -> str:
        launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", str(ranks)] if ranks > 1 else []
        starts_a_run = arguments[0] in ("train", "compare") and "--resume" not in arguments
        own = [f"--set={setting}" for setting in self.settings.split() if starts_a_run]
        command = [*launcher, str(self.binary), *arguments, *own]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        if done.returncode != 0:
            sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
        return done.stdout

    def train(self, settings: str, *arguments: str, ranks: int = 1) -> None:
        overrides = [part for setting in settings.split() for part in ("--set", setting)]
        self.run("train", "config.json", "--threads", str(2 // ranks), *overrides, *arguments, ranks=ranks)

    def result(self, model: str = "model") -> list[str]:
        """Returns a digest of the weights, and the translations with their scores in both precisions."""
        options = ["-i", "valid.en", "--threads", "1", "--beam", "3", "--format", "jsonl"]
        options += ["--verbatim"] if "--verbatim" in self.run("translate", "--help") else []
        return [
            hashlib.sha256((self.folder / model / "model.safetensors").read_bytes()).hexdigest(),
            *(self.run("translate", model, *options, "--precision", precision) for precision in ["float32", "int8"]),
        ]


# A case is given the build under test, and the older build in the same folder.
Case = Callable[[Build, Build], list[str]]


def trained(settings: str, ranks: int = 1) -> Case:
    def case(build: Build, _: Build) -> list[str]:
        build.train(settings, ranks=ranks)
        return build.result()

    return case


def resumed(settings: str) -> Case:
    """The older build starts the run. The other resumes it twice, and averages checkpoints of both builds."""

    def case(build: Build, older: Build) -> list[str]:
        older.train(settings, "--stop-after", "4")
        build.train(settings, "--resume", "--stop-after", "8")
        build.train(settings, "--resume")
        build.run("average", "model", "--out", "mean")
        return build.result() + build.result("mean")

    return case


def fine_tuned(build: Build, older: Build) -> list[str]:
    older.train("output=base")
    build.train('training.init_from=base training.freeze=["encoder"] training.learning_rate=0.003')
    return build.result()


def compared(build: Build, _: Build) -> list[str]:
    vary = ["--vary", "model.decoder.type=transformer,rnn", "--seeds", "1", "--threads", "2"]
    build.run("compare", "config.json", *vary, "--out", "study")
    return sorted(path.name for path in (build.folder / "study/runs").iterdir())


CASES: dict[str, Case] = {
    **{name: trained(settings) for name, settings in VARIANTS.items()},
    **{f"resume-{name}": resumed(VARIANTS[name]) for name in ["transformer-muon", "lstm-adam", "cnn-muon", "sharded"]},
    "fine-tune": fine_tuned,
    "compare": compared,
    "ranks-transformer": trained("", ranks=2),
    "ranks-rnn": trained(f"{RNN} training.optimizer=adam training.average_share=0.5", ranks=2),
}


def write_project(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, count in [("train", 400), ("valid", 6)]:
        for language in ["en", "de"]:
            lines = (DATA / f"{name}.{language}").read_text().splitlines(keepends=True)
            (folder / f"{name}.{language}").write_text("".join(lines[:count]))
    valid = {"source": "valid.en", "target": "valid.de"}
    config = {
        "output": "model",
        "data": {"train": {"source": "train.en", "target": "train.de"}, "valid": valid, "test": valid},
        "tokenizer": {"size": 300},
        "model": {"dim": 48, "dropout": 0.1, "encoder": {"layers": 2}, "decoder": {"layers": 2}},
        "training": {"batch_tokens": 400, "max_steps": 12, "metric": "loss", "keep_checkpoints": 5},
        "decoding": {"beam": 1, "max_length_ratio": 1},
    }
    (folder / "config.json").write_text(json.dumps(config))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("older", type=Path, help="the heed program to compare with, such as the last release's")
    parser.add_argument("newer", type=Path, help="the heed program to check")
    parser.add_argument("--only", default="", metavar="TEXT", help="run the cases whose names hold this text")
    parser.add_argument("--set", default="", metavar="'KEY=VALUE ...'", help="settings for the newer build's new runs")
    options = parser.parse_args()
    names = [name for name in CASES if options.only in name]
    if not names:
        parser.error(f"--only matches none of: {', '.join(CASES)}")

    failed = 0
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        folder = Path(scratch) / "project"
        older = Build(options.older.resolve(), folder)
        for name in names:
            results = []
            for build in [older, Build(options.newer.resolve(), folder, options.set)]:
                write_project(folder)
                results.append(CASES[name](build, older))
            failed += results[0] != results[1]
            print(f"{name}: {'same' if results[0] == results[1] else 'DIFFERENT'}", flush=True)
    print(f"{len(names) - failed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
