#!/usr/bin/env bash
usage="Usage: scripts/check-wheel.sh [PIP_OPTION...]

Builds the wheel, and installs it in a new virtual environment. Checks that it takes no library from the system but
those that every Linux has, and that it trains and translates, from Python and as a command."
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

if [[ ${1:-} == -h || ${1:-} == --help ]]; then echo "$usage" && exit; fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
fail() { echo "$script: $*" >&2 && exit 1; }

touch "$work/start"
scripts/build-wheel.sh "$@"
step "Installing the wheel"
"${HEED_PYTHON:-python3}" -m venv "$work/venv"
PATH=$work/venv/bin:$PATH
pip install --quiet --disable-pip-version-check --no-compile "$(find dist -name '*.whl' -newer "$work/start")"
cd "$work"
export XDG_CACHE_HOME=$work/cache

package=$(python -c 'import heed; print(heed.__path__[0])')
foreign=$(ldd "$package"/_core.*.so "$package/bin/heed" | grep '=>' | grep -vF "$work" |
  grep -vE '\blib(c|m|dl|pthread|gcc_s|stdc\+\+|z|expat)\.so' || true)
[[ -z $foreign ]] || fail "the wheel needs more of the system: $foreign"

step "Using it"
heed init
translation=$(python -c '
import heed
heed.train("heed.json", settings={"training.max_steps": 60, "model.dim": 32, "training.batch_tokens": 256})
translator = heed.Translator("heed.json")
assert translator.attention("We sing.").maps
print(translator.translate("We sing."))')
[[ -n $translation && $(echo "We sing." | heed translate heed.json) == "$translation" ]] ||
  fail "Python and the command translate differently"
step "The wheel works"
