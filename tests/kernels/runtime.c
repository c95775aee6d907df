/* The runtime on a kernel without guards, in a guest. */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/futex.h>
#include <linux/io_uring.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kernels/views.h"
#include "support/tasks.h"

enum { SIZE = 48, SOME = 4000 };

static char **objects;
static size_t count;

static void free_every_other(void) {
  for (size_t i = 1; i < count; i += 2) {
    free(objects[i]);
  }
  settle();
}

static void check_every_other(void) {
  for (size_t i = 0; i < count; i += 2) {
    CHECK(holds(objects[i], SIZE, byte_for(i)) && !readable(objects[i + 1]));
  }
  CHECK(stats().fallbacks == 0 && stats().unrevoked == 0);
}

static void check_without_splits(void) {
  check_every_other();
  CHECK_LE(mapping_count(), 250 + count / 400);
}

/* COUNT */
SCENARIO(every_other) {
  CHECK_EQ(mapping_limit(), 65530);
  objects = population(count = next_number(), SIZE);
  free_every_other();
  check_without_splits();
  say("%zu mappings\n", mapping_count());
  die_reading(objects[count - 1], 8);
}

/* Oscar can't see this coming, any more than a refusal by Landlock or SELinux. */
static void refuse_ioctls(void) {
  struct sock_filter code[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ioctl, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  const struct sock_fprog program = {COUNT(code), code};
  CHECK_EQ(raw_syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, (long)&program, 0), 0);
}

/* COUNT: the child has more runs of dead shadows than it could have mappings. So without the
 * module the fork must fail, rather than the child. */
SCENARIO(every_other_in_child) {
  objects = population(count = next_number(), SIZE);
  free_every_other();
  in_child(check_without_splits);
  refuse_ioctls();
  const pid_t child = fork();
  CHECK(child <= 0 || wait_status(child) == 0);
  CHECK(child == -1 && errno == ENOMEM);
}

/* Every hundredth object stays, and a pointer to one that does not. */
SCENARIO(pinned_views_recycled) {
  enum { ROUNDS_MAX = 100, STRIDE = 100 };
  char *volatile stale = NULL;
  for (int round = 0; stats().recycled < SOME; round++) {
    CHECK_LE(round, ROUNDS_MAX);
    objects = population(SOME, SIZE);
    stale = stale != NULL ? stale : objects[1];
    for (size_t i = 0; i < SOME; i++) {
      CHECK(holds(objects[i], SIZE, byte_for(i)));
      if (i % STRIDE != 0) {
        free(objects[i]);
        CHECK(!readable(objects[i]));
        objects[i] = NULL;
      }
    }
  }
  die_reading(stale, 8);
}

/* With on_error=continue. */
SCENARIO(continues) {
  const volatile char *object = dangling(SIZE, 'x');
  announce((const char *)object);
  CHECK_EQ(object[8], 'x');
  CHECK(!readable((const char *)object));
}

/* With rss_limit=16M. */
SCENARIO(page_tables_dropped) {
  objects = population(count = 64 * MIB / PAGE, SIZE);
  free_every_other();
  CHECK_LE(proc_bytes("/proc/self/status", "VmRSS:"), 32 * MIB);
  check_without_splits();
}

/* -1 if there is none. */
static int device_descriptor(void) {
  struct stat device;
  struct stat status;
  CHECK_EQ(stat(OSCAR_DEVICE, &device), 0);
  for (int descriptor = 0; descriptor < 1024; descriptor++) {
    if (fstat(descriptor, &status) == 0 && status.st_rdev == device.st_rdev) {
      return descriptor;
    }
  }
  return -1;
}

SCENARIO(no_descriptor) {
  churn(SIZE, 100);
  CHECK_EQ(device_descriptor(), -1);
}

SCENARIO(descriptor_closed) {
  objects = population(count = SOME, SIZE);
  closefrom(3);
  free_every_other();
  check_without_splits();
  CHECK_EQ(fcntl(device_descriptor(), F_GETFD), FD_CLOEXEC);
  closefrom(3);
  in_child(check_without_splits);
  CHECK_EQ(dup(0), 3);
}

SCENARIO(descriptor_reused) {
  objects = population(count = SOME, SIZE);
  const int taken = device_descriptor();
  const struct channel channel = open_channel();
  CHECK_EQ(dup2(channel.ends[1], taken), taken);
  free_every_other();
  check_without_splits();
  in_child(check_without_splits);
  notify((struct channel){{-1, taken}});
  await(channel);
}

SCENARIO(device_lost) {
  objects = population(count = SOME, SIZE);
  char *early = dangling(SIZE, 'x');
  settle();
  enter_jail();
  closefrom(3);
  free_every_other();
  check_every_other();
  in_child(check_every_other);
  CHECK(!readable(early));
  objects = population(count, SIZE);
  free_every_other();
  check_every_other();
  die_reading(objects[count - 1], 8);
}

static void allocate_and_end(UNUSED int signal, UNUSED siginfo_t *info, UNUSED void *context) {
  free(filled(MIB, 'x'));
  _exit(0);
}

/* With stats=1, exit opens the device again to name the back end. The signal comes just then. */
SCENARIO(signal_while_reopening) {
  start_background(allocate_some);
  stop_background();
  churn(SIZE, 100);
  closefrom(3);
  handle(SIGIO, allocate_and_end, 0);
  const int watcher = inotify_init();
  CHECK(inotify_add_watch(watcher, OSCAR_DEVICE, IN_OPEN) >= 0);
  CHECK(fcntl(watcher, F_SETOWN, getpid()) == 0 && fcntl(watcher, F_SETFL, O_ASYNC) == 0);
  alarm(20);
  exit(1);
}

