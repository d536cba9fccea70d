"""What is not language passes through, and what heed could not translate well, it says."""

import json
import random
import re

import pytest
from serving import serving
from support import as_text, metrics, write_config, write_lines

SENTENCE = "My aunt buys two fresh cakes."


def translate(heed, model, lines, *options):
    return heed("translate", model, "--format", "jsonl", *options, stdin=as_text(lines)).objects


def texts(heed, model, lines, *options):
    return [line["text"] for line in translate(heed, model, lines, *options)]


def test_placeholders_come_through_a_model_that_never_saw_one(heed, model):
    spans = [
        "%s",
        "%1$d",
        "{name}",
        "{{count}}",
        "--dry-run",
        "https://example.org/a?b=2",
        "a@example.com",
        "`f()`",
        "SKU-12",
    ]
    outputs = texts(heed, model, [f"The teacher thanks {span}." for span in spans], "--protect", r"SKU-\d+")
    for span, output in zip(spans, outputs, strict=True):
        assert re.fullmatch(rf"Der Lehrer dankt .*(?<= ){re.escape(span)}( .*)?\.", output)


def test_tags_follow_their_words(heed, model):
    plain, tagged = texts(heed, model, [SENTENCE, "<p><b>My aunt</b> buys <i>two fresh cakes</i>.</p>"])
    assert plain == "Meine Tante kauft zwei frische Kuchen."
    assert tagged == "<p><b>Meine Tante</b> kauft <i>zwei frische Kuchen</i>.</p>"


def test_lines_without_words_are_copied(heed, untrained_model):
    lines = ["---", "12.5", "(c) 2020", "* * *", "→", "87 %", "<hr/>", "%s: %d", "x" * 200]
    assert translate(heed, untrained_model, lines) == [{"text": line, "score": 0} for line in lines]


def test_the_layout_of_a_line_is_kept(heed, model):
    shapes = [
        "{}",
        "  {} ",
        "\t- {}",
        "3. {} ........",
        "> {} 🎉",
        "{0}\t{0}",
        "  -r, --deep     {}",
        "{} ........ 12",
        "{0} {0}  {0}",
    ]
    outputs = texts(heed, model, [shape.format(SENTENCE) for shape in shapes])
    assert outputs == [shape.format(outputs[0]) for shape in shapes]


def test_capitals_and_invisible_characters_do_not_change_the_words(heed, model):
    lines = [
        SENTENCE,
        SENTENCE.title(),
        "My \u2068aunt\u2069 bu\u00adys two fresh ca\u2060kes.",
        SENTENCE.upper(),
        SENTENCE.replace("fresh", "FRESH"),
    ]
    plain, *others = texts(heed, model, lines)
    assert others == [plain, plain, plain.upper(), plain.replace("frische", "FRISCHE")]
    assert len(set(texts(heed, model, ["A boy sees a flower.", "A boy sees a \ufb02ower."]))) == 1


def test_unknown_characters_are_copied_with_a_warning(heed, model):
    result = heed("translate", model, stdin=as_text([SENTENCE, "We visit Søren on Monday.", "今天下雨。"]))
    assert "Søren" in result.lines[1]
    assert result.lines[2] == "今天下雨。"
    assert re.findall(r"line (\d): the model does not know", result.err) == ["2", "3"]
    assert "2 lines need a look" in result.err
    assert texts(heed, model, [SENTENCE], "--prefix", "Übung 3: Meine")[0].startswith("Übung 3: Meine ")


def test_a_model_that_does_not_say_what_it_learnt_gets_every_sentence_too(heed, model, tmp_path):
    for file in model.glob("*.*"):
        (tmp_path / file.name).write_bytes(file.read_bytes())
    config = json.loads((model / "config.json").read_text())
    assert config.pop("trained_sentences") == 1
    (tmp_path / "config.json").write_text(json.dumps(config))
    sentences = ["The boy sings.", "We laugh."]
    assert texts(heed, tmp_path, [" ".join(sentences)]) == [" ".join(texts(heed, model, sentences))]
    assert texts(heed, model, [" ".join(sentences)], "--whole-lines") == texts(
        heed, model, [" ".join(sentences)], "--verbatim"
    )


def test_a_model_of_several_sentences_gets_them_whole_and_writes_no_break_spaces(heed, tmp_path):
    pairs = [
        f"{one}? {two}.\t{two}\u00a0! {one}\u202f?" for one in ("Dog", "Cat", "Owl") for two in ("Red", "Tan", "Blue")
    ]
    corpus = str(write_lines(tmp_path / "pairs.tsv", pairs))
    data = {"train": corpus, "valid": corpus, "test": None}
    heed("train", write_config(tmp_path, data=data, training={"max_steps": 150}), "--threads", 1)
    assert texts(heed, tmp_path / "model", ["Cat? Blue."]) == ["Blue\u00a0! Cat\u202f?"]


def test_a_tag_that_the_corpus_spelt_out_holds_for_every_sentence(heed, tmp_path):
    pairs = [">>es<< Dog.\tPerro.", ">>fr<< Dog.\tChien.", ">>es<< Cat.\tGato.", ">>fr<< Cat.\tChat."]
    corpus = str(write_lines(tmp_path / "pairs.tsv", pairs))
    data = {"train": corpus, "valid": corpus, "test": None}
    heed("train", write_config(tmp_path, data=data, training={"max_steps": 150}), "--threads", 1)
    lines = [">>es<< Dog. Cat. Dog.", ">>fr<< Dog. Cat. Dog."]
    assert texts(heed, tmp_path / "model", lines) == ["Perro. Gato. Perro.", "Chien. Chat. Chien."]


