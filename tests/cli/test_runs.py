"""A run and its files survive what happens around them: renames, stops, lost files and careless outputs."""

import contextlib
import fcntl
import json
import os
import shutil
import signal
import time

import pytest
from support import PATIENCE, RNN, ROOT, folder_bytes, metrics, read_until, start_heed, write_config

FORMATS = ROOT / "tests" / "checkpoint" / "formats"
ENDLESS = {"max_steps": 10**6, "validate_every": 10**6, "checkpoint_every": 10**6}
SHORT = {"max_steps": 6, "validate_every": 3, "checkpoint_every": 3, "metric": "loss"}


def small_config(folder, training, **sections):
    quick = {"beam": 1, "max_length_ratio": 0.5, "max_length_extra": 2}
    return write_config(folder, pairs=100, training=training, decoding=quick, **sections)


@contextlib.contextmanager
def running(*arguments, until):
    with start_heed(*arguments, "--threads", 1) as process:
        try:
            read_until(process.stderr.fileno(), until)
            yield process
        finally:
            process.kill()


def ended(process, stop=None):
    if stop:
        process.send_signal(stop)
    return process.communicate(timeout=PATIENCE)[1].decode()


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def progress(model):
    data = max((model / "checkpoints").iterdir()).read_bytes()
    header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
    return json.loads(header["__metadata__"]["heed.progress"])


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(FORMATS / "version-2" / "transformer", tmp_path / "stored")


@pytest.mark.parametrize("renamed", [True, False])
def test_a_run_leaves_alone_a_new_run_under_its_old_name(heed, tmp_path, renamed):
    config = small_config(tmp_path, {**ENDLESS, "log_every": 1})
    with running("train", config, until=b"tokens/s") as old:
        old.send_signal(signal.SIGSTOP)
        if renamed:
            (tmp_path / "model").rename(tmp_path / "moved")
        else:
            shutil.rmtree(tmp_path / "model")
        heed("train", config, "--stop-after", 1, "--set", "seed=7", "--threads", 1)
        new = folder_bytes(tmp_path / "model")
        old.send_signal(signal.SIGCONT)
        messages = ended(old, signal.SIGTERM)
    assert folder_bytes(tmp_path / "model") == new
    assert "/proc/" not in messages
    if renamed:
        assert f"set output to {tmp_path / 'moved'}" in messages
        step = progress(tmp_path / "moved")["step"]
        heed("train", config, "--resume", "--set", f"output={tmp_path / 'moved'}", "--stop-after", step + 1)
        assert metrics(tmp_path / "moved")[-1]["step"] == step + 1
    else:
        assert old.returncode == 1
        assert f"{tmp_path / 'model'} was deleted" in messages


def test_deleting_the_lock_file_lets_no_second_run_in(heed, tmp_path):
    config = small_config(tmp_path, ENDLESS)
    with running("train", config, until=b"schedule:"):
        (tmp_path / "model" / ".lock").unlink()
        assert "in use" in heed("train", config, "--overwrite", "--stop-after", 1, status=2).err


def test_a_comparison_follows_its_folder_and_rebuilds_lost_weights(heed, tmp_path):
    config = small_config(tmp_path, SHORT)
    out = tmp_path / "out"
    compare = ("compare", config, "--vary", "model.dropout=0,0.1")
    with running(*compare, "--out", out, until=b"(1 of 2)") as process:
        out.rename(tmp_path / "moved")
        out.mkdir()
        messages = ended(process)
    assert process.returncode == 0, messages
    assert list(out.iterdir()) == []
    assert len(list(tmp_path.glob("moved/runs/*/seed-*/model.safetensors"))) == 2
    assert len(list(tmp_path.glob("moved/translations/*.txt"))) == 2
    assert not any(b"/proc/self" in data for data in [messages.encode(), *folder_bytes(tmp_path / "moved").values()])
    assert (tmp_path / "moved" / "report.html").exists()

    weights = next(tmp_path.glob("moved/runs/*/seed-*/model.safetensors"))
    before = weights.read_bytes()
    weights.unlink()
    heed(*compare, "--out", tmp_path / "moved", "--threads", 1)
    assert weights.read_bytes() == before


