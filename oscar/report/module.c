#include "report/module.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>

#include "base/meta.h"
#include "base/os.h"

static const struct module *modules[MODULES_MAX];
static size_t count = 1;

static void read_notes(struct module *module, const ElfW(Phdr) * segment) {
  size_t alignment = max_size(segment->p_align, 4);
  uintptr_t at = module->bias + segment->p_vaddr, end = at + segment->p_memsz;
  while (at >= module->start && at + sizeof(ElfW(Nhdr)) <= end && end <= module->end) {
    const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)at;
    uintptr_t bytes = align_up((uintptr_t)(note + 1) + note->n_namesz, alignment);
    at = align_up(bytes + note->n_descsz, alignment);
    if (at <= end && note->n_type == NT_GNU_BUILD_ID && note->n_descsz <= BUILD_ID_MAX &&
        note->n_namesz == sizeof "GNU" && memcmp(note + 1, "GNU", sizeof "GNU") == 0) {
      module->build_id_bytes = note->n_descsz;
      memcpy(module->build_id, (const void *)bytes, note->n_descsz);
    }
  }
}

static void read_build_id(struct module *module, bool is_executable) {
  const ElfW(Phdr) *segments = (const ElfW(Phdr) *)getauxval(AT_PHDR);
  size_t segment_count = getauxval(AT_PHNUM);
  if (!is_executable) {
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)module->start;
    if (!os_readable(module->start) || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_phoff + header->e_phnum * sizeof *segments > PAGE) {
      return;
    }
    segments = (const ElfW(Phdr) *)(module->start + header->e_phoff);
    segment_count = header->e_phnum;
  }
  for (size_t i = 0; i < segment_count; i++) {
    if (segments[i].p_type == PT_NOTE) read_notes(module, &segments[i]);
  }
}

static void set_path(char path[MODULE_PATH_MAX], const char *name) {
  long length = *name != '/' && strchr(name, '/') ? OS_TRY(SYS_getcwd, path, MODULE_PATH_MAX) : 0;
  if (length > 0) path[length - 1] = '/';
  size_t at = length > 0 ? (size_t)length : 0;
  while (*name && at < MODULE_PATH_MAX - 1) path[at++] = *name++;
  path[min_size(at, MODULE_PATH_MAX - 1)] = '\0';
}

bool module_describe(uintptr_t address, struct module *module) {
  struct dl_find_object found;
  if (_dl_find_object((void *)address, &found)) return false;
  module->start = (uintptr_t)found.dlfo_map_start;
  module->end = (uintptr_t)found.dlfo_map_end;
  module->bias = found.dlfo_link_map->l_addr;
  module->build_id_bytes = 0;
  bool is_executable = !*found.dlfo_link_map->l_name;
  /* The loader may give only one segment of an executable that has gaps. */
  if (is_executable) module->start = module->bias, module->end = ARCH_ADDRESS_END;
  read_build_id(module, is_executable);
  set_path(module->path, found.dlfo_link_map->l_name);
  return true;
}

bool module_holds_both(uintptr_t address, uintptr_t other) {
  struct dl_find_object found;
  return _dl_find_object((void *)address, &found) == 0 &&
         other >= (uintptr_t)found.dlfo_map_start && other < (uintptr_t)found.dlfo_map_end;
}

/* A deep stack asks about the same few modules again and again, so this makes no system call for
 * one that is known. */
static bool is_still(const struct module *module, const struct dl_find_object *found) {
  const char *name = found->dlfo_link_map->l_name;
  size_t length = strlen(name), known = strlen(module->path);
  if (module->bias != found->dlfo_link_map->l_addr || !length) {
    return module->bias == found->dlfo_link_map->l_addr && !known;
  }
  return module->end == (uintptr_t)found->dlfo_map_end &&
         (known == MODULE_PATH_MAX - 1 ||
          (known >= length && strcmp(module->path + known - length, name) == 0));
}

size_t module_remember(uintptr_t address) {
  struct dl_find_object found;
  if (_dl_find_object((void *)address, &found)) return 0;
  for (size_t number = count; --number;) {
    if (is_still(modules[number], &found)) return number;
  }
  struct module *module = count < MODULES_MAX ? meta_alloc(sizeof *module) : NULL;
  if (!module) return 0;
  module_describe(address, module);
  modules[count] = module;
  return count++;
}

const struct module *module_numbered(size_t number) {
  return modules[number % MODULES_MAX];
}

const char *module_started_path(void) {
  const char *path = (const char *)getauxval(AT_EXECFN);
  return path ? path : "";
}

/* Threads that race here write the same bytes. */
const char *module_path(const struct module *module) {
  static char executable[MODULE_PATH_MAX];
  static _Atomic bool known;
  if (module && *module->path) return module->path;
  /* With no base, the loader itself was run, and was given the program's name. */
  if (!known && (!getauxval(AT_BASE) ||
                 OS_TRY(SYS_readlink, "/proc/self/exe", executable, sizeof executable - 1) <= 0)) {
    return module_started_path();
  }
  known = true;
  return executable;
}
