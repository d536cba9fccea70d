"""What goes into `heed translate`, and where the output goes."""

import gzip
import os
import pty
import re
import resource
import shutil
import signal
import subprocess
import unicodedata

import pytest
from support import BINARY, PATIENCE, as_text, bundled, read_until, start_heed, write_config, write_lines

LINES = [*bundled("test.en", 5), "The boy sees the café."]
TEXT = as_text(LINES)


@pytest.fixture(scope="module")
def expected(heed, model):
    lines = heed("translate", model, stdin=TEXT).lines
    assert len(set(lines)) == len(LINES)
    return lines


SAVED_AS = {
    "no final newline": TEXT[:-1].encode(),
    "CRLF": TEXT.replace("\n", "\r\n").encode(),
    "CR": TEXT.replace("\n", "\r").encode(),
    "BOM": TEXT.encode("utf-8-sig"),
    "UTF-16": TEXT.encode("utf-16"),
    "gzip": gzip.compress(TEXT.encode()),
    "NFD": unicodedata.normalize("NFD", TEXT).encode(),
    "spaces": TEXT.replace(" the", "\tthe").replace(" a ", "    a ").encode(),
    "breaks within a line": TEXT.replace(" the", "\u2028the").replace("sees ", "sees\r").encode(),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_translates_the_same_however_it_was_saved(heed, model, expected, tmp_path, way):
    path = tmp_path / "输入, 1.txt"
    path.write_bytes(SAVED_AS[way])
    assert heed("translate", model, "-i", path).lines == expected
    assert heed("translate", model, stdin=SAVED_AS[way]).lines == expected


def test_another_encoding_is_named_and_then_read(heed, model, expected):
    message = heed("translate", model, stdin=TEXT.encode("cp1252"), status=2).err
    assert re.search("line 6.*--encoding", message)
    assert heed("translate", model, "--encoding", "windows-1252", stdin=TEXT.encode("cp1252")).lines == expected


def test_blank_lines_stay_blank(heed, model, expected):
    text = f"\n \u00a0\n{LINES[0]}\n\u200b\n\n"
    assert heed("translate", model, stdin=text).lines == ["", "", expected[0], "", ""]
    assert heed("translate", model, "--format", "jsonl", stdin=text).objects[0] == {"text": "", "score": 0}
    assert heed("translate", model, stdin="").out == ""


@pytest.mark.parametrize("long", ["the dog sees a cat " * 1000, "xq" * 500_000, "长" * 350_000], ids=len)
def test_an_over_long_line_is_named_and_leaves_its_neighbours_alone(heed, model, long):
    if " " not in long:
        assert heed("translate", model, stdin=long).lines == [long]
    result = heed("translate", model, "--beam", 1, "--verbatim", stdin=as_text([LINES[0], long, LINES[1]]))
    first, middle, last = result.lines
    assert [first, last] == heed("translate", model, "--beam", 1, stdin=as_text(LINES[:2])).lines
    assert len(middle) > 1000
    assert re.search("line 2: too long.*parts", result.err)
    assert ("truncated" in result.err) == (" " not in long)


def test_sentences_are_split_and_otherwise_pointed_out(heed, model, expected):
    paragraph = " ".join(LINES[:5] * 4)
    for options in ([], ["--verbatim", "--split-sentences"]):
        result = heed("translate", model, *options, stdin=paragraph)
        assert (result.lines, result.err) == ([" ".join(expected[:5] * 4)], "")
    whole = ["translate", model, "--verbatim", "--beam", 1]
    assert re.search("line 1: .*far longer.*--split-sentences", heed(*whole, stdin=paragraph).err)
    assert "15 more lines" in heed(*whole, stdin=as_text([paragraph] * 25)).err


def test_input_past_the_learned_positions_is_pointed_out(heed, tmp_path):
    config = write_config(tmp_path, model={"positions": "learned", "max_positions": 32}, training={"max_steps": 1})
    heed("train", config, "--threads", 1)
    result = heed("translate", config, "--verbatim", stdin=as_text(["We sing.", " ".join(LINES)]))
    assert len(result.lines) == 2
    assert re.fullmatch(r".*line 2: .*32 positions.*\n.*1 line needs a look\n", result.err)


def test_a_long_file_keeps_its_order(heed, model, tmp_path):
    short = ["We sing.", "", "The boy sings.", "They find a car."]
    once = heed("translate", model, "--beam", 1, stdin=as_text(short)).lines
    path = write_lines(tmp_path / "long.en", short * 2500)
    assert heed("translate", model, "--beam", 1, "-i", path, "--threads", 2).lines == once * 2500


def test_a_line_on_an_open_pipe_is_answered_at_once(model, expected):
    with start_heed("translate", model) as process:
        for line, translation in zip(LINES, expected, strict=True):
            process.stdin.write(f"{line}\n".encode())
            assert read_until(process.stdout.fileno(), b"\n").decode() == translation + "\n"
        process.stdin.write(f"{LINES[0]}\nThe boy".encode())
        assert read_until(process.stdout.fileno(), b"\n").decode() == expected[0] + "\n"
        process.communicate(timeout=PATIENCE)
    assert process.returncode == 0


def test_a_reader_that_leaves_ends_it_quietly(model):
    with start_heed("translate", model) as process:
        process.stdout.close()
        process.stdin.write(as_text(LINES[:5]).encode())
        assert process.wait(PATIENCE) == 128 + signal.SIGPIPE
        assert process.stderr.read() == b""


def test_a_terminal_gets_a_prompt(model, expected):
    ours, theirs = pty.openpty()
    with start_heed("translate", model, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        try:
            read_until(ours, b"> ")
            os.write(ours, f"{LINES[0]}\n".encode())
            assert expected[0] in read_until(ours, b"> ").decode()
            os.write(ours, b"\x04")
            assert process.wait(PATIENCE) == 0
        finally:
            process.kill()


def test_fifos_serve_as_input_and_output(model, expected, tmp_path):
    for name in ("in", "out"):
        os.mkfifo(tmp_path / name)
    with start_heed("translate", model, "-i", tmp_path / "in", "-o", tmp_path / "out"):
        (tmp_path / "in").write_text(TEXT)
        assert (tmp_path / "out").read_text() == as_text(expected)


def test_output_over_the_input_keeps_the_input(heed, model, expected, tmp_path):
    path = write_lines(tmp_path / "text", LINES)
    path.chmod(0o600)
    (tmp_path / "link").symlink_to(path)
    (tmp_path / "text.orig").write_text("older")
    assert "text.orig2" in heed("translate", model, "-i", path, "-o", tmp_path / "link").err
    assert (path.read_text(), path.stat().st_mode & 0o777) == (as_text(expected), 0o600)
    with open(path) as redirected:
        subprocess.run([BINARY, "translate", model, "-o", path], stdin=redirected, check=True)
    kept = [(tmp_path / f"text.orig{number}").read_text() for number in ("", 2, 3)]
    assert kept == ["older", TEXT, as_text(expected)]


def test_no_other_way_of_writing_reaches_the_input(heed, model, tmp_path):
    path = write_lines(tmp_path / "out.partial", LINES)
    heed("translate", model, "-i", path, "-o", tmp_path / "out", status=2)
    with open(path, "ab") as appended:
        heed("translate", model, "-i", path, stdout=appended, status=2)
    assert path.read_text() == TEXT


def test_a_failed_write_is_reported_and_spares_the_old_file(heed, model, tmp_path):
    with open("/dev/full", "wb") as full:
        assert "standard output: No space left" in heed("translate", model, stdin=TEXT, stdout=full, status=1).err
    path = write_lines(tmp_path / "out", ["old"])
    result = heed("translate", model, "-o", path, stdin=TEXT, limits={resource.RLIMIT_FSIZE: 50}, status=1)
    assert f"{path}: File too large" in result.err
    heed("translate", model, "-o", path, stdin=b"caf\xe9\n", status=2)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out", "old\n")]


def flip_a_bit(data):
    return data[:-2000] + bytes([data[-2000] ^ 1]) + data[-1999:]


@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], flip_a_bit, lambda data: b""])
@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.model"])
def test_a_damaged_model_is_refused(heed, model, tmp_path, name, damage):
    copy = shutil.copytree(model, tmp_path / "copy")
    (copy / name).write_bytes(damage((copy / name).read_bytes()))
    result = heed("translate", copy, stdin=TEXT, status=2)
    assert str(copy) in result.err
    assert result.out == ""


def test_another_vocabulary_is_refused(heed, model, tmp_path):
    heed("train", write_config(tmp_path, training={"max_steps": 1}), "--threads", 1)
    assert "vocabularies" in heed("translate", model, "--ensemble", tmp_path / "model", status=2).err
    for file in model.glob("tokenizer.*"):
        shutil.copy(file, tmp_path / "model")
    assert "tokenizer" in heed("translate", tmp_path / "model", status=2).err
