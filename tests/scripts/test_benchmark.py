"""The benchmark's own arithmetic and plumbing. No peer runs here, and no speed is judged."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT / "benchmarks"))
import decoding  # noqa: E402
import processes  # noqa: E402
import run  # noqa: E402
import training  # noqa: E402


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


def test_ratios_are_against_the_baselines_best():
    figures = {
        "heed": (9000, 100),
        "heed-1-thread": (5000, 60),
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
