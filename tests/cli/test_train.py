import json
import os
import pty
import re
import resource
import shutil

import numpy
import pytest
from safetensors.numpy import load_file
from support import TRANSFORMER, bundled, folder_bytes, metrics, read_until, start_heed, write_config, write_lines


def test_the_model_learns(heed, model):
    first, last = metrics(model, "valid")
    assert last["loss"] < first["loss"]
    assert json.loads(heed("evaluate", model, "--json").out)["bleu"] > 20


def test_metrics_have_running_totals_and_the_last_step(heed, tmp_path):
    config = write_config(tmp_path, training={"max_steps": None, "max_epochs": 2, "log_every": 7, "validate_every": 10})
    result = heed("train", config, "--threads", 1, "--set", "training.noise_share=0")
    steps = metrics(tmp_path / "model", "train")
    last = steps[-1]["step"]
    assert [line["step"] for line in steps] == sorted({*range(7, last, 7), last})
    assert [line["step"] for line in metrics(tmp_path / "model", "valid")] == sorted({*range(10, last, 10), last})
    assert [line["seconds"] for line in steps] == sorted(line["seconds"] for line in steps)
    assert 0 < steps[-1]["learning_rate"] < steps[0]["learning_rate"]
    pairs = ["--source", tmp_path / "train.en", "--target", tmp_path / "train.de"]
    pieces = sum(pair["length"] for pair in heed("score", config, *pairs, "--format", "jsonl").objects)
    assert steps[-1]["tokens"] == 2 * pieces
    assert "max_epochs" in result.err
    assert result.out == ""
    assert "\r" not in result.err


def test_bfloat16_rounds_or_says_that_it_cannot(heed, tmp_path):
    def losses(isa, precision):
        config = write_config(tmp_path, training={"max_steps": 10, "log_every": 1, "precision": precision})
        result = heed("train", config, "--overwrite", "--threads", 1, env={**os.environ, "HEED_ISA": isa})
        return [line["loss"] for line in metrics(tmp_path / "model", "train")], result.err

    for isa in ["portable", ""]:
        (exact, _), (rounded, log) = losses(isa, "float32"), losses(isa, "bfloat16")
        refused = "cannot train in bfloat16, so float32 is used" in log
        assert not (refused and isa == "portable")
        assert (rounded == exact) == refused == ("round their factors to bfloat16" not in log)
        assert rounded == pytest.approx(exact, rel=1e-2)


def test_a_run_shorter_than_its_warm_up_learns_validates_and_saves(heed, tmp_path):
    config = write_config(tmp_path, training={"max_steps": 30, "warmup_steps": 4000, "log_every": 1})
    result = heed("train", config, "--threads", 1)
    steps = metrics(tmp_path / "model", "train")
    assert steps[-1]["loss"] < steps[0]["loss"] - 0.5
    assert [line["step"] for line in metrics(tmp_path / "model", "valid")] == [30]
    assert "max_steps" in result.err
    assert "scaled_dot: " in result.err
    assert heed("translate", config, stdin="The boy sings.\n").out.strip()


def test_a_minute_budget_ends_the_run_and_adds_up(heed, tmp_path):
    config = write_config(tmp_path, training={"max_steps": 10**9, "max_minutes": 0.005})
    assert "max_minutes" in heed("train", config, "--threads", 1).err
    finished = folder_bytes(tmp_path / "model")
    heed("train", config, "--resume", "--threads", 1)
    assert folder_bytes(tmp_path / "model") == finished

    last = metrics(tmp_path / "model")[-1]["step"]
    heed("train", config, "--resume", "--set", "training.max_minutes=60", "--stop-after", last + 3, "--threads", 1)
    assert metrics(tmp_path / "model")[-1]["step"] == last + 3


def test_data_and_a_time_are_enough_and_a_longer_time_keeps_the_choices(heed, tmp_path):
    unset = {"dim": None, "dropout": None, "encoder": None, "decoder": None}
    training = {"max_steps": None, "max_minutes": 0.005}
    config = write_config(tmp_path, tokenizer={"size": None}, model=unset, training=training)
    heed("train", config)
    chosen = json.loads((tmp_path / "model/config.json").read_text())
    assert (chosen["model"]["dim"], chosen["model"]["decoder"]["layers"]) == (96, 2)
    assert chosen["tokenizer"]["size"] == 3000
    assert chosen["training"]["output_share"] == 0.1

    step = metrics(tmp_path / "model")[-1]["step"] + 1
    heed("train", config, "--resume", "--set", "training.max_minutes=600", "--stop-after", step)
    later = json.loads((tmp_path / "model/config.json").read_text())
    assert later == {**chosen, "training": {**chosen["training"], "max_minutes": 600}}


def test_early_stopping_keeps_the_best_model(heed, tmp_path):
    training = {"max_steps": 5000, "validate_every": 25, "checkpoint_every": 25, "keep_checkpoints": 1}
    config = write_config(tmp_path, pairs=20, training={**training, "patience": 2, "metric": "loss"})
    assert "patience" in heed("train", config, "--threads", 1).err
    losses = [line["loss"] for line in metrics(tmp_path / "model", "valid")]
    assert losses.index(min(losses)) == len(losses) - 3
    valid = ["--source", tmp_path / "valid.en", "--reference", tmp_path / "valid.de"]
    assert json.loads(heed("evaluate", config, *valid, "--json").out)["loss"] == pytest.approx(min(losses), abs=1e-4)


