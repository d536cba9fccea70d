"""Runs the tutorial's own commands, on the bundled corpus, with a budget of seconds."""

import json
import os
import re
import subprocess
from pathlib import Path

from support import BINARY, PATIENCE, ROOT, bundled, write_lines


def test_the_tutorial_works_from_start_to_end(tmp_path):
    for name, part, count in (("train", "train", 500), ("test", "test", 20), ("news", "valid", 7)):
        for side in ("en", "de"):
            write_lines(tmp_path / f"{name}.{side}", bundled(f"{part}.{side}", count))
    (tmp_path / "news.de").unlink()
    script = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL))
    script = re.sub(r"(minutes[ =])(\d+)", lambda found: found[1] + str(int(found[2]) / 500), script)
    environment = {**os.environ, "PATH": f"{Path(BINARY).parent}:{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script], cwd=tmp_path, env=environment, timeout=PATIENCE, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    assert b"BLEU" in done.stdout
    assert len((tmp_path / "news.de").read_text().splitlines()) == 7
    assert "showAttention" in (tmp_path / "attention.html").read_text()
    assert json.loads((tmp_path / "runs/en-de/config.json").read_text())["training"]["max_minutes"] == 30 / 500
