"""Runs the real binary, which HEED_BIN names, and writes small configs for it."""

import json
import os
import resource
import select
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.environ.get("HEED_BIN", str(ROOT / "build" / "heed"))
# Only a hang should ever reach this.
PATIENCE = 300

TRANSFORMER = {"type": "transformer", "layers": 1, "heads": 2, "ffn_dim": 64}
RNN = {"type": "rnn", "layers": 1}


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def lines(self):
        assert self.out == "" or self.out.endswith("\n")
        return self.out.split("\n")[:-1]

    @property
    def objects(self):
        return [json.loads(line) for line in self.lines]


def limiter(limits):
    """A preexec_fn for `limits`, which maps a resource, such as RLIMIT_FSIZE, to its limit."""

    def set_limits():
        for name, value in limits.items():
            resource.setrlimit(name, (value, value))

    return set_limits


def run_heed(*arguments, stdin=b"", status=0, limits=None, **options):
    """`status=None` accepts any. `limits` is as for `limiter`."""
    done = subprocess.run(
        [BINARY, *map(str, arguments)],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        timeout=PATIENCE,
        preexec_fn=limiter(limits) if limits else None,
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
    )
    result = Result(done.returncode, (done.stdout or b"").decode(), (done.stderr or b"").decode(errors="replace"))
    assert status is None or result.status == status, result.err
    return result


def start_heed(*arguments, **options):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([BINARY, *map(str, arguments)], bufsize=0, **{**pipes, **options})


def read_until(descriptor, wanted, count=1):
    """Reads until `wanted` has come `count` times."""
    seen = b""
    while seen.count(wanted) < count:
        assert select.select([descriptor], [], [], PATIENCE)[0], seen
        more = os.read(descriptor, 4096)
        assert more, seen
        seen += more
    return seen


def bundled(name, count=None):
    return (ROOT / "data" / name).read_text().splitlines()[:count]


def as_text(lines):
    return "".join(line + "\n" for line in lines)


def write_lines(path, lines):
    path.write_bytes(as_text(lines).encode())
    return path


def write_config(folder, pairs=300, **sections):
    """A tiny Transformer on the start of the bundled corpus, with the output `folder`/model.

    Each of `sections` updates that part of the config; a value of None removes its key.
    """
    folder.mkdir(parents=True, exist_ok=True)
    data = {"source_language": "en", "target_language": "de"}
    for part, count in {"train": pairs, "valid": 12, "test": 30}.items():
        data[part] = {"source": f"{part}.en", "target": f"{part}.de"}
        for name in data[part].values():
            write_lines(folder / name, bundled(name, count))
    config = {
        "data": data,
        "tokenizer": {"type": "bpe", "size": 600},
        "model": {"dim": 32, "dropout": 0.1, "encoder": TRANSFORMER, "decoder": TRANSFORMER},
        "training": {"batch_tokens": 256, "max_steps": 20, "validate_every": 1000, "checkpoint_every": 1000},
        "decoding": {"beam": 3},
    }
    for name, changes in sections.items():
        config[name] = {key: value for key, value in {**config[name], **changes}.items() if value is not None}
    path = folder / "config.json"
    path.write_text(json.dumps({"output": "model", **config}))
    return path


def metrics(model, event=None):
    lines = [json.loads(line) for line in (model / "metrics.jsonl").read_text().splitlines()]
    return [line for line in lines if event in (None, line["event"])]


def results(folder):
    return json.loads((folder / "results.json").read_text())


def folder_bytes(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
