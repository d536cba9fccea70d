"""Every config that ships is accepted by the real binary."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("config", sorted(ROOT.glob("configs/**/*.json")), ids=lambda path: path.stem)
def test_the_config_passes_a_dry_run(config, tmp_path):
    pairs = {"source": str(ROOT / "data/valid.en"), "target": str(ROOT / "data/valid.de")}
    data = json.dumps({"train": pairs, "cache": str(tmp_path / "cache")})
    binary = os.environ.get("HEED_BIN", ROOT / "build/heed")
    command = [binary, "train", config, "--dry-run", "--set", f"data={data}", "--set", f"output={tmp_path}/run"]
    if config.parent.name == "experiments":
        command[1:2] = ["compare", "--out", tmp_path]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
