"""Import, fine-tuning and export through the binary.

PyTorch, transformers and CTranslate2 are the judges. They are required, so a test fails if its judge is missing. Each
is imported only where it is used, because the import takes seconds.
"""

import json
import shutil

import pytest
import safetensors.numpy
import sentencepiece
from support import ROOT, TRANSFORMER, as_text, bundled, metrics, write_config, write_lines

FIXTURE = ROOT / "tests/interop/marian"
SHARED_KEYS = {**TRANSFORMER, "heads": 4, "kv_heads": 2, "head_dim": 12}


@pytest.fixture(scope="module")
def marian():
    import marian_models

    return marian_models


@pytest.fixture
def imported(heed, tmp_path):
    heed("import", FIXTURE, "--out", tmp_path / "imported")
    return tmp_path / "imported"


def greedy_pieces(heed, model, sources, *settings):
    arguments = ["--beam", 1, "--format", "jsonl", "--token-scores", "--threads", 1, *settings]
    return [line["tokens"] for line in heed("translate", model, *arguments, stdin=as_text(sources)).objects]


def assert_answers_match(heed, download, answers, tmp_path):
    model = tmp_path / "imported"
    heed("import", download, "--out", model)
    sources = [answer["source"] for answer in answers]
    source = write_lines(tmp_path / "source", sources)
    target = write_lines(tmp_path / "target", [answer["target"] for answer in answers])
    scored = heed("score", model, "--source", source, "--target", target, "--format", "jsonl", "--token-scores")
    for answer, line, pieces in zip(answers, scored.objects, greedy_pieces(heed, model, sources), strict=True):
        assert line["token_scores"] == pytest.approx(answer["log_probabilities"], abs=1e-4)
        assert pieces[: len(answer["greedy_pieces"])] == answer["greedy_pieces"]


@pytest.mark.parametrize(
    "changes",
    [
        {"d_model": 32, "decoder_layers": 3},
        {"activation_function": "relu", "scale_embedding": False},
        {"activation_function": "gelu", "separate_vocabs": True},
        {"separate_vocabs": True, "tie_word_embeddings": False},
        {"tie_word_embeddings": False},
    ],
    ids=str,
)
def test_an_import_agrees_with_transformers(heed, marian, tmp_path, changes):
    download = tmp_path / "download"
    marian.make_model(download, **changes)
    assert_answers_match(heed, download, list(marian.answers(download, 6)), tmp_path)


def test_a_rounded_position_table_is_kept(heed, marian, tmp_path):
    download = tmp_path / "download"
    model = marian.make_model(download)
    (download / "model.safetensors").unlink()
    marian.torch.save(model.bfloat16().state_dict(), download / "pytorch_model.bin", pickle_protocol=2)
    assert_answers_match(heed, download, list(marian.answers(download, 3)), tmp_path)
    assert json.loads((tmp_path / "imported/config.json").read_text())["model"]["positions"] == "learned"


def test_a_model_with_several_targets_takes_a_language(heed, marian, tmp_path):
    marian.make_model(tmp_path / "download", tags=(">>fra<<", ">>por<<", ">>pt_BR<<"))
    heed("import", tmp_path / "download", "--out", tmp_path / "model")
    assert heed("info", tmp_path / "model", "--languages").lines.count("en\tpt-br\t>>pt_BR<< ") == 1
    for language, tag in (("fr", ">>fra<<"), ("pt", ">>por<<"), ("pt-BR", ">>pt_BR<<")):
        chosen = greedy_pieces(heed, tmp_path / "model", ["We sing."], "--target-language", language)
        assert chosen == greedy_pieces(heed, tmp_path / "model", [f"{tag} We sing."])
    assert "give --target-language" in heed("translate", tmp_path / "model", stdin="We sing.").err
    assert (
        "does not translate en to es" in heed("translate", tmp_path / "model", "--target-language", "es", status=2).err
    )


def test_pieces_that_the_vocabulary_lacks_are_counted(heed, tmp_path):
    download = shutil.copytree(FIXTURE, tmp_path / "download")
    ids = json.loads((download / "vocab.json").read_text())
    words = [piece for piece in ids if piece.startswith("▁")]
    for lacking, status, message in ((words[:1], 0, "1 of the"), (words, 2, "belong to different models")):
        (download / "vocab.json").write_text(json.dumps({piece: ids[piece] for piece in ids if piece not in lacking}))
        assert message in heed("import", download, "--out", tmp_path / f"model-{status}", status=status).err


def test_an_import_can_be_fine_tuned(heed, imported, tmp_path):
    training = {"init_from": str(imported), "max_steps": 40, "metric": "loss", "freeze": ["encoder"]}
    heed("train", write_config(tmp_path, training=training), "--set", "model={}", "--set", "tokenizer={}")
    first, *_, last = metrics(tmp_path / "model", "valid")
    assert first["step"] == 0
    assert last["loss"] < first["loss"]
    before, after = (safetensors.numpy.load_file(run / "model.safetensors") for run in (imported, tmp_path / "model"))
    for name, values in before.items():
        assert (values == after[name]).all() == name.startswith("encoder"), name


