"""However a run is stopped, it goes on to the result of an unbroken one. HEED_KILLS sets the number of faults."""

import json
import os
import random
import resource
import signal
import time

import pytest
from support import RNN, bundled, folder_bytes, metrics, read_until, run_heed, start_heed, write_config, write_lines

FAULTS = int(os.environ.get("HEED_KILLS", "8"))
BUSY = {"validate_every": 9, "checkpoint_every": 2, "log_every": 3}


def outcome(folder):
    """The best weights, the last weights, and the metrics without their times."""
    run_heed("average", folder / "model", "--last", 1, "--out", folder / "last", "--overwrite")
    lines = [{key: value for key, value in line.items() if key != "seconds"} for line in metrics(folder / "model")]
    return [(folder / name / "model.safetensors").read_bytes() for name in ("model", "last")], lines


def unbroken(folder, threads=1, **sections):
    run_heed("train", write_config(folder / "unbroken", **sections), "--threads", threads)
    return outcome(folder / "unbroken")


@pytest.mark.parametrize(
    ("threads", "sections"),
    [
        (1, {"training": {"optimizer": "adam", "log_every": 5}}),
        (2, {"training": {"optimizer": "muon", "validate_every": 7, "average_share": 0.2}}),
        (1, {"model": {"encoder": RNN, "decoder": RNN}, "tokenizer": {"sampling": 0.1}}),
    ],
)
def test_a_paused_run_equals_an_unbroken_one(heed, tmp_path, threads, sections):
    config = write_config(tmp_path, pairs=200, **sections)
    for step in (7, 13):
        heed("train", config, "--resume", "--stop-after", step, "--threads", threads)
        assert metrics(tmp_path / "model", "train")[-1]["step"] == step
        assert heed("translate", config, stdin="We sing.\n").out.strip()
    heed("train", config, "--resume", "--threads", threads)
    assert metrics(tmp_path / "model", "train")[-1]["epochs"] > 1
    assert outcome(tmp_path) == unbroken(tmp_path, threads, pairs=200, **sections)


def test_a_finished_run_rests_until_its_budget_grows(heed, tmp_path):
    config = write_config(tmp_path)
    heed("train", config, "--resume", "--threads", 1)
    finished = folder_bytes(tmp_path / "model")
    heed("train", config, "--resume", "--threads", 1)
    assert folder_bytes(tmp_path / "model") == finished
    assert "schedule: 30 steps" in heed("train", config, "--resume", "--set", "training.max_steps=30").err
    assert [line["step"] for line in metrics(tmp_path / "model", "valid")] == [20, 30]


def test_fitted_defaults_last_and_a_new_budget_replaces_the_old(heed, tmp_path):
    config = write_config(tmp_path, training={"max_steps": None, "batch_tokens": None}, model={"dropout": None})
    heed("train", config, "--set", "training.max_epochs=1", "--threads", 1)
    before = json.loads((tmp_path / "model" / "config.json").read_text())
    steps = metrics(tmp_path / "model")[-1]["step"] + 5
    heed("train", config, "--resume", "--set", f"training.max_steps={steps}", "--threads", 2)
    assert metrics(tmp_path / "model")[-1]["step"] == steps
    before["training"].update(max_steps=steps, max_epochs=0, max_minutes=0)
    assert json.loads((tmp_path / "model" / "config.json").read_text()) == before


def test_a_moved_project_resumes(heed, tmp_path):
    heed("train", write_config(tmp_path / "old"), "--stop-after", 5, "--threads", 1)
    moved = (tmp_path / "old").rename(tmp_path / "新, place")
    assert "from step 5" in heed("train", moved / "config.json", "--resume", "--threads", 1).err


