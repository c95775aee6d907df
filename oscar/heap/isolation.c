#include "heap/isolation.h"

#include "base/os.h"

int isolation_key;
static bool (*library_keeps)(uintptr_t site);

const char *isolation_start(bool (*keeps)(uintptr_t site)) {
  if (!arch_detect().protection_keys) {
    return "isolate=1 needs memory protection keys, which this CPU or kernel does not offer";
  }
  long key = OS_TRY(SYS_pkey_alloc, 0, PKEY_DISABLE_ACCESS);
  if (key == -ENOSPC) return "isolate=1 needs a memory protection key, and none is left";
  if (key < 0) return "isolate=1 needs a memory protection key, but pkey_alloc was refused";
  isolation_key = (int)key;
  library_keeps = keeps;
  return NULL;
}

bool isolation_covers(uintptr_t site) {
  return isolation_key && !library_keeps(site);
}

long isolation_apply(uintptr_t start, size_t bytes) {
  return OS_TRY(SYS_pkey_mprotect, start, bytes, PROT_READ | PROT_WRITE, isolation_key);
}
