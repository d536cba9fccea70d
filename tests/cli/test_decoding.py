"""What `heed translate` and `heed score` make of a sentence."""

import math
import re

import pytest
from support import as_text, bundled, write_lines

SOURCES = bundled("test.en", 24)
TEXT = as_text(SOURCES)


@pytest.fixture(params=["model", "rnn_model"])
def either(request):
    return request.getfixturevalue(request.param)


def jsonl(heed, model, *options, text=TEXT):
    return heed("translate", model, "--format", "jsonl", *options, stdin=text).objects


def scored(heed, model, folder, targets, *options):
    files = ["--source", write_lines(folder / "s", SOURCES), "--target", write_lines(folder / "t", targets)]
    return heed("score", model, *files, "--format", "jsonl", "--token-scores", *options).objects


def texts(objects):
    return [line["text"] for line in objects]


@pytest.mark.parametrize("precision", ["float32", "int8"])
def test_batches_and_threads_change_nothing(heed, either, precision):
    options = ["--precision", precision]
    alone = jsonl(heed, either, *options, "--batch-size", 1, "--threads", 1)
    beside_a_long_line = jsonl(heed, either, *options, "--threads", 1, text=TEXT + " ".join(SOURCES[:8]))[:-1]
    shared = jsonl(heed, either, *options, "--batch-size", 5, "--threads", 3)
    all_threads_on_one = jsonl(heed, either, *options, "--threads", 2, text=SOURCES[0])
    for other in (beside_a_long_line, shared, all_threads_on_one):
        assert texts(other) == texts(alone)[: len(other)]
        assert [line["score"] for line in other] == pytest.approx([x["score"] for x in alone[: len(other)]], abs=1e-4)


def test_int8_is_close_to_float32_but_not_it(heed, either, tmp_path):
    exact, rough = (
        [pair["score"] for pair in scored(heed, either, tmp_path, bundled("test.de", 24), "--precision", precision)]
        for precision in ("float32", "int8")
    )
    assert rough != exact
    assert rough == pytest.approx(exact, abs=0.1)


def test_a_barely_trained_model_gives_one_bounded_line(heed, untrained_model):
    text = TEXT + "☃ 𝄞\n.\n"
    for options in (["--beam", 10], ["--beam", 1], ["--sample"]):
        lines = jsonl(heed, untrained_model, *options, "--token-scores", text=text)
        for source, line in zip(text.splitlines(), lines, strict=True):
            assert line["text"].strip()
            assert not re.search("\n|⁇|<unk>|<0x|\ufffd", line["text"])
            assert len(line["tokens"]) <= 2 * (len(source.encode()) + 2) + 10


def test_ngram_blocking(heed, untrained_model):
    def repeats(*options):
        lines = [line["tokens"] for line in jsonl(heed, untrained_model, "--token-scores", *options)]
        return sum(len(tokens) - 1 - len(set(zip(tokens, tokens[1:], strict=False))) for tokens in lines)

    assert repeats() > 0
    assert repeats("--no-repeat-ngram", 2) == 0


def test_n_best_lists_are_distinct_and_start_with_the_plain_output(heed, model):
    plain = heed("translate", model, "--beam", 6, stdin=TEXT).lines
    lines = jsonl(heed, model, "--beam", 6, "--n-best", 4)
    assert texts(lines) == plain == [line["n_best"][0]["text"] for line in lines]
    assert max(len(line["n_best"]) for line in lines) == 4
    for line in lines:
        scores = [entry["score"] for entry in line["n_best"]]
        assert len(set(texts(line["n_best"]))) == len(scores)
        assert scores == sorted(scores, reverse=True)
    rows = [row.split("\t")[:2] for row in heed("translate", model, "--beam", 6, "--n-best", 4, stdin=TEXT).lines]
    assert rows == [[str(number), text] for number, line in enumerate(lines, 1) for text in texts(line["n_best"])]
    assert "--beam" in heed("translate", model, "--beam", 2, "--n-best", 4, status=2).err
    assert len(jsonl(heed, model, "--n-best", 8)[0]["n_best"]) > 3


