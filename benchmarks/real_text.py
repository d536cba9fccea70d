"""Measures how a model that translates from English treats real text. It needs sacreBLEU, and the data of $HEED_DATA.

markup   inline tags: whether they survive and nest, whether they are around the right words, and what they cost
terms    a glossary: how many of its terms come out, and what it does to BLEU
social   URLs, handles, emoji and digits in the paragraphs of WMT24
speed    clean text with and without --verbatim, and with a glossary of 10,000 terms
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
import unicodedata
from collections import Counter
from pathlib import Path

import sacrebleu

from workloads import ROOT

TAG = re.compile(r"</?\w+[^<>]*>")
URL_OR_HANDLE = re.compile(r"https?://[^\s<>\"]*[\w/]|(?<!\w)@\w+")
Figures = dict[str, float]


def lines_of(path: Path) -> list[str]:
    return path.read_text().removesuffix("\n").split("\n")


def translate(options: argparse.Namespace, lines: list[str], *extra: str | Path) -> list[str]:
    command = [options.heed, "translate", options.model, "--target-language", options.language, *options.extra, *extra]
    text = "".join(f"{line}\n" for line in lines)
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout.split("\n")[:-1]


def bleu(outputs: list[str], references: list[str]) -> float:
    return float(sacrebleu.corpus_bleu(outputs, [references]).score)


def untagged(line: str) -> str:
    return " ".join(TAG.sub("", line).split())


def tag_pairs(line: str) -> dict[str, range] | None:
    """Gives the bytes of the untagged text that each pair encloses, by its opening tag, or None if they do not nest."""
    stack: list[tuple[str, int]] = []
    pairs, removed = {}, 0
    for tag in TAG.finditer(line):
        place, removed = tag.start() - removed, removed + len(tag[0])
        if tag[0].startswith("</"):
            if not stack:
                return None
            name, start = stack.pop()
            pairs[name] = range(start, place)
        elif not tag[0].endswith("/>"):
            stack.append((tag[0], place))
    return None if stack else pairs


def parents(line: str) -> dict[str, tuple[str, ...]]:
    found: dict[str, tuple[str, ...]] = {}
    stack: list[str] = []
    for tag in TAG.findall(line):
        if tag.startswith("</"):
            del stack[-1:]
        elif not tag.endswith("/>"):
            found[tag] = tuple(stack)
            stack.append(tag)
    return found


def likeness(one: str, other: str) -> float:
    """This is the F-score of the character trigrams."""
    grams = [Counter(f" {text.lower()} "[at : at + 3] for at in range(len(text))) for text in (one, other)]
    return 2 * (grams[0] & grams[1]).total() / (grams[0].total() + grams[1].total())


def is_well_placed(output: str, own: range, wanted: str) -> bool:
    """Tells whether a pair shares half of its words with the run of the output that is most like the reference's."""
    words = list(re.finditer(r"\w+|\S", output))
    runs = [range(first, last + 1) for first in range(len(words)) for last in range(first, len(words))]
    best = set(max(runs, key=lambda run: likeness(output[words[run[0]].start() : words[run[-1]].end()], wanted)))
    inside = {index for index, word in enumerate(words) if word.start() in own}
    return 2 * len(best & inside) >= len(best | inside)


def measure_markup(options: argparse.Namespace, data: Path) -> Figures:
    sources, references = (lines_of(data / f"markup/dev-eurlex.{side}") for side in ("en", options.language))
    outputs = translate(options, sources)
    kept = nested = 0
    placed: dict[bool, list[bool]] = {False: [], True: []}
    for source, output, reference in zip(sources, outputs, references, strict=True):
        kept += Counter(TAG.findall(source)) == Counter(TAG.findall(output))
        nested += parents(source) == parents(output) and (tag_pairs(source) is None) == (tag_pairs(output) is None)
        bare = [TAG.sub("", line) for line in (source, output, reference)]
        own, theirs = tag_pairs(output) or {}, tag_pairs(reference) or {}
        for name, places in (tag_pairs(source) or {}).items():
            text = bare[0][places.start : places.stop].strip()
            wanted = bare[2][theirs[name].start : theirs[name].stop].strip() if name in theirs else ""
            if not (wanted and any(letter.isalpha() for letter in text)):
                continue
            is_whole = text == bare[0].strip()
            covers_all = name in own and bare[1][own[name].start : own[name].stop].strip() == bare[1].strip()
            placed[is_whole].append(covers_all if is_whole else is_well_placed(bare[1], own[name], wanted))
    plain_references = list(map(untagged, references))
    return {
        "lines": len(sources),
        "lines with every tag": kept,
        "lines that nest as their source": nested,
        "pairs around words": len(placed[False] + placed[True]),
        "% well placed": 100 * statistics.mean(placed[False] + placed[True]),
        "pairs around a part of their line": len(placed[False]),
        "% of those well placed": 100 * statistics.mean(placed[False]),
        "BLEU without the tags": bleu(list(map(untagged, outputs)), plain_references),
        "BLEU of the untagged text": bleu(translate(options, list(map(untagged, sources))), plain_references),
    }


