/* The frame of the buggy programs, which run as `bugs_buggy NAME`. Built with FIXED=1, the same
 * sources give their twins, `bugs_fixed NAME`.
 *
 * Each program opens with a comment that says what its report must: "NAME: KIND, DETAIL, SIZE
 * bytes". The comments "use", "free" and "allocation" mark the three lines that it must name. */
#ifndef OSCAR_TESTS_BUGS_BUG_H
#define OSCAR_TESTS_BUGS_BUG_H

#ifdef __cplusplus
extern "C" {
#endif

#define PROGRAM(name)                                              \
  static void program_##name(void);                                \
  __attribute__((constructor)) static void register_##name(void) { \
    add_program(#name, program_##name);                            \
  }                                                                \
  static void program_##name(void)

void add_program(const char *name, void (*run)(void));

/* These stand for the rest of a real program, which the optimiser can't see: it hands out values
 * that are unknown until run time, and may read or change whatever it is shown. */
int input(int value);
void publish(const void *object);
void print_number(long number);
void require(int condition);

#ifdef __cplusplus
}
#endif

#endif
