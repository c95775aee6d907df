#include "support/harness.h"

std::vector<Case> Cases() {
  const Ending traps = UseAfterFree("read", 0, 48);
  return {
      {"batch revoked_by_count 16384", kBatch, OldUseAfterFree(48)},
      {"batch revoked_by_count 100", kBatch, traps, "batch_count=100"},
      {"batch revoked_by_count 1", kBatch, traps, "batch_count=1"},
      {"batch revoked_by_count 100", kBatch, traps, "batch_count=100 backend=unmap"},
      {"batch revoked_by_bytes 2097152 10000", kBatch, OldUseAfterFree(10000)},
      {"batch revoked_by_bytes 65536 1000", kBatch, OldUseAfterFree(1000), "batch_bytes=64K"},
      {"batch own_bytes", kBatch},
      {"batch closed_at_fork", kBatch, traps},
      {"batch other_thread_closed_at_fork", kBatch, traps},
      {"batch closed_at_thread_exit", kBatch, traps},
      {"batch foreign_object_closed_at_thread_exit", kBatch, traps},
  };
}
