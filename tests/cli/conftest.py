import os

import pytest
from support import RNN, run_heed, write_config


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    # Downloaded models are kept from run to run.
    os.environ.setdefault("HF_HOME", os.path.expanduser("~/.cache/huggingface"))
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def heed():
    return run_heed


def trained(folder, **sections):
    run_heed("train", write_config(folder, pairs=3000, **sections), "--threads", 1)
    return folder / "model"


# The models below share one tokenizer. Tests must leave their folders as they are.


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """A Transformer that has learned much of the bundled grammar."""
    training = {"max_steps": 700, "validate_every": 350, "checkpoint_every": 50, "keep_checkpoints": 3}
    # One layer of two heads learns the grammar sooner from absolute positions.
    shape = {"dim": 48, "dropout": 0, "positions": "sinusoidal"}
    return trained(tmp_path_factory.mktemp("transformer"), model=shape, training=training)


@pytest.fixture(scope="session")
def rnn_model(tmp_path_factory):
    shape = {"dim": 48, "dropout": 0, "encoder": RNN, "decoder": {**RNN, "attention": {"score": "additive"}}}
    return trained(tmp_path_factory.mktemp("rnn"), model=shape, training={"max_steps": 200})


@pytest.fixture(scope="session")
def untrained_model(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("untrained"), training={"max_steps": 1})
