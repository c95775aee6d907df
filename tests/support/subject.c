#include "support/subject.h"

#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/protocol.h"

static struct {
  const char *name;
  void (*run)(void);
} scenarios[64];
static size_t scenario_count;
static char *program;
static char **arguments;
static enum mode expected_mode = MODE_TRAP;
static __typeof__(oscar_protection_of) *found_protection_of;
static __typeof__(oscar_sweep) *found_sweep;
static __typeof__(oscar_get_stats) *found_get_stats;

void add_scenario(const char *name, void (*run)(void)) {
  CHECK(scenario_count < COUNT(scenarios));
  scenarios[scenario_count].name = name;
  scenarios[scenario_count++].run = run;
}

void say(const char *format, ...) {
  char line[512];
  va_list values;
  va_start(values, format);
  const int length = vsnprintf(line, sizeof line, format, values);
  va_end(values);
  if (length < 0 || write(STDOUT_FILENO, line, strlen(line)) < 0) {
    _exit(2);
  }
}

void fail(const char *text, const char *file, int line) {
  say("%s:%d: failed: %s (errno %d)\n", file, line, text, errno);
  _exit(1);
}

void check_relation(long left, char relation, long right, const char *text, const char *file,
                    int line) {
  if (relation == '=' ? left != right : left > right) {
    say("left %ld (%#lx), right %ld (%#lx)\n", left, left, right, right);
    fail(text, file, line);
  }
}

void skip(const char *reason) {
  say("skipped: %s\n", reason);
  _exit(SUBJECT_SKIPPED);
}

const char *next_word(void) {
  if (*arguments == NULL) {
    say("%s: the scenario needs another argument\n", program);
    _exit(2);
  }
  return *arguments++;
}

size_t next_number(void) {
  const char *word = next_word();
  char *end = NULL;
  const size_t number = strtoull(word, &end, 0);
  if (end == word || *end != '\0') {
    say("%s: '%s' is not a number\n", program, word);
    _exit(2);
  }
  return number;
}

static const char *row_name(const void *table, size_t row, size_t row_size) {
  return *(const char *const *)((const char *)table + row * row_size);
}

size_t next_row(const void *table, size_t rows, size_t row_size) {
  const char *word = *arguments == NULL ? "" : next_word();
  for (size_t row = 0; row < rows; row++) {
    if (strcmp(word, row_name(table, row, row_size)) == 0) {
      return row;
    }
  }
  say("%s: '%s' is not one of:\n", program, word);
  for (size_t row = 0; row < rows; row++) {
    say("  %s\n", row_name(table, row, row_size));
  }
  _exit(2);
}

void exec_rest(void) {
  char **command = arguments;
  CHECK(asprintf(command, "%s/%s", dirname(program), next_word()) > 0);
  execv(command[0], command);
  fail("execv", __FILE__, __LINE__);
}

enum mode mode(void) {
  return expected_mode;
}

enum oscar_protection protection_of(const void *address) {
  return found_protection_of(address);
}

int sweep(void) {
  return found_sweep();
}

struct oscar_stats stats(void) {
  struct oscar_stats now;
  found_get_stats(&now, sizeof now);
  return now;
}

size_t random_below(uint64_t *state, size_t bound) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (*state >> 24) % bound;
}

static void read_mode(void) {
  static const char *const names[] = {"none", "trap", "batch", "quarantine", "blocks", "off"};
  const char *name = getenv(SUBJECT_MODE);
  for (size_t i = 0; name != NULL && i < COUNT(names); i++) {
    if (strcmp(name, names[i]) == 0) {
      expected_mode = (enum mode)i;
    }
  }
}

static void prove_allocator(void) {
  found_protection_of = dlsym(RTLD_DEFAULT, "oscar_protection_of");
  found_sweep = dlsym(RTLD_DEFAULT, "oscar_sweep");
  found_get_stats = dlsym(RTLD_DEFAULT, "oscar_get_stats");
  if (mode() == MODE_NONE) {
    CHECK(found_protection_of == NULL);
    return;
  }
  CHECK(found_protection_of != NULL && found_sweep != NULL && found_get_stats != NULL);
  void *object = malloc(1);
  CHECK(protection_of(object) != OSCAR_NOT_LIVE);
  free(object);

  const char *route = getenv(SUBJECT_ROUTE);
  if (route != NULL) {
    void *libc = dlopen("libc.so.6", RTLD_NOW | RTLD_NOLOAD);
    CHECK(libc != NULL);
    CHECK_EQ(dlsym(libc, "oscar_sweep") != NULL, strcmp(route, "libc") == 0);
  }
}

int main(int argc, char **argv) {
  CHECK(argc > 0);
  program = argv[0];
  arguments = argv + 1;
  const size_t chosen = next_row(scenarios, scenario_count, sizeof scenarios[0]);
  read_mode();
  prove_allocator();
  say(SUBJECT_STARTED);
  scenarios[chosen].run();
  return 0;
}
