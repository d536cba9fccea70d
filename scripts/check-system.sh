#!/usr/bin/env bash
usage="Usage: scripts/check-system.sh SYSTEM [CMAKE_OPTION...]

Installs another system in build-systems/SYSTEM, builds the working tree there, and checks that heed trains, translates
and serves. SYSTEM is a release of Debian or Ubuntu, such as trixie or jammy, which needs root and the release's keyring;
or conda, which needs micromamba; or arm64, which cross-compiles on Debian 12, and also runs the unit tests, under qemu.
PACKAGES may name more packages, as in:
  PACKAGES='clang libomp-dev' scripts/check-system.sh trixie -DCMAKE_CXX_COMPILER=clang++"
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

# try_heed FOLDER [EMULATOR]
try_heed() {
  local heed=(${2:+"$2"} "$PWD/$1/heed")
  cd "$(mktemp -d)"
  export XDG_CACHE_HOME=$PWD/cache
  "${heed[@]}" init
  # This model is small enough for an emulator.
  "${heed[@]}" train heed.json --set=model.{dim=32,encoder.layers=1,decoder.layers=1} --set=tokenizer.size=600 \
    --set=training.{max_steps=400,validate_every=400,batch_tokens=256,learning_rate=0.015}
  for precision in float32 int8; do "${heed[@]}" translate heed.json --precision $precision <<<"We sing." | grep Wir; done
  "${heed[@]}" translate heed.json --input-format html <<<"<p>We <b>sing</b>.</p>" | grep '<p>Wir'
  "${heed[@]}" serve heed.json --port 0 2>log &
  # shellcheck disable=SC2064  # The trap is for this server.
  trap "kill $!" EXIT
  until address=$(grep -o 'http://.*' log); do kill -0 $! && sleep 0.1; done
  curl --fail --silent --data 'q=We sing.&source=en&target=de' "$address/translate" | grep Wir
  step "heed works"
}

if [[ ${1:-} == -h || ${1:-} == --help ]]; then echo "$usage" && exit; fi
system=${1:-}
[[ $system =~ ^[a-z0-9]+$ || $system =~ ^--(here|cross)$ ]] || refuse "name a system"$'\n'"$usage"
shift
root=$PWD/build-systems/$system
read -ra more <<<"${PACKAGES:-}"
case $system in
  --here)
    folder=build-systems/build-$(cksum <<<"$*" | cut -d' ' -f1)
    configure "$folder" "$@"
    build "$folder"
    try_heed "$folder"
    ;;
  --cross)
    configure build-arm64 --toolchain cmake/arm64.cmake -DHEED_TESTS=ON "$@"
    build build-arm64
    ctest --test-dir build-arm64 --parallel "$jobs" --output-on-failure --label-regex unit
    try_heed build-arm64 qemu-aarch64
    ;;
  conda)
    [[ -d $root ]] || micromamba create --yes --prefix "$root" --file packaging/environment.yml curl "${more[@]}"
    micromamba run --prefix "$root" scripts/check-system.sh --here "-DCMAKE_PREFIX_PATH=$root" "$@"
    ;;
  *)
    release=$system packages=build mode=--here
    if [[ $system == arm64 ]]; then release=bookworm packages=arm64 mode=--cross; fi
    if [[ ! -d $root/heed ]]; then
      # debootstrap has a script only for the releases that are older than itself, but Ubuntu's are all one.
      recipe=/usr/share/debootstrap/scripts/$release
      [[ -e $recipe ]] || recipe=/usr/share/debootstrap/scripts/gutsy
      components=main
      if [[ $(realpath "$recipe") == */gutsy ]]; then components=main,universe; fi
      debootstrap --force-check-gpg --variant=minbase "--components=$components" "$release" "$root" "" "$recipe"
      if [[ $system == arm64 ]]; then chroot "$root" dpkg --add-architecture arm64; fi
      mkdir "$root/heed"
    fi
    git ls-files -z --cached --others --exclude-standard | tar -c --null -T - --ignore-failed-read | tar -xC "$root/heed"
    unshare --mount --pid --fork "--mount-proc=$root/proc" chroot "$root" bash -ec "
      /heed/scripts/install-deps.sh $packages download
      apt-get install -y --no-install-recommends ${more[*]}
      /heed/scripts/check-system.sh $mode ${*@Q}"
    ;;
esac
