import json
import os
import re
import resource
import signal
from pathlib import Path

import pytest
from support import RNN, ROOT, bundled, metrics, read_until, results, start_heed, write_config, write_lines

SCORES = "model.decoder.attention.score=additive,dot"


def rnn_config(folder, **training):
    return write_config(folder, model={"encoder": RNN, "decoder": RNN}, training=training)


def run_folders(out):
    return sorted(path for path in out.glob("runs/*/seed-*") if path.is_dir())


def test_models_get_the_scores_of_evaluate(heed, model, rnn_model, tmp_path):
    heed("compare", "--models", model, rnn_model, "--out", tmp_path)
    systems = results(tmp_path)["systems"]
    for system, folder in zip(systems, (model, rnn_model), strict=True):
        expected = heed("evaluate", folder, "--json").objects[0]
        assert system["name"] == f"{folder.parent.name}/model"
        assert [system[key] for key in ("bleu", "perplexity")] == pytest.approx(
            [expected["bleu"], expected["perplexity"]]
        )
        assert 0 < system["attention_entropy"] < 5


def test_a_grid_trains_what_train_would_and_reuses_its_runs(heed, tmp_path):
    config, out = rnn_config(tmp_path, max_steps=None, max_epochs=1, validate_every=None), tmp_path / "out"
    heed("compare", config, "--vary", SCORES, "--out", out, "--threads", 2)
    first = {folder: (folder / "model.safetensors").stat().st_mtime_ns for folder in run_folders(out)}
    assert len(first) == 2
    dot = next(folder for folder in first if "score-dot" in folder.parent.name)
    steps = metrics(dot)[-1]["step"]
    alone = ["--set=model.decoder.attention.score=dot", f"--set=training.validate_every={steps // 8}", "--threads=1"]
    heed("train", config, *alone)
    assert (dot / "model.safetensors").read_bytes() == (tmp_path / "model/model.safetensors").read_bytes()

    text = heed("compare", config, "--vary", SCORES + ",concat", "--seeds", 2, "--out", out).out
    assert {folder: (folder / "model.safetensors").stat().st_mtime_ns for folder in first} == first
    assert {metrics(folder)[-1]["step"] for folder in run_folders(out)} == {steps}
    systems = results(out)["systems"]
    assert [(system["name"], system["finished_runs"]) for system in systems] == [
        (f"score={score}", 2) for score in ("additive", "dot", "concat")
    ]
    assert "one function" in text
    assert "Not converged" in text

    write_lines(tmp_path / "train.de", ["Anders.", *bundled("train.de", 300)[1:]])
    assert "finished" not in heed("compare", config, "--vary", SCORES, "--out", out, "--dry-run").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--vary", "model.decoder.attention.score=dot,adittive"], "score=adittive"),
        (["--vary", "model.dim=32,16384"], "dim=16384"),
        (["--vary", "model.dim"], "key.path=a,b,c"),
        (["--vary", "model.dim=32,32"], "twice"),
        (["--vary", "model.decoder.attention.score=additive,concat"], "are the same model"),
        (["--vary", "data.test.source=test.en,valid.en"], "different sentences"),
        (["--vary", "model.decoder.ffn_dim=32,64"], "ffn_dim is used only with a Transformer decoder"),
        (["--vary", "model.decoder.attention.dim=0,32"], "attention.dim makes no difference"),
        (["--vary", "training.log_every=5,10"], "log_every makes no difference"),
        (["--vary", "tokenizer.size=50000,60000"], "size makes no difference"),
        (["--vary", "seed=1,2", "--seeds", 2], "seeds overlap"),
        (["--metric", "comet"], "choose bleu, chrf"),
        (["--system", "other=valid.de,train.de"], "line for line"),
        (["--scores", "comet=test.de"], "test.de, line 1"),
        (["--equal", "minutes"], "max_minutes"),
        (["--run", 2], "1 to 1"),
        (["--tune", "training.learning_rate=0.001,0.01", "--seeds", 2, "--run", 3], "runs 1 to 2 first"),
    ],
)
def test_a_mistake_in_any_variant_is_found_before_the_first_trains(heed, tmp_path, arguments, message):
    config = rnn_config(tmp_path)
    write_lines(tmp_path / "valid.en", bundled("valid.en", 30))
    write_lines(tmp_path / "valid.de", bundled("valid.de", 30))
    limits = {resource.RLIMIT_AS: 4 << 30}
    assert message in heed("compare", config, *arguments, "--out", "out", cwd=tmp_path, status=2, limits=limits).err
    assert run_folders(tmp_path / "out") == []


def test_a_report_opens_with_every_key_that_differs(heed, tmp_path):
    out = tmp_path / "out"
    text = heed("compare", write_config(tmp_path), "--vary", "training.optimizer=muon,adam", "--out", out).out
    muon, adam = (
        json.loads((Path(s["runs"][0]["origin"]) / "config.json").read_text()) for s in results(out)["systems"]
    )
    moved = {f"training.{key}": value for key, value in adam["training"].items() if value != muon["training"][key]}
    assert {"training.optimizer", "training.output_share", "training.embedding_norm"} <= moved.keys()
    assert [system["differences"] for system in results(out)["systems"]] == [{}, moved]
    opening = text.split("\n\n")[0]
    assert all(key in opening for key in moved)
    assert "defaults followed: training.output_share, training.embedding_norm." in text


