#include "sweep/roots.h"

#include <link.h>
#include <string.h>
#include <sys/auxv.h>

#include "base/layout.h"
#include "base/os.h"
#include "map/ledger.h"
#include "sweep/foreign.h"
#include "sweep/pagemap.h"
#include "threads/registry.h"

static uintptr_t first_break;

void roots_start(void) {
  first_break = (uintptr_t)OS_TRY(SYS_brk, 0);
}

static void scan_break(void) {
  long now = OS_TRY(SYS_brk, 0);
  /* A program that may not ask for its break can't move it either. */
  static uintptr_t last_break;
  if (!os_failed(now)) last_break = (uintptr_t)now;
  if (!os_failed((long)first_break)) foreign_scan(first_break, last_break);
}

static void scan_segments(const ElfW(Phdr) * headers, size_t count, uintptr_t bias) {
  for (size_t i = 0; i < count; i++) {
    if (headers[i].p_type != PT_LOAD || !(headers[i].p_flags & PF_W)) continue;
    foreign_scan(bias + headers[i].p_vaddr, bias + headers[i].p_vaddr + headers[i].p_memsz);
  }
}

/* dl_iterate_phdr takes a lock that a stopped thread may hold, so read the debugger's list. */
static void scan_globals(void) {
  if (_r_debug.r_state != RT_CONSISTENT) {
    foreign_give_up();
    return;
  }
  const struct link_map *object = _r_debug.r_map;
  scan_segments((const ElfW(Phdr) *)getauxval(AT_PHDR), getauxval(AT_PHNUM), object->l_addr);
  while ((object = object->l_next)) {
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)object->l_addr;
    if (!os_readable(object->l_addr) || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        !os_readable(object->l_addr + header->e_phoff)) {
      foreign_give_up();
      return;
    }
    scan_segments((const ElfW(Phdr) *)(object->l_addr + header->e_phoff), header->e_phnum,
                  object->l_addr);
  }
}

/* Whole stacks: a thread may be on a coroutine or signal stack that lies within its own. */
static void scan_threads(void) {
  for (struct thread thread = {0}; registry_next(&thread);) {
    struct span stack = thread_stack(thread), storage = thread_storage(thread);
    if (!stack.start) foreign_give_up();
    if (stack.start) foreign_scan(stack.start, stack.end);
    if (storage.start < stack.start || storage.end > stack.end)
      foreign_scan(storage.start, storage.end);
  }
}

static void scan_mappings(bool private_too) {
  for (struct mapping mapping = {0}; ledger_next(&mapping, UINTPTR_MAX);) {
    if (!mapping.written || mapping.device) continue;
    if (layout_overlaps(mapping.start, mapping.end - mapping.start)) continue;
    if (mapping.shared) {
      foreign_scan_shared(mapping.start, mapping.end);
    } else if (private_too) {
      foreign_scan(mapping.start, mapping.end);
    }
  }
  if (!ledger_is_complete()) foreign_give_up();
}

void roots_scan(void) {
  /* The kernel knows every private page that was written, however it came to be mapped. */
  bool ask_kernel = pagemap_can_search();
  if (ask_kernel) {
    foreign_scan(0, layout_base());
    foreign_scan(layout_base() + LAYOUT_BYTES, ARCH_ADDRESS_END);
  } else {
    scan_globals();
    scan_threads();
    scan_break();
  }
  scan_mappings(!ask_kernel);
}
