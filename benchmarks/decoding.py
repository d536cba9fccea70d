"""The decoding suite. Every system is a filter from lines to lines, timed from outside through its pipes."""

import importlib.util
import itertools
import json
import subprocess
import tempfile
import time
from argparse import Namespace
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import sacrebleu
import sentencepiece

from drivers.job import tokenizer_path
from processes import (
    KEEP_FREED_MEMORY,
    Child,
    Command,
    Figures,
    RunFailed,
    busy_core,
    driver,
    launch,
    note,
    output_of,
    take_turns,
)
from workloads import MULTI30K, corpus_lines, read_lines


@dataclass(frozen=True)
class Task:
    model: Path
    precision: str
    mode: str
    sources: list[str]
    references: list[str]
    options: Namespace

    @property
    def name(self) -> str:
        return f"{self.model.name}-{self.precision}-{self.mode}"

    def log(self, system: str) -> Path:
        return Path(self.options.work, f"logs/{self.name}-{system}.log")


def exchange(child: Child, lines: list[str]) -> list[bytes]:
    def send() -> None:
        child.stdin.write("".join(f"{line}\n" for line in lines).encode())
        child.stdin.flush()

    if len(lines) == 1:
        send()
        return [child.stdout.readline()]
    # Writing and reading at once keeps a long input from filling both pipes. The end of input starts a peer's work.
    with ThreadPoolExecutor(1) as pool:
        pool.submit(send).add_done_callback(lambda _: child.stdin.close())
        return [child.stdout.readline() for _ in lines]


def time_filter(command: Command, task: Task, system: str) -> Figures:
    if task.mode != "busy":
        return time_lines(command, task, system)
    idle = time_lines(command, task, system)
    with busy_core():
        figures = time_lines(command, task, system)
    return figures | {"busy_delay": idle["tokens_per_second"] / figures["tokens_per_second"]}


def time_lines(command: Command, task: Task, system: str) -> Figures:
    groups = [task.sources] if task.mode == "bulk" else [[line] for line in task.sources]
    launched = time.perf_counter()
    with launch(command, task.log(system)) as child:
        exchange(child, task.sources[:1])
        ready = time.perf_counter()
        answers = [line for group in groups for line in exchange(child, group)]
        seconds = time.perf_counter() - ready
    if not all(answers):
        raise RunFailed(f"it answered too few lines; see {task.log(system)}")
    outputs = [line.decode().strip() for line in answers]
    figures = {"first_seconds": ready - launched, "peak_mib": child.peak_mib}
    if system == "joeynmt":
        return figures | {"tokens_per_second": sum(len(line.split()) for line in outputs) / seconds}
    tokenizer = sentencepiece.SentencePieceProcessor(tokenizer_path(task.model, "target"))
    return figures | {
        "tokens_per_second": sum(len(pieces) + 1 for pieces in tokenizer.encode(outputs)) / seconds,
        "bleu": sacrebleu.corpus_bleu(outputs, [task.references]).score,
    }


def run_heed(binary: Path, task: Task, system: str) -> Figures:
    flags = ["--beam", task.options.beam, "--precision", task.precision, "--threads", task.options.threads]
    flags += ["--source-prefix", task.options.source_prefix] if task.options.source_prefix else []
    # The peers get each line as it is.
    flags += (
        ["--verbatim"] if "--verbatim" in subprocess.check_output([binary, "translate", "--help"], text=True) else []
    )
    return time_filter(Command([binary, "translate", task.model, *flags]), task, system)


def run_joey(task: Task) -> Figures:
    command = driver(
        "joey_decoding", task.options.threads, task.model, task.mode, task.options.beam, **KEEP_FREED_MEMORY
    )
    return time_filter(command, task, "joeynmt")


def run_ctranslate2(export: Path, settings: dict[str, int], task: Task) -> Figures:
    threads = task.options.threads // settings["workers"] if task.mode == "bulk" else settings["threads"]
    request = settings | {
        "threads": threads,
        "precision": task.precision,
        "beam": task.options.beam,
        "prefix": task.options.source_prefix,
    }
    command = driver(
        "ctranslate2_decoding",
        threads,
        task.model,
        export,
        task.mode,
        json.dumps(request),
        CT2_USE_MKL=str(int(settings["mkl"] > 0)),
        CT2_USE_EXPERIMENTAL_PACKED_GEMM=str(int(settings["mkl"] > 1)),
    )
    return time_filter(command, task, "ctranslate2")


