"""Runs scripts/install-deps.sh with stand-ins for the package tools, and no real ones on the PATH."""

import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts/install-deps.sh"


@pytest.fixture
def install(tmp_path):
    for tool in ("bash", "basename", "dirname", "env", "grep", "nproc"):
        (tmp_path / tool).symlink_to(shutil.which(tool))

    def run(*groups, missing="none", user=0, sudo=True):
        stand_ins = {
            "id": f"echo {user}",
            "dpkg-query": f'case "$3" in {missing}) exit 1 ;; *) echo installed ;; esac',
            "apt-get": 'echo "apt-get $*"',
        }
        if sudo:
            stand_ins["sudo"] = 'printf "sudo "; "$@"'
        for name, body in stand_ins.items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
            (tmp_path / name).chmod(0o755)
        return subprocess.run([SCRIPT, *groups], env={"PATH": str(tmp_path)}, capture_output=True, text=True)

    return run


def test_does_nothing_when_nothing_is_missing(install):
    result = install("build", "test", "lint", user=1000, sudo=False)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


@pytest.mark.parametrize(("user", "prefix"), [(0, "apt-get"), (1000, "sudo apt-get")])
def test_installs_only_what_the_group_lacks(install, user, prefix):
    update, installation = install(missing="cmake|libhwy-dev|clang-tidy", user=user).stdout.splitlines()
    assert update.startswith(f"{prefix} update")
    assert installation.startswith(f"{prefix} install")
    assert installation.endswith("=120 cmake libhwy-dev")


def test_without_root_or_sudo_it_gives_the_command(install):
    result = install(missing="cmake", user=1000, sudo=False)
    assert (result.returncode, result.stdout) == (2, "")
    assert "as root, run: apt-get install cmake" in result.stderr
