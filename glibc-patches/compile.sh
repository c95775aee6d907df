#!/bin/bash
# Usage: compile.sh WORK LINK
#
# Downloads, patches and compiles the system's revision of glibc in a subfolder of WORK, unless
# that is done already, and points the symbolic link LINK at the subfolder. It holds:
#   source/   the patched source
#   parts/    what link.sh needs; nothing in it depends on Oscar's runtime
# The subfolder is named after all its inputs and never changes once parts/ exists, so any number
# of build trees can share WORK.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
work=$(realpath -m "$1")
link=$2
hooks=$here/../oscar/preload/libc_hooks.h
mapfile -t series <"$here/series"
revision=$(dpkg-query --show --showformat '${Version}' libc6:amd64)

fail() {
  echo "glibc: $*" >&2
  exit 1
}

# The comments of the header are left out, so that rewording one costs no build.
fingerprint() {
  (cd "$here" && cat compile.sh "${series[@]}" && gcc -E -P "$hooks") | sha256sum | cut -c 1-12
}

unpack() {
  local package=$work/glibc-source_${revision}_all.deb
  # Installing the package instead could upgrade the system's libc.
  [[ -f $package ]] || env -C "$work" apt-get download "glibc-source=$revision" ||
    fail "can't download glibc-source $revision. Run 'apt-get update', and upgrade libc6 if" \
      "Debian has replaced that revision; or put the package at $package"
  mkdir source
  dpkg-deb --fsys-tarfile "$package" | tar -xO --wildcards './usr/src/glibc/glibc-*.tar.xz' |
    tar -xJ -C source --strip-components=1
  for name in "${series[@]}"; do
    patch --directory=source --strip=1 --fuzz=0 --input="$here/$name"
  done
  install -D -m 644 "$hooks" source/include/oscar/libc_hooks.h
}

# The paths are Debian's, so that the system's locales, gconv modules and NSS modules are found.
# Never run `make install` here: it would replace the system's libc.
compile() {
  local objects=$PWD/objects
  mkdir "$objects"
  env -C "$objects" ../source/configure CFLAGS='-O2 -pipe' --prefix=/usr --sysconfdir=/etc \
    --libdir=/usr/lib/x86_64-linux-gnu --localstatedir=/var --enable-kernel=3.2 \
    --enable-stack-protector=strong --disable-werror --disable-crypt --disable-mathvec \
    --without-selinux --with-pkgversion="Debian GLIBC $revision with Oscar" \
    libc_cv_slibdir=/lib/x86_64-linux-gnu libc_cv_rtlddir=/lib64 \
    libc_cv_complocaledir=/usr/lib/locale
  # Only position-independent objects, and no library but libc and the loader that it links to.
  local make=(make -r -j "$(nproc)" objdir="$objects" object-suffixes=.os
    object-suffixes-for-libc=.os extra-libs= extra-objs=)
  "${make[@]}" -C source "$objects"/{libc_pic.os,libc.map,shlib.lds}
  "${make[@]}" -C source/csu subdir=csu ..=../ "$objects/csu/abi-note.o"
  "${make[@]}" -C source/elf subdir=elf ..=../ "$objects"/elf/{sofini.os,interp.os,ld.so}
  mkdir parts.new
  cp "$objects"/{libc_pic.os,libc.map,shlib.lds,csu/abi-note.o,elf/{sofini.os,interp.os,ld.so}} \
    parts.new
  echo "$revision" >parts.new/revision
  mv parts.new parts
  rm -r "$objects"
}

[[ $revision == 2.36-* ]] || fail "the patches are for Debian 12's glibc 2.36, not $revision"
[[ $work =~ ^[[:alnum:]/._+-]+$ ]] ||
  fail "glibc's makefiles can't work in '$work'; set OSCAR_GLIBC_WORK_DIR to a plainer path"

folder=$work/$revision-$(fingerprint)
mkdir -p "$work"
exec {lock}>"$work/lock"
flock "$lock"
if [[ ! -d $folder/parts ]]; then
  echo "glibc: compiling $revision, which takes two or three minutes; see $folder/log"
  rm -rf "$folder"
  mkdir "$folder"
  (
    cd "$folder"
    unset MAKEFLAGS MAKELEVEL CC CXX CPPFLAGS LDFLAGS LD_LIBRARY_PATH
    unpack >log
    trap '[[ -d parts ]] || tail -n 30 log >&3' EXIT
    exec 3>&2 >>log 2>&1
    compile
  )
fi
ln -sfn "$folder" "$link"
