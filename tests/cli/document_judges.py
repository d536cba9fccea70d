"""Outside judges of documents. Each returns a file's structure, which a translation must keep, and its text."""

import json
import re
import subprocess
import zipfile
from collections import Counter

import docx
import html5lib
import srt
import webvtt
from lxml import etree
from markdown_it import MarkdownIt
from translate.storage import po

TEXT_ATTRIBUTES = {"title", "alt", "placeholder", "aria-label", "content", "lang"}
KEPT_ELEMENTS = {"script", "style", "code", "pre", "kbd"}
WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def judge_html(path):
    """Each element with its ancestors. Inline elements may change places, as their words do."""
    root = html5lib.parse(path.read_bytes(), treebuilder="lxml", namespaceHTMLElements=False).getroot()

    def described(node):
        if not isinstance(node.tag, str):
            return node.text
        attributes = sorted((name, "" if name in TEXT_ATTRIBUTES else value) for name, value in node.attrib.items())
        is_kept = node.tag in KEPT_ELEMENTS or node.get("translate") == "no"
        return repr(([each.tag for each in node.iterancestors()], node.tag, attributes, is_kept and node.text))

    return Counter(map(described, root.iter())), "".join(root.itertext())


def judge_markdown(path):
    text = re.sub(r"\A---\n.*?\n---\n", "", path.read_text(), flags=re.DOTALL)
    structure, words = [], []
    for block in MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text):
        inlines = block.children or []
        links = [token.attrs.get("href", token.attrs.get("src")) for token in inlines if token.attrs]
        code = [token.content for token in inlines if token.type in ("code_inline", "html_inline")]
        kept = block.content if block.type in ("fence", "code_block") else ""
        structure.append((block.type, block.tag, block.level, kept, sorted(links), sorted(code)))
        words += [token.content for token in inlines if token.type == "text"]
    return structure, " ".join(words)


def judge_xliff(path):
    """All but the targets stays, and a target has the codes of its source."""
    root = etree.parse(path).getroot()
    structure, words = [], []
    for unit in root.iter("{*}trans-unit", "{*}segment"):
        source, segmented, target = (unit.find("{*}" + name) for name in ("source", "seg-source", "target"))
        structure.append([etree.tostring(node, with_tail=False) for node in (source, *unit.findall("{*}note"))])
        if target is not None and "".join(target.itertext()):
            codes = [
                sorted((code.tag, *sorted(code.attrib.items())) for code in side.iterdescendants())
                for side in (source if segmented is None else segmented, target)
            ]
            assert codes[0] == codes[1]
            words += target.itertext()
    return structure, " ".join(words)


def judge_po(path):
    units = [unit for unit in po.pofile.parsefile(str(path)).units if not unit.isheader()]
    if any(unit.isfuzzy() for unit in units):
        checked = re.sub(r"(?m)^#, fuzzy(\n|(?=,))", lambda match: "" if match[1] else "#", path.read_text())
        done = subprocess.run(
            ["msgfmt", "--check", "-o", "/dev/null", "-"], input=checked, text=True, capture_output=True, check=False
        )
        assert done.returncode == 0, done.stderr
    structure = [(unit.getcontext(), str(unit.source), unit.getlocations(), unit.getnotes()) for unit in units]
    return structure, " ".join(str(unit.target) for unit in units)


def judge_cues(cues, lines, was_translated):
    assert all(0 < len(own) <= 2 for own in lines) or not was_translated
    tags = Counter(re.findall(r"<[^<>]+>|\{\\\w+\}", "\n".join(sum(lines, []))))
    return (cues, tags), " ".join(sum(lines, []))


def judge_srt(path):
    cues = list(srt.parse(path.read_text(encoding="utf-8-sig")))
    times = [(cue.index, cue.start, cue.end, cue.proprietary) for cue in cues]
    return judge_cues(times, [cue.content.splitlines() for cue in cues], "out" in path.parts)


def judge_vtt(path):
    cues = webvtt.read(str(path))
    times = [(cue.identifier, cue.start, cue.end, cue.voice) for cue in cues]
    return judge_cues(times, [cue.lines for cue in cues], "out" in path.parts)


def judge_docx(path):
    document = docx.Document(str(path))
    with zipfile.ZipFile(path) as package:
        parts = {name: package.read(name) for name in package.namelist()}
    structure = {}
    for name, content in parts.items():
        if not re.fullmatch(r"word/(document|header\d*|footer\d*|footnotes|endnotes)\.xml", name):
            structure[name] = content
            continue
        root = etree.fromstring(content)
        # Runs are cut anew, and Word's own notes on spelling and pages are dropped.
        etree.strip_elements(root, *(WORD + each for each in ("t", "rPr", "proofErr", "lastRenderedPageBreak")))
        etree.strip_tags(root, WORD + "r")
        structure[name] = Counter((node.tag, *sorted(node.attrib.items())) for node in root.iter())
    styles = [paragraph.style.name for paragraph in document.paragraphs]
    return (structure, styles), " ".join(paragraph.text for paragraph in document.paragraphs)


def judge_json(path):
    words = []

    def shape(value):
        if isinstance(value, str):
            words.append(value)
            return sorted(re.findall(r"\{\{\w+\}\}|\n", value))
        if isinstance(value, dict):
            return [(key, shape(each)) for key, each in value.items()]
        return [shape(each) for each in value] if isinstance(value, list) else value

    return shape(json.loads(path.read_text())), " ".join(words)


def judge_text(path):
    text = path.read_text()
    return [re.match(r"[ >-]*", paragraph)[0] for paragraph in text.split("\n\n")], text


JUDGES = {
    ".html": judge_html,
    ".md": judge_markdown,
    ".xlf": judge_xliff,
    ".xliff": judge_xliff,
    ".pot": judge_po,
    ".po": judge_po,
    ".srt": judge_srt,
    ".vtt": judge_vtt,
    ".docx": judge_docx,
    ".json": judge_json,
    ".txt": judge_text,
}


def judged(path):
    return JUDGES[path.suffix](path)
