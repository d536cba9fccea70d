"""The pages, in headless Chromium. HEED_SCREENSHOTS names a folder in which to keep pictures of them."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from serving import serving
from support import RNN, write_config, write_lines

HOSTILE = '</script><img src=x onerror="window.ran=1"> 中文 & مرحبا'


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, request):
    """Once the test is over: it ran no user's text, had no error, asked no other host, and fits a phone."""
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    local = ("file:", "data:", "blob:", "http://127.0.0.1:")
    page.route(lambda url: not url.startswith(local), lambda route: (faults.append(route.request.url), route.abort()))
    yield page
    for width in (1280, 375):
        page.set_viewport_size({"width": width, "height": 900})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        if folder := os.environ.get("HEED_SCREENSHOTS"):
            page.screenshot(path=f"{folder}/{request.node.name}-{width}.png", full_page=True)
    assert faults == []
    assert page.locator("img").count() == 0
    page.close()


def test_a_report_of_nine_systems(heed, page, tmp_path):
    config = write_config(
        tmp_path, model={"encoder": RNN, "decoder": RNN}, training={"max_steps": 80, "validate_every": 20}
    )
    for side in ("en", "de"):
        lines = (tmp_path / f"test.{side}").read_text().splitlines()
        write_lines(tmp_path / f"test.{side}", [*lines, HOSTILE, " ".join(lines[:7]), " ".join(lines[7:14])])
    scores = "model.decoder.attention.score=additive,dot,scaled_dot,bilinear,concat,product,minus,multiway,none"
    heed("compare", config, "--vary", scores, "--out", tmp_path / "out")
    page.goto((tmp_path / "out/report.html").as_uri())
    expect(page.locator("table.results").first.locator("td:first-child")).to_have_count(9)
    for title in ("Ranking", "Learning curves", "Sentence length", "Quality against cost", "differ most", "Attention"):
        expect(page.get_by_role("heading", name=title)).to_be_visible()
    with page.expect_download() as saving:
        page.get_by_text("Save as SVG").first.click()
    assert "score=multiway" in saving.value.path().read_text()


def test_attention_to_explore(heed, model, page, tmp_path):
    heed("attention", model, "-o", tmp_path / "a.html", stdin=f"{HOSTILE}\n{'The dog sees the cat. ' * 10}\n")
    page.goto((tmp_path / "a.html").as_uri())
    expect(page.locator(".source")).to_have_text(HOSTILE)
    page.select_option("[name=Sentence]", "1")
    page.select_option("[name=Attention]", "encoder")
    page.select_option("[name=Head]", "each")
    expect(page.locator("figcaption")).to_have_text(["Layer 1, head 1", "Layer 1, head 2"])
    page.locator("rect[stroke]").first.hover(position={"x": 5, "y": 5})
    expect(page.get_by_role("status")).to_contain_text("▁The → ▁The: 0.")


def test_the_heads_of_a_model(heed, model, page, tmp_path):
    heed("analyze", model, "--limit", 10, "--out", tmp_path)
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.get_by_role("row").filter(has_text="cross layer 1, head")).to_have_count(2)
    expect(page.locator("figure svg")).to_have_count(4)


def test_learning_curves(model, page):
    page.goto((model / "curves.html").as_uri())
    expect(page.locator("body")).to_contain_text("The validation at step 700")
    expect(page.locator("body")).not_to_contain_text("not finished")
    expect(page.locator("svg")).to_have_count(2)


def test_the_servers_page(heed, model, page):
    with serving(model, "--api-key", "sesame") as server:
        page.goto(server.url)
        expect(page.locator("#pair")).to_have_text("English → German")
        page.fill("#text", HOSTILE)
        page.press("#text", "Enter")
        expect(page.get_by_role("alert")).to_contain_text("API key")
        page.fill("#key", "sesame")
        page.click("#form button")
        expect(page.locator(".source")).to_have_text(HOSTILE)
        sentence = "The dog sees the cat."
        page.fill("#text", sentence)
        page.press("#text", "Enter")
        expect(page.locator("#translation")).to_have_text(heed("translate", model, stdin=sentence).lines[0])
        expect(page.locator("#attention svg")).to_contain_text("▁dog")


def test_the_servers_page_translates_a_file(model, page, tmp_path):
    with serving(model) as server:
        page.goto(server.url)
        expect(page.locator("#endings")).to_contain_text(".docx")
        page.set_input_files("#file", write_lines(tmp_path / "<img src=x>.json", ["{"]))
        page.get_by_role("button", name="Translate the file").click()
        expect(page.locator("#file-message")).to_contain_text("<img src=x>.json, line 1")
        page.set_input_files("#file", write_lines(tmp_path / "my notes.md", ["# We sing."]))
        page.get_by_role("button", name="Translate the file").click()
        with page.expect_download() as saving:
            page.get_by_role("link", name="Save my notes_de.md").click()
        assert saving.value.suggested_filename == "my notes_de.md"
        assert saving.value.path().read_text() == "# Wir singen.\n"
