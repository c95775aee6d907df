/* Linked into each of glibc's malloc tests. */
#include <stdlib.h>

/* glibc's test driver names its build folder, but only in its advice on using a debugger. */
const char support_objdir_root[] = ".";

/* Some tests allocate only in children that print no counters. This shows in the parent's. */
__attribute__((constructor)) static void allocate_once(void) {
  free(malloc(1));
}
