/* Prints the path of the library that serves malloc. It is also the trivial program whose start-up
 * is timed, so it allocates (stdout's buffer). */
#include <dlfcn.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  Dl_info found;
  if (dladdr(dlsym(RTLD_DEFAULT, "malloc"), &found) == 0) {
    errx(EXIT_FAILURE, "no library defines malloc");
  }
  if (fputs(found.dli_fname, stdout) == EOF) err(EXIT_FAILURE, "stdout");
  return EXIT_SUCCESS;
}
