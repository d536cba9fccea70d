"""T5, MADLAD, M2M100, NLLB and mBART, judged by `transformers`. The real T5 models are downloaded from Hugging Face."""

import json
import shutil

import pytest
import safetensors.numpy
from serving import serving
from support import as_text, bundled, folder_bytes, metrics, run_heed, write_lines

GERMAN = "translate English to German: "
ENGLISH = [
    "The house is wonderful.",
    "Prices rose by 3.5% in March, the highest increase since 2011, according to the central bank.",
    "Could you please tell me where the nearest station is?",
    "“We won’t give up,” she said — and meant it.",
    "Über  the ﬁrst café, we saw {nothing}.",
    "He has been living in this city for more than twenty years, but he still does not know his neighbours.",
]
# Each has heed's options, and what the judge is told.
EN_DE = ["--source-language", "en", "--target-language", "de"]
FAMILIES = {
    "t5": (EN_DE, {"prefix": GERMAN}),
    "t5-v1.1": (["--source-prefix", "say: "], {"prefix": "say: "}),
    "mt5": ([], {}),
    "madlad": (["--target-language", "zh-TW"], {"prefix": "<2zh_Hant> "}),
    "m2m100": (EN_DE, {"source": "en", "target": "de"}),
    "nllb": (
        ["--source-language", "eng_Latn", "--target-language", "ar"],
        {"source": "eng_Latn", "target": "arb_Arab"},
    ),
    "nllb-legacy": (EN_DE, {"source": "eng_Latn", "target": "deu_Latn"}),
    "mbart50": (["--source-language", "English", "--target-language", "sl_SI"], {"source": "en_XX", "target": "sl_SI"}),
    "mbart25": (EN_DE, {"source": "en_XX", "target": "de_DE"}),
}


@pytest.fixture(scope="module")
def pretrained():
    import pretrained_models

    return pretrained_models


@pytest.fixture(scope="module")
def nllb(pretrained, tmp_path_factory):
    folder = tmp_path_factory.mktemp("nllb")
    pretrained.make(folder / "download", "nllb")
    run_heed("import", folder / "download", "--out", folder / "model")
    return folder / "model"


def scores(model, sources, targets, folder, *options):
    files = ["--source", write_lines(folder / "source", sources), "--target", write_lines(folder / "target", targets)]
    lines = run_heed("score", model, *files, "--format", "jsonl", "--token-scores", *options).objects
    return [line["token_scores"] for line in lines]


def greedy(model, sources, *options):
    arguments = ["--verbatim", "--beam", 1, "--format", "jsonl", "--token-scores", *options]
    return run_heed("translate", model, *arguments, stdin=as_text(sources)).objects


def assert_agrees(judge, model, options, folder, sources, targets, most=12, tolerance=1e-4):
    for found, source, target in zip(scores(model, sources, targets, folder, *options), sources, targets, strict=True):
        assert found == pytest.approx(judge.token_scores(source, target), abs=tolerance)
    assert [line["tokens"][:most] for line in greedy(model, sources, *options)] == judge.greedy_pieces(sources, most)


@pytest.mark.parametrize(("name", "only_json"), [("google-t5/t5-small", False), ("google/flan-t5-small", True)])
def test_a_real_t5_gives_the_output_of_transformers(heed, pretrained, tmp_path, name, only_json):
    import huggingface_hub

    download = huggingface_hub.snapshot_download(name, allow_patterns=["*.json", "spiece.model", "model.safetensors"])
    folder = shutil.copytree(
        download, tmp_path / "download", copy_function=lambda old, new: tmp_path.joinpath(new).symlink_to(old)
    )
    judge = pretrained.Judge(folder, GERMAN)
    if only_json:
        (folder / "spiece.model").unlink()
    heed("import", folder, "--out", tmp_path / "model")
    targets = [line["text"] for line in greedy(tmp_path / "model", ENGLISH, *EN_DE)]
    assert targets[0].startswith("Das Haus ist")
    assert_agrees(judge, tmp_path / "model", EN_DE, tmp_path, ENGLISH, targets, most=60, tolerance=1e-3)
    shutil.rmtree(tmp_path / "model")


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_agrees_with_transformers(heed, pretrained, tmp_path, family):
    download, model = tmp_path / "download", tmp_path / "model"
    options, told = FAMILIES[family]
    pretrained.make(download, family)
    judge = pretrained.Judge(download, **told)
    sources, targets = bundled("test.en", 4), bundled("test.de", 4)
    heed("import", download, "--out", model)
    assert_agrees(judge, model, options, tmp_path, sources, targets)
    if family == "m2m100":
        return
    # This is the folder as the library saves it today, with tokenizer.json alone.
    for file in download.glob("*.model"):
        file.unlink()
    judge.tokenizer.save_pretrained(download)
    heed("import", download, "--out", model, "--overwrite")
    assert_agrees(judge, model, options, tmp_path, sources, targets)


