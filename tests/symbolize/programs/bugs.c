/* One bug for each argument. Tests find lines by the words in their comments. */
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static void *volatile text;
static char *page;
volatile size_t sink;

static inline __attribute__((always_inline)) void peek(void) {
  sink = ((unsigned char *)text)[8]; /* peek */
}

__attribute__((noinline)) void make(void) {
  text = malloc(48); /* allocation */
  if (!text) abort();
  *(char *)text = '\0';
}

__attribute__((noinline)) void drop(void) {
  free(text); /* release */
  sink = 0;
}

__attribute__((noinline)) void use(void) {
  peek(); /* use */
}

static void open_page(int signal) {
  (void)signal;
  // NOLINTNEXTLINE(bugprone-signal-handler): a bare system call
  if (mprotect(page, 1, PROT_READ) != 0) _exit(1);
}

/* As a JVM does at a safepoint. */
static void handle_own_faults(void) {
  page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED || signal(SIGSEGV, open_page) == SIG_ERR) exit(1);
  for (int i = 0; i < 3; i++) {
    if (mprotect(page, 1, PROT_NONE) != 0) exit(1);
    sink = *(volatile unsigned char *)page;
  }
}

static void use_plugin(const char *path) {
  void *plugin = dlopen(path, RTLD_NOW);
  if (!plugin) exit(1);
  text = ((char *(*)(void))dlsym(plugin, "plugin_run"))();
  if (dlclose(plugin) != 0 || dlopen(path, RTLD_NOW | RTLD_NOLOAD)) exit(1);
}

int main(int argc, char **argv) {
  const char *bug = argc > 1 ? argv[1] : "";
  make();
  drop();
  if (!strcmp(bug, "twice")) free(text);                    /* twice */
  if (!strcmp(bug, "libc")) sink = strlen(text);            /* libc */
  if (!strcmp(bug, "other")) sink = *(unsigned char *)text; /* other */
  if (!strcmp(bug, "handled")) handle_own_faults();
  if (!strcmp(bug, "child") && fork()) return wait(NULL) < 0;
  if (!strcmp(bug, "plugin")) use_plugin(argv[2]);
  if (!strcmp(bug, "replaced") && rename(argv[2], argv[0]) != 0) return 1;
  use(); /* main */
  return 0;
}
