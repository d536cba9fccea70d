"""The docs' code is the code that is compiled and tested, and their links lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_example_score_is_the_compiled_one():
    score, registration = re.findall(r"```cpp\n(.*?)```", (ROOT / "docs/models.md").read_text(), re.DOTALL)
    assert score in (ROOT / "src/nn/attention/scores/distance.hpp").read_text()
    assert registration in (ROOT / "src/nn/attention/scores/registry.cpp").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
