import re

import pytest
from support import ROOT

COMMANDS = ["init", "compare", "attention", "serve", "train", "translate", "evaluate", "score", "average", "info"]
COMMANDS += ["align", "analyze"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "train, translate"),
        (["transalte"], "not a command"),
        (["train"], "CONFIG"),
        (["train", "missing.json"], "missing.json"),
        (["train", "c.json", "--resume", "--overwrite"], "--resume"),
        (["translate", "missing"], "missing"),
        (["translate", "m", "--beam", "0"], "--beam"),
        (["translate", "m", "--beam", "2.5"], "whole number"),
        (["translate", "m", "--length-penalty", "nan"], "--length-penalty"),
        (["translate", "m", "--precision", "int4"], "float32,int8"),
        (["translate", "m", "--precision", "1"], "float32,int8"),
        (["translate", "m", "--beam", "1025"], "1 to 1024"),
        (["translate", "m", "--beam", "0x10"], "whole number"),
        (["translate", "m", "--sample", "--seed", "-1"], "whole number"),
        (["translate", "m", "--sample", "--temperature", "0"], "above 0"),
        (["translate", "m", "-o", ""], "the path is empty"),
        (["export", "m", "--out", "o", "--format", "onnx"], "ctranslate2"),
        (["translate", "m", "--top-k", "3"], "--sample"),
        (["translate", "m", "--bean", "3"], "--bean"),
        (["evaluate"], "--hypothesis"),
        (["evaluate", "--hypothesis", "h"], "--reference"),
        (["evaluate", "--hypothesis", "h", "--reference", "r", "--tokenize", "moses"], "13a"),
    ],
)
def test_bad_usage_gets_one_message_and_status_2(heed, tmp_path, arguments, message):
    result = heed(*arguments, status=2, cwd=tmp_path)
    assert message in result.err
    assert result.err.count("\n") == 1
    assert result.out == ""


@pytest.mark.parametrize(
    "options",
    [
        ["--beam", "1024"],
        ["--beam", "09", "--beam", "2"],
        ["--sample", "--temperature", "1000", "--top-p", "1", "--seed", str(2**64 - 1)],
        ["--set", "decoding.beam=2", "--set", "decoding.length_penalty=0"],
    ],
)
def test_good_options_get_as_far_as_the_model(heed, tmp_path, options):
    assert "absent does not exist" in heed("translate", *options, "absent", status=2, cwd=tmp_path).err


def test_a_leading_zero_does_not_make_a_number_octal(heed):
    ten = heed("info", "--threads", "10").out
    assert heed("info", "--threads", "010").out == ten != heed("info", "--threads", "8").out


@pytest.mark.parametrize("command", COMMANDS)
def test_the_manual_lists_every_option(heed, command):
    section = (ROOT / "docs" / "commands.md").read_text().split(f"## heed {command}\n")[1].split("\n## ")[0]
    common = {"--help", "--set", "--threads", "--device"}
    options = set(re.findall(r"--[a-z][a-z-]+", heed(command, "--help").out)) - common
    assert [option for option in options if not re.search(f"{option}(?![a-z-])", section)] == []


def test_info_counts_the_weights_that_safetensors_finds(heed, model):
    from safetensors.numpy import load_file

    count = sum(tensor.size for tensor in load_file(model / "model.safetensors").values())
    assert re.search(rf"parameters +{count} ", heed("info", model).out)
    assert "CPU path" in heed("info").out


def test_a_config_stands_for_its_model(heed, model):
    assert heed("info", model.parent / "config.json").out == heed("info", model).out


@pytest.mark.parametrize("arguments", [["info"], ["--help"]])
def test_a_failed_print_is_an_error(heed, arguments):
    with open("/dev/full", "wb") as full:
        assert "No space left" in heed(*arguments, stdout=full, status=1).err
