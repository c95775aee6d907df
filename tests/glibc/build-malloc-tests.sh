#!/bin/bash
# Usage: build-malloc-tests.sh GLIBC_SOURCE OUTPUT TEST...
#
# Builds glibc's malloc/TEST.c as ordinary programs of the system, so that both routes can run them.
set -euo pipefail

source=$1
output=$2
shift 2

# The parts of glibc's test library that these tests use.
support=(
  check ignore_stderr oom_error set_fortify_handler support_record_failure support_shared_allocate
  support_test_compare_failure support_test_main support_test_verify_impl temp_file write_message
  xasprintf xcalloc xchdir xfclose xfopen xfork xgetline xmalloc xmkdir xmmap xmunmap xopen
  xpthread_barrier_destroy xpthread_barrier_init xpthread_barrier_wait xpthread_barrierattr_destroy
  xpthread_barrierattr_init xpthread_barrierattr_setpshared xpthread_check_return xpthread_create
  xpthread_join xpthread_kill xsignal xstrdup xsysconf
)

# The system's headers come first; glibc's tree supplies only its private ones.
flags=(-O2 -w -fno-builtin -D_GNU_SOURCE -DTIMEOUTFACTOR=1 -DTEST_NO_MALLOPT -include linux/limits.h)
for folder in . support include sysdeps/generic; do
  flags+=(-idirafter "$source/$folder")
done

files=("$(dirname "$0")/frame.c")
for name in "${support[@]}"; do
  files+=("$source/support/$name.c")
done
mkdir -p "$output"
gcc "${flags[@]}" -r -o "$output/support.o" "${files[@]}"
for name in "$@"; do
  gcc "${flags[@]}" -o "$output/$name" "$source/malloc/$name.c" "$output/support.o"
done
