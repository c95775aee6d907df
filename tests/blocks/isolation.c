/* With isolate=1, a block's objects can be reached only inside a block. */
#include <cpuid.h>
#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <locale.h>
#include <poll.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <threads.h>
#include <time.h>
#include <wchar.h>

#include "blocks/probes.h"
#include "support/tasks.h"

/* SUBJECT SCENARIO [ARG...]. Oscar would not even start a subject that has no keys to use. */
SCENARIO(isolated) {
  unsigned a = 0;
  unsigned b = 0;
  unsigned c = 0;
  unsigned d = 0;
  if (!__get_cpuid_count(7, 0, &a, &b, &c, &d) || (c & bit_OSPKE) == 0) {
    skip("this CPU has no protection keys");
  }
  char *options = NULL;
  CHECK(asprintf(&options, "%s:isolate=1", getenv("OSCAR_OPTIONS")) > 0);
  CHECK_EQ(setenv("OSCAR_OPTIONS", options, 1), 0);
  exec_rest();
}

/* Call it outside any block. */
static bool is_isolated(const void *object) {
  OSCAR_SAFE_BLOCK_ENTER();
  const bool inside = readable(object);
  OSCAR_SAFE_BLOCK_EXIT();
  return inside && !readable(object);
}

SCENARIO(read_outside) {
  die_reading(made_in_block(48), 8);
}

SCENARIO(freed_and_isolated) {
  char *object = made_in_block(48);
  free(object);
  die_writing(object, 8);
}

static void check_sizes(void) {
  static const size_t sizes[] = {1, 48, 5000, 40000, LARGE, 3 * MIB, 100};
  char *grown = made_in_block(1);
  for (size_t i = 0; i < 2 * COUNT(sizes); i++) {
    const size_t size = sizes[i % COUNT(sizes)];
    char *object = made_in_block(size);
    CHECK(is_isolated(object) && is_isolated(object + size - 1));
    char *copy = oscar_copy_out(object, size);
    free(object);
    CHECK(copy != NULL && holds(copy, size, 'b'));
    free(copy);
    churn(size, 2); /* freed pages must not bring their key to other objects */
    grown = realloc(grown, size);
    CHECK(grown != NULL && is_isolated(grown) && is_isolated(grown + size - 1));
  }
  OSCAR_SAFE_BLOCK_ENTER();
  char *exempt = NULL;
  OSCAR_EXEMPT(exempt = filled(48, *grown));
  char *aligned = aligned_alloc(PAGE, PAGE);
  char **many = population(1500, 32); /* several views */
  char *last = many[1499];
  OSCAR_SAFE_BLOCK_EXIT();
  CHECK(holds(exempt, 48, 'b') && is_isolated(aligned) && is_isolated(last));
}

static void check_libc(void) {
  const time_t now = 0;
  OSCAR_SAFE_BLOCK_ENTER();
  FILE *file = tmpfile();
  FILE *wide = tmpfile();
  CHECK(file != NULL && fputs("one\ntwo\n", file) >= 0 && fseek(file, 0, SEEK_SET) == 0);
  CHECK(wide != NULL && fputws(L"wide", wide) >= 0);
  FILE *unread = fopen("/proc/self/status", "r");
  char *line = NULL;
  size_t room = 0;
  CHECK(unread != NULL && getline(&line, &room, unread) > 0);
  CHECK(printf("inside, ") > 0);
  CHECK(setlocale(LC_ALL, "C.UTF-8") != NULL && setenv("TZ", "UTC0", 1) == 0 && localtime(&now));
  void *plugin = dlopen(PLUGIN, RTLD_NOW);
  char *given[] = {line, strdup("text"),      strndup("text", 2), (char *)wcsdup(L"text"),
                   NULL, realpath(".", NULL), getcwd(NULL, 0)};
  CHECK(asprintf(&given[4], "%300d", 7) == 300);
  OSCAR_SAFE_BLOCK_EXIT();

  for (size_t i = 0; i < COUNT(given); i++) CHECK(is_isolated(given[i]));
  CHECK(puts("outside") >= 0 && fflush(NULL) == 0);
  CHECK(fgetc(file) == 'o' && fgetc(unread) != EOF && fputws(L"r", wide) >= 0);
  CHECK(strcmp(setlocale(LC_ALL, NULL), "C.UTF-8") == 0 && strcmp(getenv("TZ"), "UTC0") == 0);
  CHECK(localtime(&now) != NULL && plugin != NULL && dlclose(plugin) == 0);
  CHECK(fclose(file) == 0 && !readable(file));
}

