"""The benchmark's own arithmetic and plumbing. The only peer that runs here is PyTorch, and no speed is judged."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import sentencepiece

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT / "benchmarks"))
import decoding  # noqa: E402
import options  # noqa: E402
import processes  # noqa: E402
import run  # noqa: E402
import training  # noqa: E402
import workloads  # noqa: E402


def python(code):
    return processes.Command([sys.executable, "-c", code], {"PYTHONPATH": str(ROOT / "benchmarks")})


def test_peak_memory_is_the_childs_alone(tmp_path):
    ballast = b"x" * (200 << 20)
    _, idle = processes.output_of(python("pass"), tmp_path / "log")
    _, busy = processes.output_of(python("b'x' * (100 << 20)"), tmp_path / "log")
    assert idle < 50 < len(ballast) >> 20
    assert busy - idle == pytest.approx(100, abs=5)


def test_a_child_that_dies_before_reading_is_a_failure_that_names_its_log(tmp_path):
    dying = processes.launch(python("raise SystemExit(3)"), tmp_path / "log")
    with pytest.raises(processes.RunFailed, match=f"exit status 3; see {tmp_path}/log"), dying as child:
        child.stdout.read()
        decoding.exchange(child, ["a"])


@pytest.mark.parametrize(("mode", "groups"), [("bulk", 1), ("single", 3)])
def test_drivers_answer_in_order_and_in_the_modes_batches(tmp_path, mode, groups):
    code = f"from drivers.job import serve; serve(lambda lines: [f'{{x}}/{{len(lines)}}' for x in lines], '{mode}')"
    lines = ["a", "b" * 3_000_000, "c"] if mode == "bulk" else ["a", "b", "c"]
    with processes.launch(python(code), tmp_path / "log") as child:
        assert decoding.exchange(child, ["first"]) == [b"first/1\n"]
        size = len(lines) // groups
        answers = [x for i in range(0, len(lines), size) for x in decoding.exchange(child, lines[i : i + size])]
    assert answers == [f"{line}/{size}\n".encode() for line in lines]


def test_systems_take_turns_and_a_failure_spares_the_rest():
    speeds = iter([1, 10, 9, 30, 2, 20])

    def broken():
        raise processes.RunFailed("why")

    def working():
        return {"tokens_per_second": next(speeds)}

    a, b, c = processes.take_turns("shape", {"a": working, "b": broken, "c": working}, 3)
    assert (a["tokens_per_second"], a["range"], c["tokens_per_second"]) == (2, [1, 9], 20)
    assert b == {"system": "b", "failure": "why"}
    assert run.table([a, b]).splitlines()[2:] == [
        "| a      | 2        | 1-9   |         |",
        "| b      |          |       | why     |",
    ]


def test_a_variants_speed_is_over_its_twins():
    speeds = {"standard": 100, "rotary": 90, "additive": 50, "additive-formula": 40, "product-formula": 10}
    rows = [{"system": name, "tokens_per_second": speed} for name, speed in speeds.items()]
    training.add_twin_ratios([*rows, {"system": "product", "failure": "why"}])
    assert [row.get("speed_ratio") for row in rows] == [1, 0.9, 0.5, 0.8, None]


def test_ratios_are_against_the_baselines_best():
    figures = {
        "heed": (9000, 100),
        "heed-1-thread": (5000, 60),
        "heed-bfloat16": (13500, 100),
        "pytorch": (4000, 800),
        "pytorch-compiled": (4500, 999),
    }
    rows = [{"system": name, "tokens_per_second": speed, "peak_mib": peak} for name, (speed, peak) in figures.items()]
    rows = [row | {"shape": "tiny"} for row in rows]
    training.add_ratios(rows)
    training.add_shares_of_peak(rows, peak_gflops=140, threads=2)
    keys = ["speed_ratio", "memory_ratio", "percent_of_peak", "thread_scaling"]
    assert [rows[0][key] for key in keys] == pytest.approx([2, 0.125, 90, 1.8])
    assert rows[1]["percent_of_peak"] == pytest.approx(100)
    assert rows[2]["over_float32"] == pytest.approx(1.5)
    assert "percent_of_peak" not in rows[2]


def time_pytorch(monkeypatch, folder, shape, *arguments):
    """Runs the system `pytorch` for one timed step of a few sentences, with a narrow model of the shape's kind."""
    (folder / "logs").mkdir()
    for side, language in [("source", "en"), ("target", "de")]:
        (folder / f"train.{side}").write_bytes((ROOT / f"data/valid.{language}").read_bytes())
    sentencepiece.SentencePieceTrainer.train(
        input=[folder / "train.source", folder / "train.target"],
        model_prefix=folder / "tokenizer",
        vocab_size=100,
        minloglevel=2,
    )
    settings = workloads.SHAPES[shape].settings()
    settings["model"]["dim"], settings["tokenizer"]["size"], settings["training"]["batch_tokens"] = 16, 100, 200
    monkeypatch.setattr(workloads.Shape, "settings", lambda _: settings)
    monkeypatch.setattr(sys, "argv", ["benchmark", "--work", str(folder), "--steps", "1", "--threads", "1", *arguments])
    return training.run_system("pytorch", shape, folder, options.parse_options())


@pytest.mark.parametrize("shape", ["tiny", "rnn"])
def test_the_pytorch_baseline_trains_without_being_named(monkeypatch, tmp_path, shape):
    figures = time_pytorch(monkeypatch, tmp_path, shape)
    assert figures["tokens_per_second"] > 0
    assert figures["parameters"] < 100_000, "The model must have the job's shape, and not the script's own default."


def test_a_named_baseline_replaces_ours_even_under_the_same_name(monkeypatch, tmp_path):
    other = tmp_path / "torch_baseline.py"
    other.write_text(f"def Rnn(*_): pass\ndef main(): print({json.dumps({'tokens_per_second': 42})!r})\n")
    assert time_pytorch(monkeypatch, tmp_path, "rnn", "--baseline", str(other))["tokens_per_second"] == 42


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--shapes", "tiny,huge"], "choose from tiny,small"),
        (["--suites", "decoding"], "decoding needs --model"),
        (["--model", "nowhere"], "there is no file nowhere/config.json"),
    ],
)
def test_bad_options_are_refused_before_any_work(arguments, message):
    result = subprocess.run([ROOT / "scripts/benchmark", *arguments], capture_output=True, text=True)
    assert (result.returncode, message in result.stderr) == (2, True)
