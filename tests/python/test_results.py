"""The package gives what the command gives, in forms that NumPy, pandas and a notebook take."""

import html
import inspect
import json
import subprocess
import sys
import xml.dom.minidom
from pathlib import Path

import nbclient
import nbformat
import numpy
import pandas
import pytest
import sacrebleu

import heed

LINES = (heed.example_data() / "test.en").read_text().splitlines()[:20]
REFERENCES = (heed.example_data() / "test.de").read_text().splitlines()[:20]


def command(*arguments, lines=()):
    text = "".join(line + "\n" for line in lines)
    done = subprocess.run(
        [sys.executable, "-m", "heed", *map(str, arguments)], input=text, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


@pytest.fixture
def pair_files(tmp_path):
    (tmp_path / "in.en").write_text("\n".join(LINES))
    (tmp_path / "in.de").write_text("\n".join(REFERENCES))
    return ["--source", tmp_path / "in.en", "--target", tmp_path / "in.de"]


def test_translations_are_the_commands(model, translator):
    expected = command("translate", model, lines=LINES)
    assert len(set(expected)) > 10
    for lines in (LINES, tuple(LINES), iter(LINES), numpy.array(LINES), pandas.Series(LINES)):
        assert translator.translate(lines) == expected
    assert translator.translate(LINES[0]) == expected[0]
    assert translator.translate(f"{LINES[0]}\n\n{LINES[1]}\n") == f"{expected[0]}\n\n{expected[1]}\n"
    assert translator.translate([]) == []
    quick = heed.Translator(model, precision="int8").translate(LINES, beam=numpy.int64(1))
    assert quick == command("translate", model, "--precision", "int8", "--beam", 1, lines=LINES)


def test_details_and_scores(model, translator, pair_files):
    table = pandas.DataFrame(translator.translate_all(LINES, n_best=3, length_penalty=0))
    assert list(table) == ["text", "score", "alternatives", "warning", "from_memory"]
    assert all(row.score >= row.alternatives[0][1] for row in table.itertuples())
    expected = [float(line) for line in command("score", model, *pair_files)]
    assert translator.score(LINES, REFERENCES) == pytest.approx(expected, abs=1e-3)


def test_warnings_are_logged(translator, caplog):
    assert translator.translate(["We sing.", "Привет"])[1] == "Привет"
    assert [record.name for record in caplog.records if record.message.startswith("text 1: ")] == ["heed"]


def test_documents(translator, tmp_path):
    page = "<p>We sing.</p>\n<p>Привет</p>"
    expected = page.replace("We sing.", translator.translate("We sing."))
    assert translator.translate_document(page, "html") == expected
    assert translator.translate_document(page.encode(), "html") == expected.encode()
    (tmp_path / "in.html").write_text(page)
    warnings = translator.translate_file(tmp_path / "in.html", tmp_path / "out.html")
    assert (tmp_path / "out.html").read_text() == expected
    assert pandas.DataFrame(warnings).line.iloc[-1] == 2


@pytest.mark.parametrize("options", [{}, {"tokenize": "char", "lowercase": True}])
def test_scores_are_sacrebleus(translator, options):
    hypotheses = translator.translate(LINES)
    (row,) = pandas.DataFrame([heed.evaluate(hypotheses, [REFERENCES], **options)]).itertuples()
    assert row.bleu == pytest.approx(sacrebleu.corpus_bleu(hypotheses, [REFERENCES], **options).score)
    assert row.ter == pytest.approx(sacrebleu.corpus_ter(hypotheses, [REFERENCES]).score)


def test_attention_is_the_commands(model, translator, tmp_path):
    source = "The dog sees a<b & the cat."
    attention = translator.attention(source)
    command("attention", model, "--text", source, "-o", tmp_path / "a.json")
    (expected,) = json.loads((tmp_path / "a.json").read_text())["sentences"]
    assert (attention.target, attention.source_pieces) == (expected["target"], expected["source_pieces"])
    for own, other in zip(attention.maps, expected["maps"], strict=True):
        assert (own.kind, own.layer) == (other["kind"], other["layer"])
        assert own.weights == pytest.approx(numpy.array(other["weights"]), abs=1e-6)
    command("attention", model, "--text", source, "--kind", "cross", "-o", tmp_path / "a.svg")
    assert attention._repr_svg_() == (tmp_path / "a.svg").read_text()
    xml.dom.minidom.parseString(attention.svg(None, mean=True))
    sums = pandas.DataFrame(attention.records()).groupby(["kind", "layer", "head", "query"]).weight.sum()
    assert sums.to_numpy() == pytest.approx(1, abs=1e-4)
    assert translator.attention(source, "Wir.").target == "Wir."


def test_links_are_the_commands(model, translator, pair_files):
    links = translator.align(LINES, REFERENCES)
    assert [" ".join(f"{i}-{j}" for i, j in line) for line in links] == command("align", model, *pair_files)


def test_a_dict_trains_as_a_file_does(config, tmp_path, monkeypatch):
    (tmp_path / "c.json").write_text(json.dumps(config, default=str))
    command("train", tmp_path / "c.json", "--threads", 1, "--set", f"output={tmp_path}/other")
    monkeypatch.chdir(tmp_path)
    result = heed.train(config | {"output": "near"}, threads=1)
    assert (result.model, result.finished, result.steps) == (tmp_path / "near", True, 20)
    assert (result.model / "model.safetensors").read_bytes() == (tmp_path / "other/model.safetensors").read_bytes()
    assert pandas.DataFrame(result.history).query("event == 'valid'").bleu.max() == pytest.approx(result.bleu)
    with pytest.raises(heed.InputError, match="overwrite"):
        heed.train(config | {"output": "near"})
    assert heed.train("c.json", settings={"output": "near", "training.max_steps": 3}, overwrite=True).steps == 3


def test_a_comparison(config, tmp_path):
    formulas = [None, "dot(q, k) - abs(i - j)"]
    shares = []
    comparison = heed.compare(
        config,
        vary={"model.decoder.attention.formula": formulas},
        seeds=2,
        out=tmp_path / "out",
        progress=shares.append,
    )
    table = pandas.DataFrame(comparison.systems)
    assert list(table.name) == ["formula=null", f"formula={formulas[1]}"]
    assert list(pandas.DataFrame(comparison.runs).groupby("system", sort=False).bleu.mean()) == pytest.approx(
        table.bleu
    )
    assert shares == sorted(shares)
    assert shares[-1] > 0
    assert comparison.findings[0] in repr(comparison)
    assert html.escape((tmp_path / "out/report.html").read_text()) in comparison._repr_html_()

    outputs = sorted((tmp_path / "out/translations").iterdir())
    again = heed.compare(
        systems={"a": outputs[:2], "b": outputs[2:]}, references=tmp_path / "test.de", out=tmp_path / "b"
    )
    assert [system["bleu"] for system in again.systems] == pytest.approx(table.bleu)
    models = heed.compare(models=[run["origin"] for run in comparison.runs[:2]], out=tmp_path / "c", metric="chrf")
    assert [system["chrf"] for system in models.systems] == pytest.approx([run["chrf"] for run in comparison.runs[:2]])


def test_everything_public_is_documented_and_typed():
    assert (Path(heed.__file__).parent / "py.typed").exists()
    assert "class Translator" in (Path(heed.__file__).parent / "_core.pyi").read_text()
    methods = [member for name, member in vars(heed.Translator).items() if not name.startswith("_")]
    assert [one for one in [*map(vars(heed).get, heed.__all__), *methods] if not inspect.getdoc(one)] == []
    assert command("--version") == [f"heed {heed.__version__}"]


def test_the_notebook_runs_and_draws(tmp_path):
    notebook = nbformat.read(Path(__file__).parents[2] / "examples/attention.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=600, resources={"metadata": {"path": str(tmp_path)}}).execute()
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/svg+xml" in data for data in shown)
    assert any("<iframe" in data.get("text/html", "") for data in shown)


def test_windows_line_breaks_stay(translator):
    assert translator.translate("We sing.\r\nWe sing.\r\n") == 2 * (translator.translate("We sing.") + "\r\n")