def test_shards_and_halves_give_the_same_model(heed, pretrained, tmp_path):
    download = tmp_path / "download"
    network = pretrained.make(download, "mbart50")
    heed("import", download, "--out", tmp_path / "whole")
    (download / "model.safetensors").unlink()
    network.half().save_pretrained(download, max_shard_size="10KB")
    heed("import", download, "--out", tmp_path / "sharded")
    assert folder_bytes(tmp_path / "sharded") == folder_bytes(tmp_path / "whole")

    index = json.loads((download / "model.safetensors.index.json").read_text())
    files = sorted(set(index["weight_map"].values()))
    assert len(files) > 2
    for name in files:
        tensors = {
            key: pretrained.torch.tensor(values).bfloat16()
            for key, values in safetensors.numpy.load_file(download / name).items()
        }
        pretrained.torch.save(tensors, download / f"{name}.bin")
    (download / "model.safetensors.index.json").unlink()
    (download / "pytorch_model.bin.index.json").write_text(
        json.dumps(index).replace('.safetensors"', '.safetensors.bin"')
    )
    heed("import", download, "--out", tmp_path / "pickled")
    assert folder_bytes(tmp_path / "pickled") == folder_bytes(tmp_path / "whole")

    (download / f"{files[1]}.bin").unlink()
    assert f"has no {files[1]}.bin" in heed("import", download, "--out", tmp_path / "short", status=2).err


@pytest.mark.parametrize(
    ("family", "file", "changes", "reason"),
    [
        ("t5", "config.json", {"model_type": "umt5"}, "model_type is umt5"),
        ("t5", "config.json", {"relative_attention_num_buckets": 64}, "relative_attention_num_buckets is 64"),
        ("t5", "config.json", {"vocab_size": 150}, "spiece.model gives 200 pieces"),
        ("t5", "config.json", {"feed_forward_proj": "gated-gelu"}, "lack encoder.block.0.layer.1.DenseReluDense.wi_0"),
        ("t5", "config.json", {"tie_word_embeddings": False}, "lack lm_head.weight"),
        ("t5", "tokenizer.json", {"model": 3}, "tokenizer.json is not laid out"),
        ("nllb", "tokenizer_config.json", {"tokenizer_class": "BarthezTokenizer"}, "BarthezTokenizer"),
        ("nllb", "tokenizer_config.json", {"tokenizer_class": None}, "has no vocab.json"),
        ("mbart50", "tokenizer_config.json", {"tokenizer_class": None}, "more languages than the 25"),
        ("mbart25", "tokenizer_config.json", {"tokenizer_class": "MBart50Tokenizer"}, "belong to different models"),
    ],
)
def test_a_mismatched_folder_is_refused_by_name(heed, pretrained, tmp_path, family, file, changes, reason):
    pretrained.make(tmp_path / "download", family)
    pretrained.update_json(tmp_path / "download" / file, **changes)
    assert reason in heed("import", tmp_path / "download", "--out", tmp_path / "model", status=2).err
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize("family", ["t5", "t5-v1.1", "nllb", "mbart25"])
def test_ctranslate2_runs_an_exported_family_alike(heed, pretrained, tmp_path, family):
    import ctranslate2

    options, told = FAMILIES[family]
    pretrained.make(tmp_path / "download", family)
    heed("import", tmp_path / "download", "--out", tmp_path / "model")
    heed("export", tmp_path / "model", "--format", "ctranslate2", "--out", tmp_path / "out")
    tokenizer = pretrained.Judge(tmp_path / "download", **told).tokenizer
    sources = bundled("test.en", 4)
    pieces = [tokenizer.convert_ids_to_tokens(tokenizer(told.get("prefix", "") + line).input_ids) for line in sources]
    tag = [told["target"]] if "target" in told else []
    results = ctranslate2.Translator(str(tmp_path / "out")).translate_batch(
        [row if family == "mbart25" else row[:-1] for row in pieces],
        [tag] * 4,
        beam_size=1,
        max_decoding_length=10,
        return_end_token=True,
        suppress_sequences=[
            [code]
            for code in (pretrained.NLLB_CODES if family == "nllb" else pretrained.MBART_CODES[:25])
            if tag and code not in tag
        ]
        or None,
    )
    for result, line in zip(results, greedy(tmp_path / "model", sources, *options), strict=True):
        theirs = [piece for piece in result.hypotheses[0] if piece not in tag][:5]
        assert theirs == line["tokens"][: len(theirs)] != []


