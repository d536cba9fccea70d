"""Prints sacreBLEU's scores for awkward and random strings, one small corpus a line.

    python tests/metrics/make_fixture.py > tests/metrics/sacrebleu.jsonl

For a larger comparison, write more cases to another file and name it in HEED_SACREBLEU_FIXTURE.
"""

import argparse
import json
import logging
import random

from sacrebleu.metrics import BLEU, CHRF, TER

# In the order of the same list in sacrebleu_test.cpp.
METRICS = [
    *(BLEU(tokenize=name) for name in ("13a", "zh", "char", "intl", "none")),
    BLEU(lowercase=True),
    BLEU(effective_order=True),
    CHRF(),
    CHRF(word_order=2),
    CHRF(word_order=2, lowercase=True),
    TER(),
    TER(case_sensitive=True),
]

SPACES = [" "] * 12 + [""] * 6 + list("\t\n\r\x0b\x1c\x1f\x85\xa0\u1680\u2003\u200b\u2028\u202f\u3000\ufeff")
PIECES = [
    *("the", "The", "cat", "CAT", "sat", "a", "don't", "e.g.", "U.S.", "well-known", "-\n", "Straße", "STRAẞE"),
    *("caf\xe9", "cafe\u0301", "İstanbul", "ΟΔΟΣ", "οδος", "Σ", "ΑΣ.Α", "ǅ", "مرحبا", "नमस्ते", "ひらがな", "한국어"),
    *("1", "3.14", "1,000", "2-3", ".5", "7.", "٣", "²", "½", "...", ",,", "--", "\0"),
    *("&amp;", "&quot;", "&lt;", "&gt;", "&amp;lt;", "&amp;quot;", "&apos;", "<skipped>", "<SKIPPED>", "&AMP;"),
    *("你好", "世界", "龻", "龼", "\U00020000", "\U0001f600", "\u2a6d", "\u2a6e"),
    *"!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~«»„“”‘’—…¿€©™。，？（）",
]


def edited(words, pool, rng):
    """A copy with some words changed, dropped, added and moved."""
    words = list(words)
    for _ in range(rng.randint(0, 1 + len(words) // 4)):
        start = rng.randint(0, len(words))
        end = start + rng.choice([0, 1, 1, 2, 4, 12])
        phrase, words[start:end] = words[start:end], []
        place = rng.choice([start, rng.randint(0, len(words))])
        words[place:place] = rng.choice([phrase, phrase, rng.choices(pool, k=rng.randint(0, 2))])
    return words


def awkward_versions(count, rng):
    pool = [rng.choice(SPACES) + piece for piece in rng.sample(PIECES, 12)] + [rng.choice(SPACES)]
    words = rng.choices(pool, k=rng.choice([0, 1, 3, 8, 16]))
    return ["".join(edited(words, pool, rng)) for _ in range(count)]


def long_versions(count, rng):
    """Long lines of few words, and very uneven ones: they reach the limits of TER's search."""
    pool = list("abcdefghijklmnopqrstuvwxyz"[: rng.choice([2, 6, 26])])
    words = rng.choices(pool, k=rng.choice([20, 60, 120]))
    return [" ".join(edited(words, pool, rng)[: rng.choice([2, 30, None, None, None])]) for _ in range(count)]


def case(hypotheses, references):
    scores = [metric.corpus_score(hypotheses, references).score for metric in METRICS]
    return {"hypotheses": hypotheses, "references": references, "scores": [round(score, 9) for score in scores]}


def cases(count):
    yield case(["", ""], [["a b c d", "e"]])
    yield case(["a b c d e", "x"], [["a b c d e", ""]])
    yield case(["a b"], [[""]])
    yield case([""], [[""]])
    yield case(["a b c d e"], [["a b c d e f"], ["a b c d"]])
    yield case(["ΟΔΟΣ Σ ΑΣ.Α ΑΣ' ªΣ İ ẞ"], [["οδος σ ασ.α ας' ªς i\u0307 ß"]])
    yield case([" ".join(PIECES)], [["".join(PIECES)]])
    rng = random.Random(1)
    for index in range(count):
        versions, sides = (long_versions if index % 8 == 0 else awkward_versions), rng.choice([2, 2, 3, 4])
        sentences = [versions(sides, rng) for _ in range(rng.choice([1, 1, 2]))]
        hypotheses, *references = zip(*sentences, strict=True)
        yield case(hypotheses, references)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=160)
    logging.getLogger("sacrebleu").setLevel(logging.ERROR)
    print(json.dumps([[m.corpus_score(["a"], [["a"]]).name, str(m.get_signature())] for m in METRICS]))
    for item in cases(parser.parse_args().cases):
        print(json.dumps(item))
