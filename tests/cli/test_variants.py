"""The attention variants through the binary, with outside judges, and a formula on its way to a verdict."""

import json
import xml.dom.minidom

import numpy
import pytest
import sentencepiece
from support import RNN, TRANSFORMER, as_text, bundled, write_config, write_lines

FORMULA = "model.decoder.attention.formula"


def maps_of(heed, model, source, target, folder):
    heed("attention", model, "--text", source, "--target-text", target, "-o", folder / "maps.json")
    (sentence,) = json.loads((folder / "maps.json").read_text())["sentences"]
    return {entry["kind"]: numpy.array(entry["weights"]) for entry in sentence["maps"]}


@pytest.mark.parametrize(
    ("positions", "activation", "normalizer"),
    [("rotary", "swiglu", "softmax"), ("relative", "geglu", "entmax15"), ("rotary", "geglu", "sparsemax")],
)
def test_variants_agree_with_llama_t5_and_entmax(heed, tmp_path, positions, activation, normalizer):
    from judged_transformer import JudgedTransformer

    attention = {"normalizer": normalizer}
    stack = {
        **TRANSFORMER,
        "heads": 4,
        "kv_heads": 2,
        "head_dim": 12,
        "activation": activation,
        "self_attention": attention,
    }
    shape = {"positions": positions, "norm_type": "rms", "encoder": stack, "decoder": {**stack, "attention": attention}}
    heed("train", write_config(tmp_path, model=shape, training={"max_steps": 60}), "--threads", 1)
    model = tmp_path / "model"
    judge = JudgedTransformer(model)
    pieces = sentencepiece.SentencePieceProcessor(str(model / "tokenizer.model"))

    def judged(source, target_ids):
        return judge.token_scores(pieces.encode(source, add_eos=True), target_ids, pieces.bos_id())

    # Decoding step by step, from the caches.
    sources = bundled("test.en", 3)
    lines = heed("translate", model, "--format", "jsonl", "--token-scores", stdin=as_text(sources)).objects
    for source, line in zip(sources, lines, strict=True):
        assert line["token_scores"] == pytest.approx(judged(source, pieces.piece_to_id(line["tokens"])), abs=1e-4)

    # Teacher forcing, on a pair that reaches the last bucket of relative positions.
    source, target = (
        pieces.decode(pieces.encode(" ".join(bundled(name, 30)))[:150]) for name in ("test.en", "test.de")
    )
    files = ["--source", write_lines(tmp_path / "s", [source]), "--target", write_lines(tmp_path / "t", [target])]
    (line,) = heed("score", model, *files, "--format", "jsonl", "--token-scores").objects
    assert line["token_scores"] == pytest.approx(judged(source, pieces.encode(target, add_eos=True)), abs=2e-4)
    for kind, weights in maps_of(heed, model, source, target, tmp_path).items():
        assert weights == pytest.approx(judge.maps[kind], abs=1e-4)
        assert ((weights == 0) != (judge.maps[kind] == 0)).mean() < 1e-3
        assert (weights == 0).mean() > 0.5 or normalizer == "softmax"


def test_a_figure_tells_an_exact_zero_from_a_small_weight(heed, tmp_path):
    encoder = {**TRANSFORMER, "self_attention": {"formula": "-4 * abs(i - j)"}}
    decoder = {**TRANSFORMER, "attention": {"normalizer": "sparsemax"}}
    heed("train", write_config(tmp_path, model={"encoder": encoder, "decoder": decoder}))
    text = ["The dog sees the cat and we sing.", "Der Hund sieht die Katze."]
    maps = maps_of(heed, tmp_path / "model", *text, tmp_path)
    assert 0 < maps["encoder"].min() < 1e-9
    assert (maps["cross"][0] == 0).any()
    for kind in ("encoder", "cross"):
        chosen = ["--text", text[0], "--target-text", text[1], "--kind", kind, "--head", 1]
        heed("attention", tmp_path / "model", *chosen, "-o", tmp_path / "a.svg")
        paths = xml.dom.minidom.parse(str(tmp_path / "a.svg")).getElementsByTagName("path")
        zeros = sum(path.getAttribute("d").count("h1") for path in paths if path.getAttribute("class") == "zero")
        assert zeros == (maps[kind][0] == 0).sum()


