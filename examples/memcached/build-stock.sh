#!/bin/bash
# Usage: build-stock.sh FOLDER
#
# Downloads Debian's source of memcached and builds it, unchanged, in FOLDER.
set -euo pipefail

folder=$(realpath -m "$1")
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"

# Most systems list no source archives, so apt gets a list of its own, of the system's mirrors.
# shellcheck disable=SC2016 # apt expands these
apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
  'Created-By: Packages' 'Origin: Debian' 'Component: main' | sort -u >sources.list
if [[ ! -s sources.list ]]; then
  echo "memcached: apt knows no Debian mirror to download from; run 'apt-get update'" >&2
  exit 1
fi
mkdir -p lists/partial cache parts
apt=(apt-get -qq -o APT::Sandbox::User="$(id -un)" -o Dir::Etc::SourceList="$scratch/sources.list"
  -o Dir::Etc::SourceParts="$scratch/parts" -o Dir::State::Lists="$scratch/lists"
  -o Dir::Cache="$scratch/cache")
"${apt[@]}" update
"${apt[@]}" source --download-only memcached >/dev/null

rm -rf "$folder"
dpkg-source -q --no-check --no-copy --extract memcached_*.dsc "$folder"
cd "$folder"
./configure --quiet --disable-coverage --disable-docs CFLAGS=-O2
make --silent --jobs "$(nproc)"
