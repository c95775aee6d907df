/* Fills the heap with an object of each kind, and stops at a use-after-free.
 * Usage: heap still|crowded|sieved|child|shrunk|"shrunk child" [PLUGIN] */
#include <dlfcn.h>
#include <oscar/pool.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* These are also names in the runtime, and must not mislead the extension. */
struct view {
  char name[24];
  struct view *next;
};
struct large {
  char unrelated;
};
struct large areas[3], history, modules;

enum { CROWD = 150000, CROWD_SIZE = 320 };

struct view *list, *dead;
char *wide, *big, *dead_big, *aligned, *dead_aligned, *pool, *pooled, *dead_pooled, *huge_pooled;
char *forgotten, *from_plugin, *crowd[CROWD];

static struct view *push(const char *name) {
  struct view *view = malloc(sizeof *view); /* push */
  snprintf(view->name, sizeof view->name, "%s", name);
  view->next = list;
  return list = view;
}

static char *named(char *object, const char *name) {
  return memcpy(object, name, strlen(name) + 1);
}

static void make_pool(void) {
  void *(*map)(size_t) = dlsym(RTLD_DEFAULT, "oscar_pool_map");
  void *(*shadow)(void *, size_t) = dlsym(RTLD_DEFAULT, "oscar_shadow");
  void *(*unshadow)(void *) = dlsym(RTLD_DEFAULT, "oscar_unshadow");
  pool = map(1 << 20);
  pooled = named(shadow(pool + 64, 40), "pooled"); /* pooled */
  dead_pooled = shadow(pool + 128, 56);
  unshadow(dead_pooled); /* unshadow */
  huge_pooled = named(shadow(pool + 5000, 300000), "lone");
}

static void make_crowd(const char *scenario) {
  for (size_t i = 0; i < CROWD; i++) snprintf(crowd[i] = malloc(CROWD_SIZE), 16, "%zu", i);
  for (size_t i = 0; i < CROWD; i++) {
    if (strstr(scenario, "shrunk") || (strstr(scenario, "sieved") && i % 2)) free(crowd[i]);
  }
}

int main(int argc, char **argv) {
  free(forgotten = malloc(100000));
  for (int i = 0; i < 200; i++) free(malloc(100000));
  if (strcmp(argv[1], "still") != 0) make_crowd(argv[1]);
  push("first");
  push("second"); /* second */
  dead = push("dead");
  list = dead->next;
  wide = malloc(10000);
  named(wide + 9000, "wide");
  big = named(malloc(200000), "big"); /* big */
  dead_big = named(malloc(300000), "dead and big");
  free(dead_big); /* free big */
  dead_aligned = aligned_alloc(4096, 4096);
  aligned = named(aligned_alloc(4096, 4096), "aligned");
  free(dead_aligned);
  make_pool();
  if (argc > 2) {
    void *plugin = dlopen(argv[2], RTLD_NOW);
    from_plugin = ((char *(*)(void))dlsym(plugin, "make_greeting"))();
    dlclose(plugin);
  }
  free(dead); /* free */

  pid_t child = strstr(argv[1], "child") ? fork() : 0;
  if (child) return waitpid(child, NULL, 0) != child;
  if (dead->next) raise(SIGTRAP); /* access: not every mode faults */
  return 1;
}
