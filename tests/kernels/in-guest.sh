#!/bin/bash
# Usage: in-guest.sh TESTS [MODULE]
#
# In a guest of scripts/guest: loads the module if one is given, runs ctest in the folder TESTS,
# unloads the module, and fails if the kernel has warned of anything.
set -euo pipefail

if [[ $(findmnt -no SOURCE,FSTYPE /) != 'root '*overlay ]]; then
  echo "in-guest.sh: this changes the running kernel, so run it through scripts/guest" >&2
  exit 2
fi
mount -t cgroup2 cgroup /sys/fs/cgroup
mount -t tracefs tracing /sys/kernel/tracing
mkswap --quiet /dev/ram1
swapon /dev/ram1

export OSCAR_GUEST=fallback
if (($# > 1)); then
  OSCAR_GUEST=module
  insmod "$2"
  chmod 666 /dev/oscar # as the udev rule does
fi
dmesg --clear

status=0
ctest --test-dir "$1" --verbose --no-tests=error || status=$?
if [[ $OSCAR_GUEST == module ]]; then
  rmmod oscar && [[ ! -e /dev/oscar ]] || status=1
fi
# Clocks complain of a busy host, and one test uses a deprecated call.
expected='clocksource|hrtimer: interrupt took|tsc:|uses deprecated remap_file_pages'
warnings=$(dmesg --level emerg,alert,crit,err,warn | sed -E "/$expected/d")
if [[ -n $warnings ]]; then
  printf 'The kernel warned:\n%s\n' "$warnings"
  status=1
fi
exit "$status"
