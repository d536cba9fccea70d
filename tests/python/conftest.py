import os

import pytest

import heed


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


def small_config(folder):
    data = {"source_language": "en", "target_language": "de"}
    for part, count in {"train": 1500, "valid": 12, "test": 30}.items():
        data[part] = {"source": folder / f"{part}.en", "target": folder / f"{part}.de"}
        for file in data[part].values():
            file.write_text("".join((heed.example_data() / file.name).read_text().splitlines(True)[:count]))
    side = {"layers": 1, "heads": 2, "ffn_dim": 64}
    return {
        "output": folder / "model",
        "data": data,
        "tokenizer": {"type": "bpe", "size": 600},
        "model": {"dim": 48, "dropout": 0, "encoder": side, "decoder": side},
        "training": {"batch_tokens": 256, "max_steps": 20},
    }


@pytest.fixture
def config(tmp_path):
    return small_config(tmp_path)


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    return heed.train(
        small_config(tmp_path_factory.mktemp("run")), settings={"training.max_steps": 400}, threads=1
    ).model


@pytest.fixture(scope="session")
def translator(model):
    return heed.Translator(model, threads=2)