def measure_terms(options: argparse.Namespace, data: Path) -> Figures:
    records = [json.loads(line) for line in lines_of(data / "terminology/full_data.ende.jsonl")]
    sources, references = [record["en"] for record in records], [record["de"] for record in records]
    terms = [
        {term: wanted for term, wanted in record["proper"].items() if re.search(rf"(?i)\b{re.escape(term)}\b", source)}
        for record, source in zip(records, sources, strict=True)
    ]
    # Each line has a glossary of its own. Lines share a run if the others' terms change nothing for them.
    groups: list[tuple[dict[str, str], list[int]]] = []
    for index, own in enumerate(terms):
        for glossary, members in groups:
            joint = glossary | own
            if all(
                terms[member].get(term) == wanted
                for member in [*members, index]
                for term, wanted in joint.items()
                if term.lower() in sources[member].lower()
            ):
                glossary.update(own)
                members.append(index)
                break
        else:
            groups.append((dict(own), [index]))
    plain = translate(options, sources)
    outputs = list(plain)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "terms.jsonl"
        for glossary, members in (group for group in groups if group[0]):
            file.write_text("".join(json.dumps({"source": one, "target": two}) + "\n" for one, two in glossary.items()))
            found = translate(options, [sources[member] for member in members], "--glossary", file)
            for member, output in zip(members, found, strict=True):
                outputs[member] = output

    def present(lines: list[str]) -> float:
        return 100 * statistics.mean(
            wanted.lower() in line.lower() for own, line in zip(terms, lines, strict=True) for wanted in own.values()
        )

    return {
        "terms that occur": sum(map(len, terms)),
        "% present without the glossary": present(plain),
        "% present": present(outputs),
        "BLEU without the glossary": bleu(plain, references),
        "BLEU": bleu(outputs, references),
    }


def measure_social(options: argparse.Namespace, data: Path) -> Figures:
    sources, references = (lines_of(data / "wmt24-en-de" / name)[1:] for name in ("en-de.src.en", "en-de.refB.de"))

    def items(line: str) -> Counter[str]:
        return Counter(URL_OR_HANDLE.findall(line) + [one for one in line if unicodedata.category(one) == "So"])

    def digits(line: str) -> Counter[str]:
        return Counter(re.findall(r"\d", line))

    figures: Figures = {"URLs, handles and emoji": sum(items(line).total() for line in sources)}
    for name, extra in (("", []), (" with --verbatim", ["--verbatim"]))[: 2 if options.verbatim else 1]:
        pairs = list(zip(sources, translate(options, sources, *extra), strict=True))
        numbered = [(digits(source), digits(output)) for source, output in pairs if digits(source)]
        figures |= {
            f"lost{name}": sum((items(source) - items(output)).total() for source, output in pairs),
            f"% of {len(numbered)} lines keep their digits{name}": 100 * statistics.mean(a <= b for a, b in numbered),
            f"% gain none either{name}": 100 * statistics.mean(a == b for a, b in numbered),
            f"BLEU{name}": bleu([output for _, output in pairs], references),
        }
    return figures


def words_of(line: str) -> set[str]:
    return set(re.findall(r"\b[^\W\d]{4,}\b", line.lower()))


def mine_terms(source_file: Path, target_file: Path) -> dict[str, str]:
    """Gives 10,000 words, after the commonest 300, each with the word that has the best Dice score with it."""
    sources, targets = (list(map(words_of, lines_of(file))) for file in (source_file, target_file))
    counts = [Counter(word for line in side for word in line) for side in (sources, targets)]
    beside: dict[str, Counter[str]] = {word: Counter() for word, _ in counts[0].most_common(10_300)[300:]}
    for source, target in zip(sources, targets, strict=True):
        for word in source & beside.keys():
            beside[word].update(target)
    return {
        word: max(sorted(others), key=lambda other: others[other] / (counts[0][word] + counts[1][other]))
        for word, others in beside.items()
    }


def measure_speed(options: argparse.Namespace, _data: Path) -> Figures:
    lines = lines_of(options.clean)
    terms = mine_terms(*options.corpus)
    seconds: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "terms.tsv"
        made_up = Path(folder) / "made-up.tsv"
        file.write_text("source\ttarget\n" + "".join(f"{word}\t{other}\n" for word, other in terms.items()))
        made_up.write_text("source\ttarget\n" + "".join(f"{word}\t{word}e\n" for word in terms))
        ways: dict[str, list[str | Path]] = {
            "verbatim": ["--verbatim"],
            "plain": [],
            "glossary": ["--glossary", file],
            "made-up": ["--glossary", made_up],
        }
        for _ in range(options.repeats):
            for name, extra in ways.items():
                start = time.perf_counter()
                translate(options, lines, *extra)
                seconds.setdefault(name, []).append(time.perf_counter() - start)
    best = {name: min(times) for name, times in seconds.items()}
    return {
        "terms": len(terms),
        "terms in a line": statistics.mean(len(words_of(line) & terms.keys()) for line in lines),
        "seconds with --verbatim": best["verbatim"],
        "time over that": best["plain"] / best["verbatim"],
        "time with the glossary over that": best["glossary"] / best["verbatim"],
        "the same if all its translations are made up": best["made-up"] / best["verbatim"],
    }


def main() -> None:
    suites = {"markup": measure_markup, "terms": measure_terms, "social": measure_social, "speed": measure_speed}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("language", choices=["de", "fr"], help="the target; only markup has French references")
    parser.add_argument("suites", nargs="+", choices=suites)
    parser.add_argument("--heed", type=Path, default=ROOT / "build/heed", help="the binary")
    parser.add_argument("--extra", type=str.split, default=[], help="more options for heed, in one argument")
    parser.add_argument("--verbatim", action="store_true", help="social: also measure --verbatim")
    parser.add_argument("--clean", type=Path, help="speed: the text to translate")
    parser.add_argument("--corpus", type=Path, nargs=2, help="speed: two aligned files from which to take the terms")
    parser.add_argument("--repeats", type=int, default=5, help="speed: the fastest run counts")
    options = parser.parse_args()
    if "speed" in options.suites and not (options.clean and options.corpus):
        parser.error("speed needs --clean and --corpus")
    for name in options.suites:
        for label, value in suites[name](options, Path(os.environ.get("HEED_DATA", ROOT / "corpora"))).items():
            print(f"{name:8}{label:56}{round(value, 2)}", flush=True)


if __name__ == "__main__":
    main()
