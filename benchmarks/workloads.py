"""The model shapes, and the text and tokenizers that every system is given."""

import gzip
import json
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[1]


class Corpus(NamedTuple):
    name: str
    train: str
    languages: tuple[str, str]


class Shape(NamedTuple):
    config: str
    corpus: Corpus
    steps: int
    # Six times the weights that a target token passes through.
    mflop_per_token: float

    @property
    def config_path(self) -> Path:
        return ROOT / f"configs/benchmark/{self.config}.json"

    def settings(self) -> Any:
        lines = self.config_path.read_text().splitlines()
        return json.loads("\n".join(line for line in lines if not line.lstrip().startswith("//")))


MULTI30K = Corpus("multi30k", "raw/train", ("en", "de"))
EUROPARL = Corpus("europarl-en-fr", "train", ("en", "fr"))

SHAPES = {
    "tiny": Shape("tiny", MULTI30K, 20, 14.0),
    "small": Shape("small", MULTI30K, 10, 45.3),
    "rnn": Shape("rnn", MULTI30K, 20, 19.2),
    "europarl": Shape("small", EUROPARL, 10, 45.3),
    "base": Shape("base", MULTI30K, 3, 362.5),
}

MAX_PAIRS = 30_000
MAX_PIECES = 250


def read_lines(path: Path) -> list[str]:
    data = path.read_bytes()
    text = (gzip.decompress(data) if path.suffix == ".gz" else data).decode("utf-8-sig")
    return [line.strip() for line in text.removesuffix("\n").split("\n")]


def corpus_lines(corpus: Corpus, split: str) -> list[list[str]]:
    paths = [ROOT / f"corpora/{corpus.name}/{split}.{language}.gz" for language in corpus.languages]
    if not all(path.is_file() for path in paths):
        subprocess.run([ROOT / "scripts/get-data.sh", corpus.name], check=True, stdout=sys.stderr)
    return [read_lines(path) for path in paths]


def prepare_training_data(shape: Shape, work: Path) -> Path:
    """A folder with tokenizer.model, and train and valid as .source and .target. No system has a pair to drop."""
    size = shape.settings()["tokenizer"]["size"]
    folder = work / f"{shape.corpus.name}-{size}"
    if folder.is_dir():
        return folder
    import sentencepiece  # Late, since the options are checked before anything is installed.

    sources, targets = (side[:MAX_PAIRS] for side in corpus_lines(shape.corpus, shape.corpus.train))
    partial = folder.with_suffix(".partial")
    partial.mkdir(parents=True, exist_ok=True)
    with (partial / "tokenizer.model").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(sources + targets),
            model_writer=file,
            model_type="bpe",
            vocab_size=size,
            character_coverage=1.0,
            minloglevel=2,
        )
    tokenizer = sentencepiece.SentencePieceProcessor(str(partial / "tokenizer.model"))
    pairs = [
        pair
        for pair in zip(sources, targets, strict=True)
        if all(0 < len(tokenizer.encode(text)) <= MAX_PIECES for text in pair)
    ]
    # heed and JoeyNMT insist on validation data, which is not timed.
    for split, chosen in (("train", pairs[4:]), ("valid", pairs[:4])):
        for index, side in enumerate(("source", "target")):
            (partial / f"{split}.{side}").write_bytes("".join(f"{pair[index]}\n" for pair in chosen).encode())
    return partial.rename(folder)
