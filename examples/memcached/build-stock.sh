#!/bin/bash
# Usage: build-stock.sh FOLDER
#
# Downloads Debian's source of memcached and builds it, unchanged, in FOLDER.
set -euo pipefail

"$(dirname "$(realpath "$0")")/../../scripts/debian-source" "$1" memcached
cd "$1"
./configure --quiet --disable-coverage --disable-docs CFLAGS=-O2
make --silent --jobs "$(nproc)"