def test_a_formula_is_saved_shown_and_resumed(heed, tmp_path):
    formula = "dot(q, k) / sqrt(d) - param(0.1) * abs(i - j)"
    config = write_config(tmp_path, model={"encoder": {**TRANSFORMER, "self_attention": {"formula": formula}}})
    assert formula in heed("train", config).err
    assert f"encoder self   formula: {formula}\n" in heed("info", tmp_path / "model").out
    assert len(heed("translate", tmp_path / "model", "--precision", "int8", stdin="We sing.\n").lines) == 1
    heed("train", config, "--resume", "--set", "training.max_steps=22")
    changed = heed("train", config, "--resume", "--set", "model.encoder.self_attention.formula=dot(q, k)", status=2)
    assert "self_attention.formula has changed" in changed.err


def test_a_mistake_in_a_formula_is_marked_before_any_work(heed, tmp_path):
    result = heed("train", write_config(tmp_path), "--set", f"{FORMULA}=dot(q, key)", status=2)
    assert f"{FORMULA}: there is no variable `key`" in result.err
    assert result.err.endswith("\n  dot(q, key)\n         ^^^\n")
    assert not (tmp_path / "model").exists()


def test_a_formula_that_is_not_finite_is_blamed(heed, tmp_path):
    result = heed("train", write_config(tmp_path), "--set", f"{FORMULA}=log(dot(q, k))", status=None)
    assert result.status != 0
    assert f"{FORMULA} may not be finite" in result.err


def test_formulas_are_compared_from_the_command_line_and_from_a_file(heed, tmp_path):
    config = write_config(tmp_path, model={"encoder": RNN, "decoder": RNN})
    formulas = ["dot(q, k) - min(abs(i - j), 3)", "project(tanh(linear(concat(q, k), 8)))"]
    heed("compare", config, "--vary", f"{FORMULA}=null,{','.join(formulas)}", "--out", tmp_path / "out")
    first = json.loads((tmp_path / "out/results.json").read_text())["systems"]
    assert [system["name"] for system in first] == [f"formula={text}" for text in ("null", *formulas)]
    assert len({system["perplexity"] for system in first}) == 3

    variants = [
        {"name": "additive"},
        *({"name": f"idea {i}", "set": {FORMULA: text}} for i, text in enumerate(formulas)),
    ]
    config.write_text(json.dumps({**json.loads(config.read_text()), "compare": {"variants": variants}}))
    heed("compare", config, "--out", tmp_path / "out")
    second = json.loads((tmp_path / "out/results.json").read_text())["systems"]
    assert [system["perplexity"] for system in second] == [system["perplexity"] for system in first]
    assert f"In idea 1, {FORMULA} is {formulas[1]}" in (tmp_path / "out/report.html").read_text()


def test_a_formula_from_outside_wins_over_the_files_score(heed, tmp_path):
    config = write_config(tmp_path, model={"decoder": {**TRANSFORMER, "attention": {"score": "dot"}}})
    common = ["compare", config, "--out", tmp_path / "out", "--dry-run", "--vary", f"{FORMULA}=null,-j,dot(q, q)"]
    err = heed(*common).err
    assert "attention: dot:" in err
    assert "attention: formula: -j" in err
    assert "-j and formula=- j are the same model" in heed(*common[:-1], common[-1] + ",- j", status=2).err
    assert err.count("reads neither k nor j") == 1
    in_vain = heed(*common, "--set", "model.decoder.attention.score=dot", status=2).err
    assert f"are the same model. {FORMULA} is used only with `score` set to `formula`" in in_vain


def test_a_new_formula_is_refused_for_a_trained_model(heed, tmp_path):
    config = write_config(tmp_path)
    heed("train", config)
    for way in (["--resume"], ["--set", f"training.init_from={tmp_path}/model", "--set", f"output={tmp_path}/tuned"]):
        assert "attention.score" in heed("train", config, *way, "--set", f"{FORMULA}=-j", status=2).err


def test_a_formula_that_fails_only_on_long_lines_gets_a_warning(heed, tmp_path):
    heed("train", write_config(tmp_path), "--set", f"{FORMULA}=dot(q, k) * sqrt(1 - j / 90)")
    long = write_lines(tmp_path / "long", ["The dog sings. " * 40])
    assert "copied; " + FORMULA in heed("translate", tmp_path / "model", "-i", long, "--whole-lines").err
    assert FORMULA in heed("score", tmp_path / "model", "--source", long, "--target", long).err
