import gzip
import json
import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.parse import urlencode

import pytest
from libretranslatepy import LibreTranslateAPI
from serving import serving
from support import PATIENCE, bundled, run_heed

LINES = bundled("test.en", 200)


@pytest.fixture(scope="module")
def server(model):
    with serving(model, "--max-body", 100_000) as running:
        yield running


@pytest.fixture(scope="module")
def expected(model):
    return run_heed("translate", model, "--split-sentences", stdin="\n".join(LINES)).lines


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def without_warning(response):
    """The small model repeats itself on some of LINES, and the server then says so."""
    status, answer = response
    return status, {key: value for key, value in answer.items() if key != "warning"}


def test_a_libretranslate_client_works(server, expected):
    client = LibreTranslateAPI(server.url)
    assert client.translate(LINES[0], "en", "de") == expected[0]
    assert client.languages() == [
        {"code": "en", "name": "English", "targets": ["de"]},
        {"code": "de", "name": "German", "targets": []},
    ]
    assert server.request("GET", "/health") == (200, {"status": "ok"})


def test_lists_layout_and_alternatives(server, expected):
    assert without_warning(server.translate(LINES)) == (200, {"translatedText": expected})
    assert server.translate([]) == (200, {"translatedText": []})
    layout = "\n  {} {} \r\n \n\t{}\n"
    assert server.translate([layout.format(*LINES), ""])[1] == {"translatedText": [layout.format(*expected), ""]}
    _, answer = server.translate(LINES[0], source="auto", target="de-AT", alternatives=2)
    assert answer["translatedText"] == expected[0]
    assert len({expected[0], *answer["alternatives"]}) == 3
    assert answer["detectedLanguage"]["language"] == "en"


def test_a_multipart_form(server, expected):
    body = f'--b\r\nContent-Disposition: form-data; name="q"\r\n\r\n{LINES[1]}\r\n--b--\r\n'
    answer = server.request("POST", "/translate", body, {"Content-Type": "multipart/form-data; boundary=b"})
    assert answer == (200, {"translatedText": expected[1]})


def test_a_form_keeps_all_of_its_text(server, expected):
    twice = urlencode([("q", LINES[1]), ("q", LINES[0]), ("q", LINES[1])])
    answer = 200, {"translatedText": [expected[1], expected[0], expected[1]]}
    assert server.request("POST", "/translate", twice) == answer
    assert server.request("POST", f"/translate?{twice}") == answer
    text = f"{LINES[0]} a = b {LINES[1]}"
    assert server.request("POST", "/translate", f"q={text}".encode()) == server.translate(text)


def test_concurrent_clients_each_get_their_own_answer(server, expected):
    with ThreadPoolExecutor(64) as pool:
        answers = pool.map(lambda index: server.translate(LINES[index], alternatives=index % 2), range(len(LINES)))
        assert [answer["translatedText"] for _, answer in answers] == expected


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("", "q"),
        ('{"q": ', "request"),
        ('{"q": 3}', "string"),
        ('{"q": "\\ud800"}', "request"),
        ('{"q":' + "[" * 50_000, "nest"),
        ("q=caf%E9", "UTF-8"),
        ("q=a&source=de&target=en", "en to de"),
        ("q=a&format=rtf", "format=html"),
        ("q=a&alternatives=99", "alternatives"),
    ],
    ids=range(9),
)
def test_a_bad_request_gets_400_and_the_reason(server, body, reason):
    status, answer = server.request("POST", "/translate", body)
    assert status == 400
    assert reason in answer["error"]


def test_a_large_body_gets_413_however_it_is_sent(server):
    body = b"q=" + b"a" * 3_000_000
    assert server.request("POST", "/translate", body)[0] == 413
    assert server.request("POST", "/translate", iter([body[:60_000], body[60_000:]]))[0] == 413
    assert server.request("POST", "/translate", gzip.compress(body), {"Content-Encoding": "gzip"})[0] == 413
    assert server.request("GET", "/nothing")[0] == 404
    assert server.translate("We sing.")[0] == 200


def test_an_api_key_is_asked_for(model, expected):
    with serving(model, env={**os.environ, "HEED_API_KEY": "sesame"}) as server:
        assert LibreTranslateAPI(server.url, "sesame").translate(LINES[0], "en", "de") == expected[0]
        assert len(LibreTranslateAPI(server.url, "sesame").languages()) == 2
        for key in (None, "sesam", "sesamesesame"):
            with pytest.raises(HTTPError, match="403"):
                LibreTranslateAPI(server.url, key).translate(LINES[0], "en", "de")
        assert server.request("POST", "/attention", "q=a")[0] == 403
        assert server.request("POST", "/attention", "q=a", {"Authorization": "Bearer sesame"})[0] == 200


@contextmanager
def kept_busy(model):
    """A server whose one place in the queue is taken by a long request, and that request's future."""
    options = "--max-queue", 1, "--threads", 1, "--stop-timeout", PATIENCE
    with serving(model, *options) as server, ThreadPoolExecutor(1) as pool:

        def insist():
            while (answer := server.translate(LINES * 60))[0] == 429:
                pass
            return answer

        long = pool.submit(insist)
        while server.translate("We sing.")[0] != 429:
            assert not long.done()
        yield server, long


def test_a_full_queue_gets_429_and_sigterm_finishes_what_was_taken(model, expected):
    with kept_busy(model) as (server, long):
        assert server.request("GET", "/health")[0] == 200
        server.process.send_signal(signal.SIGTERM)
        assert without_warning(long.result()) == (200, {"translatedText": expected * 60})
        assert server.process.wait() == 128 + signal.SIGTERM


def test_each_pair_of_languages_has_its_model(heed, model, rnn_model, tmp_path, expected):
    assert "both translate en to de" in heed("serve", model, rnn_model, "--port", 0, status=2).err
    other = shutil.copytree(rnn_model, tmp_path / "other")
    config = json.loads((other / "config.json").read_text())
    config["data"]["target_language"] = "fr"
    (other / "config.json").write_text(json.dumps(config))
    with serving(model, other) as server:
        assert server.translate(LINES)[1]["translatedText"] == expected
        assert server.translate(LINES, target="fr")[1]["translatedText"] != expected
        assert server.translate("a", target="")[0] == 400
        assert "in use" in heed("serve", model, "--port", server.port, status=2).err
