#include "shadow/quota.h"

#include <sys/resource.h>

#include "base/os.h"
#include "report/counters.h"
#include "report/report.h"

enum {
  DEFAULT_MAPPING_LIMIT = 65530,
  FEW_MAPPINGS = 256, /* below this, the limit is not worth the time that reading it takes */
  ADDRESS_SHARE = 4,
  HELD_BACK = 12,
  REFUSALS = 4096
};

static _Atomic size_t mapping_limit, address_limit = SIZE_MAX, aliased;

size_t quota_mapping_limit(void) {
  if (RELAXED_LOAD(mapping_limit)) return RELAXED_LOAD(mapping_limit);
  char digits[16] = {0};
  size_t limit = 0;
  long file = os_open("/proc/sys/vm/max_map_count");
  if (file >= 0) {
    long length = OS_TRY(SYS_read, file, digits, sizeof digits);
    for (long i = 0; i < length && digits[i] >= '0' && digits[i] <= '9'; i++) {
      limit = limit * 10 + (size_t)(digits[i] - '0');
    }
    os_close(file);
  }
  mapping_limit = limit ? limit : DEFAULT_MAPPING_LIMIT;
  return mapping_limit;
}

static bool mappings_below(size_t sixteenths) {
  size_t taken = RELAXED_LOAD(counters.mappings);
  return taken < FEW_MAPPINGS || taken < quota_mapping_limit() / 16 * sixteenths;
}

static size_t read_address_limit(void) {
  size_t limit = os_limit(RLIMIT_AS, RELAXED_LOAD(address_limit));
  RELAXED_STORE(address_limit, limit);
  return limit;
}

long quota_check(size_t aliased_bytes) {
  if (!mappings_below(6)) return -EMFILE;
  /* The program, or another, may change the limit at any time. */
  if (aliased_bytes && aliased + aliased_bytes > read_address_limit() / ADDRESS_SHARE)
    return -EDQUOT;
  return 0;
}

/* The program may have taken more than its share, and then splitting would use up the last
 * mappings, which the quarantine needs. So splits go on only while some are held back. */
static _Atomic uintptr_t held_back;
static _Atomic int refusals_left;

static bool hold_back(void) {
  if (refusals_left > 0 && refusals_left-- > 0) return false;
  uintptr_t start = (uintptr_t)os_map_anywhere(HELD_BACK * PAGE), none = 0;
  size_t page = 1;
  while (start && page < HELD_BACK && os_protect(start + page * PAGE, PAGE, PROT_NONE)) page += 2;
  if (page >= HELD_BACK && atomic_compare_exchange_strong(&held_back, &none, start)) return true;
  if (start && !os_try_unmap(start, HELD_BACK * PAGE)) quota_count(1, 0);
  if (!none) refusals_left = REFUSALS;
  return none;
}

bool quota_allows_split(void) {
  return mappings_below(7) && (RELAXED_LOAD(held_back) || hold_back());
}

void quota_note_exhausted(void) {
  refusals_left = REFUSALS;
  uintptr_t start = atomic_exchange(&held_back, 0);
  if (start && !os_try_unmap(start, HELD_BACK * PAGE)) held_back = start;
}

bool quota_is_tight(void) {
  return !mappings_below(3);
}

void quota_count(long mappings, long aliased_bytes) {
  if (mappings) counters.mappings += (uint64_t)mappings;
  if (aliased_bytes) aliased += (size_t)aliased_bytes;
}

size_t quota_pad_address_limit(size_t limit) {
  size_t taken = aliased;
  return taken > limit / 2 ? limit + taken : limit;
}

void quota_read_limits(void) {
  quota_mapping_limit();
  read_address_limit();
}

enum notice quota_explain(long error) {
  /* Private memory alone never makes quota_check look. */
  static _Atomic bool has_looked;
  if (error == -ENOMEM && !atomic_exchange(&has_looked, true)) read_address_limit();
  bool limited = RELAXED_LOAD(address_limit) != SIZE_MAX;
  enum notice notice = NOTICE_REFUSED;
  if (error == -E2BIG) {
    notice = NOTICE_RSS;
  } else if (error == -EDQUOT || (error == -ENOMEM && limited)) {
    notice = NOTICE_ADDRESS_LIMIT;
  } else if (error == -EMFILE || error == -ENOMEM) {
    notice = NOTICE_MAPPINGS;
  } else if (error == -ENOSPC || error == -EEXIST) {
    notice = NOTICE_RANGE_USED_UP;
  }
  report_notice(notice);
  return notice;
}