def tune_ctranslate2(export: Path, task: Task) -> dict[str, int]:
    """Tries each setting's values in turn, on a part of the text, and keeps the fastest."""
    cores = task.options.threads
    # mkl: 0 for oneDNN, 1 for MKL, 2 for MKL with packed weights.
    choices = {"mkl": [0, 1, 2]} | (
        {"workers": [cores, 1], "batch": [32, 16, 64]}
        if task.mode == "bulk"
        else {"workers": [1], "threads": [cores, 1]}
    )
    count = 256 if task.mode == "bulk" else 10
    trial = replace(task, sources=task.sources[:count], references=task.references[:count])
    best = {key: values[0] for key, values in choices.items()}
    record = run_ctranslate2(export, best, trial)["tokens_per_second"]
    for key, values in choices.items():
        for value in values[1:]:
            try:
                speed = run_ctranslate2(export, best | {key: value}, trial)["tokens_per_second"]
            except RunFailed:  # MKL is not in every build.
                continue
            if speed > record:
                best, record = best | {key: value}, speed
    return best


def best_ctranslate2_settings(export: Path, task: Task) -> dict[str, int]:
    options = task.options
    size = (export / "model.bin").stat().st_size
    key = f"{version('ctranslate2')}-{size}-{task.precision}-{task.mode}-beam{options.beam}-{options.threads}"
    cache = Path(options.work, f"ctranslate2-{key}.json")
    if options.retune or not cache.is_file():
        note(f"{task.name}: searching for CTranslate2's best settings")
        cache.write_text(json.dumps(tune_ctranslate2(export, task)))
    return dict(json.loads(cache.read_text()))


def measure_task(task: Task, export: Path | None, recurrent: bool) -> list[dict[str, Any]]:
    options = task.options
    systems: dict[str, Callable[[], Figures]] = {
        name: partial(run_heed, binary, task, name)
        for name, binary in (("heed", options.heed), ("heed-other", options.other_heed))
        if name in options.systems
    }
    settings = best_ctranslate2_settings(export, task) if export else {}
    if export:
        systems["ctranslate2"] = partial(run_ctranslate2, export, settings, task)
    if recurrent and task.precision == "float32" and can_run("joeynmt", options):
        systems["joeynmt"] = partial(run_joey, task)
    rows = take_turns(task.name, systems, options.repeats)
    measured = [row for row in rows if "failure" not in row]
    if measured and not measured[-1]["system"].startswith("heed"):
        peer = measured[-1]
        peer["settings"] = settings
        for row in measured:
            row["speed_ratio"] = row["tokens_per_second"] / peer["tokens_per_second"]
            row["memory_ratio"] = row["peak_mib"] / peer["peak_mib"]
    where = {"model": task.model.name, "precision": task.precision, "mode": task.mode, "sentences": len(task.sources)}
    return [where | row for row in rows]


def can_run(package: str, options: Namespace) -> bool:
    if package in options.systems and not importlib.util.find_spec(package):
        note(f"{package} is left out: it is not installed")
        return False
    return package in options.systems


def sentence_count(model: Path, mode: str) -> int:
    """Enough for a few seconds of a peer's work."""
    megabytes = (model / "model.safetensors").stat().st_size / 1e6
    if mode == "bulk":
        return 1000 if megabytes < 100 else 64
    return min(max(int(1000 / megabytes), 4), 100)


def measure_model(model: Path, options: Namespace) -> list[dict[str, Any]]:
    if options.source:
        sources, references = read_lines(options.source), read_lines(options.reference)
    else:
        sources, references = corpus_lines(MULTI30K, "raw/test_2016_flickr")
    if len(sources) != len(references):
        raise RunFailed(f"--source has {len(sources)} lines and --reference has {len(references)}")
    layers = json.loads((model / "config.json").read_text())["model"]
    types = {layers[side]["type"] for side in ("encoder", "decoder")}
    rows = []
    with tempfile.TemporaryDirectory(dir=options.work) as scratch:
        export = Path(scratch, "export") if types == {"transformer"} and can_run("ctranslate2", options) else None
        if export:
            command = Command([options.heed, "export", model, "--format", "ctranslate2", "--out", export])
            output_of(command, options.work / f"logs/{model.name}-export.log")
        for precision, mode in itertools.product(options.precisions, options.modes):
            count = options.sentences or sentence_count(model, mode)
            task = Task(model, precision, mode, sources[:count], references[:count], options)
            rows += measure_task(task, export, recurrent=types == {"rnn"})
    return rows
