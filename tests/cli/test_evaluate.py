import json
import math
import re

import pytest
from sacrebleu.metrics import BLEU, CHRF, TER
from support import bundled, metrics, write_config, write_lines


def score_files(heed, folder, hypotheses, *references, options=(), status=0):
    files = [write_lines(folder / f"ref{number}", lines) for number, lines in enumerate(references)]
    hypothesis = write_lines(folder / "hyp", hypotheses)
    return heed("evaluate", "--hypothesis", hypothesis, "--reference", *files, "--json", *options, status=status)


def assert_as_sacrebleu(scores, hypotheses, references, tokenize="13a", lowercase=False):
    judges = {
        "bleu": BLEU(tokenize=tokenize, lowercase=lowercase),
        "chrf": CHRF(lowercase=lowercase),
        "chrf_plus_plus": CHRF(word_order=2, lowercase=lowercase),
        "ter": TER(),
    }
    for key, judge in judges.items():
        assert scores[key] == pytest.approx(judge.corpus_score(hypotheses, references).score, abs=1e-6)
        assert scores[f"{key}_signature"].split("version")[0] == str(judge.get_signature()).split("version")[0]


def test_validation_evaluate_and_sacrebleu_agree(heed, model):
    source, reference = model.parent / "valid.en", model.parent / "valid.de"
    [scores] = heed("evaluate", model, "--source", source, "--reference", reference, "--json").objects
    assert_as_sacrebleu(scores, heed("translate", model, "-i", source).lines, [reference.read_text().splitlines()])
    best = max(metrics(model, "valid"), key=lambda line: line["bleu"])
    assert [scores[key] for key in ("bleu", "chrf")] == [best["bleu"], best["chrf"]]
    assert scores["perplexity"] == pytest.approx(math.exp(best["loss"]), rel=1e-4)


def test_the_default_is_the_configs_test_set(heed, model):
    [scores] = heed("evaluate", model, "--json").objects
    assert_as_sacrebleu(
        scores, heed("translate", model, "-i", model.parent / "test.en").lines, [bundled("test.de", 30)]
    )
    assert re.match(rf"BLEU +{scores['bleu']:.2f} +nrefs:1.*perplexity", heed("evaluate", model).out, re.S)


@pytest.mark.parametrize("tokenize", ["13a", "intl", "char", "zh", "none"])
@pytest.mark.parametrize("lowercase", [False, True])
def test_files_are_scored_as_they_are(heed, tmp_path, tokenize, lowercase):
    hypotheses = ["The cafe\u0301 is open, isn't it?", "a\u2028b &amp; c\u00a0d 1,5-2 x", "he left at ten today", ""]
    first = ["The caf\u00e9 is open, isn't it?", "a b & c d 1,5-2", "", "Nothing was said."]
    second = ["the café is OPEN", "A b c", "He left today at ten", "Silence."]
    options = ["--tokenize", tokenize, *["--lowercase"] * lowercase]
    [scores] = score_files(heed, tmp_path, hypotheses, first, second, options=options).objects
    assert_as_sacrebleu(scores, hypotheses, [first, second], tokenize, lowercase)


def test_chinese_references_pick_zh_with_a_notice(heed, tmp_path):
    hypotheses, references = ["我今天很喜欢这只猫。"], ["我很喜欢这只小猫。"]
    result = score_files(heed, tmp_path, hypotheses, references)
    assert_as_sacrebleu(json.loads(result.out), hypotheses, [references], "zh")
    assert "zh tokenizer" in result.err

    config = write_config(tmp_path, training={"max_steps": 1})
    write_lines(tmp_path / "valid.de", references * 12)
    assert "zh tokenizer" in heed("train", config, "--threads", 1).err


def compare_files(heed, folder):
    """Compares the files that score_files wrote, with the reference as the second system."""
    files = folder / "hyp", folder / "ref0"
    return heed("compare", "--hypotheses", *files, "--reference", files[1], "--out", folder / "out")


def test_thai_references_pick_char_with_a_notice(heed, tmp_path):
    hypotheses, references = ["ฝนตกหนักทั้งคืน"], ["ฝนตกทั้งคืน"]
    result = score_files(heed, tmp_path, hypotheses, references)
    assert_as_sacrebleu(json.loads(result.out), hypotheses, [references], "char")
    assert "char tokenizer" in result.err
    assert "warning" not in result.err
    assert "char tokenizer" in compare_files(heed, tmp_path).err

    config = write_config(tmp_path, training={"max_steps": 1})
    write_lines(tmp_path / "valid.de", references * 12)
    assert "char tokenizer" in heed("train", config, "--threads", 1).err


def test_subword_pieces_get_a_warning_and_the_same_scores(heed, tmp_path):
    hypotheses, references = ["Der Zug f\u00e4hrt am Nach@@ mittag ab ."], ["Der Zug f\u00e4hrt am Nachmittag ab."]
    result = score_files(heed, tmp_path, hypotheses, references)
    assert_as_sacrebleu(json.loads(result.out), hypotheses, [references])
    assert "the translations look tokenised" in result.err
    assert re.findall(r"(\w+): the translations look tokenised", compare_files(heed, tmp_path).err) == ["hyp"]


def test_lines_too_short_for_bleu_get_a_warning(heed, tmp_path):
    terms = ["Speichern unter", "Hilfe"]
    result = score_files(heed, tmp_path, terms, terms)
    assert_as_sacrebleu(json.loads(result.out), terms, [terms])
    assert re.search("no line has four tokens.*chrF", result.err)
    assert compare_files(heed, tmp_path).err.count("no line has four tokens") == 1

    config = write_config(tmp_path, training={"max_steps": 1})
    write_lines(tmp_path / "valid.de", terms * 6)
    assert re.search("four tokens.*training.metric", heed("train", config).err)
    assert "four tokens" not in heed("train", config, "--overwrite", "--set", "training.metric=chrf").err


def test_empty_and_uneven_files(heed, tmp_path):
    [scores] = score_files(heed, tmp_path, ["", ""], ["a b", "c"]).objects
    assert (scores["bleu"], scores["chrf"], scores["ter"]) == (0, 0, 100)
    assert "empty" in score_files(heed, tmp_path, [], [], status=2).err
    assert re.search("ref0 has 3 .*hyp has 2", score_files(heed, tmp_path, ["a", "b"], ["a", "b", "c"], status=2).err)
    assert score_files(heed, tmp_path, ["a", "b"], ["a", "b", ""]).objects[0]["sentences"] == 2


def test_accents_in_two_forms_get_a_warning(heed, tmp_path):
    composed, decomposed = (
        write_lines(tmp_path / "a", ["el caf\u00e9 de hoy"]),
        write_lines(tmp_path / "b", ["el cafe\u0301 de hoy"]),
    )
    assert "NFD" in heed("evaluate", "--hypothesis", composed, "--reference", decomposed).err
    assert heed("evaluate", "--hypothesis", decomposed, "--reference", decomposed).err == ""
