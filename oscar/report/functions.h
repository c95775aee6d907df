/* Names the function at an address from a module's symbol tables, which only its file has whole.
 * Suppressions need this inside the process. It trusts nothing in the file. */
#ifndef OSCAR_REPORT_FUNCTIONS_H
#define OSCAR_REPORT_FUNCTIONS_H

#include "base/text.h"
#include "report/module.h"

/* The module's file, for file_release. Empty if it is out of reach or has been replaced. */
struct slice functions_open(const struct module *module);

/* Steps to the next name of the function that holds `offset`; begin with *cursor at 0. A
 * version is left out. */
bool functions_next_name(struct slice file, uintptr_t offset, size_t *cursor, struct slice *name);

#endif
