/* Prints whose heap its objects come from. */
#include <dlfcn.h>
#include <oscar/oscar.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  __typeof__(oscar_protection_of) *protection_of = dlsym(RTLD_DEFAULT, "oscar_protection_of");
  void *object = calloc(1, 1);
  puts(protection_of && protection_of(object) != OSCAR_NOT_LIVE ? "protected" : "unprotected");
  free(object);
  return 0;
}
