"""Bad input, interruptions, threads and processes never end the interpreter, or lose a run."""

import json
import logging
import multiprocessing
import pickle
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pandas
import pytest

import heed

LINES = (heed.example_data() / "test.en").read_text().splitlines()
CYCLE = {}
CYCLE["self"] = CYCLE


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: t.translate(None), "text must be a str or a list"),
        (lambda t: t.translate(b"We sing."), "not the bytes"),
        (lambda t: t.translate(["a", float("nan")]), r"text\[1\] must be a str"),
        (lambda t: t.translate(pandas.DataFrame({"a": ["b"]})), "not the DataFrame"),
        (lambda t: t.translate({"a", "b"}), "not the set"),
        (lambda t: t.translate("a\ud800"), "lone surrogate at index 1"),
        (lambda t: t.translate("a", beam="5"), "beam must be a whole number"),
        (lambda t: t.translate("a", beam=2**70), "beam must be a whole number"),
        (lambda t: t.translate("a", beam=10**6), "beam"),
        (lambda t: t.translate("a", length_penalty=float("nan")), "finite"),
        (lambda t: t.translate("a", progress="yes"), "True or False"),
        (lambda t: t.translate_all(["a"], n_best=0), "n_best"),
        (lambda t: t.score(["a"], []), "0 targets"),
        (lambda t: t.score("a", "b"), "sources must be a list"),
        (lambda t: t.attention(" "), "blank"),
        (lambda t: t.attention("a").svg("sideways"), "kind must be"),
        (lambda t: t.attention("a").svg(head=9), "heads: 2"),
        (lambda t: t.align(["a"], ["b"], reverse="folder"), "a Translator"),
        (lambda t: t.align(["a"], ["b"], reverse=t), "reverse needs"),
        (lambda t: t.translate_document("{", "json"), "content"),
        (lambda t: t.translate_document("a", "odt"), "odt"),
        (lambda t: t.translate_file("missing\udcff.txt", "out.txt"), "missing"),
        (lambda t: t.for_languages("en", "fr"), "fr"),
        (lambda _: heed.Translator("a\0b"), "a name that a file can have"),
        (lambda _: heed.Translator(3), "a path"),
        (lambda _: heed.Translator("a", precision="int4"), "precision must be"),
        (lambda _: heed.Translator("a", threads=5000), "threads must be"),
        (lambda _: heed.Translator("a", device="cpu\0"), "NUL"),
        (lambda _: heed.evaluate(["a"], ["a"]), r"as \[references\]"),
        (lambda _: heed.evaluate(["a"], [["a", "b"]]), "2"),
        (lambda _: heed.evaluate(["a"], []), "reference"),
        (lambda _: heed.evaluate([], [[]]), "."),
        (lambda _: heed.train(["a"]), "a path or a dict"),
        (lambda _: heed.train(CYCLE), "JSON"),
        (lambda _: heed.train({"output": object()}), "holds a object"),
        (lambda _: heed.train({"modle": {}}), "model"),
        (lambda _: heed.train({"output": "a\0b", "data": {"train": "c"}}), "must be a path"),
        (lambda _: heed.train({}, resume=True, overwrite=True), "exclude"),
        (lambda _: heed.train({}, settings=["a=b"]), "a dict"),
        (lambda _: heed.compare(out="out"), "give a"),
        (lambda _: heed.compare({}, out="out", vary={"model.dim": "12"}), "a list"),
        (lambda _: heed.compare({}, out="out", vary={"model.dim": []}), "no values"),
        (lambda _: heed.compare(out="out", models=["a"], seeds=3), "need a config"),
        (lambda _: heed.compare(out="out", systems={"a": []}, references="b"), "needs a name and a file"),
        (lambda _: heed.compare(out="out", systems={"a": "b"}), "needs --reference"),
    ],
)
def test_bad_input_raises_input_error(translator, call, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(heed.InputError, match=message) as raised:
        call(translator)
    assert isinstance(pickle.loads(pickle.dumps(raised.value)), ValueError)
    assert list(tmp_path.iterdir()) == []


def test_the_message_is_the_commands(tmp_path):
    with pytest.raises(heed.InputError) as raised:
        heed.Translator(tmp_path)
    done = subprocess.run([sys.executable, "-m", "heed", "translate", tmp_path], capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr.endswith(f"error: {raised.value}\n")


def test_nul_in_text_cuts_nothing_off(translator):
    assert translator.translate("The dog\0sees the cat.") == translator.translate("The dog sees the cat.")


def test_an_exception_in_a_callback_comes_through(translator, config, tmp_path):
    with pytest.raises(ZeroDivisionError):
        translator.translate(LINES, progress=lambda _: 1 / 0)
    with pytest.raises(heed.InputError, match="callback"):
        translator.translate(LINES, progress=lambda _: translator.translate("a"))
    assert translator.translate(LINES[0])
    with pytest.raises(ZeroDivisionError):
        heed.compare(config, vary={"model.dim": [16, 32]}, out=tmp_path / "out", progress=lambda _: 1 / 0)

    with pytest.raises(ZeroDivisionError):
        heed.train(config, progress=lambda now: 1 / (5 - now.step))
    steps = []
    paused = heed.train(config, resume=True, progress=lambda now: steps.append(now.step) or now.step < 8)
    assert (steps, paused.finished) == ([6, 7, 8], False)


def test_a_failing_log_handler_stops_nothing(config, caplog, monkeypatch):
    ignored = []
    monkeypatch.setattr(sys, "unraisablehook", ignored.append)
    caplog.set_level(logging.INFO, "heed")
    monkeypatch.setattr(logging.getLogger("heed"), "filters", [lambda _: 1 / 0])
    assert heed.train(config).finished
    assert {one.exc_type for one in ignored} == {ZeroDivisionError}


@pytest.mark.parametrize(
    ("call", "title"),
    [
        ("heed.train(config)", b"training"),
        ("heed.compare(config, vary={'model.dim': [16, 32]}, out='out')", b"comparing: +[1-9]"),
    ],
)
def test_ctrl_c_saves_the_run(config, tmp_path, call, title):
    config["training"] = {"batch_tokens": 256, "max_steps": 6000}
    program = f"import heed, json\nconfig = json.loads({json.dumps(config, default=str)!r})\n{call}"
    with subprocess.Popen([sys.executable, "-c", program], cwd=tmp_path, stderr=subprocess.PIPE, bufsize=0) as child:
        seen = b""
        while not re.search(title, seen):
            more = child.stderr.read(4096)
            assert more, seen
            seen += more
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=300)[1].endswith(b"KeyboardInterrupt\n")
    folder = min(tmp_path.rglob("metrics.jsonl")).parent
    steps = []
    heed.train(folder / "config.json", resume=True, progress=lambda now: steps.append(now.step) or False)
    assert 1 < steps[0] < 6000


def test_many_threads_get_the_answers_of_one(translator):
    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(translator.translate, [LINES[index : index + 3] for index in range(64)]))
    assert answers == [translator.translate(LINES[index : index + 3]) for index in range(64)]


