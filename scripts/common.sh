# shellcheck shell=bash
# Sourced by the other scripts. It moves to the repository's root.
set -euo pipefail

# The user's relative paths mean what they meant where the script was called.
if [[ -n ${HEED_DATA:-} && $HEED_DATA != /* ]]; then export HEED_DATA=$PWD/$HEED_DATA; fi
if [[ ${HEED_PYTHON:-} == [!/]*/* ]]; then export HEED_PYTHON=$PWD/$HEED_PYTHON; fi
cd "$(dirname "${BASH_SOURCE[0]}")/.."
script=$(basename "$0")

jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

step() { printf '\n== %s\n' "$*" >&2; }

# refuse MESSAGE: for bad usage or input.
refuse() {
  echo "$script: $*" >&2
  exit 2
}

# configure FOLDER [CMAKE_OPTION...]. A folder that exists keeps its generator.
configure() {
  if command -v ninja >/dev/null; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
  cmake -S . -B "$@" --log-level=WARNING
}

# build FOLDER [TARGET]. With relative paths, ccache knows a file again in another checkout.
build() { CCACHE_BASEDIR=$PWD cmake --build "$1" --parallel "$jobs" --target "${2:-all}"; }

# make_environment FOLDER REQUIREMENTS [PIP_OPTION...]
# Callers copy the requirements into the folder to mark it as complete.
make_environment() {
  step "Installing $2 into $1"
  python3 -m venv "$1"
  "$1/bin/python" -m pip install --quiet --disable-pip-version-check -r "$2" "${@:3}" >&2
}

# Sets `python` to $HEED_PYTHON, or else to .venv's interpreter, which it brings up to date with the requirements.
find_python() {
  if [[ -n ${HEED_PYTHON:-} ]]; then
    python=$(command -v "$HEED_PYTHON") || refuse "HEED_PYTHON names $HEED_PYTHON, which is not a program"
    return
  fi
  python=$PWD/.venv/bin/python
  if cmp -s tests/requirements.txt .venv/requirements.txt && [[ -x $python ]]; then return; fi
  # The tests import a small part of PyTorch and transformers, so compiling all their files would waste time.
  make_environment .venv tests/requirements.txt --no-compile
  cp tests/requirements.txt .venv/requirements.txt
}