def test_languages_must_be_named_and_known(heed, nllb, model):
    assert (
        "--source-language and --target-language"
        in heed("translate", nllb, "--target-language", "de", stdin="a", status=2).err
    )
    assert (
        "does not translate tlh"
        in heed("translate", nllb, "--source-language", "en", "--target-language", "tlh", stdin="a", status=2).err
    )
    assert "only en to de" in heed("translate", model, "--target-language", "fr", stdin="a", status=2).err
    codes = dict(line.split("\t")[:2] for line in heed("info", nllb, "--languages").lines)
    assert len(codes) == 202
    named = {
        "ar": "arb_Arab",
        "fa": "pes_Arab",
        "ms": "zsm_Latn",
        "zh": "zho_Hans",
        "zh-hant": "zho_Hant",
        "ko": "kor_Hang",
        "twi": "twi_Latn",
        "sw": "swh_Latn",
    }
    assert {code: codes[code] for code in named} == named


def test_each_sentence_of_a_line_gets_the_languages(heed, nllb):
    sentences = bundled("test.en", 3)
    alone = heed("translate", nllb, *EN_DE, stdin=as_text(sentences)).lines
    assert heed("translate", nllb, *EN_DE, "--split-sentences", stdin=" ".join(sentences)).lines == [" ".join(alone)]
    assert heed("translate", nllb, *EN_DE[:3], "fr", stdin=as_text(sentences)).lines != alone


def test_the_server_lists_and_serves_every_pair(heed, nllb, model, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    line = bundled("test.en", 1)[0]
    with serving(nllb, model) as server:
        listed = {entry["code"]: entry for entry in server.request("GET", "/languages")[1]}
        assert {len(entry["targets"]) for entry in listed.values()} == {201}
        assert listed["zu"]["name"] == "Zulu"
        assert server.translate(line)[1]["translatedText"] == heed("translate", model, stdin=line).lines[0]
        chinese = heed("translate", nllb, *EN_DE[:3], "zho_Hant", stdin=line).lines[0]
        assert server.translate(line, target="zh-Hant")[1]["translatedText"] == chinese
        assert "not supported" in server.translate(line, target="tlh")[1]["error"]
        english = "The neighbour has painted all the houses in our street, and he did not ask anyone."
        detected = server.translate(english, source="auto", target="fr")[1]
        assert detected["detectedLanguage"]["language"] == "en"
        assert detected["translatedText"] == server.translate(english, target="fr")[1]["translatedText"]


@pytest.mark.parametrize("family", ["t5", "nllb", "mbart25"])
def test_fine_tuning_adds_a_language_and_its_characters(heed, pretrained, tmp_path, family):
    pretrained.make(tmp_path / "download", family)
    heed("import", tmp_path / "download", "--out", tmp_path / "base")
    corpora = [
        {
            "file": str(
                write_lines(tmp_path / f"{code}.tsv", [f"{word}\t{text}" for word in ("dog", "cat", "we sing")])
            ),
            "target_language": code,
        }
        for code, text in (("gsw", "{Ж}"), ("de", "der Hund"))
    ]
    training = {"init_from": "base", "max_steps": 200, "learning_rate": 0.02, "metric": "loss"}
    config = {
        "output": "tuned",
        "data": {"source_language": "en", "train": corpora, "valid": corpora},
        "training": training,
        "model": {"dropout": 0},
    }
    (tmp_path / "tune.json").write_text(json.dumps(config))
    log = heed("train", tmp_path / "tune.json", "--threads", 1).err
    assert "new languages: en to gsw\n" in log
    assert "new characters: { } Ж\n" in log
    assert metrics(tmp_path / "tuned", "valid")[-1]["chrf"] == 100
    for code, text in (("gsw", "{Ж}"), ("de", "der Hund")):
        assert heed("translate", tmp_path / "tuned", "--target-language", code, stdin="dog").lines == [text]
