#!/usr/bin/env bash
usage="Usage: scripts/gpu-bundle.sh [FILE.tar.xz]

Builds heed, and packs it with its libraries, Multi30k and the GPU benchmark (by default into build/heed-gpu.tar.xz). On a
machine with NVIDIA's driver, CUDA and Python 3.10 or later, unpack it and run heed-gpu/run. Multi30k is for research and
education only."
bundle=$(realpath -m "${1:-$(dirname "$0")/../build/heed-gpu.tar.xz}")
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

if [[ ${1:-} == -h || ${1:-} == --help ]]; then echo "$usage" && exit; fi
scripts/install-deps.sh build download test
find_python
configure build
build build heed
PYTHONPATH=benchmarks "$python" -c "from workloads import *; prepare_training_data(SHAPES['tiny'], ROOT / 'runs/benchmark-gpu')"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/heed-gpu
mkdir -p "$root/build" "$root/lib"
cp --parents -r benchmarks/*.py benchmarks/drivers/*.py configs/benchmark corpora/multi30k/raw/val.* runs/benchmark-gpu "$root"
strip -o "$root/lib/heed" build/heed
# The C library comes too, with its loader, since the other machine's may be older. CUDA's libraries need its small parts.
mapfile -t libraries < <(ldd build/heed | grep -o '/[^ ]*')
libc_folder=$(dirname "$(printf '%s\n' "${libraries[@]}" | grep '/libc\.so')")
cp -L "${libraries[@]}" "$libc_folder"/lib{dl.so.2,pthread.so.0,rt.so.1} "$root/lib"

cat >"$root/build/heed" <<'END'
#!/bin/sh
lib=$(dirname "$(readlink -f "$0")")/../lib
exec "$lib"/ld-linux* --library-path "$lib:${LD_LIBRARY_PATH:-$lib}:/usr/local/cuda/lib64:/usr/local/nvidia/lib64" "$lib/heed" "$@"
END
cat >"$root/run" <<'END'
#!/bin/sh
exec python3 "$(dirname "$0")/benchmarks/gpu.py" "$@"
END
chmod +x "$root/build/heed" "$root/run"
XZ_OPT=-2 tar -caf "$bundle" -C "$work" heed-gpu
du -h "$bundle"
