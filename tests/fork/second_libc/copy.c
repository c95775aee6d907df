#include "fork/second_libc/copy.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

bool child_gets_a_copy(void *libc) {
  char *(*duplicate)(const char *) = libc == NULL ? NULL : dlsym(libc, "strdup");
  char *text = duplicate == NULL ? NULL : duplicate("parent");
  if (text == NULL) {
    return false;
  }
  const pid_t child = fork();
  if (child == 0) {
    const bool inherited = strcmp(text, "parent") == 0;
    *(volatile char *)text = 'c';
    _exit(inherited ? 0 : 1);
  }
  int status = 0;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0 &&
         strcmp(text, "parent") == 0;
}