static long register_buffer(void *buffer) {
  const long ring = syscall(SYS_io_uring_setup, 1, &(struct io_uring_params){0});
  CHECK(ring >= 0);
  const struct iovec range = {buffer, SIZE};
  return raw_syscall(SYS_io_uring_register, ring, IORING_REGISTER_BUFFERS, (long)&range, 1);
}

/* The exception that docs/kernels.md makes, and the way round it. */
SCENARIO(registered_buffers) {
  struct utsname system;
  CHECK_EQ(uname(&system), 0);
  char *object = filled(SIZE, 'x');
  const bool refused = device_descriptor() >= 0 && strncmp(system.release, "6.1.", 4) == 0;
  CHECK_EQ(register_buffer(object), refused ? -EOPNOTSUPP : 0);
  CHECK_EQ(register_buffer(memalign(PAGE, SIZE)), 0);
}

SCENARIO(direct_io) {
  const int disk = open("/dev/ram0", O_RDWR | O_DIRECT);
  char *out = memalign(512, 2 * PAGE);
  char *in = memalign(512, 2 * PAGE);
  CHECK(disk >= 0 && out != NULL && in != NULL);
  CHECK_EQ(pwrite(disk, memset(out, 'd', 2 * PAGE), 2 * PAGE, 0), 2 * PAGE);
  CHECK_EQ(pread(disk, in, 2 * PAGE, 0), 2 * PAGE);
  CHECK(holds(in, 2 * PAGE, 'd'));
  free(in);
  CHECK(pread(disk, in, 2 * PAGE, 0) == -1 && errno == EFAULT);
}

static long futex(void *word, int operation, int value) {
  return raw_syscall(SYS_futex, (long)word, operation, value, 0);
}

static int futex_kind;

static void *wait_for_futex(void *word) {
  return (void *)futex(word, FUTEX_WAIT | futex_kind, 0);
}

SCENARIO(futexes) {
  char *word = filled(SIZE, 0);
  for (futex_kind = 0; futex_kind <= FUTEX_PRIVATE_FLAG; futex_kind += FUTEX_PRIVATE_FLAG) {
    const pthread_t waiter = start_thread(wait_for_futex, word);
    long woken = 0;
    while ((woken = futex(word, FUTEX_WAKE | futex_kind, 1)) == 0) {
      sleep_ms(1);
    }
    CHECK(woken == 1 && join_thread(waiter) == NULL);
  }
  free(word);
  CHECK_EQ(futex(word, FUTEX_WAIT, 0), -EFAULT);
}

static void be_traced(void) {
  CHECK(ptrace(PTRACE_TRACEME, 0, 0, 0) == 0 && raise(SIGSTOP) == 0);
  CHECK(holds(objects[0], sizeof(long), 0));
}

SCENARIO(debugger) {
  objects = population(count = 2, SIZE);
  free_every_other();
  const pid_t child = start_child(be_traced);
  CHECK(WIFSTOPPED(wait_status(child)));
  CHECK_EQ(ptrace(PTRACE_PEEKDATA, child, objects[0], 0), *(long *)objects[0]);
  CHECK(ptrace(PTRACE_PEEKDATA, child, objects[1], 0) == -1 && errno == EIO);
  char copy[SIZE];
  const struct iovec here = {copy, SIZE};
  CHECK_EQ(process_vm_readv(child, &here, 1, &(struct iovec){objects[0], SIZE}, 1, 0), SIZE);
  CHECK(holds(copy, SIZE, byte_for(0)));
  CHECK(ptrace(PTRACE_POKEDATA, child, objects[0], 0) == 0);
  CHECK(ptrace(PTRACE_DETACH, child, 0, 0) == 0 && wait_status(child) == 0);
  CHECK(holds(objects[0], SIZE, byte_for(0)));
}

/* Since the last call. */
static long system_calls(void) {
  static long counter = -1;
  static long before;
  if (counter < 0) {
    const struct perf_event_attr event = {
        .type = PERF_TYPE_TRACEPOINT,
        .size = sizeof event,
        .config = read_number("/sys/kernel/tracing/events/raw_syscalls/sys_enter/id")};
    counter = syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
  }
  long total = 0;
  CHECK_EQ(read((int)counter, &total, sizeof total), sizeof total);
  const long calls = total - before - 1;
  before = total;
  return calls;
}

/* COUNT MOST_CALLS_TO_FREE: prints the figures of docs/kernels.md. */
SCENARIO(cost) {
  const size_t mappings = mapping_count();
  system_calls();
  objects = population(count = next_number(), SIZE);
  const long allocating = system_calls();
  free_every_other();
  const long freeing = system_calls();
  const double live = (double)count / 2;
  say("cost: %.4f calls for each malloc, %.4f for each free, %.4f mappings for each survivor\n",
      (double)allocating / (double)count, (double)freeing / live,
      (double)(mapping_count() - mappings) / live);
  CHECK(stats().fallbacks == 0 && stats().unrevoked == 0);
  CHECK_LE(allocating, count / 10);
  CHECK_LE(1, freeing);
  CHECK_LE(freeing, next_number());
}
