"""Times documents of each format beside their sentences as plain lines. It needs python-docx.

The documents are made of the first different sentences of a corpus. Paragraphs have three sentences, and messages and
cues have one. In one sentence of five, two words are bold.
"""

import argparse
import html
import json
import re
import tempfile
import textwrap
import time
from collections.abc import Callable
from pathlib import Path

import docx

from processes import Command, output_of
from workloads import ROOT

# A sentence is the text before its bold words, those words, and the rest.
Sentence = tuple[str, str, str]


def marked(sentence: Sentence, opening: str = "<b>", closing: str = "</b>", escape: Callable[[str], str] = str) -> str:
    before, bold, after = map(escape, sentence)
    return before + (opening + bold + closing if bold else "") + after


def paragraphs(sentences: list[Sentence]) -> list[list[Sentence]]:
    return [sentences[first : first + 3] for first in range(0, len(sentences), 3)]


def write_docx(sentences: list[Sentence], path: Path) -> None:
    document = docx.Document()
    last = document.add_paragraph()
    for group in paragraphs(sentences):
        paragraph = last.insert_paragraph_before()
        for before, bold, after in group:
            paragraph.add_run(before)
            if bold:
                paragraph.add_run(bold).bold = True
            paragraph.add_run(after + " ")
    document.save(str(path))


def cues(sentences: list[Sentence], comma: str) -> str:
    def at(second: int) -> str:
        return f"{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}{comma}000"

    return "".join(f"{n + 1}\n{at(n)} --> {at(n + 1)}\n{marked(each)}\n\n" for n, each in enumerate(sentences))


def as_text(name: str, sentences: list[Sentence]) -> str:
    groups = paragraphs(sentences)
    match name:
        case "text":
            return "\n\n".join(textwrap.fill(" ".join(map(marked, group)), break_on_hyphens=False) for group in groups)
        case "markdown":
            return "\n\n".join("\n".join(marked(each, "**", "**") for each in group) for group in groups)
        case "html":
            return "".join(
                f"<p>{' '.join(marked(each, escape=html.escape) for each in group)}</p>\n" for group in groups
            )
        case "xliff":
            sources = (marked(each, '<g id="1">', "</g>", html.escape) for each in sentences)
            units = "".join(
                f'<trans-unit id="{n}"><source>{text}</source></trans-unit>\n' for n, text in enumerate(sources)
            )
            return f'<xliff version="1.2"><file><body>\n{units}</body></file></xliff>'
        case "po":
            return "".join(f'msgid {json.dumps(marked(each), ensure_ascii=False)}\nmsgstr ""\n\n' for each in sentences)
        case "json":
            return json.dumps(dict(enumerate(map(marked, sentences))), indent=1)
        case "srt":
            return cues(sentences, ",")
        case "vtt":
            return "WEBVTT\n\n" + cues(sentences, ".")
    return "".join(("".join(each) if name == "untagged" else marked(each)) + "\n" for each in sentences)


def read_sentences(corpus: Path, size: float) -> list[Sentence]:
    sentences: list[Sentence] = []
    for line in dict.fromkeys(corpus.read_text().splitlines()):
        # Each line must be one whole sentence, so that a paragraph gives the model the same work.
        parts = re.fullmatch(r"([A-Z]\w* \w+ )(\w+ \w+)( [\w ,'-]*[a-z]{3}\.)", line)
        if parts and (size := size - len(line)) > 0:
            sentences.append((parts[1], parts[2], parts[3]) if len(sentences) % 5 == 0 else (line, "", ""))
    if size > 0:
        raise SystemExit(f"{corpus} has too few sentences")
    return sentences


def main() -> None:
    formats = ["text", "markdown", "html", "xliff", "po", "srt", "vtt", "docx", "json"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("corpus", type=Path, help="sentences in the model's source language, one a line")
    parser.add_argument("--megabytes", type=float, nargs="+", default=[1, 10], help="of sentences, without markup")
    parser.add_argument("--formats", nargs="+", choices=formats, default=formats)
    parser.add_argument("--repeats", type=int, default=1, help="the fastest run counts")
    parser.add_argument("--heed", type=Path, default=ROOT / "build/heed", help="the binary")
    parser.add_argument("--extra", type=str.split, default=[], help="more options for heed, in one argument")
    options = parser.parse_args()
    for megabytes in options.megabytes:
        sentences = read_sentences(options.corpus, megabytes * 1e6)
        results: dict[str, list[tuple[float, float]]] = {}
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            for name in ["untagged", "lines", *options.formats] * options.repeats:
                path = folder / name
                write_docx(sentences, path) if name == "docx" else path.write_text(as_text(name, sentences))
                files = ["-i", path, "-o", folder / "out", "--input-format", name.replace("untagged", "lines")]
                start = time.perf_counter()
                _, peak = output_of(
                    Command([options.heed, "translate", options.model, *files, *options.extra]), folder / "log"
                )
                results.setdefault(name, []).append((time.perf_counter() - start, peak))
        for name, runs in results.items():
            seconds, peak = min(runs)
            ratios = ", ".join(f"{seconds / min(results[peer])[0]:.2f} of {peer}" for peer in ("lines", "untagged"))
            print(f"{megabytes:g} MB  {name:9}{seconds:7.1f} s  {ratios}  {peak:5.0f} MiB", flush=True)


if __name__ == "__main__":
    main()
