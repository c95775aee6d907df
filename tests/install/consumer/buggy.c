/* Reads a freed object. It calls no function of Oscar's, so only the link flags keep the library.
 */
#include <dlfcn.h>
#include <oscar/oscar.h>
#include <string.h>

int main(void) {
  void (*release)(void *) = dlsym(RTLD_DEFAULT, "free");
  volatile char *text = strdup("dangling");
  release((char *)text);
  return text[OSCAR_SHADOWED] == 0;
}
