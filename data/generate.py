#!/usr/bin/env python3
"""Writes the bundled corpus: seeded samples of a small English-German grammar.

The German side has gender and number agreement, three cases, strong and weak adjective endings, separable verbs,
the verb second in main clauses, and the verb last in subordinate and relative clauses.
"""

import argparse
import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import lexicon

T = TypeVar("T")
Pair = tuple[str, str]

SEED = 1
SIZES = {"test": 500, "valid": 200, "train": 8000}

NOMINATIVE, ACCUSATIVE, DATIVE = range(3)
FIRST, THIRD, PLURAL = range(3)

# By gender, or p for the plural, then by case.
ARTICLES = {
    "m": ("der", "den", "dem"),
    "f": ("die", "die", "der"),
    "n": ("das", "das", "dem"),
    "p": ("die", "die", "den"),
}
STRONG = {"m": ("er", "en", "em"), "f": ("e", "e", "er"), "n": ("es", "es", "em"), "p": ("e", "e", "en")}
WEAK = {"m": ("e", "en", "en"), "f": ("e", "e", "en"), "n": ("e", "e", "en"), "p": ("en", "en", "en")}

SINGULAR_DETERMINERS = [("the", "der"), ("the", "der"), ("a", "ein"), ("a", "ein"), ("this", "dies"), ("my", "mein")]
PLURAL_DETERMINERS = [("the", "der"), ("these", "dies"), ("our", "unser"), ("two", "zwei"), ("three", "drei")]
INDEFINITE = {"ein", "zwei", "drei"}

NOUNS = {
    "p": (lexicon.PEOPLE, lexicon.PEOPLE_ADJECTIVES),
    "t": (lexicon.THINGS, lexicon.THING_ADJECTIVES),
    "f": (lexicon.FOOD, lexicon.FOOD_ADJECTIVES),
}


class Phrase(NamedTuple):
    english: str
    german: str
    person: int = THIRD
    gender: str = ""
    definite: bool = True


class Predicate(NamedTuple):
    english: str
    finite: str
    middle: str
    # The infinitive or participle that ends a German main clause, or else the verb's separable prefix.
    non_finite: str = ""
    prefix: str = ""

    def verb_second(self, first: str, after_verb: str = "") -> str:
        return join(first, self.finite, after_verb, self.middle, self.non_finite, self.prefix)

    def verb_last(self) -> str:
        return join(self.middle, self.non_finite, self.prefix + self.finite)


def join(*parts: str) -> str:
    return " ".join(part for part in parts if part)


def decline_determiner(stem: str, gender: str, case: int) -> tuple[str, str]:
    """The determiner, and the ending of an adjective after it: strong unless the determiner shows the case."""
    strong, weak = STRONG[gender][case], WEAK[gender][case]
    if stem == "der":
        return ARTICLES[gender][case], weak
    bare = (gender, case) in {("m", NOMINATIVE), ("n", NOMINATIVE), ("n", ACCUSATIVE)}
    if stem in {"zwei", "drei"} or (bare and stem != "dies"):
        return stem, strong
    return stem + strong, weak


def decline_noun(noun: lexicon.Noun, plural: bool, case: int) -> str:
    if not plural:
        return noun.german_plural if noun.weak and case != NOMINATIVE else noun.german
    takes_n = case == DATIVE and not noun.german_plural.endswith(("n", "s"))
    return noun.german_plural + ("n" if takes_n else "")


def noun_phrase(noun: lexicon.Noun, determiner: Pair, adjective: Pair | None, plural: bool, case: int) -> Phrase:
    gender = "p" if plural else noun.gender
    english = join(adjective[0] if adjective else "", noun.english_plural if plural else noun.english)
    article = "an" if determiner[0] == "a" and english[0] in "aeiou" else determiner[0]
    declined, ending = decline_determiner(determiner[1], gender, case)
    german = join(declined, adjective[1] + ending if adjective else "", decline_noun(noun, plural, case))
    return Phrase(join(article, english), german, PLURAL if plural else THIRD, gender, determiner[1] not in INDEFINITE)


def conjugate(verb: lexicon.Verb, helper: str, person: int, rest: Pair) -> Predicate:
    """`helper` is empty for the present tense, "perfect", or one of the helping verbs."""
    english, middle = rest
    if not helper:
        finite = (verb.infinitive.removesuffix("n"), verb.third, verb.infinitive)[person]
        english = join(verb.english_third if person == THIRD else verb.english, english)
        return Predicate(english, finite, middle, prefix=verb.prefix)
    if helper == "perfect":
        helper, forms = verb.auxiliary, (verb.english_participle, verb.participle)
    else:
        forms = (verb.english, verb.prefix + verb.infinitive)
    english_helper, german_helper = lexicon.HELPING_VERBS[helper]
    return Predicate(join(english_helper[person], forms[0], english), german_helper[person], middle, forms[1])


