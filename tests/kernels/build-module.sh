#!/bin/bash
# Usage: build-module.sh SERIES FOLDER
#
# Fetches a kernel into FOLDER, and builds FOLDER/module/oscar.ko with kbuild's extra warnings as
# errors.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
folder=$(realpath -m "$2")
"$here/fetch.sh" "$1" "$folder"
mkdir -p "$folder/module"
ln -sf "$here"/../../kmod/{Kbuild,*.[ch]} "$folder/module"
# Type information needs the kernel's own image, which the headers lack.
make --silent -C "$folder/headers" M="$folder/module" W=1 KCFLAGS=-Werror \
  CONFIG_DEBUG_INFO_BTF_MODULES= modules
