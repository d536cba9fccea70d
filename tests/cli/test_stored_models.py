"""Model folders that earlier builds wrote must still load, translate as they did, resume and average.

As a script, it writes the folders of the current format version. Those of a released version stay as they are.
"""

import json
import shutil
import tempfile
from pathlib import Path

import pytest
from safetensors.numpy import load_file
from support import ROOT, bundled, metrics, run_heed, write_lines

STORED = ROOT / "tests/checkpoint/formats"
CURRENT = STORED / "version-2"
STACK = {"layers": 1, "heads": 2}
ARCHITECTURES = {
    "transformer": ({"type": "transformer", **STACK}, {"type": "transformer", **STACK}, "muon"),
    "rnn": ({"type": "rnn", "cell": "lstm"}, {"type": "rnn"}, "adam"),
    "cnn": ({"type": "cnn", "layers": 2}, {"type": "rnn", "attention": {"window": "predictive"}}, "adam"),
}
PAUSE, END = 300, 320


def translations(model):
    sources = (model.parent / "valid.en").read_text(encoding="utf-8")
    return run_heed("translate", model, "--format", "jsonl", "--threads", 1, stdin=sources).objects


def resume_a_copy(model, scratch):
    copy = shutil.copytree(model.parent, scratch / "moved") / model.name
    run_heed("train", copy / "config.json", "--resume", "--threads", 1)
    return copy


@pytest.fixture(params=sorted(STORED.glob("*/*/config.json")), ids=lambda path: "/".join(path.parts[-3:-1]))
def stored(request):
    model = request.param.parent
    return model, json.loads(model.with_suffix(".json").read_text(encoding="utf-8"))


def test_it_translates_as_recorded(stored):
    model, recorded = stored
    for found, expected in zip(translations(model), recorded["translations"], strict=True):
        assert found["text"] == expected["text"]
        assert found["score"] == pytest.approx(expected["score"], abs=1e-4)


def test_it_resumes(stored, tmp_path):
    model, recorded = stored
    resumed = resume_a_copy(model, tmp_path)
    assert metrics(resumed)[: len(metrics(model))] == metrics(model)
    before, after = (json.loads((folder / "config.json").read_text(encoding="utf-8")) for folder in (model, resumed))
    assert after["format_version"] == 2
    assert after["training"]["noise_share"] == before["training"].get("noise_share", 0)
    last = metrics(resumed, "valid")[-1]
    assert last["step"] == END
    assert last["loss"] == pytest.approx(recorded["final_loss"], rel=0.01)


def test_its_checkpoint_averages_with_one_of_today(stored, tmp_path):
    model, _ = stored
    copy = shutil.copytree(model.parent, tmp_path / "moved") / model.name
    run_heed("train", copy / "config.json", "--resume", "--threads", 1, "--set", "training.keep_checkpoints=2")
    run_heed("average", copy, "--out", tmp_path / "both")
    # The stored checkpoint is from the step of the stored weights, which have names in every version.
    paused = load_file(model / "model.safetensors")
    last = load_file(max((copy / "checkpoints").iterdir()))
    means = load_file(tmp_path / "both/model.safetensors")
    assert means.keys() == paused.keys()
    for name, mean in means.items():
        assert mean == pytest.approx((paused[name] + last[f"weights/{name}"]) / 2, abs=1e-6)


def write_model(name, encoder, decoder, optimizer):
    data = {part: {"source": f"../{part}.en", "target": f"../{part}.de"} for part in ("train", "valid")}
    training = {"optimizer": optimizer, "learning_rate": 0.01, "batch_tokens": 256, "max_steps": END}
    settings = {
        "output": ".",
        "data": data,
        "tokenizer": {"size": 400},
        "model": {"dim": 8, "dropout": 0, "encoder": encoder, "decoder": decoder},
        "training": {**training, "validate_every": PAUSE, "log_every": 100, "keep_checkpoints": 1},
        "decoding": {"beam": 1},
    }
    model = CURRENT / name
    model.mkdir()
    (model / "settings.json").write_text(json.dumps(settings))
    run_heed("train", model / "settings.json", "--stop-after", PAUSE, "--threads", 1)
    for leftover in ("settings.json", ".lock"):
        (model / leftover).unlink()
    config = model / "config.json"
    config.write_text(config.read_text().replace(str(CURRENT), ".."))

    with tempfile.TemporaryDirectory() as scratch:
        final_loss = metrics(resume_a_copy(model, Path(scratch)), "valid")[-1]["loss"]
    record = {"final_loss": final_loss, "translations": translations(model)}
    model.with_suffix(".json").write_text(json.dumps(record, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    shutil.rmtree(CURRENT, ignore_errors=True)
    CURRENT.mkdir(parents=True)
    for part, count in {"train": 100, "valid": 4}.items():
        for language in ("en", "de"):
            write_lines(CURRENT / f"{part}.{language}", bundled(f"{part}.{language}", count))
    for name, architecture in ARCHITECTURES.items():
        write_model(name, *architecture)
