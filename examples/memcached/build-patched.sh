#!/bin/bash
# Usage: build-patched.sh BASE FOLDER PATCH [MAKE_ARGUMENT...]
#
# Copies the built tree BASE to FOLDER, applies PATCH and compiles what has changed.
set -euo pipefail

rm -rf "$2"
cp --archive "$1" "$2"
patch --quiet --directory="$2" --strip=1 --fuzz=0 --input="$(realpath "$3")"
make --silent --jobs "$(nproc)" --directory="$2" "${@:4}"
