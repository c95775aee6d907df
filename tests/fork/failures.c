/* Forks that can't be finished leave the parent as it was. */
#include <errno.h>
#include <sched.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/memory.h"
#include "support/tasks.h"

enum { OBJECTS = 8000, SIZE = 4000 };

static char **objects;

static void check_heap(void) {
  retire(objects, OBJECTS, SIZE);
}

/* With no file to write it to either, there is nowhere to put a copy of the heap. */
static void leave_room(size_t room) {
  objects = population(OBJECTS, SIZE);
  set_limit(RLIMIT_FSIZE, 0);
  set_limit(RLIMIT_AS, room == 0 ? PAGE : proc_bytes("/proc/self/status", "VmSize:") + room);
}

static void check_unharmed(void) {
  CHECK(wait(NULL) == -1 && errno == ECHILD);
  in_child(check_heap);
  check_heap();
}

SCENARIO(no_room_for_the_copy) {
  start_background(allocate_some);
  stop_background();
  leave_room(0);
  CHECK(fork() == -1 && errno == ENOMEM);
  CHECK(_Fork() == -1 && errno == ENOMEM);
  set_limit(RLIMIT_AS, RLIM_INFINITY);
  check_unharmed();
}

/* Whether this much room is enough is Oscar's business, but a child must be whole. */
SCENARIO(little_room_for_the_copy) {
  leave_room(next_number() * MIB);
  const pid_t child = fork();
  if (child == 0) {
    check_heap();
    _exit(0);
  }
  CHECK(child > 0 ? wait_status(child) == 0 : errno == ENOMEM);
  set_limit(RLIMIT_AS, RLIM_INFINITY);
  check_unharmed();
}

SCENARIO(spawning_copies_nothing) {
  leave_room(MIB);
  char *const shared = objects[0];
  pid_t child = vfork();
  if (child == 0) {
    shared[0] = 'v';
    _exit(0);
  }
  CHECK(child > 0 && wait_status(child) == 0 && shared[0] == 'v');

  char *const arguments[] = {"true", NULL};
  CHECK_EQ(posix_spawnp(&child, "true", NULL, NULL, arguments, arguments + 1), 0);
  CHECK_EQ(wait_status(child), 0);
}

SCENARIO(kernel_refuses) {
  objects = population(OBJECTS, SIZE);
  start_background(allocate_some);
  CHECK(syscall(SYS_clone, CLONE_SIGHAND | SIGCHLD, 0, 0, 0, 0) == -1 && errno == EINVAL);
  stop_background();
  check_unharmed();
}

enum { VICTIMS = 8 };

static struct { _Atomic pid_t pids[VICTIMS]; } * victims;

/* The kernel stores each pid during the clone, long before the child is rebuilt. */
static void kill_victims(void) {
  for (size_t i = 0; i < VICTIMS; i++) {
    while (victims->pids[i] == 0) {
    }
    CHECK_EQ(kill(victims->pids[i], SIGKILL), 0);
  }
}

SCENARIO(child_killed_halfway) {
  victims = map_pages(PAGE, PROT_READ | PROT_WRITE, MAP_SHARED);
  const pid_t killer = start_child(kill_victims);
  objects = population(OBJECTS, SIZE);
  start_background(allocate_some);
  for (size_t i = 0; i < VICTIMS; i++) {
    const long child =
        syscall(SYS_clone, CLONE_PARENT_SETTID | SIGCHLD, 0, &victims->pids[i], 0, 0);
    if (child == 0) {
      _exit(pause());
    }
    CHECK(child > 0);
    CHECK_EQ(wait_status((pid_t)child), SIGKILL);
  }
  stop_background();
  CHECK_EQ(wait_status(killer), 0);
  check_unharmed();
}
