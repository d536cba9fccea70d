"""A quick cut of benchmarks/reversal.py: every variant and pairing learns, with the default training settings."""

import sys

import pytest
from support import BINARY, ROOT

sys.path.insert(0, str(ROOT / "benchmarks"))
import reversal  # noqa: E402

QUICK = ["--heed", BINARY, "--threads", "1", "--steps", "200", "--longest", "8", "--least-bleu", "70"]
# These take longer to learn: linear attention cannot be sharp, and relative positions do not count from the start.
STEPS = {"linear": 400, "self-linear": 500, "rotary": 300, "alibi": 400}


@pytest.mark.parametrize("name", reversal.MODELS)
def test_learns_to_reverse_unseen_sequences(name):
    assert reversal.main([*QUICK, "--only", name, "--steps", str(STEPS.get(name, 200))]) == 0


def test_a_model_without_attention_does_not():
    assert reversal.main([*QUICK, "--only", "dot", "--set", "model.decoder.attention.score=none"]) == 1