def test_other_threads_run_while_heed_works(model, tmp_path):
    # Loading waits for the glossary, which this thread can write only if the GIL is free.
    program = f"""
import heed, os, threading
os.mkfifo("terms.tsv")
loader = threading.Thread(target=lambda: print(heed.Translator({str(model)!r}, glossary="terms.tsv").translate("dog")))
loader.start()
with open("terms.tsv", "w") as pipe:
    pipe.write("dog\\tKöter\\n")
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert "Köter" in done.stdout, done.stderr


def test_python_may_exit_while_a_daemon_translates(model):
    program = f"""
import heed, threading
translator, started = heed.Translator({str(model)!r}), threading.Event()
def work():
    while translator.translate(["We sing."] * 4):
        started.set()
for _ in range(4):
    threading.Thread(target=work, daemon=True).start()
started.wait()
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, b"")


def work_in_child(translator, config, answers):
    answers.put((translator.translate(LINES[0]), translator.translate(LINES[:40]), heed.train(config, threads=2).steps))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_child_process_translates_and_trains(translator, config, method):
    expected = (translator.translate(LINES[0]), translator.translate(LINES[:40]), 20)
    # The child is made while another thread has the translator's turn.
    inside, made = threading.Event(), threading.Event()
    busy = threading.Thread(target=lambda: translator.translate(LINES, progress=lambda _: inside.set() or made.wait()))
    busy.start()
    inside.wait()
    context = multiprocessing.get_context(method)
    answers = context.Queue()
    child = context.Process(target=work_in_child, args=(translator, config, answers), daemon=True)
    child.start()
    made.set()
    assert answers.get(timeout=300) == expected
    child.join()
    busy.join()
    assert child.exitcode == 0


def test_a_child_may_share_a_kernel_between_threads_as_its_parent_did(config):
    # A lone sentence and a wide model make the threads share each matrix product.
    program = f"""
import heed, json, os
config = json.loads({json.dumps(config, default=str)!r})
model = heed.train(config, settings={{"model.dim": 512, "training.max_steps": 1}}).model
translator = heed.Translator(model, threads=2)
expected = translator.translate("We sing.")
if os.fork() == 0:
    print(translator.translate("We sing.") == expected)
else:
    os.wait()
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=300)
    assert done.stdout == "True\n", done.stderr
