/* The frame of a subject: a program that runs one named scenario, as SUBJECT SCENARIO [ARG...].
 * Its main() first proves that Oscar serves the heap. A scenario passes by returning. */
#ifndef OSCAR_TESTS_SUPPORT_SUBJECT_H
#define OSCAR_TESTS_SUPPORT_SUBJECT_H

#include <oscar/oscar.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)
#define PAGE ((size_t)4096)
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define NOINLINE __attribute__((noinline))
#define UNUSED __attribute__((unused))

#define SCENARIO(name)                                             \
  static void scenario_##name(void);                               \
  __attribute__((constructor)) static void register_##name(void) { \
    add_scenario(#name, scenario_##name);                          \
  }                                                                \
  static void scenario_##name(void)

void add_scenario(const char *name, void (*run)(void));

/* These need no heap and no lock, so they work in signal handlers and in any child. */
#define CHECK(condition) check_true((condition), #condition, __FILE__, __LINE__)
#define CHECK_EQ(left, right) CHECK_RELATION(left, '=', right, #left " == " #right)
#define CHECK_LE(left, right) CHECK_RELATION(left, '<', right, #left " <= " #right)
#define CHECK_RELATION(left, relation, right, text) \
  check_relation((long)(left), relation, (long)(right), text, __FILE__, __LINE__)
__attribute__((noreturn)) void fail(const char *text, const char *file, int line);
void check_relation(long left, char relation, long right, const char *text, const char *file,
                    int line);
static inline void check_true(bool holds, const char *text, const char *file, int line) {
  if (!holds) {
    fail(text, file, line);
  }
}
__attribute__((format(printf, 1, 2))) void say(const char *format, ...);
__attribute__((noreturn)) void skip(const char *reason);

/* The scenario's arguments, in order. */
const char *next_word(void);
size_t next_number(void);
/* The row named by the next argument, in an array of structs that start with a name. */
#define NEXT_ROW(table) (&(table)[next_row(table, COUNT(table), sizeof((table)[0]))])
size_t next_row(const void *table, size_t rows, size_t row_size);
/* Executes the remaining arguments, which are SUBJECT SCENARIO [ARG...] again. */
__attribute__((noreturn)) void exec_rest(void);

enum mode { MODE_NONE, MODE_TRAP, MODE_BATCH, MODE_QUARANTINE, MODE_BLOCKS, MODE_OFF };
enum mode mode(void);

/* Oscar's public calls, which a subject does not link to. */
enum oscar_protection protection_of(const void *address);
int sweep(void);
struct oscar_stats stats(void);

/* A seeded generator: returns a number below `bound`. */
size_t random_below(uint64_t *state, size_t bound);

#ifdef __cplusplus
}
#endif

#endif
