import json
import re

import pytest
from support import ROOT, bundled, write_lines

BRIEF = ["--set", "training.max_steps=2", "--set", "model.dim=16", "--set", "decoding.beam=1"]


@pytest.mark.parametrize("architecture", ["transformer", "rnn"])
def test_the_config_trains_as_written_and_moves_with_its_files(heed, tmp_path, architecture):
    old = tmp_path / "old"
    old.mkdir()
    names = [write_lines(old / f'我的 "a\\b".{side}', bundled(f"train.{side}", 60)).name for side in ("en", "de")]
    heed("init", "--source", names[0], "--target", names[1], "--architecture", architecture, cwd=old)
    moved = old.rename(tmp_path / "new")
    heed("train", moved / "heed.json", *BRIEF)
    config = json.loads((moved / "runs/heed/config.json").read_text())
    assert (config["data"]["source_language"], config["data"]["target_language"]) == ("en", "de")
    assert config["model"]["decoder"]["type"] == architecture


def test_the_commented_settings_are_valid(heed, tmp_path):
    for name in ("valid.en", "valid.de"):
        write_lines(tmp_path / name, bundled(name))
    write_lines(tmp_path / "test.tsv", ["We sing.\tWir singen."])
    heed("init", tmp_path / "heed.json")
    text = re.sub(r'// ("(?:valid|test|dim)": )', r"\1", (tmp_path / "heed.json").read_text())
    (tmp_path / "heed.json").write_text(text)
    assert "dim 256" in heed("train", tmp_path / "heed.json", "--dry-run").out


def test_nothing_is_replaced_unasked(heed, tmp_path):
    config = write_lines(tmp_path / "heed.json", ["mine"])
    assert "--overwrite" in heed("init", config, status=2).err
    assert "missing.tsv" in heed("init", config, "--overwrite", "--file", "missing.tsv", status=2).err
    assert config.read_text() == "mine\n"
    heed("init", config, "--overwrite", "--file", ROOT / "data/README.md")
    assert "README.md" in config.read_text()
