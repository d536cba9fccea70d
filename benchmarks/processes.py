"""Runs every system in the same way: as a child process, whose peak memory the kernel reports."""

import contextlib
import os
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

Figures = dict[str, float]


class RunFailed(Exception):
    pass


@dataclass
class Command:
    arguments: Sequence[str | int | Path]
    environment: Mapping[str, str] = field(default_factory=dict)


def driver(name: str, threads: int, *arguments: str | int | Path, **environment: str) -> Command:
    """The command for a module of drivers/."""
    shared = {"PYTHONPATH": str(Path(__file__).parent), "PYTHONUTF8": "1", "OMP_NUM_THREADS": str(threads)}
    return Command([sys.executable, "-m", f"drivers.{name}", *arguments], shared | environment)


# The baseline's allocator tuning, for the peers that lack their own: freed memory stays in the process.
KEEP_FREED_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**31 - 1)}


@dataclass
class Child:
    stdin: IO[bytes]
    stdout: IO[bytes]
    # Known once the child has ended.
    peak_mib: float = 0


@contextlib.contextmanager
def launch(command: Command, log: Path) -> Iterator[Child]:
    # A child's peak starts at the size of the process that forked it, so GNU time, which is tiny, does the forking.
    peak = log.with_name(f"{log.name}.peak")
    arguments = ["time", "--format=%M", f"--output={peak}", *map(str, command.arguments)]
    environment = {**os.environ, **command.environment}
    pipe = subprocess.PIPE
    with (
        log.open("wb") as errors,
        contextlib.suppress(BrokenPipeError),
        subprocess.Popen(arguments, stdin=pipe, stdout=pipe, stderr=errors, env=environment, pipesize=2**20) as process,
    ):
        assert process.stdin and process.stdout
        child = Child(process.stdin, process.stdout)
        yield child
    if process.returncode != 0:
        raise RunFailed(f"exit status {process.returncode}; see {log}")
    child.peak_mib = int(peak.read_text()) / 1024


def output_of(command: Command, log: Path) -> tuple[str, float]:
    """Its stdout and its peak memory."""
    with launch(command, log) as child:
        output = child.stdout.read().decode()
    return output, child.peak_mib


@contextlib.contextmanager
def busy_core() -> Iterator[None]:
    """Another program keeps one core busy meanwhile."""
    with subprocess.Popen([sys.executable, "-c", "print(flush=True)\nwhile True: pass"], stdout=subprocess.PIPE) as hog:
        try:
            assert hog.stdout
            hog.stdout.readline()
            yield
        finally:
            hog.kill()


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def summarise(runs: list[Figures]) -> dict[str, Any]:
    speeds = [run["tokens_per_second"] for run in runs]
    medians = {key: statistics.median(run[key] for run in runs) for key in runs[0]}
    return {**medians, "range": [min(speeds), max(speeds)], "runs": runs}


def take_turns(label: str, systems: Mapping[str, Callable[[], Figures]], repeats: int) -> list[dict[str, Any]]:
    """A row of medians for each system. Taking turns spreads a noisy spell over all of them."""
    runs: dict[str, list[Figures]] = {name: [] for name in systems}
    failures: dict[str, str] = {}
    for _ in range(repeats):
        for name, run in systems.items():
            if name in failures:
                continue
            try:
                runs[name].append(run())
                note(f"{label}, {name}: {runs[name][-1]['tokens_per_second']:,.0f} tokens/s")
            except RunFailed as failure:
                failures[name] = str(failure)
                note(f"{label}, {name} FAILED: {failure}")
    return [
        {"system": name} | ({"failure": failures[name]} if name in failures else summarise(runs[name]))
        for name in systems
    ]
