"""One model for several languages, trained from corpora that name their own."""

import json

import pytest
from serving import serving
from support import as_text, bundled, run_heed, write_config, write_lines


def corpus(folder, source, target, lines):
    names = {"source": f"{source}-{target}.{lines.start}.s", "target": f"{source}-{target}.{lines.start}.t"}
    for name, language in zip(names.values(), (source, target), strict=True):
        # The made-up language x-up is English in capitals.
        text = bundled("train.de" if language == "de" else "train.en")[lines]
        write_lines(folder / name, [line.upper() if language == "x-up" else line for line in text])
    return {**names, "source_language": source, "target_language": target}


@pytest.fixture(scope="module")
def multilingual(tmp_path_factory):
    folder = tmp_path_factory.mktemp("multilingual")
    train = [corpus(folder, *pair, slice(0, 400)) for pair in (("en", "de"), ("en", "x-up"), ("de", "en"))]
    # No language is the default, so validation works only if the held-out pairs keep theirs.
    data = {"train": train, "valid": None, "test": None, "source_language": None, "target_language": None}
    run_heed("train", write_config(folder, data=data, training={"max_steps": 300}), "--threads", 1)
    return folder / "model"


def test_the_target_language_chooses_the_output(heed, multilingual):
    lines = as_text(bundled("test.en", 20))
    assert all(
        line.isupper() for line in heed("translate", multilingual, "--target-language", "x-up", stdin=lines).lines
    )
    german = heed("translate", multilingual, "--target-language", "German", stdin=lines).lines
    assert not any(line.isupper() for line in german)
    assert (
        heed("translate", multilingual, stdin=as_text(f">>de<< {line}" for line in lines.splitlines())).lines == german
    )
    assert "de to en; en to de, x-up" in heed("translate", multilingual, stdin=lines, status=2).err
    assert (
        "does not translate de to x-up"
        in heed("translate", multilingual, "--source-language", "de", "--target-language", "x-up", status=2).err
    )


def test_a_leading_tag_holds_for_every_sentence(heed, multilingual):
    line = " ".join(bundled("test.en", 3))
    (tagged,) = heed(
        "translate", multilingual, "--split-sentences", "--target-language", "de", stdin=f">>x-up<< {line}"
    ).lines
    assert [tagged] == heed(
        "translate", multilingual, "--split-sentences", "--target-language", "x-up", stdin=line
    ).lines


def test_each_test_corpus_is_scored_in_its_own_languages(heed, multilingual, tmp_path):
    parts = [corpus(tmp_path, "en", target, slice(500, 520)) for target in ("de", "x-up")]

    def loss(*arguments):
        return json.loads(heed("evaluate", multilingual, "--json", *arguments, cwd=tmp_path).out)["loss"]

    alone = [
        loss("--source", part["source"], "--reference", part["target"], "--target-language", part["target_language"])
        for part in parts
    ]
    assert min(alone) < loss("--set", f"data.test={json.dumps(parts)}") < max(alone)
    assert loss("--set", f"data.test={json.dumps(parts)}", "--target-language", "de") == alone[0]


def test_the_server_lists_the_pairs_that_were_trained(multilingual, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving(multilingual) as server:
        listed = {entry["code"]: entry["targets"] for entry in server.request("GET", "/languages")[1]}
        assert listed == {"en": ["de", "x-up"], "de": ["en"], "x-up": []}
        assert server.translate("We sing.", source="auto", target="x-up")[1]["translatedText"].isupper()


def test_a_corpus_without_languages_is_refused_before_training(heed, tmp_path):
    train = [corpus(tmp_path, "en", target, slice(0, 50)) for target in ("de", "x-up")]
    config = write_config(tmp_path, data={"train": train, "target_language": None})
    assert "valid.de: this model translates en to de, x-up" in heed("train", config, status=2).err


def test_corpora_that_the_model_could_not_tell_apart_are_refused(heed, tmp_path):
    german, capitals = (corpus(tmp_path, "en", target, slice(0, 50)) for target in ("de", "x-up"))
    config = write_config(tmp_path, data={"train": [german, capitals], "source_prefix": "go:"})
    assert "the same prompt" in heed("train", config, status=2).err
    unnamed = {**capitals, "target_language": None}
    config = write_config(tmp_path, data={"train": [german, unnamed], "target_language": None})
    assert "must know those of each corpus" in heed("train", config, status=2).err


def test_a_usual_language_gives_way_to_the_only_pair_that_fits(heed, multilingual):
    english = heed("translate", multilingual, "--target-language", "en", stdin="Wir singen.").lines
    usual = ["--set", "data.source_language=en"]
    assert heed("translate", multilingual, *usual, "--target-language", "en", stdin="Wir singen.").lines == english


def test_a_prefix_stands_for_the_usual_languages_only(heed, multilingual):
    def translate(*options):
        return heed("translate", multilingual, *options, stdin="We sing.").lines[0]

    tuned = ["--set", "data.source_prefix=>>x-up<<", "--set", "data.target_language=fr"]
    assert translate(*tuned, "--target-language", "French") == translate("--target-language", "x-up")
    assert translate(*tuned, "--target-language", "de") == translate("--target-language", "de")


def test_an_unknown_tag_gets_a_warning(heed, multilingual):
    assert "a tag that it knows" in heed("translate", multilingual, stdin=">>fr<< We sing.").err
