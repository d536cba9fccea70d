#!/usr/bin/env bash
usage="Usage: scripts/quickstart.sh [multi30k] [OPTION...]

Installs what is missing, builds heed, trains a small English-German model, and prints translations and a score.
It trains for a minute on the bundled synthetic corpus, or for five on Multi30k, and replaces its own earlier run.
Options go to heed train, as in: scripts/quickstart.sh multi30k --set training.max_minutes=15"
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

case ${1:-} in
  -h | --help) echo "$usage" && exit ;;
  multi30k)
    shift
    config=configs/multi30k-quickstart.json
    test_set=corpora/multi30k/raw/test_2016_flickr
    suffix=.gz
    scripts/install-deps.sh build download
    scripts/get-data.sh multi30k
    ;;
  '' | -*)
    config=configs/quickstart.json
    test_set=data/test
    suffix=
    scripts/install-deps.sh build
    ;;
  *) refuse "there is no quick start for '$1'"$'\n'"$usage" ;;
esac
model=runs/$(basename "$config" .json)

step "Building"
configure build
build build heed

step "Training $model"
build/heed train "$config" --overwrite "$@"

step "Translating sentences that the model has not seen"
sample() { gzip -dcf "$test_set.$1$suffix" | sed -n 1,5p; }
translations=$(sample en | build/heed translate "$model")
paste -d '\n' <(sample en) - <(sample de) <<<"$translations" |
  while read -r source && read -r translation && read -r reference; do
    printf 'source:    %s\nheed:      %s\nreference: %s\n\n' "$source" "$translation" "$reference"
  done

step "Scoring the whole test set"
build/heed evaluate "$model"

printf '\nNow type sentences of your own: build/heed translate %s\n' "$model"
