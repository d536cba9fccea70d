"""heed align and heed analyze."""

import json
import shutil

import numpy
import pytest
from safetensors.numpy import load_file, save_file
from support import RNN, bundled, results, write_config, write_lines

SOURCES = ["The dog sees the cat.", "", "We sing."]
TARGETS = ["Der Hund sieht die Katze.", "Wir.", "Wir singen."]


@pytest.fixture
def files(tmp_path):
    return ["--source", write_lines(tmp_path / "in.en", SOURCES), "--target", write_lines(tmp_path / "in.de", TARGETS)]


def links(line):
    return {tuple(map(int, link.split("-"))) for link in line.split()}


def test_words_are_linked_to_their_translations(heed, model, files):
    first, blank, last = map(links, heed("align", model, *files).lines)
    assert {(1, 1), (2, 2), (4, 4)} <= first
    assert blank == set()
    assert (1, 1) in last


def test_the_error_rate_is_that_of_och_and_ney(heed, model, files, tmp_path):
    found = {(row, *link) for row, line in enumerate(heed("align", model, *files).lines) for link in links(line)}
    sure = {(0, 1, 1), (0, 4, 0), (2, 1, 1)}
    possible = sure | {(0, 2, 2), (0, 3, 1)}
    expected = {
        "aer": 100 - 100 * (len(found & sure) + len(found & possible)) / (len(found) + len(sure)),
        "precision": 100 * len(found & possible) / len(found),
        "recall": 100 * len(found & sure) / len(sure),
        "sentences": 3,
    }
    for gold in (["1-1 4-0 2p2 3?1", "", "1-1"], ["2-2 5-1 3p3 4p2", "", "2-2"]):
        answer = heed("align", model, *files, "--gold", write_lines(tmp_path / "gold", gold), "--json")
        assert answer.objects == [pytest.approx(expected)]


@pytest.mark.parametrize(
    ("gold", "message"),
    [(["1-1", "", "1-x"], "line 3"), (["1-1 9-1", "", "1-1"], "line 1"), (["1-1"], "line for line")],
)
def test_bad_gold_links_are_refused(heed, model, files, tmp_path, gold, message):
    refusal = heed("align", model, *files, "--gold", write_lines(tmp_path / "gold", gold), status=2)
    assert message in refusal.err
    assert str(tmp_path / "gold") in refusal.err


def test_a_pair_over_the_limit_has_no_links_and_a_warning(heed, model, tmp_path):
    source = write_lines(tmp_path / "in.en", ["dog " * 600, SOURCES[0]])
    answer = heed("align", model, "--source", source, "--target", write_lines(tmp_path / "in.de", ["Hund", TARGETS[0]]))
    assert [bool(line) for line in answer.lines] == [False, True]
    assert "512 pieces" in answer.err


def test_the_reverse_model_must_go_the_other_way(heed, model, files, tmp_path):
    assert "--reverse needs" in heed("align", model, *files, "--reverse", model, status=2).err
    turned = {part: {"source": f"{part}.de", "target": f"{part}.en"} for part in ("train", "valid", "test")}
    data = {"source_language": "de", "target_language": "en", **turned}
    heed("train", write_config(tmp_path, 3000, data=data, model={"dim": 48, "dropout": 0}, training={"max_steps": 400}))
    there = heed("align", model, *files, "--reverse", tmp_path / "model").lines
    back = heed("align", tmp_path / "model", "--source", files[3], "--target", files[1], "--reverse", model).lines
    assert {(1, 1), (4, 4)} <= links(there[0])
    assert [links(line) for line in there] == [{link[::-1] for link in links(line)} for line in back]


def test_a_model_without_attention_is_refused(heed, files, tmp_path):
    shape = {"encoder": RNN, "decoder": {**RNN, "attention": {"score": "none"}}}
    heed("train", write_config(tmp_path, model=shape, training={"max_steps": 1}))
    assert "has none" in heed("align", tmp_path / "model", *files, status=2).err


def loss(heed, model):
    return numpy.log(heed("evaluate", model, "--json").objects[0]["perplexity"])


def test_a_masked_head_is_one_whose_values_are_zero(heed, model, tmp_path):
    heed("analyze", model, "--out", tmp_path / "out")
    study = results(tmp_path / "out")
    whole = loss(heed, model)
    assert study["loss"] == pytest.approx(whole, abs=1e-5)
    assert [(head["kind"], head["head"]) for head in study["heads"]] == [
        (kind, head) for kind in ("encoder", "decoder", "cross") for head in (1, 2)
    ]
    # heed zeroes the columns that read a head, so this test zeroes the rows that make its values.
    copy = shutil.copytree(model, tmp_path / "copy")
    blocks = {
        "encoder": "encoder.layers.0.self.qkv",
        "decoder": "decoder.layers.0.self.qkv",
        "cross": "decoder.layers.0.cross.kv",
    }
    for head in study["heads"][1::2]:
        weights = load_file(model / "model.safetensors")
        for part in (".weight", ".bias"):
            weights[blocks[head["kind"]] + part].reshape(-1, 48 if part == ".weight" else 1)[-24:] = 0
        save_file(weights, copy / "model.safetensors")
        assert loss(heed, copy) - whole == pytest.approx(head["loss_increase"], abs=1e-4)
    assert study["pruning"][0]["bleu"] == pytest.approx(heed("evaluate", model, "--json").objects[0]["bleu"])
    assert [stage["removed"] for stage in study["pruning"]] == list(range(7))
    assert study["pruning"][-1]["bleu"] < study["pruning"][0]["bleu"] / 4


def test_entropy_and_position_are_those_of_the_maps(heed, model, tmp_path):
    source = write_lines(tmp_path / "in.en", bundled("test.en", 5))
    target = write_lines(tmp_path / "in.de", bundled("test.de", 5))
    gold = write_lines(tmp_path / "gold", ["0-0 1-1"] * 5)
    heed("analyze", model, "--source", source, "--reference", target, "--gold", gold, "--out", tmp_path / "out")
    heed("attention", model, "-i", source, "--target", target, "-o", tmp_path / "maps.json")
    sentences = json.loads((tmp_path / "maps.json").read_text())["sentences"]
    study = results(tmp_path / "out")
    for head in study["heads"]:
        maps = [one for sentence in sentences for one in sentence["maps"] if one["kind"] == head["kind"]]
        rows = [(query, numpy.array(row)) for one in maps for query, row in enumerate(one["weights"][head["head"] - 1])]
        bits = [-(row[row > 0] * numpy.log2(row[row > 0])).sum() for _, row in rows]
        offsets = [row.argmax() - query for query, row in rows]
        assert head["entropy"] == pytest.approx(numpy.mean(bits), abs=1e-3)
        assert head["positional"] == pytest.approx(max(map(offsets.count, offsets)) / len(rows))
        assert (head["aer"] is not None) == (head["kind"] == "cross")
    aligned = heed("align", model, "--source", source, "--target", target, "--gold", gold, "--json")
    assert study["aer"] == pytest.approx(aligned.objects[0]["aer"])
    assert "Alignment error rate" in (tmp_path / "out/report.html").read_text()


def test_an_rnn_without_its_one_head_cannot_translate(heed, rnn_model, tmp_path):
    heed("analyze", rnn_model, "--out", tmp_path)
    (head,) = results(tmp_path)["heads"]
    assert head["kind"] == "cross"
    assert head["loss_increase"] > 0.1
