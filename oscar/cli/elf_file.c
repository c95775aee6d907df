#include "cli/elf_file.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/message.h"

static void read_loader(Elf *elf, char loader[PATH_MAX]) {
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
    if (segment.p_type != PT_INTERP) continue;
    Elf_Data *name =
        elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_BYTE);
    if (name && name->d_size <= PATH_MAX) {
      snprintf(loader, PATH_MAX, "%.*s", (int)name->d_size, (const char *)name->d_buf);
    }
    return;
  }
}

static bool defines_malloc(Elf *elf) {
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM) continue;
    Elf_Data *symbols = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
      if (symbol.st_shndx == SHN_UNDEF) continue;
      const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
      if (name && !strcmp(name, "malloc")) return true;
    }
  }
  return false;
}

bool elf_file_read(const char *path, struct elf_facts *facts) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  if (elf_version(EV_CURRENT) == EV_NONE) FAIL("libelf: %s", elf_errmsg(-1));
  Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
  GElf_Ehdr header;
  *facts = (struct elf_facts){.is_elf = gelf_getehdr(elf, &header) != NULL};
  if (facts->is_elf) {
    facts->is_x86_64 = header.e_machine == EM_X86_64 && header.e_ident[EI_CLASS] == ELFCLASS64;
    facts->defines_malloc = defines_malloc(elf);
    read_loader(elf, facts->loader);
  }
  elf_end(elf);
  return close(file) == 0;
}
