"""Training under mpirun, on this machine."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import numpy
import pytest
from safetensors.numpy import load_file
from support import BINARY, PATIENCE, RNN, ROOT, metrics, read_until, write_config

pytestmark = pytest.mark.skipif(
    not (shutil.which("mpirun") and Path(BINARY).with_name("heed-mpi.so").exists()), reason="heed was built without MPI"
)
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
ENDLESS = {"max_steps": 10**6, "validate_every": 10**6, "checkpoint_every": 10, "log_every": 20}


def on_ranks(count, config, *arguments, threads=1):
    return [*MPIRUN, "-n", str(count), BINARY, "train", str(config), "--threads", str(threads), *map(str, arguments)]


def run(command, status=0):
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, stdin=subprocess.DEVNULL)
    assert done.returncode == status, done.stderr
    return done


def weights(folder):
    return (folder / "model/model.safetensors").read_bytes()


def rank_processes(launcher):
    children = Path(f"/proc/{launcher.pid}/task/{launcher.pid}/children").read_text().split()
    environments = {int(pid): Path(f"/proc/{pid}/environ").read_bytes() for pid in children}
    return sorted(environments, key=lambda pid: b"OMPI_COMM_WORLD_RANK=0" not in environments[pid])


@pytest.mark.parametrize("model", [{}, {"encoder": RNN, "decoder": RNN}], ids=["transformer", "rnn"])
def test_two_ranks_train_what_two_threads_do(heed, tmp_path, model):
    heed("train", write_config(tmp_path / "threads", model=model), "--threads", 2)
    done = run(on_ranks(2, write_config(tmp_path / "ranks", model=model), "--profile"))
    assert weights(tmp_path / "ranks") == weights(tmp_path / "threads")
    assert done.stderr.count("finished at step 20") == 1
    assert "all-reduce" in done.stdout


def test_a_run_goes_on_with_other_numbers_of_ranks(heed, tmp_path):
    training = {"optimizer": "adam", "batch_tokens": 512, "epsilon": 1e-4}
    heed("train", write_config(tmp_path / "alone", training=training), "--threads", 1)
    config = write_config(tmp_path, training=training)
    run(on_ranks(3, config, "--stop-after", 6))
    heed("train", config, "--resume", "--stop-after", 12, "--threads", 1)
    run(on_ranks(2, config, "--resume", threads=2))
    alone, shared = (load_file(folder / "model/model.safetensors") for folder in (tmp_path / "alone", tmp_path))
    for name, values in alone.items():
        numpy.testing.assert_allclose(shared[name], values, atol=1e-3, err_msg=name)


def test_one_rank_keeps_the_clock_and_reports_mistakes(tmp_path):
    config = write_config(tmp_path, training={"max_steps": None, "max_minutes": 0.02})
    assert "max_minutes" in run(on_ranks(2, config)).stderr
    assert run(on_ranks(2, config), status=2).stderr.count("already holds a run") == 1


@pytest.mark.parametrize("victim", [0, 1])
def test_a_dead_rank_ends_the_job_and_it_resumes(tmp_path, victim):
    config = write_config(tmp_path, training=ENDLESS)
    with subprocess.Popen(on_ranks(2, config), stderr=subprocess.PIPE, stdin=subprocess.DEVNULL) as launcher:
        read_until(launcher.stderr.fileno(), b"tokens/s")
        os.kill(rank_processes(launcher)[victim], signal.SIGKILL)
        launcher.communicate(timeout=PATIENCE)
    assert launcher.returncode != 0
    last = metrics(tmp_path / "model")[-1]["step"] + 50
    assert "resuming" in run(on_ranks(2, config, "--resume", "--set", f"training.max_steps={last}")).stderr
    assert metrics(tmp_path / "model")[-1]["step"] == last


def test_two_network_namespaces_train_the_same_model(heed, tmp_path):
    script = ROOT / "benchmarks/two-nodes.sh"
    if subprocess.run([script, "--check"], capture_output=True).returncode != 0:
        pytest.skip("this machine does not allow network namespaces")
    heed("train", write_config(tmp_path / "threads"), "--threads", 2)
    done = run([script, BINARY, "train", write_config(tmp_path / "nodes"), "--threads", "1"])
    assert weights(tmp_path / "nodes") == weights(tmp_path / "threads")
    # Twenty gradients, each as large as the model, crossed the link.
    assert int(done.stderr.split("bytes sent between the nodes: ")[1]) > 19 * len(weights(tmp_path / "nodes"))


def test_a_plain_start_loads_no_mpi():
    assert "mpi" not in run(["ldd", BINARY]).stdout
