#!/bin/bash
# Usage: tests/fuzz/run.sh TARGET FOLDER [LIBFUZZER_FLAG...]
#
# Builds one fuzz target in FOLDER and runs it from its seeds, until it fails or a flag such as
# -max_total_time=600 stops it. A failing input is left in FOLDER.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
target=${1:?name a target: options, config, suppressions or reports}
mkdir -p "${2:?name a folder to build in}"
folder=$(realpath "$2")
cd "$here/../../oscar"

case $target in
  reports)
    parts=(cli/reports/*.c cli/message.c base/text.c -ldw -lelf -ljson-c
      "-Wl,--wrap=module_open,--build-id=0x0123456789abcdef")
    ;;
  *) parts=(base/{config,options,rules,text,words}.c) ;;
esac
clang -std=gnu11 -D_GNU_SOURCE -I. -g -O1 -fsanitize=fuzzer,address,undefined \
  -fno-sanitize-recover=all -o "$folder/$target" "$here/$target.c" "${parts[@]}"

corpus=$(mktemp -d)
trap 'rm -r "$corpus"' EXIT
"$folder/$target" -verbosity=0 -print_final_stats=1 -timeout=20 -max_len=4096 \
  -artifact_prefix="$folder/$target-" "${@:3}" "$corpus" "$here/seeds/$target"
