/* Whether a program can be protected, and which of its allocators Oscar can't see. It is read, and
 * never run. */
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"
#include "cli/doctor/checks.h"
#include "cli/doctor/finding.h"
#include "cli/libraries.h"
#include "cli/message.h"
#include "cli/obstacle.h"
#include "cli/program.h"

static const struct pool {
  const char *name, *symbol, *text, *setting, *fix;
} pools[] = {
#define POOL(...) {__VA_ARGS__},
#include "cli/doctor/pools.def"
};
enum { POOL_COUNT = COUNT_OF(pools) };

struct marks {
  bool pools[POOL_COUNT];
  bool wraps; /* it calls oscar_shadow */
};

static bool starts_with(const char *string, const char *start) {
  return !strncmp(string, start, strlen(start));
}

static void mark_name(struct marks *marks, const char *name) {
  if (!name) return;
  for (size_t i = 0; i < POOL_COUNT; i++) marks->pools[i] |= starts_with(name, pools[i].symbol);
  marks->wraps |= starts_with(name, "oscar_shadow");
}

static struct marks marks_of(Elf *elf) {
  struct marks marks = {0};
  size_t names, bytes;
  const char *image = elf_rawfile(elf, &bytes);
  if (!image || elf_getshdrstrndx(elf, &names) != 0) return marks;
  GElf_Shdr header;
  for (Elf_Scn *part = NULL; (part = elf_nextscn(elf, part)) && gelf_getshdr(part, &header);) {
    mark_name(&marks, elf_strptr(elf, names, header.sh_name));
    if (header.sh_type != SHT_DYNSYM && header.sh_type != SHT_SYMTAB) continue;
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(elf_getdata(part, NULL), i, &symbol); i++) {
      mark_name(&marks, elf_strptr(elf, header.sh_link, symbol.st_name));
    }
  }
  for (size_t i = 0; i < POOL_COUNT; i++) {
    marks.pools[i] = marks.pools[i] && memmem(image, bytes, pools[i].text, strlen(pools[i].text));
  }
  return marks;
}

static bool is_set(const char *setting) {
  for (char **entry = environ; *entry; entry++) {
    if (!strcmp(*entry, setting)) return true;
  }
  return false;
}

static void describe(const struct pool *pool, const char *path, bool wraps) {
  if (!pool->fix) {
    finding(NOTE,
            "%s (in %s) is garbage-collected, and not Oscar's; only calls of malloc are protected",
            pool->name, path);
  } else if (*pool->setting && is_set(pool->setting)) {
    finding(OK, "%s (in %s) is turned off by %s", pool->name, path, pool->setting);
  } else if (wraps) {
    finding(NOTE, "%s (in %s) may be wrapped: the file calls oscar_shadow", pool->name, path);
  } else {
    finding(WARNING, "Oscar can't see frees inside %s (in %s)", pool->name, path);
    finding(FIX, "%s%s%s", *pool->setting ? "set " : "", pool->setting, pool->fix);
  }
}

/* `told` has the pools that an earlier file had. */
static void examine(const char *path, void *told) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  if (elf_version(EV_CURRENT) == EV_NONE) FAIL("libelf: %s", elf_errmsg(-1));
  Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
  struct marks marks = marks_of(elf), *earlier = told;
  elf_end(elf);
  if (close(file) != 0) FAIL("can't close '%s': %m", path);
  for (size_t i = 0; i < POOL_COUNT; i++) {
    if (!marks.pools[i] || earlier->pools[i]) continue;
    earlier->pools[i] = true;
    describe(&pools[i], path, marks.wraps);
  }
}

static void examine_library(const char *path, void *told) {
  /* These offer pools to every program, and use none. */
  const char *name = basename(path);
  if (starts_with(name, "libc.so") || starts_with(name, "libstdc++.so") ||
      starts_with(name, "liboscar.so"))
    return;
  struct elf_facts facts;
  if (!strchr(path, '/') || !elf_file_read(path, &facts)) return;
  if (facts.defines_malloc) {
    finding(NOTE, "%s is another malloc, which only the preloaded library replaces", path);
  }
  examine(path, told);
}

static const char *fix_for(const char *obstacle) {
  static const char *const fixes[][2] = {
      {"statically", "link it dynamically; a Go program also needs cgo to call malloc at all"},
      {"own malloc", "build it with the system's allocator"},
      {"would ignore", "run it as its owner, or link it with -loscar"},
      {"can't be read", "run oscar doctor as a user who can read it"}};
  for (size_t i = 0; i < COUNT_OF(fixes); i++) {
    if (strstr(obstacle, fixes[i][0])) return fixes[i][1];
  }
  return "build it for x86-64 and glibc";
}

void check_program(const char *path) {
  char *executable = program_executable(path);
  if (strcmp(path, executable) != 0) finding(NOTE, "%s is a script for %s", path, executable);
  struct elf_facts facts;
  const char *obstacle = obstacle_in(executable, &facts);
  if (obstacle) {
    finding(PROBLEM, "%s %s", executable, obstacle);
    finding(FIX, "%s", fix_for(obstacle));
  } else {
    finding(OK, "%s can be protected", executable);
  }
  struct marks told = {0};
  examine(executable, &told);
  if (!obstacle) libraries_each(executable, examine_library, &told);
  if (!memchr(told.pools, true, sizeof told.pools)) {
    finding(OK, "no known pool in it or its libraries; plug-ins that it loads later were not read");
  }
  free(executable);
}
