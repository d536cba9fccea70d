#!/usr/bin/env bash
usage="Usage: scripts/check-install.sh [CMAKE_OPTION...]

Clones the working tree, builds it, installs it and makes its packages; then deletes the clone, and checks that each of
the three installations trains and translates, and that the example builds against it. All happens in a temporary
folder: the DEB is unpacked there, and apt only simulates its installation."
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

if [[ ${1:-} == -h || ${1:-} == --help ]]; then echo "$usage" && exit; fi
scripts/install-deps.sh build mpi test
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
fail() { echo "$script: $*" >&2 && exit 1; }

step "Building a clone"
# A repository of its own has the working tree as it is, without what git ignores.
snapshot=(git "--git-dir=$work/origin" --work-tree=. -c user.name=heed -c user.email= -c commit.gpgsign=false)
git init --quiet --bare "$work/origin"
"${snapshot[@]}" add --all
"${snapshot[@]}" commit --quiet --no-verify --message snapshot
git clone --quiet "file://$work/origin" "$work/clone"
cd "$work/clone"
configure build "$@"
build build
cmake --install build --prefix "$work/prefix" >/dev/null
(cd build && cpack -B "$work/packages")
cd "$work"
rm -rf clone
export XDG_CACHE_HOME=$work/cache

step "Unpacking the packages"
apt-get install --simulate --quiet ./packages/*.deb >/dev/null
for package in packages/*.deb; do dpkg-deb --extract "$package" deb; done
dpkg-deb --field packages/heed_*.deb Depends | grep -q libsentencepiece || fail "the DEB does not name its libraries"
if dpkg-deb --field packages/heed_*.deb Depends | grep -q mpi; then fail "the main DEB depends on MPI"; fi
mkdir tgz && tar -xzf packages/*.tar.gz -C tgz --strip-components=1

for prefix in "$work/prefix" "$work/deb/usr" "$work/tgz"; do
  step "Using $prefix"
  cd "$(mktemp -d -p "$work")"
  heed=$prefix/bin/heed
  small=(--set training.max_steps=60 --set model.dim=32 --set training.batch_tokens=256 --set decoding.beam=1)
  "$heed" init
  "$heed" train heed.json "${small[@]}" 2>log || fail "training failed: $(cat log)"
  translation=$(echo "We sing." | "$heed" translate heed.json)
  [[ -n $translation ]] || fail "there is no translation"
  mpirun --allow-run-as-root --oversubscribe -n 2 "$heed" train "$prefix/share/heed/configs/quickstart.json" \
    --threads 1 --set output=ranks "${small[@]}" 2>log || fail "training on two ranks failed: $(cat log)"
  grep -q 'heed translate' "$prefix/share/man/man1/heed.1" || fail "the man page lacks a command"
  # shellcheck disable=SC2016  # The inner shell expands these.
  offered=$(bash -c 'source "$1"; COMP_WORDS=(heed translate --prec) COMP_CWORD=2; _heed; echo "${COMPREPLY[*]}"' \
    - "$prefix/share/bash-completion/completions/heed")
  [[ $offered == --precision ]] || fail "completion offers '$offered'"

  cmake -S "$prefix/share/doc/heed/examples/translate" -B example "-DCMAKE_PREFIX_PATH=$prefix" >/dev/null
  cmake --build example >/dev/null
  example/translate runs/heed/config.json "We sing." 2>log >answer || fail "the example failed: $(cat log)"
  [[ $(head -n 1 answer) == "$translation" ]] || fail "the example and the command translate differently"
done
step "All three installations work"