@pytest.mark.parametrize("penalty", [0, 0.6])
def test_scoring_agrees_with_search(heed, either, tmp_path, penalty):
    found = jsonl(heed, either, "--token-scores", "--length-penalty", penalty)
    forced = scored(heed, either, tmp_path, texts(found), "--set", f"decoding.length_penalty={penalty}")
    same_pieces = [(one, two) for one, two in zip(found, forced, strict=True) if one["tokens"] == two["tokens"]]
    assert len(same_pieces) > len(SOURCES) / 2
    for one, two in same_pieces:
        assert one["token_scores"] == pytest.approx(two["token_scores"], abs=1e-3)
        assert one["score"] == pytest.approx(two["score"], abs=1e-3)
        assert two["score"] == pytest.approx(sum(two["token_scores"]) / two["length"] ** penalty, abs=1e-4)


def test_scoring_refuses_uneven_files(heed, model, tmp_path):
    source, target = write_lines(tmp_path / "s", SOURCES[:3]), write_lines(tmp_path / "t", ["Ja.", ""])
    assert re.search("s has 3 .*t has 2", heed("score", model, "--source", source, "--target", target, status=2).err)
    write_lines(source, [*SOURCES[:2], "", " "])
    assert [float(line) < 0 for line in heed("score", model, "--source", source, "--target", target).lines] == [1, 1]


def test_an_ensemble_lies_between_its_members(heed, model, rnn_model, tmp_path):
    assert texts(jsonl(heed, model, "--ensemble", model)) == texts(jsonl(heed, model))
    assert texts(jsonl(heed, model, "--ensemble", rnn_model)) == texts(jsonl(heed, rnn_model, "--ensemble", model))
    one, two, both = (
        [
            score
            for pair in scored(heed, first, tmp_path, bundled("test.de", 24), *rest)
            for score in pair["token_scores"]
        ]
        for first, *rest in ([model], [rnn_model], [model, "--ensemble", rnn_model])
    )
    assert both == pytest.approx(
        [math.log((math.exp(a) + math.exp(b)) / 2) for a, b in zip(one, two, strict=True)], abs=1e-3
    )


def test_samples_follow_the_seed_alone(heed, model):
    def sample(*options):
        return heed("translate", model, "--sample", *options, stdin=TEXT).lines

    assert sample("--seed", 5, "--threads", 1) == sample("--seed", 5, "--threads", 2, "--batch-size", 3)
    assert sample("--seed", 5) != sample("--seed", 6)
    greedy = heed("translate", model, "--beam", 1, stdin=TEXT).lines
    assert sample("--top-k", 1) == sample("--top-p", 0.0001) == greedy
    assert len(sample("--n-best", 7)) == 7 * len(SOURCES)
    assert len(set(heed("translate", model, "--sample", "--temperature", 2, stdin=as_text(SOURCES[:1] * 9)).lines)) > 5


def test_a_prefix_begins_the_translation(heed, either, tmp_path):
    assert all(text.startswith("Mein Hund") for text in texts(jsonl(heed, either, "--prefix", "Mein Hund")))
    prefixes = write_lines(tmp_path / "prefixes", ["Wir", ""])
    first, second = jsonl(heed, either, "--prefix-file", prefixes, text=as_text(SOURCES[:2]))
    assert first["text"].startswith("Wir")
    assert second["text"] == jsonl(heed, either, text=SOURCES[1])[0]["text"]
    assert "has 24 lines" in heed("translate", either, "--prefix-file", prefixes, stdin=TEXT, status=2).err


def links_of(line):
    return [tuple(map(int, link.split("-"))) for link in line["alignment"].split()]


def test_alignments_link_each_target_word(heed, either):
    lines = jsonl(heed, either, "--alignments")
    for source, line in zip(SOURCES, lines, strict=True):
        assert sorted(target for _, target in links_of(line)) == list(range(len(line["text"].split())))
        assert all(word < len(source.split()) for word, _ in links_of(line))
    assert heed("translate", either, "--alignments", stdin=TEXT).lines == [
        f"{line['text']}\t{line['alignment']}" for line in lines
    ]

    [joined] = jsonl(heed, either, "--alignments", "--split-sentences", text=" ".join(SOURCES[:2]))
    shift = len(SOURCES[0].split()), len(lines[0]["text"].split())
    assert links_of(joined) == links_of(lines[0]) + [(s + shift[0], t + shift[1]) for s, t in links_of(lines[1])]
