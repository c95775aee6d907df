#!/bin/bash
# Usage: make-man.sh OSCAR OUTPUT
#
# Writes the man page from the --help texts of the command OSCAR, which come from options.def and
# the tables of flags, so that nothing is typed twice.
set -euo pipefail

oscar=$1
here=$(dirname "$(realpath "$0")")
mapfile -t commands < <("$oscar" --help | sed -n 's/^  \([a-z+][a-z+]*\)  .*/\1/p')

convert() {
  "$oscar" "$@" --help | awk -f "$here/help-to-man.awk"
}

{
  printf '.TH OSCAR 1 %s "%s" "User Commands"\n' \
    "$(date --utc --date "@${SOURCE_DATE_EPOCH:-$(date +%s)}" +%F)" "$("$oscar" --version)"
  printf '.nh\n.ad l\n.SH NAME\noscar \\- stop heap use-after-free in unmodified programs\n.SH SYNOPSIS\n'
  convert
  for command in "${commands[@]}"; do
    printf '.SH "OSCAR %s"\n' "${command^^}"
    convert "$command"
  done
  cat "$here/oscar.1.tail"
} >"$2.new"
mv "$2.new" "$2"
