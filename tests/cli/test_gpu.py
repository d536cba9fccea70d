"""The GPU back end with no GPU: OpenCL under Oclgrind, NVRTC alone, and CUDA on the stand-in of tests/gpu."""

import ctypes
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from serving import serving
from support import BINARY, PATIENCE, ROOT, as_text, bundled, folder_bytes, metrics, run_heed, write_config

STAND_IN = Path(BINARY).with_name("cuda-stand-in")
OCLGRIND = Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so")
SMALL = {
    "model": {"dim": 16},
    "training": {"max_steps": 4, "log_every": 1, "batch_tokens": 64},
    "decoding": {"max_length_ratio": 0.2, "max_length_extra": 2},
}


def find_nvrtc():
    for name in ("libnvrtc.so.13", "libnvrtc.so.12"):
        try:
            return ctypes.CDLL(name)
        except OSError:
            continue
    return None


NVRTC = find_nvrtc()
needs_cuda = pytest.mark.skipif(not (NVRTC and STAND_IN.is_dir()), reason="CUDA's toolkit is not installed")


def stand_in(**settings):
    path = f"{STAND_IN}:{os.environ.get('LD_LIBRARY_PATH', STAND_IN)}"
    return {
        **os.environ,
        "LD_LIBRARY_PATH": path,
        **{f"STAND_IN_{name.upper()}": str(value) for name, value in settings.items()},
    }


def on_cuda(*arguments, status=0, stdin=b"", **settings):
    return run_heed(*arguments, "--device", "cuda", status=status, stdin=stdin, env=stand_in(**settings))


@pytest.mark.skipif(not OCLGRIND.exists(), reason="Oclgrind is not installed")
def test_oclgrind_finds_no_race_and_no_bad_access(heed, tmp_path):
    # Oclgrind exits with 0 after a report.
    checks = {f"OCLGRIND_{name}": "1" for name in ("DATA_RACES", "UNIFORM_WRITES", "CHECK_API", "NUM_THREADS")}
    environment = {**os.environ, **checks, "OCLGRIND_LOG": tmp_path / "log", "OCL_ICD_VENDORS": OCLGRIND}
    result = heed("info", "--check-device", "opencl", "--short", "--json", env=environment)
    assert "Oclgrind" in result.objects[0]["description"]
    assert ((tmp_path / "log").read_text(), result.err) == ("", "")


@pytest.mark.skipif(not NVRTC, reason="CUDA's toolkit is not installed")
@pytest.mark.parametrize("architecture", [75, 80, 90])
def test_nvrtc_compiles_every_kernel_with_no_spills(architecture):
    folder = ROOT / "src/backend/gpu"
    names = re.findall(r"embedded/(.*)\.inc", (folder / "kernel_source.cpp").read_text())
    source = "".join((folder / "kernels" / name).read_text() for name in names)
    program, log = ctypes.c_void_p(), ctypes.create_string_buffer(1 << 20)
    assert NVRTC.nvrtcCreateProgram(ctypes.byref(program), source.encode(), b"heed.cu", 0, None, None) == 0
    options = (ctypes.c_char_p * 2)(f"--gpu-architecture=sm_{architecture}".encode(), b"--ptxas-options=-v")
    status = NVRTC.nvrtcCompileProgram(program, 2, options)
    NVRTC.nvrtcGetProgramLog(program, log)
    assert status == 0, log.value
    frames = re.findall(
        r"properties for (\w+)\n.* (\d+) bytes stack frame, (\d+) bytes spill stores", log.value.decode()
    )
    assert sorted(frames) == sorted((name, "0", "0") for name in re.findall(r"\nKERNEL (\w+)", source))
    assert "atomic" not in source


@needs_cuda
def test_the_check_passes_and_a_wrong_kernel_never_trains(heed, tmp_path):
    check = ["info", "--check-device", "cuda", "--short", "--json"]
    report = heed(*check, env=stand_in()).objects[0]
    assert report["passed"]
    assert 0 < next(each["error"] for each in report["kernels"] if "TF32" in each["name"]) < 1e-3
    on_cuda("train", write_config(tmp_path, **SMALL), "--dry-run", driver=13020)
    report = heed(*check, env=stand_in(wrong="lstm", driver=13020), status=1).objects[0]
    assert [each["name"] for each in report["kernels"] if not each["passed"]] == ["LSTM"]
    # A card that had been trusted is so no longer.
    assert "wrong numbers (LSTM)" in on_cuda("train", write_config(tmp_path), driver=13020, status=1).err
    # A card with another driver has not been checked yet.
    assert "wrong numbers (LSTM)" in on_cuda("train", write_config(tmp_path), wrong="lstm", driver=13010, status=1).err
    assert not (tmp_path / "model").exists()