def test_decoding_is_varied_and_tuned_without_training_again(heed, tmp_path):
    config, out = write_config(tmp_path, training={"max_steps": 150, "validate_every": 50}), tmp_path / "out"
    heed("compare", config, "--seeds", 2, "--out", out)
    folders = run_folders(out)
    log = heed("compare", config, "--vary", "decoding.beam=1,4", "--seeds", 2, "--metric", "chrf", "--out", out).err
    assert not re.search(r"training .* of \d+\) in", log)
    greedy, wide = results(out)["systems"]
    assert (wide["differences"], wide["paired"]) == ({"decoding.beam": 4}, True)
    for system, beam in ((greedy, 1), (wide, 4)):
        assert system["runs"][0]["bleu"] == heed("evaluate", folders[0], "--beam", beam, "--json").objects[0]["bleu"]
    best = max(metrics(folders[0], "valid"), key=lambda line: (line["bleu"], -line["loss"]))
    assert wide["runs"][0]["best_step"] == best["step"]

    on_valid = [
        "evaluate",
        folders[0],
        "--json",
        "--source",
        tmp_path / "valid.en",
        "--reference",
        tmp_path / "valid.de",
    ]
    valid = {size: heed(*on_valid, "--no-repeat-ngram", size).objects[0]["bleu"] for size in (0, 1)}
    worse_first = ",".join(map(str, sorted(valid, key=valid.get)))
    assert valid[0] != valid[1]
    (out / "figures/mine.svg").write_text("")
    heed("compare", config, "--tune", f"decoding.no_repeat_ngram={worse_first}", "--out", out)
    assert results(out)["systems"][0]["tuned"] == f"decoding.no_repeat_ngram={max(valid, key=valid.get)}"
    assert run_folders(out) == folders
    assert [path.name for path in (out / "translations").iterdir()] == ["1-baseline-seed-1.txt"]
    figures = {path.stem for path in (out / "figures").iterdir()}
    assert {"mine", "ranking"} <= figures
    assert not {"differences", "chrf-by-length", "attention-1-system-2"} & figures


def test_runs_of_other_code_are_kept_but_not_reused(heed, tmp_path):
    command = ["compare", write_config(tmp_path), "--out", tmp_path / "out"]
    heed(*command)
    (probe,) = (tmp_path / "out").glob("runs/*/probe.json")
    own = probe.read_text()
    assert "finished" in heed(*command, "--dry-run", env={**os.environ, "HEED_ISA": "portable"}).out

    # This is the probe of a build whose score is a twentieth smaller.
    heed(*command[:-1], tmp_path / "other", "--set", "model.decoder.attention.temperature=1.05", "--run", 1)
    probe.write_text(next((tmp_path / "other").glob("runs/*/probe.json")).read_text())
    assert "not reused" in heed(*command).err
    assert "not reused" not in heed(*command).err
    assert len(run_folders(tmp_path / "out")) == 2

    probe.write_text(own)
    assert "no record of the code" not in heed(*command).out
    assert results(tmp_path / "out")["systems"][0]["runs"][0]["origin"] == str(probe.with_name("seed-1"))
    probe.unlink()
    assert "no record of the code" in heed(*command).out


STORED = ROOT / "tests/checkpoint/formats/version-1"
# Release 0.1.0 gave these names. If one changes, every finished experiment of that kind is trained again.
RELEASED_IDENTITIES = {
    "b2c81ff85e66": [],
    "8fe6fc9a4a8f": ["model.encoder.type=rnn", "model.decoder.type=rnn", "model.decoder.attention.window=predictive"],
    "71ccb1fc79e5": ["model.encoder.type=cnn", "model.dim=192", "model.decoder.layers=1", "training.optimizer=adam"],
    "32eb79cba6a5": [
        "tokenizer.source={}",
        "model.positions=learned",
        "decoding.sampling.seed=4",
        "data.max_length=99",
    ],
    "4b21549a6eef": ["training.batch_tokens=99999", 'training.freeze=["encoder"]', "model.dim=16", "seed=7"],
    "1c559a921d26": ["tokenizer=null", f"training.init_from={STORED / 'rnn'}", "training.keep_checkpoints=9"],
}


