/* A static program that loads libc.so.6, as its getpwnam or iconv would. */
#include <dlfcn.h>

#include "fork/second_libc/copy.h"

int main(void) {
  return child_gets_a_copy(dlopen("libc.so.6", RTLD_NOW)) ? 0 : 1;
}
