"""Runs the PyTorch baseline's own main() on any shape, as it is or compiled. Arguments: JOB BASELINE MODE."""

import importlib
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch

from drivers.job import Job


def build_model(baseline: Any, job: Job) -> Any:
    shape, vocabulary = job.config["model"], job.config["tokenizer"]["size"]
    stack = shape["encoder"]
    if stack["type"] == "rnn":
        return baseline.Rnn(vocabulary, shape["dim"], shape["dropout"])
    model = baseline.Transformer(vocabulary, stack["layers"], shape["dim"], stack["ffn_dim"], shape["dropout"])
    for module in model.modules():
        if isinstance(module, baseline.Attention):
            module.heads = stack["heads"]
    return model


def compile_parts(baseline: Any, model: Any) -> None:
    """Compiles the blocks and the loss. The RNN's time loop stays eager: it would be compiled again for each length."""
    for module in model.modules():
        if isinstance(module, baseline.Block):
            module.compile(dynamic=True)
    fused_loss = torch.compile(baseline.F.cross_entropy, dynamic=True)
    baseline.F = SimpleNamespace(**(vars(baseline.F) | {"cross_entropy": fused_loss}))


def main() -> None:
    job, path, mode = Job.from_command_line(), Path(sys.argv[2]), sys.argv[3]
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(path.parent))  # First, or our own baseline would hide a copy with the same name.
    baseline: Any = importlib.import_module(path.stem)
    model = build_model(baseline, job)
    baseline.build = lambda *_, **__: model
    sys.argv[1:] = ["--spm", job.tokenizer, "--train", *job.train_files, "--steps", str(job.steps)]
    sys.argv += ["--batch-tokens", str(job.config["training"]["batch_tokens"])]
    if mode == "compiled":
        compile_parts(baseline, model)
        baseline.main()  # Meets the same batches as the next call, so that no compiling falls into the timed one.
    baseline.main()


if __name__ == "__main__":
    main()
