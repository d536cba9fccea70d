"""Trains each attention variant, and each encoder with each decoder, to reverse sequences. Prints BLEU on unseen ones.

    python benchmarks/reversal.py [--steps N] [--only NAME...]

All that it does not set is heed's default. The exit status is 1 if a model stays below --least-bleu.
"""

import argparse
import json
import random
import string
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

RNN_SCORES = "dot scaled_dot bilinear additive concat product minus multiway distance cosine coverage location"
Settings = dict[str, Any]


def rnn(**attention: Any) -> Settings:
    return {"encoder": {"type": "rnn"}, "decoder": {"type": "rnn", "attention": attention}}


def transformer(**stack: Any) -> Settings:
    return {"encoder": {"layers": 2, **stack}, "decoder": {"layers": 2, **stack}}


def every_attention(**attention: Any) -> Settings:
    settings = transformer(self_attention=attention)
    settings["decoder"]["attention"] = attention
    return settings


MODELS: dict[str, Settings] = {
    **{score: rnn(score=score) for score in RNN_SCORES.split()},
    # Without the projections of heads, an RNN's bounded vectors are too alike for linear attention to tell apart.
    "linear": {"encoder": {"type": "rnn"}, "decoder": {"type": "rnn", "heads": 2, "attention": {"score": "linear"}}},
    "formula": rnn(formula="project(tanh(linear(q) + linear(k)))"),
    **{
        f"{encoder}-{decoder}": {"encoder": {"type": encoder}, "decoder": {"type": decoder}}
        for encoder in ("transformer", "rnn", "cnn")
        for decoder in ("transformer", "rnn")
    },
    # The rest are Transformers of two layers a side.
    **{name: {"positions": name, **transformer()} for name in ("rotary", "alibi", "relative")},
    **{f"self-{name}": every_attention(score=name) for name in ("cosine", "linear")},
    "self-formula": every_attention(formula="dot(q, k) / sqrt(d) - param(0.01) * abs(i - j)"),
    **{name: every_attention(normalizer=name) for name in ("sparsemax", "entmax15", "sigmoid")},
    "temperature": every_attention(temperature=0.5),
    "dropout": every_attention(dropout=0.1),
    "gate": every_attention(gate=True),
    "kv_heads": transformer(kv_heads=2),
    "head_dim": transformer(head_dim=24),
    "rms": {"norm_type": "rms", **transformer()},
    **{name: transformer(activation=name) for name in ("swiglu", "geglu")},
}


def write_data(folder: Path, shortest: int, longest: int, training_pairs: int) -> dict[str, dict[str, str]]:
    """Returns the config's `data`. No sequence comes twice, within a part or across them."""
    generator = random.Random(1)
    seen: set[tuple[str, ...]] = set()
    data = {}
    for part, count in {"test": 200, "valid": 50, "train": training_pairs}.items():
        sequences: list[tuple[str, ...]] = []
        while len(sequences) < count:
            symbols = tuple(generator.choices(string.ascii_lowercase, k=generator.randint(shortest, longest)))
            if symbols not in seen:
                seen.add(symbols)
                sequences.append(symbols)
        data[part] = {"source": f"{part}.forwards", "target": f"{part}.backwards"}
        for name, direction in zip(data[part].values(), (1, -1), strict=True):
            (folder / name).write_text("".join(" ".join(symbols[::direction]) + "\n" for symbols in sequences))
    return data


def run_heed(options: argparse.Namespace, *arguments: str | Path) -> str:
    threads = ["--threads", str(options.threads)] if options.threads else []
    done = subprocess.run([options.heed, *arguments, *threads], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"heed {arguments[0]} failed:\n{done.stderr}")
    return done.stdout


def bleu_of(name: str, folder: Path, data: dict[str, dict[str, str]], options: argparse.Namespace) -> float:
    config = {
        "output": name,
        "data": data,
        "tokenizer": {"type": "word"},
        # Reversing is a task of absolute positions, which the default's encoder lacks.
        "model": {"dim": 64, "positions": "sinusoidal", **MODELS[name]},
        "training": {"max_steps": options.steps, "batch_tokens": 512},
        "text": {"verbatim": True},
    }
    path = folder / f"{name}.json"
    path.write_text(json.dumps(config))
    run_heed(options, "train", path, *(f"--set={setting}" for setting in options.set))
    return float(json.loads(run_heed(options, "evaluate", path, "--json"))["bleu"])


def parse_options(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--heed", type=Path, default=Path(__file__).parents[1] / "build" / "heed", help="the binary")
    parser.add_argument(
        "--only", nargs="+", choices=list(MODELS), default=list(MODELS), metavar="NAME", help="%(choices)s"
    )
    parser.add_argument("--steps", type=int, default=3000)
    parser.add_argument(
        "--longest", type=int, default=14, choices=range(4, 101), metavar="N", help="symbols a sequence"
    )
    parser.add_argument("--least-bleu", type=float, default=90)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="as in heed train")
    options = parser.parse_args(arguments)
    if not options.heed.is_file():
        parser.error(f"{options.heed} is not there: build heed, or name it with --heed")
    options.heed = options.heed.resolve()
    return options


def main(arguments: list[str]) -> int:
    options = parse_options(arguments)
    print("| Model | BLEU | Seconds |\n|---|---:|---:|")
    scores = []
    with tempfile.TemporaryDirectory() as folder:
        data = write_data(Path(folder), 4, options.longest, min(20 * options.steps, 60_000))
        for name in dict.fromkeys(options.only):
            start = time.monotonic()
            scores.append(bleu_of(name, Path(folder), data, options))
            print(f"| {name} | {scores[-1]:.1f} | {time.monotonic() - start:.0f} |", flush=True)
    return int(min(scores) < options.least_bleu)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
