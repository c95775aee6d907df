#!/bin/bash
# Usage: CC=COMPILER CFLAGS=FLAGS build-program.sh lua5.4|sqlite3|json-c SOURCE FOLDER
#
# Builds Debian's unpacked SOURCE of the package, and leaves the program as FOLDER/program. Lua is
# built by make, SQLite by autoconf and libtool, and json-c by CMake; the last two are shared
# libraries.
set -euo pipefail

source=$(realpath "$2")
rm -rf "$3"
mkdir -p "$3"
cd "$3"
export MAKEFLAGS="--silent --jobs=${JOBS:-$(nproc)}"

case $1 in
lua5.4)
  # Debian's own makefile builds everything twice, and needs this header from its packaging.
  echo '#define DEB_HOST_MULTIARCH "x86_64-linux-gnu"' >lua5.4-deb-multiarch.h
  objects=$(basename --suffix=.c "$source"/src/*.c | sed '/^luac$/d; s/$/.o/' | xargs)
  make --file=/dev/null --eval="lua: $objects" VPATH="$source/src" \
    CPPFLAGS="-I. -DLUA_USE_LINUX" LDFLAGS="$CFLAGS" LDLIBS=-lm lua
  ln -s lua program
  ;;
sqlite3)
  "$source/configure" --quiet --disable-amalgamation --disable-static --disable-tcl \
    --disable-readline BUILD_CC=cc BUILD_CFLAGS=-O0
  make libsqlite3.la >/dev/null
  # shellcheck disable=SC2086,SC2016 # CC and CFLAGS are lists of words, and the loader expands this
  $CC $CFLAGS -I. "$source/test/speedtest1.c" -L.libs -lsqlite3 -Wl,-rpath,'$ORIGIN/.libs' -o program
  ;;
json-c)
  cmake -S "$source" -B . -G "Unix Makefiles" --log-level=ERROR -Wno-deprecated \
    -DCMAKE_BUILD_TYPE=None -DBUILD_STATIC_LIBS=OFF -DDISABLE_WERROR=ON -DDISABLE_EXTRA_LIBS=ON \
    >/dev/null
  make json_parse >/dev/null
  ln -s apps/json_parse program
  ;;
*)
  echo "build-program.sh: unknown package '$1'" >&2
  exit 2
  ;;
esac
