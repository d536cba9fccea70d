"""The rest of LibreTranslate's API, with real clients, and as Mastodon and Dialect call it."""

import json
import shutil
import time

import pytest
import requests
from deep_translator import LibreTranslator
from libretranslatepy import LibreTranslateAPI
from serving import serving

ENGLISH = "My aunt buys two fresh cakes."
GERMAN = "Meine Tante kauft zwei frische Kuchen."


@pytest.fixture(scope="module")
def server(model):
    with serving(model, "--max-upload", 100_000) as running:
        yield running


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def upload(server, name, content, headers=None, **fields):
    fields = {"source": "en", "target": "de", **fields}
    return requests.post(server.url + "translate_file", files={"file": (name, content)}, data=fields, headers=headers)


def test_real_clients_translate_and_detect(server):
    assert (
        LibreTranslator(source="auto", target="de", api_key="any", custom_url=server.url).translate(ENGLISH) == GERMAN
    )
    client = LibreTranslateAPI(server.url)
    for text, language in {ENGLISH: "en", GERMAN: "de", "Guten Morgen": "de"}.items():
        assert client.detect(text)[0]["language"] == language
    assert client.detect(GERMAN)[0]["confidence"] > 90
    assert client.detect("12") == [{"language": "en", "confidence": 0}]


def test_a_post_as_mastodon_sends_it(server):
    emoji = '<span translate="no">:blob:</span>'
    posts = ["<p>My aunt buys <b>two fresh cakes</b>.</p><p>&lt;b&gt;</p>", "", emoji, f"<p>{GERMAN}</p>"]
    status, answer = server.translate(posts, source="auto", format="html", alternatives=1, api_key=None)
    assert status == 200
    assert answer["translatedText"] == [
        "<p>Meine Tante kauft <b>zwei frische Kuchen</b>.</p><p>&lt;b&gt;</p>",
        *posts[1:],
    ]
    assert [found["language"] for found in answer["detectedLanguage"][::3]] == ["en", "de"]
    assert answer["alternatives"] == [[]] * 4


def test_detection_picks_the_model_and_codes_have_their_spelling(model, rnn_model, tmp_path):
    other = shutil.copytree(rnn_model, tmp_path / "other")
    config = json.loads((other / "config.json").read_text())
    config["data"]["source_language"] = "pt_br"
    (other / "config.json").write_text(json.dumps(config))
    with serving(other, model) as server:
        assert [language["code"] for language in server.request("GET", "/languages")[1]] == ["pt-BR", "de", "en"]
        texts = [ENGLISH, "A minha tia compra dois bolos frescos todas as manhãs."]
        answer = server.translate(texts, source="auto")[1]
        assert [found["language"] for found in answer["detectedLanguage"]] == ["en", "pt-BR"]
        assert answer["translatedText"] == [GERMAN, server.translate(texts[1], source="pb")[1]["translatedText"]]
        french = server.translate("Ma tante achète deux gâteaux frais chaque matin.", source="auto")[1]
        assert "seems to be in French" in french["warning"]
        assert "xx to de is not supported" in server.translate("a", source="xx")[1]["error"]


def test_what_dialect_asks(server, model, tmp_path):
    spec = server.request("GET", "/spec")[1]
    assert (spec["swagger"], spec["info"]["title"]) == ("2.0", "LibreTranslate")
    for route, methods in spec["paths"].items():
        assert "no such route" not in str(server.request(next(iter(methods)).upper(), route))
    settings = server.request("GET", "/frontend/settings")[1]
    assert (settings["charLimit"], settings["keyRequired"], settings["suggestions"]) == (-1, False, False)
    assert settings["language"]["target"] == {"code": "de", "name": "German"}
    assert {".txt", ".html", ".srt", ".docx"} < set(settings["supportedFilesFormat"])
    suggestion = "q=We+sing.&s=Wir+singen!&source=en&target=de&api_key=sesame"
    assert server.request("POST", "/suggest", suggestion)[0] == 403
    with serving(model, "--api-key", "sesame", "--suggestions", tmp_path / "better.jsonl") as locked:
        assert locked.request("GET", "/frontend/settings")[1]["keyRequired"]
        assert locked.request("POST", "/detect", "q=a&api_key=no") == (403, {"error": "Invalid API key"})
        assert upload(locked, "a.txt", ENGLISH).status_code == 403
        assert locked.request("POST", "/suggest", suggestion) == (200, {"success": True})
    assert json.loads((tmp_path / "better.jsonl").read_text())["target"] == "Wir singen!"


def test_a_file_comes_back_as_an_attachment(server):
    url = upload(server, "../../x/my nötes.txt", f"{ENGLISH}\r\n", source="auto").json()["translatedFileUrl"]
    assert url.startswith(server.url + "download_file/")
    download = requests.get(url)
    assert download.content.decode() == f"{GERMAN}\r\n"
    assert (
        download.headers["Content-Disposition"]
        == "attachment; filename=\"my_n__tes_de.txt\"; filename*=UTF-8''my%20n%C3%B6tes_de.txt"
    )
    assert server.request("GET", "/download_file/../../etc/hostname")[0] == 404
    proxied = upload(server, "a.md", "# We sing.", {"X-Forwarded-Proto": "https", "X-Forwarded-Prefix": "/mt/"})
    assert proxied.json()["translatedFileUrl"].startswith(f"https://127.0.0.1:{server.port}/mt/download_file/")


def test_a_bad_upload_is_refused(server):
    for name, content, status, reason in [
        ("a.pdf", "a", 400, "format is not supported"),
        ("a.json", "{\n,", 400, "a.json, line 2"),
        ("a.html", "<html lang=fr>a", 400, "French"),
        ("a.txt", "a" * 200_000, 413, "100000 bytes"),
    ]:
        answer = upload(server, name, content)
        assert (answer.status_code, reason in answer.json()["error"]) == (status, True)
    assert "file is missing" in server.request("POST", "/translate_file", "source=en")[1]["error"]


def test_a_file_expires(model):
    with serving(model, "--file-lifetime", 1) as server:
        url = upload(server, "a.txt", ENGLISH).json()["translatedFileUrl"]
        time.sleep(1.1)
        assert requests.get(url).status_code == 404