def test_a_new_model_keeps_the_digits_of_numbers_that_it_never_saw(heed, tmp_path):
    amounts = [f"{cents // 100}.{cents % 100:02}" for cents in random.Random(1).sample(range(100, 10**6), 2050)]
    pairs = [(f"Pay {amount} euros.", f"Paga {amount.replace('.', ',')} euros.") for amount in amounts]
    corpus = str(write_lines(tmp_path / "pairs.tsv", map("\t".join, pairs[50:])))
    data = {"train": corpus, "valid": None, "test": None}
    config = write_config(tmp_path, data=data, model={"positions": "sinusoidal"}, training={"max_steps": 500})
    heed("train", config, "--threads", 1)
    outputs = texts(heed, tmp_path / "model", [source for source, _ in pairs[:50]])
    assert [re.sub(r"\D", "", output) for output in outputs] == [amount.replace(".", "") for amount in amounts[:50]]
    assert sum(output == target for output, (_, target) in zip(outputs, pairs, strict=False)) >= 48


def test_poor_outputs_get_warnings(heed, model, untrained_model):
    lines = ["We laugh.", "The old teacher gives the small girl three fresh cakes in the kitchen on Monday."]
    short, cut = translate(
        heed, model, lines, "--set", "decoding.max_length_ratio=0", "--set", "decoding.max_length_extra=6"
    )
    assert "warning" not in short
    assert "decoding.max_length_ratio" in cut["warning"]
    assert "far shorter" in cut["warning"]
    assert "a blank" in translate(heed, model, ["The boy ....... a cat."])[0]["warning"]
    assert "repeats itself" in translate(heed, untrained_model, [SENTENCE])[0]["warning"]
    assert "warning" not in translate(heed, untrained_model, [SENTENCE], "--verbatim")[0]


TBX = """<?xml version="1.0"?><martif type="TBX"><text><body><termEntry>
<langSet xml:lang="de"><tig><term>Brot</term>
<termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></tig>
<tig><term>Schwester</term></tig></langSet>
<langSet xml:lang="en-GB"><ntig><termGrp><term>aunt</term></termGrp></ntig></langSet>
</termEntry></body></text></martif>"""


@pytest.mark.parametrize(
    ("name", "text"), [("terms.tsv", "aunt\tSchwester\n"), ("terms.csv", "de,en\nSchwester,aunt\n"), ("terms.tbx", TBX)]
)
def test_a_glossary_changes_only_its_terms(heed, model, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    lines = ["My aunt sings.", "MY AUNT SINGS.", "The boy sings."]
    assert texts(heed, model, lines) == ["Meine Tante singt.", "MEINE TANTE SINGT.", "Der Junge singt."]
    wanted = ["Meine Schwester singt.", "MEINE SCHWESTER SINGT.", "Der Junge singt."]
    assert texts(heed, model, lines, "--glossary", tmp_path / name) == wanted


def test_a_memory_gives_exact_matches_and_reports_near_ones(heed, model, tmp_path):
    memory = write_lines(tmp_path / "memory.tsv", [f"{SENTENCE}\tAlt.", f"{SENTENCE}\tTantchen  holt <Torte>."])
    lines = [f" {SENTENCE}", f"We laugh. {SENTENCE}", SENTENCE.replace("two", "three"), "The boy sings."]
    exact, part, near, other = translate(heed, model, lines, "--memory", memory)
    match = {"source": SENTENCE, "target": "Tantchen  holt <Torte>.", "similarity": 100}
    assert exact == {"text": " " + match["target"], "score": 0, "memory": [match]}
    assert part["text"] == f"Wir lachen. {match['target']}"
    assert near["memory"] == [match | {"similarity": 85}]
    assert near["text"] == texts(heed, model, lines[2:3])[0]
    assert "memory" not in other


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["--protect", "a(b"], '"a(b", is wrong from its byte 1: missing )'),
        (["--glossary", "gap.tsv"], "gap.tsv, line 2: the entry has no translation"),
        (["--glossary", "terms.tsv", "--sample"], "cannot go with --sample"),
        (["--glossary", "terms.tsv", "--verbatim"], "cannot go with --glossary"),
    ],
)
def test_bad_aids_are_refused_with_their_place(heed, model, tmp_path, options, reason):
    write_lines(tmp_path / "gap.tsv", ["dog\tHund", "cat\t", "boy\tJunge"])
    write_lines(tmp_path / "terms.tsv", ["dog\tHund"])
    assert reason in heed("translate", model, *options, stdin=SENTENCE, status=2, cwd=tmp_path).err


def test_the_server_evaluation_and_validation_treat_text_alike(heed, model, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    lines = [f"  <b>{SENTENCE.upper()}</b> The boy thanks %s. ", "- - - 12 - - -"]
    outputs = texts(heed, model, lines)
    with serving(model) as server:
        assert server.translate("\n".join(lines))[1]["translatedText"] == "\n".join(outputs)
    valid = {"source": str(write_lines(tmp_path / "s", lines)), "target": str(write_lines(tmp_path / "t", outputs))}
    scores = heed("evaluate", model, "--source", valid["source"], "--reference", valid["target"], "--json")
    assert json.loads(scores.out)["chrf"] == 100
    config = {
        "output": "tuned",
        "data": {"train": valid, "valid": valid},
        "training": {"init_from": str(model), "max_steps": 1, "add_characters": False},
    }
    (tmp_path / "tune.json").write_text(json.dumps(config))
    heed("train", tmp_path / "tune.json")
    assert metrics(tmp_path / "tuned", "valid")[0]["chrf"] == 100
