#!/bin/bash
# Usage: dkms.sh BUILD_TREE VERSION KERNEL_FOLDER
#
# Installs the component `dkms` under a scratch prefix, and has DKMS build it there.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
PATH=$PATH:/usr/sbin
release=$(<"$3/release")

cmake --install "$1/kmod" --component dkms --prefix "$scratch"
grep -qx "PACKAGE_VERSION=$2" "$scratch/src/oscar-$2/dkms.conf"
grep -q 'KERNEL=="oscar"' "$scratch/lib/udev/rules.d/60-oscar.rules"
mkdir "$scratch/tree"
dkms=(dkms build "oscar/$2" --dkmstree "$scratch/tree" --sourcetree "$scratch/src"
  --kernelsourcedir "$3/headers")
"${dkms[@]}" -k "$release"
[[ $(modinfo -F vermagic "$scratch/tree/oscar/$2/$release"/*/module/oscar.ko*) == "$release "* ]]

# A kernel with guards is left out, which is not a failed build.
status=0
"${dkms[@]}" -k 6.15.0 || status=$?
((status == 77))
