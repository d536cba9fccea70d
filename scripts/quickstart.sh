#!/usr/bin/env bash
usage="Usage: scripts/quickstart.sh [multi30k] [OPTION...]
       scripts/quickstart.sh t5-small

Installs what is missing, builds heed, trains a small English-German model, and prints translations and a score.
It trains for a minute on the bundled synthetic corpus, or for five on Multi30k, and replaces its own earlier run.
Options go to heed train, as in: scripts/quickstart.sh multi30k --set training.max_minutes=15

With t5-small it trains nothing. It downloads that model (240 MB, by Google, under the Apache 2.0 licence) from
Hugging Face, or from \$HF_ENDPOINT, and imports it into runs/t5-small."
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

build_heed() {
  step "Building"
  configure build
  build build heed
}

start_from_t5() {
  local download=runs/downloads/t5-small file
  scripts/install-deps.sh build download
  build_heed

  step "Downloading google-t5/t5-small"
  for file in config.json generation_config.json spiece.model model.safetensors; do
    if [[ -f $download/$file ]]; then continue; fi
    curl --fail --silent --show-error --location --retry 2 --connect-timeout 20 --create-dirs \
      --output "$download/$file.partial" "${HF_ENDPOINT:-https://huggingface.co}/google-t5/t5-small/resolve/main/$file" ||
      { echo "$script: cannot download $file; try again, or put it in $download" >&2 && exit 1; }
    mv "$download/$file.partial" "$download/$file"
  done
  build/heed import "$download" --out runs/t5-small --overwrite

  local sentence="The museum is closed on Mondays, but the garden stays open all year." language
  step "Translating: $sentence"
  for language in de fr ro; do build/heed translate runs/t5-small --target-language $language <<<"$sentence"; done
  printf '\nNow type sentences of your own: build/heed translate runs/t5-small --target-language de\n'
}

case ${1:-} in
  -h | --help) echo "$usage" && exit ;;
  t5-small)
    (($# == 1)) || refuse "t5-small takes no options, because nothing is trained"
    start_from_t5
    exit
    ;;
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

build_heed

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
