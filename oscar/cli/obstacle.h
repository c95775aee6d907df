/* Knows which executables Oscar can't protect by either route. */
#ifndef OSCAR_CLI_OBSTACLE_H
#define OSCAR_CLI_OBSTACLE_H

#include "cli/elf_file.h"

#define SYSTEM_LOADER "/lib64/ld-linux-x86-64.so.2"

/* Says why not, in words that follow the executable's name. Otherwise returns NULL and fills
 * `facts`. */
const char *obstacle_in(const char *executable, struct elf_facts *facts);

#endif