@needs_cuda
def test_a_run_repeats_and_moves_between_devices(heed, tmp_path):
    configs = {name: write_config(tmp_path / name, **SMALL) for name in ("cpu", "cuda", "paused", "moved", "rounded")}
    heed("train", configs["cpu"])
    on_cuda("train", configs["cuda"])
    on_cuda("train", configs["rounded"], "--set", "training.precision=bfloat16")
    for name in ("paused", "moved"):
        on_cuda("train", configs[name], "--stop-after", 2)
    on_cuda("train", configs["paused"], "--resume")
    heed("train", configs["moved"], "--resume")
    losses = {name: [line["loss"] for line in metrics(tmp_path / name / "model", "train")] for name in configs}
    assert losses["cuda"] == losses["paused"] == pytest.approx(losses["cpu"], abs=2e-4)
    assert losses["moved"] == pytest.approx(losses["cpu"], abs=2e-4)
    assert losses["cuda"] != losses["rounded"] == pytest.approx(losses["cpu"], abs=0.02)
    weights = [(tmp_path / name / "model/model.safetensors").read_bytes() for name in ("cuda", "paused")]
    assert weights[0] == weights[1]


@needs_cuda
def test_each_way_of_translating_gives_what_the_cpu_does(heed, model, rnn_model, tmp_path):
    text = as_text([*bundled("test.en", 2), "My aunt buys <b>%s cakes</b>."])
    for options in ([], ["--ensemble", rnn_model], ["--sample", "--seed", 1]):
        assert (
            on_cuda("translate", model, *options, stdin=text).out == heed("translate", model, *options, stdin=text).out
        )
    result = on_cuda("translate", model, "--precision", "int8", stdin=text)
    assert "cannot translate in int8, so float32 is used" in result.err
    (tmp_path / "lines").write_text(text)
    scoring = ["score", model, "--source", tmp_path / "lines", "--target", tmp_path / "lines"]
    assert list(map(float, on_cuda(*scoring).lines)) == pytest.approx(list(map(float, heed(*scoring).lines)), rel=1e-4)
    with serving(model, "--device", "cuda", env=stand_in()) as server:
        assert server.translate(text)[1]["translatedText"] == result.out


@needs_cuda
def test_compare_spreads_its_runs_over_the_cards(tmp_path):
    config = write_config(tmp_path, **SMALL)
    for side in ("en", "de"):
        (tmp_path / f"test.{side}").write_text(as_text(bundled(f"test.{side}", 3)))
    log = on_cuda("compare", config, "--vary", "model.positions=rotary,alibi", "--out", tmp_path / "out", cards=2).err
    assert "using cuda:1" in log
    assert len(json.loads((tmp_path / "out/results.json").read_text())["systems"]) == 2


@needs_cuda
@pytest.mark.skipif(
    not (shutil.which("mpirun") and STAND_IN.with_name("heed-mpi.so").exists()), reason="there is no MPI"
)
def test_each_rank_takes_a_card(heed, tmp_path):
    command = [
        "mpirun",
        "--allow-run-as-root",
        "--oversubscribe",
        "-n",
        "2",
        BINARY,
        "train",
        write_config(tmp_path / "two", **SMALL),
    ]
    done = subprocess.run(
        [*command, "--device", "cuda"],
        env=stand_in(cards=2),
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        check=True,
    )
    assert sorted(re.findall(r"using (cuda:\d)", done.stderr)) == ["cuda:0", "cuda:1"]
    heed("train", write_config(tmp_path / "cpu", **SMALL))
    found, expected = (
        [line["loss"] for line in metrics(tmp_path / name / "model", "train")] for name in ("two", "cpu")
    )
    assert found == pytest.approx(expected, abs=2e-4)


@needs_cuda
def test_a_card_that_is_full_or_lost_leaves_the_checkpoint_whole(heed, tmp_path):
    config = write_config(tmp_path, **SMALL)
    on_cuda("train", config, "--stop-after", 2)
    before = folder_bytes(tmp_path / "model/checkpoints")
    assert "Lower training.shard_tokens" in on_cuda("train", config, "--resume", free_mib=1, status=1).err
    assert "--check-device" in on_cuda("train", config, "--resume", last_launch=150, status=1).err
    assert "of the card's memory" in on_cuda("train", config, "--dry-run", "--set", "model.dim=8192", status=2).err
    assert folder_bytes(tmp_path / "model/checkpoints") == before
    assert "resuming" in heed("train", config, "--resume").err


@needs_cuda
def test_a_missing_card_or_an_old_driver_gets_the_cure(heed, model):
    assert "sees no card" in on_cuda("translate", model, cards=0, status=2).err
    assert "update the driver" in on_cuda("translate", model, driver=11080, status=2).err
    assert "sm_35" in on_cuda("translate", model, sm=35, status=2).err
    assert "the last is cuda:0" in heed("translate", model, "--device", "cuda:1", env=stand_in(), status=2).err


def test_a_missing_driver_or_a_bad_name_gets_the_cure(heed, model, tmp_path):
    for name in ("gpu", "cuda:", "cuda:-1", "cpu:0", ""):
        assert "name cpu, cuda or opencl" in heed("translate", model, "--device", name, status=2).err
    no_platforms = {**os.environ, "OCL_ICD_VENDORS": tmp_path, "CUDA_VISIBLE_DEVICES": ""}
    for name in ("opencl", "cuda"):
        assert "--device cpu" in heed("translate", model, "--device", name, env=no_platforms, status=2).err
    assert "float32 is used" in heed("translate", model, "--precision", "tf32", stdin="We sing.").err
