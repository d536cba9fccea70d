"""The C++ tests compare heed with answers that PyTorch and transformers once gave. These check that they still do."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).parents[1]


def words_and_numbers(text):
    return [word if word.isalpha() else float(word) for word in text.split()]


def test_pytorch_still_gives_the_twins_losses_and_gradient_norms(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # On such small tensors, more threads only wait for each other.
    done = subprocess.run([sys.executable, TESTS / "train/make_twin_fixture.py"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    stored = (TESTS / "train/twin.txt").read_text()
    # The file has eight decimals, and another processor may round the last one the other way.
    assert words_and_numbers(done.stdout) == pytest.approx(words_and_numbers(stored), abs=2e-8)


def test_transformers_still_gives_the_marian_models_answers(monkeypatch):
    monkeypatch.syspath_prepend(TESTS / "cli")
    import marian_models

    folder = TESTS / "interop/marian"
    stored = json.loads((folder / "answers.json").read_text(encoding="utf-8"))
    for answer in stored:
        answer["log_probabilities"] = pytest.approx(answer["log_probabilities"], abs=1e-5)
    assert list(marian_models.answers(folder, len(stored))) == stored
