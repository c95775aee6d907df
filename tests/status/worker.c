/* A process to look at. It obeys lines of "COMMAND NUMBER" on stdin, and answers each with its
 * counters. It allocates nothing unasked. */
#include <dlfcn.h>
#include <inttypes.h>
#include <oscar/oscar.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { OBJECT_BYTES = 48, LARGE_BYTES = 1 << 20, NOBODY = 65534 };

static __typeof__(oscar_get_stats) *get_stats;
static void **volatile kept;

static void check(int result) {
  if (result) abort();
}

static void keep(size_t count) {
  while (count--) {
    void **node = malloc(OBJECT_BYTES);
    check(!node);
    *node = kept;
    kept = node;
  }
}

static void *churn(void *count) {
  for (size_t i = 0; i < (size_t)count; i++) free(malloc(i % 100 ? OBJECT_BYTES : LARGE_BYTES));
  return NULL;
}

static void read_freed(void) {
  volatile char *object = malloc(OBJECT_BYTES);
  free((char *)object);
  (void)*object; /* NOLINT(clang-analyzer-unix.Malloc) */
}

static pthread_t start(void *(*run)(void *), size_t argument) {
  pthread_t thread;
  check(pthread_create(&thread, NULL, run, (void *)argument));
  return thread;
}

static void answer(void) {
  struct oscar_stats stats = {0};
  if (get_stats) get_stats(&stats, sizeof stats);
#define PRINT(name) printf(" " #name "=%" PRIu64, stats.name);
  OSCAR_STATS(PRINT)
  putchar('\n');
  check(fflush(stdout));
}

static void *obey(void *first) {
  if (first) check(pthread_join((pthread_t)first, NULL));
  answer();
  char command[16];
  for (size_t number; scanf("%15s %zu", command, &number) == 2; answer()) {
    if (!strcmp(command, "keep")) keep(number);
    if (!strcmp(command, "churn")) churn((void *)number);
    if (!strcmp(command, "thread")) check(pthread_join(start(churn, number), NULL));
    if (!strcmp(command, "dangle")) read_freed();
    if (!strcmp(command, "race")) start(churn, SIZE_MAX);
    if (!strcmp(command, "rename")) check(prctl(PR_SET_NAME, "a\") \n\\\x1b\xc3"));
    if (!strcmp(command, "drop")) check(chroot(".") || setgid(NOBODY) || setuid(NOBODY));
    if (!strcmp(command, "fork") && !fork()) _exit(pause());
    if (!strcmp(command, "leave")) {
      start(obey, pthread_self());
      pthread_exit(NULL);
    }
  }
  exit(0);
}

int main(void) {
  static char in[BUFSIZ], out[BUFSIZ];
  check(setvbuf(stdin, in, _IOFBF, sizeof in) || setvbuf(stdout, out, _IOFBF, sizeof out));
  get_stats = dlsym(RTLD_DEFAULT, "oscar_get_stats");
  obey(NULL);
}
