import json
import re
import xml.dom.minidom

import numpy
import pytest
from support import RNN, write_config, write_lines

SENTENCE = "The dog sees the cat."


def attention(heed, model, folder, *arguments, **options):
    heed("attention", model, "-o", folder / "maps.json", *arguments, **options)
    return json.loads((folder / "maps.json").read_text())["sentences"]


def test_every_map_is_a_distribution_over_what_its_query_sees(heed, model, tmp_path):
    (sentence,) = attention(heed, model, tmp_path, stdin=f"\n{SENTENCE}\n")
    assert sentence["target"] == heed("translate", model, stdin=SENTENCE).lines[0]
    source, target = len(sentence["source_pieces"]), len(sentence["target_pieces"])
    maps = {entry["kind"]: numpy.array(entry["weights"]) for entry in sentence["maps"]}
    shapes = {"encoder": (2, source, source), "decoder": (2, target, target), "cross": (2, target, source)}
    assert {kind: weights.shape for kind, weights in maps.items()} == shapes
    for weights in maps.values():
        assert weights.sum(axis=2) == pytest.approx(1, abs=1e-4)
    assert not numpy.triu(maps["decoder"], 1).any()


def test_a_given_translation_is_forced(heed, rnn_model, tmp_path):
    (own,) = attention(heed, rnn_model, tmp_path, "--text", SENTENCE)
    files = ["-i", write_lines(tmp_path / "in", [SENTENCE] * 2), "--target"]
    same, other = attention(heed, rnn_model, tmp_path, *files, write_lines(tmp_path / "out", [own["target"], "Wir."]))
    assert same == own
    assert other["target"] == "Wir."
    short = write_lines(tmp_path / "out", ["Wir."])
    assert "line for line" in heed("attention", rnn_model, "-o", tmp_path / "a.json", *files, short, status=2).err


def test_multiway_shows_its_mixture(heed, tmp_path):
    decoder = {**RNN, "attention": {"score": "multiway"}}
    heed("train", write_config(tmp_path, model={"encoder": RNN, "decoder": decoder}))
    (entry,) = attention(heed, tmp_path / "model", tmp_path, "--text", SENTENCE)[0]["maps"]
    assert entry["mixture_of"] == ["concat", "bilinear", "product", "minus"]
    assert numpy.sum(entry["mixture"], axis=2) == pytest.approx(1, abs=1e-4)


def test_a_figure_has_the_chosen_maps_and_keeps_text_as_text(heed, model, tmp_path):
    figure = tmp_path / "a.svg"
    heed("attention", model, "--text", 'a<b & "c" 中文', "--kind", "cross", "--head", 2, "-o", figure)
    texts = [
        node.firstChild.data
        for node in xml.dom.minidom.parse(str(figure)).getElementsByTagName("text")
        if node.firstChild
    ]
    assert [text for text in texts if "layer" in text] == ["cross, layer 1, head 2"]
    assert all(part in "".join(texts) for part in ("<", "&", "中文"))


def test_a_figure_draws_each_weight_in_a_few_bytes(heed, untrained_model, tmp_path):
    figure = tmp_path / "a.svg"
    text = "The dog sees the cat " * 12
    chosen = ["--text", text, "--kind", "encoder", "--head", 1]
    heed("attention", untrained_model, *chosen, "-o", figure)
    maps = attention(heed, untrained_model, tmp_path, "--text", text)[0]["maps"]
    weights = numpy.array(next(entry for entry in maps if entry["kind"] == "encoder")["weights"][0])
    drawn = numpy.zeros_like(weights)
    for path in xml.dom.minidom.parse(str(figure)).getElementsByTagName("path"):
        x = y = 0
        for right, down in re.findall(r"m(-?\d+) (\d+)h1", path.getAttribute("d")):
            x, y = x + int(right) + 1, y + int(down)
            drawn[y, x - 1] = float(path.getAttribute("stroke-opacity"))
    assert drawn == pytest.approx(weights, abs=0.0051)
    assert figure.stat().st_size < 12 * weights.size


def test_mistakes_and_excess_are_named(heed, model, tmp_path):
    assert ".html, .svg or .json" in heed("attention", model, "-o", tmp_path / "a.png", status=2).err
    assert "heads: 2" in heed("attention", model, "--text", "a", "--layer", 9, "-o", tmp_path / "a.svg", status=2).err
    assert "no sentence" in heed("attention", model, "-o", tmp_path / "a.svg", status=2).err
    assert list(tmp_path.iterdir()) == []
    (long,) = attention(heed, model, tmp_path, "--limit", 1, stdin="dog " * 5000 + "\nWe sing.\n")
    assert long["shortened"]
    assert len(long["source_pieces"]) <= 201