def test_a_changed_corpus_or_shape_is_refused(heed, tmp_path):
    config = write_config(tmp_path)
    heed("train", config, "--stop-after", 2, "--threads", 1)
    before = folder_bytes(tmp_path / "model")
    for key in ("model.dim", "tokenizer.size", "training.batch_tokens"):
        message = heed("train", config, "--resume", "--set", f"{key}=512", status=2).err
        assert f"{key} has changed" in message
        assert "init_from" in message
    write_lines(tmp_path / "train.de", ["Anders.", *bundled("train.de", 300)[1:]])
    message = heed("train", config, "--resume", status=2).err
    assert "corpus" in message
    assert "init_from" in message
    assert folder_bytes(tmp_path / "model") == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_and_a_second_trainer_is_refused(heed, tmp_path, stop):
    endless = {"max_steps": 10**6, "validate_every": 10**6, "checkpoint_every": 10**6, "log_every": 20}
    config = write_config(tmp_path, training=endless)
    with start_heed("train", config, "--threads", 1) as trainer:
        try:
            read_until(trainer.stderr.fileno(), b"tokens/s")
            assert "another" in heed("train", config, "--overwrite", status=2).err
        finally:
            trainer.send_signal(stop)
            trainer.send_signal(stop)
        trainer.communicate()
    assert trainer.returncode == 128 + stop
    step = metrics(tmp_path / "model")[-1]["step"]
    assert heed("translate", config, stdin="We sing.\n").out.strip()
    assert f"from step {step}\n" in heed("train", config, "--resume", "--stop-after", step + 1, "--threads", 1).err


def test_kills_at_random_moments_lose_nothing(heed, tmp_path):
    stretch = 20
    training = {**BUSY, "max_steps": stretch * FAULTS}
    started = time.monotonic()
    expected = unbroken(tmp_path, training=training)
    seconds_a_stretch = (time.monotonic() - started) / FAULTS

    config = write_config(tmp_path, training=training)
    chance = random.Random(1)
    killed = 0
    for kill in range(FAULTS):
        # The pause keeps the run from finishing before the last kill.
        with start_heed("train", config, "--resume", "--stop-after", stretch * (kill + 1), "--threads", 1) as trainer:
            if kill % 4 > 0:
                read_until(trainer.stderr.fileno(), b"schedule:")
            time.sleep(chance.uniform(0, seconds_a_stretch))
            trainer.kill()
            _, messages = trainer.communicate()
        assert trainer.returncode in (0, -signal.SIGKILL), messages
        killed += trainer.returncode != 0
    print(f"{killed} of {FAULTS} kills found the trainer running")
    assert killed > 0
    heed("train", config, "--resume", "--threads", 1)
    assert outcome(tmp_path) == expected


def test_writes_that_fail_at_random_sizes_lose_nothing(heed, tmp_path):
    training = {**BUSY, "max_steps": 5 * FAULTS + 5}
    config = write_config(tmp_path, training=training)
    chance = random.Random(2)
    for fault in range(FAULTS):
        heed("train", config, "--resume", "--stop-after", 5 * (fault + 1), "--threads", 1)
        checkpoint = max((tmp_path / "model" / "checkpoints").iterdir()).stat().st_size
        limits = {resource.RLIMIT_FSIZE: int((checkpoint * 0.9) ** chance.uniform(0.5, 1))}
        result = heed("train", config, "--resume", "--threads", 1, limits=limits, status=1)
        assert "File too large" in result.err
        assert str(tmp_path / "model") in result.err.splitlines()[-1]
        heed("translate", config, stdin="We sing.\n")
    heed("train", config, "--resume", "--threads", 1)
    assert outcome(tmp_path) == unbroken(tmp_path, training=training)


def test_a_damaged_checkpoint_gives_way_to_the_one_before(heed, tmp_path):
    config = write_config(tmp_path, training=BUSY)
    heed("train", config, "--stop-after", 11, "--threads", 1)
    newest = max((tmp_path / "model" / "checkpoints").iterdir())
    newest.write_bytes(newest.read_bytes()[:-100])
    assert "from step 10" in heed("train", config, "--resume", "--threads", 1).err
    assert outcome(tmp_path) == unbroken(tmp_path, training=BUSY)


def test_an_output_that_cannot_be_made_names_the_path_and_the_cause(heed, tmp_path):
    result = heed("train", write_config(tmp_path), "--set", f"output={tmp_path}/train.en/model", status=None)
    assert result.status in (1, 2)
    assert "train.en/model" in result.err
    assert "Not a directory" in result.err
