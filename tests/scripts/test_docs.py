"""The docs' code is the code that is compiled and tested, and their links lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXTENDING = (ROOT / "docs/extending.md").read_text()


@pytest.mark.parametrize("example", sorted((ROOT / "examples/extending").iterdir()), ids=lambda path: path.name)
def test_each_example_is_shown_whole_and_is_compiled(example):
    assert f"```cpp\n{example.read_text()}```" in EXTENDING
    tests = [*ROOT.glob("tests/*/*.cpp"), *ROOT.glob("tests/*/CMakeLists.txt")]
    assert any(re.search(rf'extending/{example.name}[")]', path.read_text()) for path in tests)


def test_the_lines_that_register_layers_are_the_compiled_ones():
    compiled = re.sub(r"example(::|_)", "", (ROOT / "tests/models/example_layers.cpp").read_text())
    lines = re.findall(r"^kinds\..*$", EXTENDING, re.MULTILINE)
    assert len(lines) == 5
    assert [line for line in lines if line not in compiled] == []


def prose(page):
    """Returns the page without its code blocks, in which a # starts a comment and not a heading."""
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """Returns the anchors that GitHub makes of the headings. A repeated heading gets -1, -2 and so on."""
    headings = re.findall(r"^#+ +(.*?) *$", prose(page), re.MULTILINE)
    names = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
    repeats = [names[:index].count(name) for index, name in enumerate(names)]
    return {f"{name}-{count}" if count else name for name, count in zip(names, repeats, strict=True)}


def broken_links(page):
    def resolves(link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in anchors(target))

    text = re.sub(r"`[^`\n]*`", "", prose(page))
    links = re.findall(r'(?:\]\(|\b(?:src|href)=")(?!https?:)([^)"\s]+)', text)
    return [link for link in links if not resolves(link)]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "data/README.md"], ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files_and_headings(page):
    assert broken_links(page) == []


def test_broken_links_are_found(tmp_path):
    (tmp_path / "other.md").write_text("# BLEU's `tokenizers`\n## Twice\n## Twice\n```sh\n# comment\n```\n")
    good = ["other.md", "other.md#bleus-tokenizers", "other.md#twice-1", "#top", "https://example.org/a#b"]
    bad = ["gone.md", "gone.md#top", "other.md#top", "other.md#comment", "other.md#twice-2", "#twice"]
    links = " ".join(f"[text]({link})" for link in good + bad)
    (tmp_path / "page.md").write_text(f'# Top\n{links} `rows[0](code)` <img src="gone.png">\n')
    assert broken_links(tmp_path / "page.md") == [*bad, "gone.png"]
