import re

import pytest
from support import ROOT

COMMANDS = ["init", "compare", "attention", "serve", "train", "translate", "evaluate", "score", "average", "info"]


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
        (["translate", "m", "--precision", "int4"], "float32|int8"),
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


@pytest.mark.parametrize("command", COMMANDS)
def test_the_manual_lists_every_option(heed, command):
    section = (ROOT / "docs" / "commands.md").read_text().split(f"## heed {command}\n")[1].split("\n## ")[0]
    options = set(re.findall(r"--[a-z][a-z-]+", heed(command, "--help").out)) - {"--help", "--set", "--threads"}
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