@pytest.mark.parametrize(("identity", "settings"), RELEASED_IDENTITIES.items(), ids=RELEASED_IDENTITIES)
def test_runs_keep_the_names_that_the_release_gave_them(heed, tmp_path, identity, settings):
    data = {part: {"source": f"{STORED / part}.en", "target": f"{STORED / part}.de"} for part in ("train", "valid")}
    # A stored tokenizer keeps the names from depending on SentencePiece's version.
    tokenizer = {"model": str(STORED / "transformer/tokenizer.model")}
    config = tmp_path / "config.json"
    config.write_text(json.dumps({"data": data, "tokenizer": tokenizer, "training": {"max_steps": 1}}))
    overrides = [f"--set={setting}" for setting in [*settings, "decoding.max_length_ratio=0"]]
    # A run of the release is in the folder already, so the experiment keeps the release's recipe.
    earlier = tmp_path / "out/runs/earlier-0/seed-1"
    earlier.mkdir(parents=True)
    (earlier / "config.json").write_bytes((STORED / "rnn/config.json").read_bytes())
    heed("compare", config, *overrides, "--out", tmp_path / "out", "--run", 1, "--threads", 1)
    assert {path.name for path in (tmp_path / "out/runs").iterdir()} == {"earlier-0", f"baseline-{identity}"}


def test_a_damaged_record_is_refused_by_its_name(heed, tmp_path):
    command = ["compare", rnn_config(tmp_path, max_steps=None, max_minutes=0.001), "--out", tmp_path / "out"]
    heed(*command, "--run", 1)
    for pattern in ("runs/*/seed-1.json", "runs/steps-*.json"):
        (record,) = (tmp_path / "out").glob(pattern)
        for text in ("", "[]", "{}", '{"state": 1, "steps": "many"}'):
            record.write_text(text)
            assert f"{record.name} is damaged" in heed(*command, status=2).err


def test_a_diverged_run_is_reported_and_ends_nothing(heed, tmp_path):
    command = ["compare", rnn_config(tmp_path), "--out", tmp_path / "out", "--vary"]
    assert "diverged" in heed(*command, "training.learning_rate=0.004,1e30,0.002").out
    assert [system["verdict"] == "failed" for system in results(tmp_path / "out")["systems"]] == [False, True, False]
    assert "every run diverged" in heed(*command, "training.learning_rate=1e30", status=1).err


def test_named_variants_are_tuned_on_validation_data_and_run_by_number(heed, tmp_path):
    config, out = write_config(tmp_path, training={"metric": "loss"}), tmp_path / "out"
    variants = [{"name": "Transformer"}, {"name": "RNN", "set": {"model.encoder": RNN, "model.decoder": RNN}}]
    section = {"seeds": 2, "variants": variants, "tune": {"training.learning_rate": [1e-7, 0.004]}}
    config.write_text(json.dumps({**json.loads(config.read_text()), "compare": section}))
    assert "6 runs" in heed("compare", config, "--out", out, "--dry-run").out
    assert run_folders(out) == []
    for number in range(1, 7):
        heed("compare", config, "--out", out, "--run", number)
        assert len(run_folders(out)) == number
    assert not (out / "report.html").exists()
    assert not re.search(r"training .* of \d+\) in", heed("compare", config, "--out", out).err)
    assert [system["tuned"] for system in results(out)["systems"]] == ["training.learning_rate=0.004"] * 2


def test_a_time_budget_becomes_equal_steps_once_or_stays_minutes(heed, tmp_path):
    command = ["compare", rnn_config(tmp_path, max_steps=None, max_minutes=0.005), "--vary", SCORES, "--out"]
    heed(*command, tmp_path / "steps")
    heed(*command, tmp_path / "steps", "--seeds", 2, "--threads", 1)
    assert len(run_folders(tmp_path / "steps")) == 4
    assert len({metrics(folder)[-1]["step"] for folder in run_folders(tmp_path / "steps")}) == 1
    heed(*command, tmp_path / "minutes", "--equal", "minutes")
    for folder in run_folders(tmp_path / "minutes"):
        training = json.loads((folder / "config.json").read_text())["training"]
        assert (training["max_steps"], training["max_minutes"]) == (0, 0.005)


def test_a_time_budget_does_not_change_a_systems_size(heed, tmp_path):
    config = rnn_config(tmp_path, max_steps=None, max_minutes=0.005)
    rnn = '{"encoder": {"type": "rnn"}, "decoder": {"type": "rnn"}}'
    heed("compare", config, "--set", f"model={rnn}", "--equal", "minutes", "--out", tmp_path / "out")
    (folder,) = run_folders(tmp_path / "out")
    assert json.loads((folder / "config.json").read_text())["model"]["dim"] == 256


def test_a_stopped_experiment_ends_as_an_unbroken_one(heed, tmp_path):
    command = ["compare", rnn_config(tmp_path, max_steps=200), "--vary", SCORES, "--threads", 2, "--out"]
    with start_heed(*command, tmp_path / "stopped") as process:
        read_until(process.stderr.fileno(), b" of 2)")
        process.send_signal(signal.SIGTERM)
        process.communicate()
    assert process.returncode == 128 + signal.SIGTERM
    assert not (tmp_path / "stopped/results.json").exists()
    for name in ("stopped", "unbroken"):
        heed(*command, tmp_path / name)
    stopped, unbroken = (
        [(folder / "model.safetensors").read_bytes() for folder in run_folders(tmp_path / name)]
        for name in ("stopped", "unbroken")
    )
    assert len(stopped) == 2
    assert stopped == unbroken