def test_a_comparison_leaves_alone_the_old_name_of_one_of_its_runs(tmp_path):
    config = small_config(tmp_path, {**ENDLESS, "log_every": 1})
    out = tmp_path / "out"
    with running("compare", config, "--vary", "model.dropout=0,0.1", "--out", out, until=b"(1 of 2)") as process:
        wait_for(lambda: any(path.stat().st_size for path in out.glob("runs/*/seed-*/metrics.jsonl")))
        (run,) = (path.parent for path in out.glob("runs/*/seed-*/metrics.jsonl"))
        run.rename(tmp_path / "moved")
        ended(process, signal.SIGTERM)
    assert progress(tmp_path / "moved")["step"] > 0
    assert {path.name for path in run.parent.iterdir()} == {f"{run.name}.log", "probe.json"}


def test_an_export_is_refused_while_another_writes_its_folder(heed, tmp_path):
    heed("import", ROOT / "tests" / "interop" / "marian", "--out", tmp_path / "imported")
    held = os.open(tmp_path, os.O_RDONLY)
    fcntl.flock(held, fcntl.LOCK_EX)
    assert "in use" in heed("export", tmp_path / "imported", "--out", tmp_path, status=2).err
    os.close(held)
    heed("export", tmp_path / "imported", "--out", tmp_path)


def test_two_commands_with_one_output_each_write_a_whole_file(heed, stored, tmp_path):
    out = tmp_path / "results" / "out"
    out.parent.mkdir()
    texts = ["We sing.\n" * 3, "The dog sleeps.\n"]
    expected = [heed("translate", stored, stdin=text).out for text in texts]
    with contextlib.ExitStack() as stack:
        first, killed, last = (stack.enter_context(start_heed("translate", stored, "-o", out)) for _ in range(3))
        wait_for(lambda: len(list(out.parent.iterdir())) == 3)
        ended(killed, signal.SIGKILL)
        for process, text, translation in zip((first, last), texts, expected, strict=True):
            process.communicate(text.encode(), timeout=PATIENCE)
            assert (process.returncode, out.read_text()) == (0, translation)
    assert list(out.parent.iterdir()) == [out]


def test_no_output_replaces_a_file_of_a_model(heed, stored, tmp_path):
    other = shutil.copytree(stored, tmp_path / "other")
    (other / "curves.html").unlink()
    (tmp_path / "soft").symlink_to(stored / "tokenizer.model")
    (tmp_path / "hard").hardlink_to(stored / "model.safetensors")
    (tmp_path / "alias").symlink_to(stored)
    (stored / "tokenizer.json").rename(tmp_path / "blob")
    (stored / "tokenizer.json").symlink_to(tmp_path / "blob")
    (tmp_path / "named.json").write_text('{"output": "stored"}')
    (tmp_path / "text").write_text("We sing.\n")
    before = folder_bytes(tmp_path)

    checkpoint = next((stored / "checkpoints").iterdir())
    names = ["soft", "hard", "blob", "alias/config.json", "other/../stored/./metrics.jsonl", "other/curves.html"]
    commands = [("translate", stored, "-i", "text", "-o", name) for name in [*names, checkpoint]]
    commands += [
        ("translate", "named.json", "-i", "text", "-o", "named.json"),
        ("translate", other, "--ensemble", stored, "-i", "text", "-o", "hard"),
        ("score", stored, "--source", "text", "--target", "text", "-o", "hard"),
        ("attention", stored, "-i", "text", "-o", "stored/curves.html"),
        ("init", "stored/config.json", "--overwrite"),
    ]
    for command in commands:
        assert "belongs to a model" in heed(*command, cwd=tmp_path, status=2).err, command
    with open(stored / "config.json", "ab") as appended:
        heed("translate", stored, stdin="We sing.\n", stdout=appended, status=2)
    assert folder_bytes(tmp_path) == before


def test_other_outputs_may_lie_in_a_model_folder_or_have_its_names(heed, stored, tmp_path):
    shutil.copy(stored / "config.json", tmp_path)
    for path in (stored / "test.de", tmp_path / "metrics.jsonl"):
        heed("translate", stored, "-o", path, stdin="We sing.\n")
        assert path.read_text().count("\n") == 1


