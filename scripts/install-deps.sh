#!/usr/bin/env bash
usage="Usage: scripts/install-deps.sh [GROUP...]

Installs the missing Debian or Ubuntu packages, as root or through sudo. The groups (by default, build and mpi):
  build      what heed and its packages need
  mpi        Open MPI, to train on several machines
  arm64      a cross-compiler, the libraries for 64-bit ARM, and qemu
  python     what the Python package needs besides
  download   what scripts/get-data.sh needs
  test       GoogleTest, Python, Chromium, gettext, LaTeX, Poppler, ccache, and PoCL and Oclgrind for the GPU kernels
  lint       clang-format, clang-tidy and ShellCheck
  benchmark  Google Benchmark, and oneDNN to compare with"
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

tools=(cmake dpkg-dev file g++ make ninja-build pkg-config)
headers=(libcli11-dev libeigen3-dev nlohmann-json3-dev opencl-c-headers)
libraries=(libarchive-dev libcld2-dev libclblast-dev libcpp-httplib-dev libexpat1-dev libfmt-dev libgumbo-dev libhwy-dev)
libraries+=(libicu-dev libmd4c-dev libre2-dev libsentencepiece-dev libspdlog-dev libutf8proc-dev libxxhash-dev zlib1g-dev)

packages=()
(($# > 0)) || set -- build mpi
for group in "$@"; do
  case $group in
    build) packages+=("${tools[@]}" "${headers[@]}" "${libraries[@]}" librsvg2-2) ;;
    arm64)
      dpkg --print-foreign-architectures | grep -qx arm64 || refuse "as root, first run: dpkg --add-architecture arm64"
      packages+=("${tools[@]}" "${headers[@]}" "${libraries[@]/%/:arm64}" {pkgconf,libgomp1,libgmock-dev,libgtest-dev}:arm64)
      packages+=(g++-aarch64-linux-gnu gettext python3 qemu-user)
      ;;
    mpi) packages+=(libopenmpi-dev openmpi-bin) ;;
    python) packages+=(python3 python3-dev python3-venv) ;;
    download) packages+=(ca-certificates curl) ;;
    test)
      packages+=(ccache curl gettext git iproute2 libgmock-dev libgtest-dev python3 python3-dev python3-venv time)
      packages+=(oclgrind pocl-opencl-icd poppler-utils texlive-latex-recommended)
      # Ubuntu's Chromium is a snap, which a container cannot install. The tests of pages skip without a browser.
      grep -qx ID=ubuntu /etc/os-release || packages+=(chromium)
      ;;
    lint) packages+=(clang-format clang-tidy-22 git shellcheck) ;;
    benchmark) packages+=(libbenchmark-dev libdnnl-dev python3 python3-dev python3-venv time) ;;
    -h | --help) echo "$usage" && exit ;;
    *) refuse "there is no group '$group'"$'\n'"$usage" ;;
  esac
done

if ! command -v dpkg-query >/dev/null; then
  echo "This is not Debian or Ubuntu. Make sure that you have your system's versions of: ${packages[*]}" >&2
  exit
fi

missing=()
for package in "${packages[@]}"; do
  status=$(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null || true)
  grep -qx installed <<<"$status" || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

as_root=(env DEBIAN_FRONTEND=noninteractive)
if [[ $(id -u) != 0 ]]; then
  command -v sudo >/dev/null || refuse "there is no sudo; as root, run: apt-get install ${missing[*]}"
  as_root=(sudo "${as_root[@]}")
fi
step "Installing ${missing[*]}"
# One broken third-party source fails the update, and need not stop the installation.
"${as_root[@]}" apt-get update -qq || echo "apt-get update failed; trying with the package lists as they are" >&2
"${as_root[@]}" apt-get install -y --no-install-recommends -o DPkg::Lock::Timeout=120 "${missing[@]}"