def test_weights_saved_again_from_python_load_with_a_warning(heed, imported, tmp_path):
    copy = shutil.copytree(imported, tmp_path / "copy")
    safetensors.numpy.save_file(safetensors.numpy.load_file(imported / "model.safetensors"), copy / "model.safetensors")
    result = heed("translate", copy, stdin="The boy sings.\n")
    assert result.out == heed("translate", imported, stdin="The boy sings.\n").out
    assert "no checksums" in result.err


def exported_pieces(heed, model, sources, tmp_path, **options):
    import ctranslate2

    out = tmp_path / "exported"
    heed("export", model, "--format", "ctranslate2", "--out", out)
    segmenter = sentencepiece.SentencePieceProcessor(str(min(out.glob("*.model"))))
    translator = ctranslate2.Translator(str(out), intra_threads=1)
    results = translator.translate_batch(segmenter.encode(sources, out_type=str), return_end_token=True, **options)
    return [result.hypotheses[0] for result in results]


def assert_same_greedy_start(heed, model, tmp_path):
    sources = bundled("test.en", 20)
    theirs = exported_pieces(heed, model, sources, tmp_path, beam_size=1, max_decoding_length=10)
    assert [pieces[:10] for pieces in greedy_pieces(heed, model, sources)] == theirs


def test_ctranslate2_runs_an_import_alike(heed, imported, tmp_path):
    assert_same_greedy_start(heed, imported, tmp_path)


@pytest.mark.parametrize(
    "shape",
    [
        {"norm": "post", "positions": "learned", "max_positions": 6, "tie_embeddings": "none", "norm_epsilon": 0.1},
        {"positions": "none", "scale_embeddings": False, "decoder": {**TRANSFORMER, "activation": "gelu", "heads": 4}},
        {"positions": "sinusoidal", "tie_embeddings": "target"},
        {"positions": "rotary_encoder"},
        {
            "positions": "rotary",
            "norm_type": "rms",
            "encoder": {**SHARED_KEYS, "activation": "swiglu", "self_attention": {"score": "cosine", "gate": True}},
            "decoder": {**TRANSFORMER, "activation": "geglu", "self_attention": {"score": "cosine", "temperature": 2}},
        },
        {
            "positions": "relative",
            "encoder": {**TRANSFORMER, "head_dim": 6, "self_attention": {"score": "dot", "dropout": 0.1}},
            "decoder": {**SHARED_KEYS, "self_attention": {"gate": True}, "attention": {"temperature": 0.5}},
        },
    ],
    ids=str,
)
def test_ctranslate2_follows_each_option(heed, tmp_path, shape):
    tokenizer = {"target": {"size": 400}} if shape.get("tie_embeddings") == "target" else {}
    heed("train", write_config(tmp_path, model=shape, tokenizer=tokenizer, training={"max_steps": 150}), "--threads", 1)
    assert_same_greedy_start(heed, tmp_path / "model", tmp_path)


# With a length penalty the two beam searches stop by different rules.
@pytest.mark.parametrize("beam", [1, 5])
def test_ctranslate2_gives_a_trained_models_translations(heed, model, tmp_path, beam):
    sources = bundled("test.en", 50)
    theirs = exported_pieces(heed, model, sources, tmp_path, beam_size=beam, length_penalty=0)
    segmenter = sentencepiece.SentencePieceProcessor(str(model / "tokenizer.model"))
    ours = heed("translate", model, "--beam", beam, "--length-penalty", 0, stdin=as_text(sources))
    assert ours.lines == segmenter.decode(theirs)


@pytest.mark.parametrize(
    "settings",
    [
        "model.decoder.token_shift=true",
        "model.positions=alibi",
        "model.encoder.self_attention.normalizer=entmax15",
        "model.decoder.self_attention.score=linear",
        "model.decoder.attention.score=formula model.decoder.attention.formula=j",
        "model.decoder.attention.score=cosine",
        "model.encoder.self_attention.score=cosine model.norm_epsilon=0.1",
        "model.encoder.self_attention.gate=true",
        "model.decoder.attention.gate=true model.decoder.kv_heads=1",
    ],
)
def test_what_ctranslate2_cannot_run_is_refused_by_name(heed, tmp_path, settings):
    heed("train", write_config(tmp_path, training={"max_steps": 1}), *(f"--set={each}" for each in settings.split()))
    result = heed("export", tmp_path / "model", "--format", "ctranslate2", "--out", tmp_path / "exported", status=2)
    assert settings.partition("=")[0] in result.err


def test_an_rnn_is_not_exported(heed, rnn_model, tmp_path):
    result = heed("export", rnn_model, "--format", "ctranslate2", "--out", tmp_path / "exported", status=2)
    assert "model.encoder.type" in result.err
    assert not (tmp_path / "exported").exists()
