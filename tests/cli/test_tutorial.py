"""Runs the tutorials' own commands, on the bundled corpus, with a budget of seconds."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import docx
from support import BINARY, PATIENCE, ROOT, bundled, write_lines


def run_page(name, folder):
    script = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / name).read_text(), re.DOTALL))
    script = re.sub(r"(minutes[ =])(\d+)", lambda found: found[1] + str(int(found[2]) / 500), script)
    environment = {**os.environ, "PATH": f"{Path(BINARY).parent}:{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script], cwd=folder, env=environment, timeout=PATIENCE, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    return done


def test_the_tutorial_works_from_start_to_end(tmp_path):
    for name, part, count in (("train", "train", 500), ("test", "test", 20), ("news", "valid", 7)):
        for side in ("en", "de"):
            write_lines(tmp_path / f"{name}.{side}", bundled(f"{part}.{side}", count))
    (tmp_path / "news.de").unlink()
    done = run_page("tutorial.md", tmp_path)
    assert b"BLEU" in done.stdout
    assert len((tmp_path / "news.de").read_text().splitlines()) == 7
    assert "showAttention" in (tmp_path / "attention.html").read_text()
    assert json.loads((tmp_path / "runs/en-de/config.json").read_text())["training"]["max_minutes"] == 30 / 500


def test_the_tutorial_for_translators_works_from_start_to_end(model, tmp_path):
    shutil.copytree(model, tmp_path / "base")
    pairs = [*zip(bundled("train.en", 400), bundled("train.de", 400), strict=True), ("We dance.", "Wir tanzen gern.")]
    unit = '<tu><tuv xml:lang="en"><seg>{}</seg></tuv><tuv xml:lang="de"><seg>{}</seg></tuv></tu>'
    write_lines(
        tmp_path / "memory.tmx", ['<tmx version="1.4"><body>', *(unit.format(*pair) for pair in pairs), "</body></tmx>"]
    )
    write_lines(tmp_path / "terms.csv", ["en,de", "aunt,Schwester"])
    shutil.copy(ROOT / "tests/document/samples/messages.xlf", tmp_path / "job.xlf")
    document = docx.Document()
    document.add_paragraph("We dance.")
    document.save(tmp_path / "job.docx")
    run_page("translators.md", tmp_path)
    assert "Schwester" in (tmp_path / "job.de.xlf").read_text()
    assert docx.Document(tmp_path / "job.de.docx").paragraphs[0].text == "Wir tanzen gern."
