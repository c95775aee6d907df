/* Turns an address in a module into functions, files and lines, by DWARF or else by symbols. */
#ifndef OSCAR_CLI_REPORTS_SOURCE_H
#define OSCAR_CLI_REPORTS_SOURCE_H

#include <elfutils/libdwfl.h>
#include <stdbool.h>

struct source {
  const char *function, *file; /* either may be NULL */
  int line;
  bool inlined;
  /* Names the place in a way that survives edits outside its function. NULL if unknown. */
  const char *key;
};

/* Visits the inlined calls at `offset`, innermost first, and then the function that holds them.
 * Strings last for the visit. */
void source_look_up(Dwfl_Module *module, uint64_t offset,
                    void (*visit)(const struct source *, void *), void *context);

#endif
