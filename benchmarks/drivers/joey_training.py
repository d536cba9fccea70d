"""Trains with JoeyNMT's own loop, and prints its speed as JSON. Argument: JOB."""

import json
import time
from pathlib import Path
from typing import Any

import sentencepiece
import torch
from joeynmt import training

from drivers.job import WARM_UP_STEPS, Job
from drivers.joey_model import joey_model_config
from workloads import read_lines


def write_pieces(job: Job) -> dict[str, Any]:
    """Tokenises the text beforehand, which JoeyNMT would do inside its timed loop. Returns its data settings."""
    tokenizer = sentencepiece.SentencePieceProcessor(job.tokenizer)
    vocabulary = Path(job.scratch, "vocabulary.txt")
    vocabulary.write_text("".join(f"{tokenizer.id_to_piece(i)}\n" for i in range(tokenizer.vocab_size())))
    for name in ("train.source", "train.target", "valid.source", "valid.target"):
        sentences = tokenizer.encode(read_lines(Path(job.data, name)), out_type=str)
        Path(job.scratch, name).write_text("".join(" ".join(pieces) + "\n" for pieces in sentences))
    side = {"level": "word", "voc_file": str(vocabulary)}
    return {
        "dataset_type": "plain",
        "train": f"{job.scratch}/train",
        "dev": f"{job.scratch}/valid",
        "src": side | {"lang": "source"},
        "trg": side | {"lang": "target"},
    }


def joey_config(job: Job) -> dict[str, Any]:
    settings = job.config["training"]
    return {
        "name": "benchmark",
        "model_dir": job.scratch,
        "use_cuda": False,
        "data": write_pieces(job),
        "model": joey_model_config(job.config["model"]),
        "testing": {},
        "training": {
            # JoeyNMT does not sort by length, and counts padding, which fills half of such a batch.
            "batch_type": "token",
            "batch_size": settings["batch_tokens"],
            "batch_multiplier": 2,
            "normalization": "tokens",
            "learning_rate": settings["learning_rate"],
            "scheduling": "exponential",
            "label_smoothing": settings["label_smoothing"],
            "clip_grad_norm": settings["clip_norm"],
            "updates": WARM_UP_STEPS + job.steps,
            "logging_freq": 1,
            "validation_freq": 10**9,
        },
    }


def main() -> None:
    job = Job.from_command_line()
    torch.set_flush_denormal(True)
    marks: list[tuple[int, float]] = []
    # JoeyNMT calls this after each update.
    training.TrainManager._log_scores = lambda self, *_: marks.append((self.stats.total_tokens, time.perf_counter()))
    training.train(rank=0, world_size=None, cfg=joey_config(job), skip_test=True)
    (first_tokens, start), (last_tokens, end) = marks[WARM_UP_STEPS - 1], marks[-1]
    tokens = last_tokens - first_tokens
    print(json.dumps({"tokens_per_second": tokens / (end - start), "tokens_per_step": tokens / job.steps}))


if __name__ == "__main__":
    main()
