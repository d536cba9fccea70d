import subprocess
import sys
from pathlib import Path

import pytest

DATA = Path(__file__).parents[2] / "data"
sys.path.insert(0, str(DATA))
import generate  # noqa: E402
import lexicon  # noqa: E402

SPLITS = ["train", "valid", "test"]


def lines(split, language):
    return (DATA / f"{split}.{language}").read_text(encoding="utf-8").splitlines()


def test_the_generator_reproduces_the_committed_files(tmp_path):
    subprocess.run([sys.executable, DATA / "generate.py", tmp_path], check=True)
    assert {path.name for path in tmp_path.iterdir()} == {
        f"{s}.{language}" for s in SPLITS for language in ("en", "de")
    }
    for path in tmp_path.iterdir():
        assert path.read_bytes() == (DATA / path.name).read_bytes(), path.name


@pytest.mark.parametrize("language", ["en", "de"])
def test_no_sentence_comes_twice(language):
    sentences = [line for split in SPLITS for line in lines(split, language)]
    assert len(set(sentences)) == len(sentences)


@pytest.mark.parametrize(
    ("noun", "determiner", "plural", "forms"),
    [
        ("man", "der", False, ["der alte Mann", "den alten Mann", "dem alten Mann"]),
        ("boy", "ein", False, ["ein alter Junge", "einen alten Jungen", "einem alten Jungen"]),
        ("woman", "mein", False, ["meine alte Frau", "meine alte Frau", "meiner alten Frau"]),
        ("book", "ein", False, ["ein altes Buch", "ein altes Buch", "einem alten Buch"]),
        ("book", "dies", False, ["dieses alte Buch", "dieses alte Buch", "diesem alten Buch"]),
        ("guest", "zwei", True, ["zwei alte Gäste", "zwei alte Gäste", "zwei alten Gästen"]),
        ("car", "unser", True, ["unsere alten Autos", "unsere alten Autos", "unseren alten Autos"]),
    ],
)
def test_noun_phrases_are_declined(noun, determiner, plural, forms):
    entry = next(entry for entry in lexicon.PEOPLE + lexicon.THINGS if entry.english == noun)
    assert [generate.noun_phrase(entry, ("", determiner), ("old", "alt"), plural, c).german for c in range(3)] == forms


@pytest.mark.parametrize(
    ("helper", "main", "subordinate"),
    [
        ("", "er lädt uns ein", "uns einlädt"),
        ("perfect", "er hat uns eingeladen", "uns eingeladen hat"),
        ("müssen", "er muss uns einladen", "uns einladen muss"),
    ],
)
def test_the_verb_is_second_or_last(helper, main, subordinate):
    verb = next(verb for verb in lexicon.VERBS if verb.english == "invite")
    predicate = generate.conjugate(verb, helper, generate.THIRD, ("us", "uns"))
    assert (predicate.verb_second("er"), predicate.verb_last()) == (main, subordinate)
