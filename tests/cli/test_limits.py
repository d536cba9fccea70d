"""Past each stated limit comes a quick refusal, under a cap on memory and time."""

import gzip
import json
import re
import resource

import pytest
from support import write_config

CAPS = {resource.RLIMIT_AS: 1 << 30, resource.RLIMIT_CPU: 20}
MIB = 1 << 20
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))


def unit(text):
    return f'<tmx><body><tu><tuv lang="en"><seg>{text}</seg></tuv><tuv lang="de"><seg>b</seg></tuv></tu></body></tmx>'


FILES = {
    "line.tsv": (lambda: b"a\t" + b"b" * (65 * MIB), "64 MiB"),
    "bomb.tsv.gz": (lambda: gzip.compress((b" " * (MIB - 2) + b"\t\n") * 16) * 200, "unpack"),
    "deep.jsonl": (lambda: b'{"a":' * 100_000, "nest"),
    "wide.jsonl": (lambda: json.dumps({"en": ["a"] * 1_000_000}).encode(), "10,?000"),
    "deep.tmx": (lambda: unit("<hi>" * 100_000).encode(), "nest"),
    "tag.tmx": (lambda: b"<tmx a='" + b"a" * (20 * MIB), "4 MiB"),
    "laughs.tmx": (lambda: f'<!DOCTYPE tmx [<!ENTITY e0 "ha">{ENTITIES}]>{unit("&e12;")}'.encode(), "entit|amplif"),
    "quote.csv": (lambda: b'en,de\na,b\n"a' + b"\nb,c" * 100_000, "quote"),
}


@pytest.mark.parametrize("name", FILES)
def test_a_corpus_past_a_limit(heed, tmp_path, name):
    content, reason = FILES[name]
    (tmp_path / name).write_bytes(content())
    config = write_config(tmp_path, data={"train": {"file": name}})
    message = heed("train", config, "--threads", 1, limits=CAPS, status=2).err.splitlines()[-1]
    (tmp_path / name).unlink()
    assert name in message
    assert re.search(reason, message)


@pytest.mark.parametrize(
    ("setting", "reason"),
    [
        ("model.dim=100000000", "model.dim"),
        ("model.encoder.layers=100000000", "model.encoder.layers"),
        ("model.dim=16384", "model.dim"),
        ("tokenizer.size=4000000000", "tokenizer.size"),
        ("model=" + "[" * 50_000, "model"),
    ],
    ids=range(5),
)
def test_a_setting_past_a_limit(heed, tmp_path, setting, reason):
    assert reason in heed("train", write_config(tmp_path), "--set", setting, "--threads", 1, limits=CAPS, status=2).err


def test_a_config_that_nests_too_deep(heed, tmp_path):
    (tmp_path / "deep.json").write_text('{"data":' * 1_000_000)
    assert "nest" in heed("train", tmp_path / "deep.json", limits=CAPS, status=2).err


def test_an_endless_line_to_translate(heed, model):
    assert "/dev/zero" in heed("translate", model, "-i", "/dev/zero", "--threads", 1, limits=CAPS, status=2).err