def test_a_stop_does_not_count_against_max_minutes(tmp_path):
    config = small_config(tmp_path, {**ENDLESS, "max_minutes": 60, "log_every": 1})
    started = time.monotonic()
    with running("train", config, until=b"tokens/s") as trainer:
        trainer.send_signal(signal.SIGSTOP)
        os.waitpid(trainer.pid, os.WUNTRACED)
        time.sleep(1.5)
        trainer.send_signal(signal.SIGCONT)
        ended(trainer, signal.SIGTERM)
        awake = time.monotonic() - started - 1.5
    record = progress(tmp_path / "model")
    # However slow the machine is, the stop may add no more than the 0.2 seconds that the docs allow.
    assert 0 < record["training_seconds"] < record["clock_seconds"] <= awake + 0.2


@pytest.mark.parametrize("share", [0, 0.5])
def test_resume_rebuilds_a_lost_or_damaged_model(heed, tmp_path, share):
    config = small_config(tmp_path, {**SHORT, "average_share": share})
    heed("train", config, "--threads", 1)
    weights = tmp_path / "model" / "model.safetensors"
    before = folder_bytes(tmp_path / "model")
    for lose in (weights.unlink, lambda: weights.write_bytes(before[weights.name][:-9])):
        lose()
        assert "rebuilt from the checkpoint of step 6" in heed("train", config, "--resume", "--threads", 1).err
        assert folder_bytes(tmp_path / "model") == before


def test_resume_rebuilds_the_best_model_and_else_takes_the_newest(heed, tmp_path):
    config = small_config(tmp_path, {**SHORT, "max_steps": 3})
    heed("train", config, "--threads", 1)
    heed("train", config, "--resume", "--set", "training.max_steps=6", "--set", "training.learning_rate=100")
    resume = ("train", config, "--resume", "--set", "training.max_steps=6")
    model = tmp_path / "model"
    assert progress(model)["best_step"] == 3
    best = (model / "model.safetensors").read_bytes()
    lines = metrics(model)
    (model / "model.safetensors").unlink()
    assert "rebuilt from the checkpoint of step 3" in heed(*resume).err
    assert (model / "model.safetensors").read_bytes() == best

    (model / "model.safetensors").unlink()
    min((model / "checkpoints").iterdir()).unlink()
    assert "The weights of step 6 take its place" in heed(*resume).err
    heed("average", model, "--last", 1, "--out", tmp_path / "last")
    assert (model / "model.safetensors").read_bytes() == (tmp_path / "last" / "model.safetensors").read_bytes()
    assert (progress(model)["best_step"], metrics(model)) == (6, lines)


def test_resume_starts_and_drops_a_running_average(heed, tmp_path):
    def weights_after(folder, *stages):
        config = small_config(tmp_path / folder, {**SHORT, "validate_every": 6})
        for share, *options in stages:
            heed("train", config, "--resume", "--set", f"training.average_share={share}", *options, "--threads", 1)
        return (tmp_path / folder / "model" / "model.safetensors").read_bytes()

    pause = ("--stop-after", 2)
    # At a share of 0.5 the average of step 2 is the weights themselves, so starting it there changes nothing.
    averaged = weights_after("averaged", (0.5,))
    plain = weights_after("plain", (0,))
    assert averaged != plain
    assert weights_after("started", (0, *pause), (0.5,)) == averaged
    assert weights_after("dropped", (0.5, *pause), (0,)) == plain


@pytest.mark.parametrize("optimizer", ["adam", "muon"])
def test_a_loss_that_ends_above_its_start_blames_the_learning_rate(heed, tmp_path, optimizer):
    config = small_config(tmp_path, {"max_steps": 6, "optimizer": optimizer}, model={"encoder": RNN, "decoder": RNN})
    assert "training.learning_rate" not in heed("train", config, "--threads", 1).err
    huge = ("train", config, "--set", "training.learning_rate=2", "--threads", 1)
    heed(*huge, "--overwrite", "--stop-after", 3)
    assert "training.learning_rate (2) is probably too high" in heed(*huge, "--resume").err
