#include "base/environment.h"

#include <string.h>
#include <sys/auxv.h>

/* It points to the count of the arguments. They follow, and then the environment. */
extern void *__libc_stack_end;

static char *const *arguments(void) {
  return (char *const *)__libc_stack_end + 1;
}

const char *environment_program(void) {
  return __libc_stack_end && *arguments() ? *arguments() : "";
}

char *const *environment_at_start(void) {
  if (!__libc_stack_end || getauxval(AT_SECURE)) return NULL;
  return arguments() + *(const long *)__libc_stack_end + 1;
}

const char *environment_entry(char *const *environment, const char *name) {
  size_t length = strlen(name);
  for (; environment && *environment; environment++) {
    if (strncmp(*environment, name, length) == 0 && (*environment)[length] == '=') {
      return *environment;
    }
  }
  return NULL;
}

const char *environment_value(char *const *environment, const char *name) {
  const char *entry = environment_entry(environment, name);
  return entry ? entry + strlen(name) + 1 : NULL;
}
