/* Owns what Oscar knows of the executable and its libraries. A record outlasts its module, so that
 * history can name a plug-in that has been unloaded. Looking one up takes none of glibc's locks. */
#ifndef OSCAR_REPORT_MODULE_H
#define OSCAR_REPORT_MODULE_H

#include "base/common.h"

enum { MODULE_PATH_MAX = 896, BUILD_ID_MAX = 32, MODULES_MAX = 1024 };

struct module {
  uintptr_t start, end;
  uintptr_t bias; /* an address less this is the one in the file */
  size_t build_id_bytes;
  uint8_t build_id[BUILD_ID_MAX];
  char path[MODULE_PATH_MAX]; /* empty for the executable; see module_path */
};

/* Fills in everything about the module that holds `address` now. False if none does. */
bool module_describe(uintptr_t address, struct module *module);

/* Whether one module holds both addresses. */
bool module_holds_both(uintptr_t address, uintptr_t other);

/* The number of a lasting record of the module at `address`, or 0. Call it under LOCK_HISTORY. */
size_t module_remember(uintptr_t address);

/* NULL for 0. Takes no lock. */
const struct module *module_numbered(size_t number);

/* NULL stands for the executable. */
const char *module_path(const struct module *module);

/* The name under which the program was started, which for a script is not its executable's. */
const char *module_started_path(void);

#endif