@pytest.mark.parametrize("steps", [1, 20])
def test_divergence_stops_with_advice_and_keeps_good_weights(heed, tmp_path, steps):
    config = write_config(tmp_path)
    heed("train", config, "--threads", 1)
    good = (tmp_path / "model" / "model.safetensors").read_bytes()
    changes = ["--set", "training.learning_rate=1e30", "--set", f"training.max_steps={20 + steps}"]
    result = heed("train", config, "--resume", *changes, "--threads", 1, status=1)
    assert re.search(r"diverged at step 2\d.*learning_rate", result.err)
    assert (tmp_path / "model" / "model.safetensors").read_bytes() == good
    heed("train", config, "--resume", "--set", "training.learning_rate=0.001", *changes[2:], "--threads", 1)


def test_an_existing_run_is_never_replaced_unasked(heed, tmp_path):
    config, folder = write_config(tmp_path, training={"max_steps": 2}), tmp_path / "model"
    heed("train", config, "--threads", 1)
    (folder / "notes.txt").write_text("mine")
    before = folder_bytes(folder)
    assert re.search("--resume.*--overwrite", heed("train", config, status=2).err)
    heed("train", config, "--overwrite", "--set", "data.train.source=missing.en", status=2)
    assert folder_bytes(folder) == before

    shutil.rmtree(folder / "checkpoints")
    assert "init_from" in heed("train", config, "--resume", status=2).err
    heed("train", config, "--overwrite", "--set", "training.max_steps=1", "--threads", 1)
    assert [line["step"] for line in metrics(folder)] == [1, 1]
    assert (folder / "notes.txt").read_text() == "mine"


def test_a_dry_run_estimates_and_writes_nothing(heed, tmp_path):
    result = heed("train", write_config(tmp_path), "--dry-run", "--threads", 1)
    assert re.search(r"steps +20 .*time +about.*memory +about \d+ MiB", result.out, re.S)
    assert "300" in result.err
    assert not (tmp_path / "model").exists()


def test_a_model_too_large_for_memory_is_refused_with_the_setting(heed, tmp_path):
    config = write_config(tmp_path, model={"dim": 1024, "encoder": {**TRANSFORMER, "layers": 64, "ffn_dim": 65536}})
    if heed("info", limits={resource.RLIMIT_AS: 1 << 30}, status=None).status != 0:
        pytest.skip("this build cannot start under a limit on its address space")
    result = heed("train", config, "--threads", 1, limits={resource.RLIMIT_AS: 1 << 30}, status=2)
    assert re.search(r"GiB of memory.*lower.*model\.encoder\.ffn_dim", result.err)


def test_the_profile_is_a_table_of_shares(heed, tmp_path):
    rows = heed("train", write_config(tmp_path), "--profile", "--threads", 1).lines[1:-1]
    assert len(rows) > 4
    assert sum(float(row.split()[-2].rstrip("%")) for row in rows) == pytest.approx(100, abs=2)


def test_a_terminal_gets_a_progress_bar(tmp_path):
    ours, theirs = pty.openpty()
    config = write_config(tmp_path, training={"max_steps": 10**6, "validate_every": 10**6})
    with start_heed("train", config, "--threads", 1, stderr=theirs, env={**os.environ, "TERM": "xterm"}) as trainer:
        try:
            seen = read_until(ours, b" left")
        finally:
            trainer.kill()
    assert re.search(rb"\r.*\[[#-]+\] +\d+% +step \d+.*tokens/s", seen)


def test_an_over_long_validation_line_is_named_once(heed, tmp_path):
    config = write_config(tmp_path, training={"max_steps": 2, "validate_every": 1}, decoding={"beam": 1})
    write_lines(tmp_path / "valid.en", ["The boy sings.", "the dog " * 2500, "We sing."])
    write_lines(tmp_path / "valid.de", ["Der Junge singt.", "der Hund " * 2500, "Wir singen."])
    result = heed("train", config, "--threads", 1)
    assert len(re.findall(r"valid\.en.*line 2: too long for the model", result.err)) == 1


def test_averaging_gives_the_mean_of_the_last_checkpoints(heed, model, tmp_path):
    def average(run, last):
        heed("average", run, "--last", last, "--out", tmp_path / "mean", "--overwrite")
        return {name: tensor.copy() for name, tensor in load_file(tmp_path / "mean" / "model.safetensors").items()}

    shorter = shutil.copytree(model, tmp_path / "shorter")
    max((shorter / "checkpoints").iterdir()).unlink()
    earlier, later, mean = average(shorter, 1), average(model, 1), average(model, 2)
    assert any((earlier[name] != later[name]).any() for name in mean)
    for name, tensor in mean.items():
        numpy.testing.assert_allclose(tensor, (earlier[name] + later[name]) / 2, atol=1e-6)
    assert heed("translate", tmp_path / "mean", stdin=bundled("test.en")[0]).out.strip()
    assert "keep_checkpoints" in heed("average", model, "--last", 9, "--out", tmp_path / "x", status=2).err
    assert "--overwrite" in heed("average", model, "--out", tmp_path / "mean", status=2).err
    heed("average", shorter, "--out", shorter, "--overwrite", status=2)
