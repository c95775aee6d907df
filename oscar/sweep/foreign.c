#include "sweep/foreign.h"

#include "base/os.h"
#include "map/ledger.h"
#include "sweep/pagemap.h"
#include "sweep/scan.h"
#include "sweep/workers.h"

/* Without the page map, reading more than this costs too much time and too many page tables. */
#define BLIND_MAX (64 * GIB)
#define SMALL (64 * KIB) /* quicker to read than to ask about */

enum { SHARED_DISCOUNT = 8 };

static bool incomplete;
static size_t scanned;
static uint32_t key_rights;

void foreign_begin(void) {
  incomplete = false;
  scanned = 0;
  pagemap_open();
  if (scan_features().protection_keys) key_rights = arch_swap_key_rights(0);
}

bool foreign_end(void) {
  if (scan_features().protection_keys) arch_swap_key_rights(key_rights);
  pagemap_close();
  return !incomplete;
}

void foreign_give_up(void) {
  incomplete = true;
}

bool foreign_saw_all(void) {
  return !incomplete;
}

size_t foreign_bytes(void) {
  return scanned;
}

/* One call checks a whole range, where the kernel and the sandbox allow it. */
static bool all_readable(uintptr_t start, uintptr_t end) {
  start = align_down(start, PAGE);
  return os_advise(start, end - start, ADVICE_POPULATE_READ);
}

static uintptr_t run_end(uintptr_t start, uintptr_t end, bool readable) {
  for (start = align_down(start, PAGE) + PAGE; start < end; start += PAGE) {
    if (os_readable(start) != readable) return start;
  }
  return end;
}

/* Opens protected pages for the length of the scan. Guarded ones stay shut, and hold nothing. */
static void reveal(uintptr_t start, uintptr_t end, int protection) {
  uintptr_t first = align_down(start, PAGE);
  long error = OS_TRY(SYS_mprotect, first, end - first, protection | PROT_READ);
  if (error) {
    /* Unless the pages are gone, which also gives ENOMEM, they are there and can't be seen. */
    incomplete |= error != -ENOMEM || os_advise(first, end - first, MADV_NORMAL);
    return;
  }
  bool whole = all_readable(start, end);
  for (uintptr_t at = start, next; at < end; at = next) {
    bool readable = whole || os_readable(align_down(at, PAGE));
    next = whole ? end : run_end(at, end, readable);
    if (readable) scan_range(at, next);
  }
  scanned += end - start;
  if (!os_protect(first, end - first, protection)) os_fatal("can't restore a protection", 0);
}

static void scan_unreadable(uintptr_t start, uintptr_t end, bool in_memory) {
  for (struct mapping mapping = {.end = start}; start < end; start = mapping.end) {
    if (!ledger_next(&mapping, end)) mapping = (struct mapping){.start = end, .end = end};
    if (in_memory && start < mapping.start) reveal(start, mapping.start, PROT_NONE);
    if (mapping.start == mapping.end) break;
    if (mapping.protection & (PROT_READ | PROT_WRITE)) {
      /* Closed behind libc's back, or else guarded or truncated. */
      if (in_memory && !mapping.shared) reveal(mapping.start, mapping.end, PROT_NONE);
    } else if (mapping.written || in_memory) {
      reveal(mapping.start, mapping.end, mapping.protection);
    }
  }
}

static void scan_pages(uintptr_t start, uintptr_t end, bool in_memory) {
  if (!in_memory && end - start > BLIND_MAX) incomplete = true;
  if (incomplete) return;
  bool whole = all_readable(start, end);
  for (uintptr_t next; start < end; start = next) {
    bool readable = whole || os_readable(align_down(start, PAGE));
    next = whole ? end : run_end(start, end, readable);
    if (readable) {
      workers_scan(start, next);
      scanned += next - start;
    } else {
      scan_unreadable(start, next, in_memory);
    }
  }
}

static void scan(uintptr_t start, uintptr_t end, enum page_choice choice) {
  if (start >= end) return;
  if (end - start <= SMALL) {
    scan_pages(start, end, false);
  } else if (!pagemap_each(align_down(start, PAGE), align_up(end, PAGE), choice, scan_pages)) {
    incomplete = true;
  }
}

void foreign_scan(uintptr_t start, uintptr_t end) {
  scan(start, end, PAGES_WRITTEN);
}

static void scan_open_pages(uintptr_t start, uintptr_t end, bool in_memory) {
  if (!in_memory) {
    scan_pages(start, end, false);
    return;
  }
  workers_scan(start, end);
  scanned += end - start;
}

void foreign_scan_open(uintptr_t start, uintptr_t end) {
  if (!pagemap_each(start, end, PAGES_WRITTEN, scan_open_pages)) incomplete = true;
}

void foreign_scan_whole(uintptr_t start, uintptr_t end) {
  scan_pages(start, end, false);
}

void foreign_scan_shared(uintptr_t start, uintptr_t end) {
  size_t before = scanned;
  scan(start, end, PAGES_WITH_DATA);
  /* Each process that shares it would otherwise let its quarantine grow by a share of all of it. */
  scanned = before + (scanned - before) / SHARED_DISCOUNT;
}
