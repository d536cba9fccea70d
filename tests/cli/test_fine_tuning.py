import shutil

import numpy
from safetensors.numpy import load_file
from support import folder_bytes, metrics, write_config


def fine_tuning(folder, base, **training):
    inherited = {"dim": None, "encoder": None, "decoder": None}
    return write_config(
        folder, model=inherited, tokenizer={"type": None, "size": None}, training={"init_from": str(base), **training}
    )


def changed_tensors(before, after):
    old, new = load_file(before / "model.safetensors"), load_file(after / "model.safetensors")
    assert old.keys() == new.keys()
    return {name for name in old if (old[name] != new[name]).any()}


def test_the_result_is_never_worse_than_the_start(heed, model, tmp_path):
    heed("train", fine_tuning(tmp_path, model, learning_rate=0.3, max_steps=5), "--threads", 1)
    start, end = metrics(tmp_path / "model", "valid")
    assert start["step"] == 0
    assert start["bleu"] == max(line["bleu"] for line in metrics(model, "valid")) > end["bleu"]
    assert changed_tensors(model, tmp_path / "model") == set()


def test_frozen_parts_stay_and_the_rest_learns(heed, untrained_model, tmp_path):
    config = fine_tuning(tmp_path, untrained_model, freeze=["encoder"], metric="loss", learning_rate=0.004)
    heed("train", config, "--threads", 1)
    changed = changed_tensors(untrained_model, tmp_path / "model")
    assert any(name.startswith("decoder") for name in changed)
    assert not any(name.startswith("encoder") for name in changed)


def test_a_paused_fine_tuning_needs_its_base_no_more(heed, model, tmp_path):
    base = shutil.copytree(model, tmp_path / "base")
    config = fine_tuning(tmp_path, base)
    heed("train", config, "--stop-after", 3, "--threads", 1)
    shutil.rmtree(base)
    heed("train", config, "--resume", "--threads", 1)
    assert [line["step"] for line in metrics(tmp_path / "model", "valid")] == [0, 20]


def test_adapters_change_each_matrix_by_their_rank_and_nothing_else(heed, untrained_model, tmp_path):
    config = fine_tuning(
        tmp_path, untrained_model, adapter_rank=3, metric="loss", max_steps=30, checkpoint_every=10, average_share=0.01
    )
    heed("train", config, "--threads", 2)
    first, last = metrics(tmp_path / "model", "valid")
    assert last["loss"] < first["loss"]
    old, new = (load_file(run / "model.safetensors") for run in (untrained_model, tmp_path / "model"))
    matrices = {name for name, values in old.items() if values.ndim == 2 and name != "embedding"}
    assert changed_tensors(untrained_model, tmp_path / "model") == matrices
    assert {numpy.linalg.matrix_rank(new[name] - old[name], tol=1e-5) for name in matrices} == {3}

    unbroken = (tmp_path / "model/model.safetensors").read_bytes()
    heed("train", config, "--threads", 2, "--overwrite", "--stop-after", 13)
    heed("train", config, "--threads", 2, "--resume")
    assert (tmp_path / "model/model.safetensors").read_bytes() == unbroken
    heed("average", tmp_path / "model", "--out", tmp_path / "mean")
    assert "init_from" in heed("train", write_config(tmp_path / "plain", training={"adapter_rank": 3}), status=2).err


def test_missing_characters_are_added_unless_that_is_turned_off(heed, model, tmp_path):
    config = fine_tuning(tmp_path, model, max_steps=1)
    for name in ("train.en", "train.de"):
        (tmp_path / name).write_text((tmp_path / name).read_text().replace(".", " Ж."))
    rows = len(load_file(model / "model.safetensors")["embedding"])
    for adds in ("true", "false"):
        heed("train", config, "--overwrite", "--set", f"training.add_characters={adds}")
        assert len(load_file(tmp_path / "model/model.safetensors")["embedding"]) == rows + (adds == "true")


def test_mistakes_are_refused(heed, model, tmp_path):
    assert "encodr" in heed("train", fine_tuning(tmp_path, model, freeze=["encodr"]), status=2).err
    assert "model.dim" in heed("train", fine_tuning(tmp_path, model), "--set", "model.dim=64", status=2).err
    base = shutil.copytree(model, tmp_path / "own" / "model")
    before = folder_bytes(base)
    assert "of its own" in heed("train", fine_tuning(tmp_path / "own", base), "--overwrite", status=2).err
    assert folder_bytes(base) == before
