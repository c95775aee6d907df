#!/bin/bash
# Usage: link.sh PARTS OUTPUT OBJECT...
#
# Links the compiled glibc in PARTS (see compile.sh) and the runtime's OBJECTs into
# OUTPUT/libc.so.6, and records glibc's package revision in OUTPUT/revision. Only reads PARTS.
set -euo pipefail

parts=$1
output=$2
shift 2
mkdir -p "$output"
scratch=$(mktemp -d "$output/link.XXXXXX")
trap 'rm -r "$scratch"' EXIT

# The runtime's internal names become local, so that none can clash with one of glibc's.
ld -r -o "$scratch/runtime.o" "$@" "$(gcc -print-file-name=libgcc_eh.a)"
readelf --wide --syms "$scratch/runtime.o" |
  awk '$5 ~ /GLOBAL|WEAK/ && $7 != "UND" && ($6 == "DEFAULT" || $8 ~ /^oscar_/) { print $8 }' \
    >"$scratch/public"
objcopy --keep-global-symbols="$scratch/public" "$scratch/runtime.o"

# Its public names replace glibc's. Internal aliases, such as __mmap, keep glibc's code.
objcopy --weaken-symbols="$scratch/public" "$parts/libc_pic.os" "$scratch/glibc.o"

# These are the flags of glibc's own rule for libc.so. sofini.os ends .eh_frame, so it comes last.
# -z now is added, as a lazy binding would overflow a small signal stack during a report.
gcc -shared -nostdlib -static-libgcc -e __libc_main -T "$parts/shlib.lds" \
  -Wl,-O1,-z,defs,-z,relro,-z,now,-z,pack-relative-relocs,--hash-style=both,-soname=libc.so.6 \
  -Wl,--version-script="$parts/libc.map" -o "$scratch/libc.so.6" \
  "$parts/abi-note.o" "$scratch/runtime.o" "$scratch/glibc.o" "$parts/interp.os" "$parts/ld.so" \
  -lgcc "$parts/sofini.os"

# A rename leaves the old file whole for the programs that are running on it.
mv "$scratch/libc.so.6" "$output/libc.so.6"
cp "$parts/revision" "$output/revision"
