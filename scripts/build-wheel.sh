#!/usr/bin/env bash
usage="Usage: scripts/build-wheel.sh [PIP_OPTION...]

Builds the Python package as a wheel in dist/, and copies the shared libraries that it needs into it. The wheel is for
the Python of HEED_PYTHON, or else python3, on any Linux whose C and C++ libraries are no older than this one's."
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

if [[ ${1:-} == -h || ${1:-} == --help ]]; then echo "$usage" && exit; fi
scripts/install-deps.sh build python
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

step "Building the wheel"
"${HEED_PYTHON:-python3}" -m venv "$work/tools"
PATH=$work/tools/bin:$PATH
pip install --quiet --disable-pip-version-check auditwheel patchelf
# With the name that CMake gives the compiler, ccache knows the files of other builds.
export CXX=${CXX:-c++} CCACHE_BASEDIR=$PWD
pip wheel --disable-pip-version-check --no-deps --wheel-dir "$work" -C build-dir=build-wheel "$@" .

step "Copying its libraries into it"
auditwheel repair --wheel-dir dist "$work"/*.whl