static char *secret;
static volatile sig_atomic_t handled;

static void check_closed(void) {
  CHECK(is_isolated(secret));
  CHECK(isalpha(*(volatile char *)"a")); /* needs the tables that a new thread sets up */
}

static void *in_thread(void *unused) {
  check_closed();
  return unused;
}

static int in_c11_thread(UNUSED void *unused) {
  check_closed();
  return 0;
}

static void in_handler(UNUSED int signal, UNUSED siginfo_t *info, UNUSED void *context) {
  check_closed();
  handled++;
}

static void check_threads_and_handlers(void) {
  thrd_t thread;
  handle(SIGALRM, in_handler, SA_RESTART);
  OSCAR_SAFE_BLOCK_ENTER();
  join_thread(start_thread(in_thread, NULL));
  CHECK(thrd_create(&thread, in_c11_thread, NULL) == thrd_success);
  CHECK(thrd_join(thread, NULL) == thrd_success);
  alarm_every(3000); /* most land within malloc or free, and are deferred */
  while (handled < 20) {
    churn(48, 1);
    CHECK(holds(secret, 48, 'b'));
  }
  alarm_every(0);
  OSCAR_SAFE_BLOCK_EXIT();
}

static char *read_only;

static void check_child(void) {
  CHECK(holds(secret, 48, 'b'));
  CHECK_EQ(raw_syscall(SYS_getcwd, (long)read_only, PAGE, 0, 0), -EFAULT);
  OSCAR_SAFE_BLOCK_EXIT();
  CHECK(is_isolated(secret) && is_isolated(read_only) && is_isolated(made_in_block(48)));
}

static void check_fork(void) {
  OSCAR_SAFE_BLOCK_ENTER();
  char *object = filled(3 * PAGE, 'r');
  read_only = object + PAGE - (uintptr_t)object % PAGE;
  CHECK_EQ(mprotect(read_only, PAGE, PROT_READ), 0);
  in_child(check_child);
  OSCAR_SAFE_BLOCK_EXIT();
}

static struct channel wake_up;

/* A stop ends this call, which no wrapper sees, and Oscar makes it again from a signal handler. */
static void *poll_inline(void *unused) {
  OSCAR_SAFE_BLOCK_ENTER();
  struct pollfd *entry = malloc(sizeof *entry);
  CHECK(entry != NULL);
  *entry = (struct pollfd){wake_up.ends[0], POLLIN, 0};
  long result = 0;
  __asm__ volatile("mov %1, %%eax; syscall"
                   : "=&a"(result)
                   : "i"(SYS_poll), "D"(entry), "S"(1), "d"(-1)
                   : "rcx", "r11", "memory");
  CHECK_EQ(result, 1);
  OSCAR_SAFE_BLOCK_EXIT();
  return unused;
}

static void check_sweep(void) {
  wake_up = open_channel();
  const pthread_t sleeper = start_thread(poll_inline, NULL);
  sleep_ms(100);
  made_in_block(LARGE);
  CHECK_EQ(sweep(), 0);
  CHECK(is_isolated(secret));
  notify(wake_up);
  join_thread(sleeper);
}

/* One process for all of them, as an emulator is slow to start one. */
SCENARIO(reach) {
  secret = made_in_block(48);
  check_sizes();
  check_libc();
  check_threads_and_handlers();
  check_fork();
  check_sweep();
}

/* Run it with a small shadow_range and recycle=0. */
SCENARIO(never_falls_back) {
  OSCAR_SAFE_BLOCK_ENTER();
  for (void *object = NULL; (object = malloc(LARGE)) != NULL;) {
    CHECK_EQ(protection_of(object), OSCAR_SHADOWED);
  }
  CHECK_EQ(errno, ENOMEM);
  OSCAR_SAFE_BLOCK_EXIT();
  free(filled(LARGE, 'p'));
}
