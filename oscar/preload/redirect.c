#include "preload/redirect.h"

#include <fcntl.h>
#include <string.h>

#include "base/os.h"
#include "preload/symbols.h"

struct patch {
  uintptr_t at, first_page;
  size_t page_bytes;
  unsigned char code[ARCH_JUMP_BYTES];
};

static bool by_unprotecting(const struct patch *patch) {
  if (!os_protect(patch->first_page, patch->page_bytes, PROT_READ | PROT_WRITE | PROT_EXEC))
    return false;
  memcpy((void *)patch->at, patch->code, sizeof patch->code);
  if (!os_protect(patch->first_page, patch->page_bytes, PROT_READ | PROT_EXEC)) {
    os_fatal("can't protect libc's code again", 0);
  }
  return true;
}

static bool write_at(long file, const void *data, size_t bytes, size_t offset) {
  return OS_TRY(SYS_pwrite64, file, data, bytes, offset) == (long)bytes;
}

/* MemoryDenyWriteExecute forbids the first way. Debuggers set their breakpoints like this. */
static bool by_proc(const struct patch *patch) {
  long file = OS_TRY(SYS_openat, AT_FDCWD, "/proc/self/mem", O_WRONLY | O_CLOEXEC);
  if (file < 0) return false;
  bool written = write_at(file, patch->code, sizeof patch->code, patch->at);
  os_close(file);
  return written;
}

static bool by_mapping_a_copy(const struct patch *patch) {
  long file = OS_TRY(SYS_memfd_create, "oscar", MFD_CLOEXEC);
  if (file < 0) return false;
  bool mapped = write_at(file, (const void *)patch->first_page, patch->page_bytes, 0) &&
                write_at(file, patch->code, sizeof patch->code, patch->at - patch->first_page) &&
                !os_failed(OS_TRY(SYS_mmap, patch->first_page, patch->page_bytes,
                                  PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, file));
  os_close(file);
  return mapped;
}

bool redirect(const char *name, uintptr_t target) {
  uintptr_t function = (uintptr_t)symbol_in_libc(name);
  if (!function) return false;
  struct patch patch = {.at = function, .first_page = align_down(function, PAGE)};
  patch.page_bytes = align_up(function + sizeof patch.code, PAGE) - patch.first_page;
  arch_encode_jump(patch.code, target);
  return by_unprotecting(&patch) || by_proc(&patch) || by_mapping_a_copy(&patch);
}
