#include "report/functions.h"

#include <link.h>
#include <string.h>

#include "base/file.h"

enum { BUILD_ID_WITHIN = 16 * KIB };

struct slice functions_open(const struct module *module) {
  struct slice file = file_map(module_path(module));
  if (file.length >= sizeof(ElfW(Ehdr)) && memcmp(file.at, ELFMAG, SELFMAG) == 0 &&
      memmem(file.at, min_size(file.length, BUILD_ID_WITHIN), module->build_id,
             module->build_id_bytes)) {
    return file;
  }
  file_release(file);
  return (struct slice){0};
}

static struct slice part_of(struct slice file, size_t offset, size_t bytes) {
  bool inside = offset <= file.length && bytes <= file.length - offset;
  return inside ? (struct slice){file.at + offset, bytes} : (struct slice){0};
}

bool functions_next_name(struct slice file, uintptr_t offset, size_t *cursor, struct slice *name) {
  if (!file.length) return false;
  const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)file.at;
  struct slice headers = part_of(file, header->e_shoff, header->e_shnum * sizeof(ElfW(Shdr)));
  const ElfW(Shdr) *sections = (const ElfW(Shdr) *)headers.at, *table = NULL;
  for (size_t i = 0; i < headers.length / sizeof *sections; i++) {
    if (sections[i].sh_link >= header->e_shnum) continue;
    if (sections[i].sh_type == SHT_SYMTAB || (sections[i].sh_type == SHT_DYNSYM && !table)) {
      table = &sections[i];
    }
  }
  if (!table) return false;
  struct slice symbols = part_of(file, table->sh_offset, table->sh_size);
  struct slice names =
      part_of(file, sections[table->sh_link].sh_offset, sections[table->sh_link].sh_size);
  while (*cursor < symbols.length / sizeof(ElfW(Sym))) {
    const ElfW(Sym) *symbol = (const ElfW(Sym) *)symbols.at + (*cursor)++;
    if (offset - symbol->st_value >= symbol->st_size || symbol->st_name >= names.length ||
        ELF64_ST_TYPE(symbol->st_info) != STT_FUNC) {
      continue;
    }
    *name = (struct slice){names.at + symbol->st_name, 0};
    size_t most = names.length - symbol->st_name;
    while (name->length < most && !strchr("@", name->at[name->length])) name->length++;
    if (name->length) return true;
  }
  return false;
}
