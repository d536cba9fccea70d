#!/usr/bin/env bash
usage="Usage: scripts/study.sh [NAME...]

Runs the experiments of docs/attention-study.md, or only the named ones, in runs/study/. Each result is copied to
docs/study/NAME/results.json. After Ctrl-C, the same command goes on. HEED_BIN names another program than build/heed.
Europarl and its gold word links have no public address, so HEED_DATA must name a folder that holds them."
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

names=(rnn-multi30k rnn-europarl transformer-multi30k transformer-europarl positions-joined hybrids)
usage+=$'\n'"The names: ${names[*]}"
heed=${HEED_BIN:-build/heed}

# join_lines SIZE...: joins that many lines of its input into one, taking the sizes in turn.
join_lines() {
  awk -v sizes="$*" 'BEGIN { count = split(sizes, size) }
    { line = line (held++ ? " " : "") $0 }
    held == size[turn % count + 1] { print line; line = ""; held = 0; turn++ }
    END { if (held) print line }'
}

cut_multi30k() {
  local from=corpora/multi30k/raw to=corpora/study/multi30k language part
  scripts/get-data.sh multi30k >&2
  mkdir -p $to
  for language in en de; do
    zcat $from/train.$language.gz | sed -n 1,8000p >$to/train.$language
    zcat $from/val.$language.gz | sed -n 1,500p >$to/valid.$language
    zcat $from/test_2016_flickr.$language.gz >$to/test.$language
    for part in train valid test; do join_lines 1 2 <$to/$part.$language >$to/$part-joined.$language; done
    join_lines 4 <$to/test.$language >$to/test-long.$language
  done
}

# cut_europarl PART N: keeps each Nth of the pairs that have up to 25 English words.
cut_europarl() {
  local from=corpora/europarl-en-fr/$1 to=corpora/study/europarl/$1
  mkdir -p corpora/study/europarl
  paste <(zcat "$from.en.gz") <(zcat "$from.fr.gz") | awk -F '\t' -v n="$2" -v to="$to" \
    'split($1, words, " ") <= 25 && ++short % n == 0 { print $1 > (to ".en"); print $2 > (to ".fr") }'
}

# compare NAME CONFIG [OPTION...]. All experiments share one folder of runs, so a common baseline is trained once.
compare() {
  mkdir -p runs/study/runs "runs/study/$1" "docs/study/$1"
  ln -sfn ../runs "runs/study/$1/runs"
  "$heed" compare "configs/experiments/$2.json" --out "runs/study/$1" "${@:3}"
  local results
  results=$(<"runs/study/$1/results.json")
  printf '%s\n' "${results//"$PWD/"/}" >"docs/study/$1/results.json"
}

(($# > 0)) || set -- "${names[@]}"
for name in "$@"; do
  if [[ $name == -h || $name == --help ]]; then echo "$usage" && exit; fi
  [[ " ${names[*]} " == *" $name "* ]] || refuse "there is no experiment '$name'; the names are: ${names[*]}"
done

for name in "$@"; do
  step "$name"
  if [[ $name == *-europarl ]]; then
    scripts/get-data.sh europarl-en-fr >&2
    cut_europarl train 16
    cut_europarl valid 2
    cut_europarl test 1
  else
    cut_multi30k
  fi
  if [[ $name == positions-joined ]]; then
    long=corpora/study/multi30k/test-long
    compare "$name" "$name" --metric loss
    compare positions-long "$name" --metric loss --set data.test.source=$long.en --set data.test.target=$long.de
  else
    compare "$name" "$name"
  fi
  if [[ $name == transformer-* ]]; then python3 benchmarks/study_inside.py "$heed" "docs/study/$name"; fi
done
