"""Every config and every result that ships is accepted by the real binary."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BINARY = os.environ.get("HEED_BIN", ROOT / "build/heed")


@pytest.mark.parametrize("config", sorted(ROOT.glob("configs/**/*.json")), ids=lambda path: path.stem)
def test_the_config_passes_a_dry_run(config, tmp_path):
    pairs = {"source": str(ROOT / "data/valid.en"), "target": str(ROOT / "data/valid.de")}
    data = json.dumps({"train": pairs, "cache": str(tmp_path / "cache")})
    command = [BINARY, "train", config, "--dry-run", "--set", f"data={data}", "--set", f"output={tmp_path}/run"]
    if config.parent.name == "experiments":
        command[1:2] = ["compare", "--out", tmp_path]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("results", sorted(ROOT.glob("docs/study/*/results.json")), ids=lambda path: path.parent.name)
def test_the_study_redraws_and_its_page_has_the_same_scores(results, tmp_path):
    subprocess.run([BINARY, "compare", "--redraw", results, "--out", tmp_path], capture_output=True, check=True)
    assert (tmp_path / "figures/differences.svg").exists()
    page = (ROOT / "docs/attention-study.md").read_text()
    for system in json.loads(results.read_text())["systems"]:
        score = f"{system['bleu']:.2f} ± {system['bleu_sd']:.2f}"
        assert score in (tmp_path / "results.md").read_text()
        assert score in page
