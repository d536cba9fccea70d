"""What the drivers are told, and how the decoding ones talk."""

import json
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

# As in the PyTorch baseline.
WARM_UP_STEPS = 3


@dataclass
class Job:
    """A training run."""

    # heed's config for the shape.
    config: Any
    data: str
    scratch: str
    steps: int
    threads: int

    @property
    def tokenizer(self) -> str:
        return f"{self.data}/tokenizer.model"

    @property
    def train_files(self) -> list[str]:
        return [f"{self.data}/train.source", f"{self.data}/train.target"]

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @staticmethod
    def from_command_line() -> "Job":
        return Job(**json.loads(sys.argv[1]))


def tokenizer_path(model: Path, side: str) -> str:
    own = model / f"{side}.model"
    return str(own if own.is_file() else model / "tokenizer.model")


def serve(translate: Callable[[list[str]], list[str]], mode: str) -> None:
    """Answers the first line at once, and the others all together (bulk) or one by one (single)."""
    while line := sys.stdin.readline():
        print(*translate([line.strip()]), flush=True)
        if mode == "bulk":
            print(*translate([line.strip() for line in sys.stdin]), sep="\n", flush=True)


def batches_by_length(sentences: list[list[str]], size: int) -> list[list[int]]:
    """Indices into `sentences`, longest first."""
    order = sorted(range(len(sentences)), key=lambda index: -len(sentences[index]))
    return [order[start : start + size] for start in range(0, len(order), size)]