def punctuate(text: str) -> str:
    return text[0].upper() + text[1:] + "."


class Grammar:
    def __init__(self, seed: int) -> None:
        # Python promises the same numbers in every version only for random() itself.
        self.uniform = random.Random(seed).random

    def pick(self, options: Sequence[T]) -> T:
        return options[int(self.uniform() * len(options))]

    def noun_phrase(self, kind: str, case: int) -> Phrase:
        nouns, adjectives = NOUNS[kind]
        plural = self.uniform() < 0.3
        determiner = self.pick(PLURAL_DETERMINERS if plural else SINGULAR_DETERMINERS)
        adjective = self.pick(adjectives) if self.uniform() < 0.35 else None
        return noun_phrase(self.pick(nouns), determiner, adjective, plural, case)

    def subject(self, relative_chance: float = 0) -> Phrase:
        if self.uniform() < 0.25:
            return Phrase(*self.pick(lexicon.PRONOUNS))
        head = self.noun_phrase("p", NOMINATIVE)
        if self.uniform() >= relative_chance:
            return head
        relative = self.predicate(head.person)
        return head._replace(
            english=f"{head.english} who {relative.english}",
            german=f"{head.german}, {ARTICLES[head.gender][NOMINATIVE]} {relative.verb_last()},",
        )

    def predicate(self, person: int, future: bool = False) -> Predicate:
        verb = self.pick(lexicon.VERBS)
        objects = [self.noun_phrase(kind.lower(), DATIVE if kind == "P" else ACCUSATIVE) for kind in verb.objects]
        english, german = [item.english for item in objects], [item.german for item in objects]
        if self.uniform() < (0.15 if objects else 0.6):
            place = self.pick(lexicon.PLACES)
            english.append(place[0])
            # German puts what is new last, so an indefinite object follows the place.
            german.insert(-1 if objects and not objects[-1].definite else len(german), place[1])
        helper = self.pick(["", "", "", "", "perfect", "perfect", "können", "müssen", "wollen"] + ["werden"] * future)
        return conjugate(verb, helper, person, (join(*english), join(*german)))

    def subordinate_clause(self, conjunction: Pair) -> Pair:
        subject = self.subject()
        predicate = self.predicate(subject.person)
        return (
            join(conjunction[0], subject.english, predicate.english),
            join(conjunction[1], subject.german, predicate.verb_last()),
        )

    def reported_sentence(self) -> Pair:
        subject, (english_verb, german_verb) = self.subject(), self.pick(lexicon.REPORTING_VERBS)
        english, german = self.subordinate_clause(("that", "dass"))
        return (
            f"{subject.english} {english_verb[subject.person]} {english}",
            f"{subject.german} {german_verb[subject.person]}, {german}",
        )

    def sentence(self) -> Pair:
        form = self.pick(["plain", "plain", "plain", "time first", "reported", "clause first", "clause last"])
        if form == "reported":
            return self.reported_sentence()
        subject = self.subject(relative_chance=0.35 if form == "plain" else 0)
        predicate = self.predicate(subject.person, future=True)
        english = join(subject.english, predicate.english)
        if form == "plain":
            return english, predicate.verb_second(subject.german)
        if form == "time first":
            time = self.pick(lexicon.TIMES)
            return join(time[0], english), predicate.verb_second(time[1], subject.german)
        clause = self.subordinate_clause(self.pick(lexicon.CONJUNCTIONS))
        if form == "clause first":
            return f"{clause[0]}, {english}", predicate.verb_second(f"{clause[1]},", subject.german)
        return join(english, clause[0]), f"{predicate.verb_second(subject.german)}, {clause[1]}"


def write_corpus(folder: Path) -> None:
    grammar = Grammar(SEED)
    seen: set[str] = set()
    for name, size in SIZES.items():
        pairs: list[Pair] = []
        while len(pairs) < size:
            english, german = map(punctuate, grammar.sentence())
            if seen.isdisjoint((english, german)):
                seen.update((english, german))
                pairs.append((english, german))
        for side, language in enumerate(("en", "de")):
            (folder / f"{name}.{language}").write_bytes("".join(f"{pair[side]}\n" for pair in pairs).encode())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=Path(__file__).parent)
    write_corpus(parser.parse_args().folder)
