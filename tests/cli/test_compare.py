import csv
import json
import random
import re
import resource
import signal
import xml.dom.minidom

import pytest
import sacrebleu
from sacrebleu.significance import PairedTest
from support import RNN, ROOT, bundled, metrics, read_until, start_heed, write_config, write_lines

SCORES = "model.decoder.attention.score=additive,dot"


def results(folder):
    return json.loads((folder / "results.json").read_text())


def rnn_config(folder, **training):
    return write_config(folder, model={"encoder": RNN, "decoder": RNN}, training=training)


def run_folders(out):
    return sorted(path for path in out.glob("runs/*/seed-*") if path.is_dir())


def damaged(lines, share, seed):
    chance = random.Random(seed)
    return [" ".join(word if chance.random() > share else "x" for word in line.split()) for line in lines]


def test_translations_get_sacrebleus_scores_and_p_values(heed, tmp_path):
    reference = bundled("test.de", 300)
    outputs = {
        "base": damaged(reference, 0.2, 1),
        "near": damaged(reference, 0.19, 2),
        "far": damaged(reference, 0.1, 3),
    }
    outputs["copy"] = outputs["base"]
    files = [write_lines(tmp_path / name, lines) for name, lines in outputs.items()]
    reference_file = write_lines(tmp_path / "reference", reference)
    text = heed("compare", "--hypotheses", *files, "--reference", reference_file, "--out", tmp_path / "out").out
    systems = results(tmp_path / "out")["systems"]
    assert [system["name"] for system in systems] == list(outputs)
    for system, lines in zip(systems, outputs.values(), strict=True):
        for name, judge in (
            ("bleu", sacrebleu.corpus_bleu),
            ("chrf", sacrebleu.corpus_chrf),
            ("ter", sacrebleu.corpus_ter),
        ):
            assert system[name] == pytest.approx(judge(lines, [reference]).score, abs=1e-6)

    test = PairedTest(list(outputs.items())[:3], {"BLEU": sacrebleu.BLEU(references=[reference])}, None, "bs", 4000)
    for system, judged in zip(systems[1:3], test()[1]["BLEU"][1:], strict=True):
        assert system["p_value"] == pytest.approx(judged.p_value, abs=0.04)
        assert (system["bleu_high"] - system["bleu_low"]) / 2 == pytest.approx(judged.ci, rel=0.15)
    assert (systems[3]["difference"], systems[3]["p_value"]) == (0, 1)
    assert [system["verdict"] for system in systems] == ["baseline", "noise", "better", "noise"]
    assert systems[2]["p_value_holm"] == pytest.approx(3 * systems[2]["p_value"])
    assert "far is better than base" in text


def test_names_stay_text_in_every_file(heed, tmp_path):
    names = ["=1+1", 'a<b & "c", 100%_|', "中文"]
    files = [write_lines(tmp_path / name, ["</script><b>Wir singen.", name]) for name in names]
    heed("compare", "--hypotheses", *files, "--reference", files[0], "--out", tmp_path / "out")
    assert [system["name"] for system in results(tmp_path / "out")["systems"]] == names
    with open(tmp_path / "out/results.csv", encoding="utf-8-sig", newline="") as file:
        assert [row["name"] for row in csv.DictReader(file)] == ["'=1+1", *names[1:]]
    assert "<b>" not in (tmp_path / "out/report.html").read_text()
    assert r"100\%\_" in (tmp_path / "out/results.tex").read_text()
    ranking = xml.dom.minidom.parse(str(next((tmp_path / "out/figures").glob("ranking*.svg"))))
    assert set(names) <= {node.firstChild.data for node in ranking.getElementsByTagName("text") if node.firstChild}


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
        (["--vary", "data.test.source=test.en,valid.en"], "different sentences"),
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
