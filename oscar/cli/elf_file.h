/* Reads the few facts about an executable or a library that decide how Oscar can serve it. */
#ifndef OSCAR_CLI_ELF_FILE_H
#define OSCAR_CLI_ELF_FILE_H

#include <limits.h>
#include <stdbool.h>

struct elf_facts {
  bool is_elf;
  bool is_x86_64;
  bool defines_malloc;   /* among its dynamic symbols */
  char loader[PATH_MAX]; /* empty if it names none */
};

/* Returns false, with errno set, if the file can't be opened. */
bool elf_file_read(const char *path, struct elf_facts *facts);

#endif
