"""Runs a copy of scripts/get-data.sh whose only addresses are those of a server on loopback."""

import functools
import gzip
import hashlib
import http.server
import os
import shutil
import subprocess
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

SCRIPTS = Path(__file__).parents[2] / "scripts"
TEXTS = {"raw/a.gz": "Ein Hund läuft.\n".encode(), "b.gz": b"A dog runs.\n"}


@pytest.fixture
def site(tmp_path):
    served, root = tmp_path / "served", tmp_path / "a clone"
    served.mkdir()
    (served / "a.gz").write_bytes(gzip.compress(TEXTS["raw/a.gz"]))
    (served / "b").write_bytes(TEXTS["b.gz"])
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=served)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        address = f"http://127.0.0.1:{server.server_port}"
        shutil.copytree(SCRIPTS, root / "scripts", ignore=shutil.ignore_patterns("*.txt"))
        a, b = (hashlib.sha256(text).hexdigest() for text in TEXTS.values())
        listing = f"# Credit: the tests.\n# Terms: any.\n{a} raw/a.gz {address}/a.gz\n{b} b.gz {address}/b\n"
        (root / "scripts/corpora/toy.txt").write_text(listing)
        (root / "scripts/corpora/private.txt").write_text(f"{a} a.gz\n")

        def get(*names, **variables):
            command = [root / "scripts/get-data.sh", *names]
            environment = {"PATH": os.environ["PATH"], **variables}
            return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

        yield SimpleNamespace(served=served, root=root, get=get)
        server.shutdown()


def stored(site):
    files = (path for path in (site.root / "corpora").rglob("*") if path.is_file())
    return {str(path.relative_to(site.root / "corpora/toy")): gzip.decompress(path.read_bytes()) for path in files}


def test_downloads_compresses_and_credits(site):
    result = site.get("toy")
    assert result.returncode == 0, result.stderr
    assert "Credit: the tests.\nTerms: any.\n" in result.stdout
    assert stored(site) == TEXTS


def test_a_second_run_fetches_only_what_is_damaged(site):
    site.get("toy")
    (site.served / "a.gz").unlink()
    damaged = site.root / "corpora/toy/b.gz"
    damaged.write_bytes(damaged.read_bytes()[:15])
    assert site.get("toy").returncode == 0
    assert stored(site) == TEXTS


def test_a_wrong_checksum_is_refused_and_leaves_no_file(site):
    (site.served / "b").write_bytes(b"<html>Sign in</html>")
    result = site.get("toy")
    assert (result.returncode, "/b has the wrong checksum" in result.stderr) == (2, True)
    assert list(stored(site)) == ["raw/a.gz"]


def test_a_failed_download_names_the_way_out(site):
    (site.served / "a.gz").unlink()
    result = site.get("toy")
    assert (result.returncode, "set HEED_DATA" in result.stderr) == (1, True)
    assert stored(site) == {}


def test_copies_from_a_relative_heed_data_without_downloading(site, tmp_path):
    site.get("toy")
    (site.root / "corpora").rename(tmp_path / "my data")
    shutil.rmtree(site.served)
    assert site.get("toy", HEED_DATA="my data").returncode == 0
    assert stored(site) == TEXTS


@pytest.mark.parametrize(
    ("names", "variables", "message"),
    [
        ([], {}, "name a corpus"),
        (["toy", "tyo"], {}, "no corpus 'tyo'; the names are: private toy"),
        (["private"], {}, "no public address"),
        (["toy"], {"HEED_DATA": "nowhere"}, "nowhere/toy/raw/a.gz is missing"),
    ],
)
def test_refusals(site, names, variables, message):
    result = site.get(*names, **variables)
    assert (result.returncode, message in result.stderr) == (2, True)


@pytest.mark.parametrize("listing", sorted((SCRIPTS / "corpora").iterdir()), ids=lambda path: path.stem)
def test_the_checksums_are_those_of_the_real_corpora(site, listing):
    data = Path(os.environ.get("HEED_DATA", "")).resolve()
    if not (data / listing.stem).is_dir():
        pytest.skip(f"HEED_DATA has no {listing.stem}")
    shutil.copy(listing, site.root / "scripts/corpora")
    result = site.get(listing.stem, HEED_DATA=str(data))
    assert result.returncode == 0, result.stderr
    names = [sorted(path.name for path in (top / listing.stem).rglob("*.gz")) for top in (data, site.root / "corpora")]
    assert names[0] == names[1]
