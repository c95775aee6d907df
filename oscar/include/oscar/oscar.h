/* Asks Oscar about itself. Link with -loscar, or find the calls with dlsym(RTLD_DEFAULT, ...) in a
 * program that must also run without Oscar. All calls are thread-safe. */
#ifndef OSCAR_OSCAR_H
#define OSCAR_OSCAR_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum oscar_protection {
  OSCAR_NOT_LIVE,    /* not inside a live object of Oscar's heap */
  OSCAR_SHADOWED,    /* has a shadow, which free will revoke */
  OSCAR_QUARANTINED, /* has no shadow; free will hold its slot until a sweep finds no pointer */
  OSCAR_UNPROTECTED  /* in the plain heap of mode=blocks or mode=off, which reuses it at once */
};

/* How the object that contains `address` is protected. */
enum oscar_protection oscar_protection_of(const void *address);

/* Sweeps now. Returns 0, or -1 if the sweep could not see everything and released nothing. */
int oscar_sweep(void);

/* Later releases only append to this list. */
#define OSCAR_STATS(X)                                                                 \
  X(allocations)      /* objects handed out */                                         \
  X(shadowed)         /* those of them that had a shadow */                            \
  X(fallbacks)        /* objects quarantined because no shadow could be had */         \
  X(unrevoked)        /* frees whose shadow could not be revoked; the slot was held */ \
  X(live_bytes)       /* usable bytes of live objects */                               \
  X(heap_bytes)       /* bytes of slabs and large objects, aliases not counted */      \
  X(quarantine_bytes) /* bytes freed and not yet released */                           \
  X(mappings)         /* kernel mappings that shadows take */                          \
  X(recycled)         /* pages of dead shadow addresses released for reuse */          \
  X(sweeps)           /* completed sweeps */                                           \
  X(failed_sweeps)    /* sweeps that could not see everything */                       \
  X(failed_frees)     /* freed objects that the last sweep still found pointers to */  \
  X(pause_total_us)   /* time for which sweeps stopped the program */                  \
  X(pause_max_us)     /* the longest of those pauses */                                \
  X(frees)            /* objects freed */                                              \
  X(no_mappings)      /* fallbacks for want of mappings */                             \
  X(no_address_space) /* fallbacks because of RLIMIT_AS */                             \
  X(no_shadow_range)  /* fallbacks because shadow_range was used up */                 \
  X(shadows_refused)  /* fallbacks because of a sandbox or a locked-memory limit */    \
  X(shared_bytes)     /* the part of heap_bytes that is shared memory */               \
  X(over_rss_limit)   /* fallbacks because of rss_limit */                             \
  X(reports)          /* reports given, which on_error=continue outlives */

struct oscar_stats {
#define OSCAR_STATS_FIELD(name) uint64_t name;
  OSCAR_STATS(OSCAR_STATS_FIELD)
#undef OSCAR_STATS_FIELD
};

/* Fills the first `size` bytes of `stats`; pass sizeof *stats. */
void oscar_get_stats(struct oscar_stats *stats, size_t size);

#ifdef __cplusplus
}
#endif

#endif
