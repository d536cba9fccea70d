"""Corpora that other programs have packed must train to the very weights of the plain one."""

import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile

import openpyxl
import pytest
import xlsxwriter
import zstandard
from support import as_text, bundled, run_heed, write_config

PAIRS = list(zip(bundled("train.en", 300), bundled("train.de", 300), strict=True))
ENGLISH, GERMAN = (as_text(side).encode() for side in zip(*PAIRS, strict=True))
TABLE = as_text("\t".join(pair) for pair in PAIRS).encode()
PACKINGS = {"gz": gzip, "bz2": bz2, "xz": lzma, "zst": zstandard}


def weights(folder, corpus):
    run_heed("train", write_config(folder, data={"train": corpus}, training={"max_steps": 2}), "--threads", 1)
    return (folder / "model/model.safetensors").read_bytes()


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return weights(tmp_path_factory.mktemp("plain"), {"source": "train.en", "target": "train.de"})


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)


def write_tar(path, files, packing=""):
    with tarfile.open(path, f"w:{packing}") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))


@pytest.mark.parametrize("ending", PACKINGS)
def test_compressed_in_two_streams(plain, tmp_path, ending):
    compress = PACKINGS[ending].compress
    (tmp_path / f"a.tsv.{ending}").write_bytes(compress(TABLE[:999]) + compress(TABLE[999:]))
    assert weights(tmp_path, f"a.tsv.{ending}") == plain


def test_opus_whole_or_by_member(plain, tmp_path):
    files = {"README": "Corpus Name: Bücher", "Bücher.de-en.de": GERMAN, "Bücher.de-en.en": ENGLISH}
    write_zip(tmp_path / "de-en.txt.zip", {**files, "Bücher.de-en.xml": "<cesAlign/>"})
    assert weights(tmp_path, "de-en.txt.zip") == plain
    members = {"source": "../de-en.txt.zip/Bücher.de-en.en", "target": "../de-en.txt.zip/Bücher.de-en.de"}
    assert weights(tmp_path / "named", members) == plain


def test_the_tatoeba_challenge(plain, tmp_path):
    files = {
        "train.src.gz": gzip.compress(GERMAN),
        "train.trg.gz": gzip.compress(ENGLISH),
        "test.src": b"a",
        "test.trg": b"b",
    }
    write_tar(tmp_path / "deu-eng.tar", {f"./data/release/v2023-09-26/deu-eng/{name}": files[name] for name in files})
    assert weights(tmp_path, "deu-eng.tar") == plain


def test_iwslt(plain, tmp_path):
    talk = b"<url>http://example.org/talks/1</url>\n<keywords>talks</keywords>\n<talkid>1</talkid>\n<title>A</title>\n"
    files = {"train.tags.de-en.de": talk + GERMAN, "train.tags.de-en.en": talk + ENGLISH, "train.en": ENGLISH}
    write_tar(tmp_path / "de-en.tgz", {f"de-en/{name}": files[name] for name in files}, "gz")
    assert weights(tmp_path, "de-en.tgz") == plain


def test_a_hugging_face_data_set(plain, tmp_path):
    records = [json.dumps({"translation": {"de": german, "en": english}}) for english, german in PAIRS]
    (tmp_path / "set/de-en").mkdir(parents=True)
    shards = {"train-00000-of-00002": records[:99], "train-00001-of-00002": records[99:], "test": records[:5]}
    for name, lines in shards.items():
        (tmp_path / f"set/de-en/{name}.jsonl").write_text(as_text(lines))
    (tmp_path / "set/README.md").write_text("# A data set")
    assert weights(tmp_path, "set") == plain


def test_a_workbook_of_openpyxl(plain, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["These pairs are made up."])
    sheet = book.create_sheet("Pairs")
    for row in [("No.", "German", "English"), *((number, de, en) for number, (en, de) in enumerate(PAIRS))]:
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert weights(tmp_path, "a.xlsx") == plain


@pytest.mark.parametrize("inline", [False, True])
def test_a_workbook_of_xlsxwriter(plain, tmp_path, inline):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"constant_memory": inline}) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "My corpus")
        for row, (english, german) in enumerate(PAIRS, start=3):
            sheet.write_rich_string(row, 1, english[:2], book.add_format({"bold": True}), english[2:])
            sheet.write(row, 2, german + "\r")
    assert weights(tmp_path, "a.xlsx") == plain


def test_init_takes_every_file(heed, tmp_path):
    for name in ("a.tsv", "b.tsv"):
        (tmp_path / name).write_bytes(TABLE)
    write_zip(tmp_path / "c.zip", {"c.en": ENGLISH, "c.de": GERMAN})
    files = ["--file", "a.tsv", "--file", "[b].tsv", "--file", "c.zip"]
    assert "data.source_language" in heed("init", *files, cwd=tmp_path, status=2).err
    heed("init", "--source", "c.zip/c.en", "--target", "c.zip/c.de", *files, "mine.json", cwd=tmp_path)
    assert heed("train", tmp_path / "mine.json", "--dry-run").err.count(f'first pair "{PAIRS[0][0]}"') == 4


@pytest.mark.parametrize("ending", PACKINGS)
def test_output_is_compressed_as_its_name_says(heed, untrained_model, tmp_path, ending):
    text = as_text(bundled("test.en", 3))
    heed("translate", untrained_model, "-o", tmp_path / f"out.{ending}", stdin=text)
    with PACKINGS[ending].open(tmp_path / f"out.{ending}", "rb") as file:
        assert file.read().decode() == heed("translate", untrained_model, stdin=text).out
