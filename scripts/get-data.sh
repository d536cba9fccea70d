#!/usr/bin/env bash
usage="Usage: scripts/get-data.sh NAME...

Puts public corpora in corpora/NAME/, checks them, and prints their credit and terms. They are copied from
\$HEED_DATA/NAME/ if HEED_DATA is set, and otherwise downloaded. Files that are already in place are kept."
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

# scripts/corpora/NAME.txt holds the credit, as comments, and then a line for each file: the SHA-256 of its
# uncompressed text, its path, and its address if it has one.
names=$(basename -s .txt scripts/corpora/*.txt | paste -sd ' ')
usage+=$'\n'"The names: $names"

has_checksum() { [[ -f $2 && $(gzip -dcf <"$2" 2>/dev/null | sha256sum) == "$1  -" ]]; }

# fetch CHECKSUM PATH ADDRESS
fetch() {
  local checksum=$1 path=$2 origin=$3 file=corpora/$2
  if has_checksum "$checksum" "$file"; then return; fi
  if [[ -n ${HEED_DATA:-} ]]; then
    origin=$HEED_DATA/$path
    [[ -f $origin ]] || refuse "$origin is missing; correct HEED_DATA, or unset it to download"
    cat "$origin" >"$partial"
  else
    [[ -n $origin ]] || refuse "$path has no public address; set HEED_DATA to a folder that holds it"
    echo "Downloading $origin" >&2
    curl --fail --silent --show-error --location --retry 2 --connect-timeout 20 --output "$partial" "$origin" ||
      { echo "$script: cannot download $path; try again, or set HEED_DATA to a folder that holds it" >&2 && exit 1; }
  fi
  has_checksum "$checksum" "$partial" || refuse "$origin has the wrong checksum, so it is damaged or another version"
  if ! gzip -t <"$partial" 2>/dev/null; then gzip -nf "$partial" && mv "$partial.gz" "$partial"; fi
  mkdir -p "$(dirname "$file")"
  mv "$partial" "$file"
}

(($# > 0)) || refuse "name a corpus"$'\n'"$usage"
for name in "$@"; do
  if [[ $name == -h || $name == --help ]]; then echo "$usage" && exit; fi
  [[ $name != */* && -f scripts/corpora/$name.txt ]] || refuse "there is no corpus '$name'; the names are: $names"
done

mkdir -p corpora
partial=corpora/$$.partial
trap 'rm -f "$partial" "$partial.gz"' EXIT
for name in "$@"; do
  sed -n 's/^# //p' "scripts/corpora/$name.txt"
  while read -r checksum path address; do
    if [[ $checksum != '#' ]]; then fetch "$checksum" "$name/$path" "$address"; fi
  done <"scripts/corpora/$name.txt"
  printf 'It is in corpora/%s.\n\n' "$name"
done
