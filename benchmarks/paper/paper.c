/* A baseline: the design of the Oscar paper (Dang, Maniatis and Wagner, USENIX Security 2017),
 * which gives every object a mapping of its own. It sits on a LIFO size-class heap, the cheapest
 * that it could have. Like the paper's prototype it has one lock, and needs vm.max_map_count raised
 * to pass 65,530 objects. It does not support fork.
 *
 * STAGE says how much of the design is present, and OPTIMISATIONS which of the paper's three. */
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Each stage includes those before it. */
enum {
  HEAP,   /* the plain heap */
  SHARED, /* on MAP_SHARED arenas */
  PADDED, /* with a word in each object for its other address */
  MADE,   /* shadows are made and revoked, but the program gets canonical addresses */
  USED,   /* the program gets the shadows */
};

enum {
  HIGH_WATER = 1,    /* shadows come from a rising mark, so dead ones can be unmapped */
  REFRESH = 2,       /* free moves a shadow to the mark, ready for the slot's next object */
  PRIVATE_LARGE = 4, /* large objects are private mappings with no second address */
};

#define HAS(optimisation) (((OPTIMISATIONS) & (optimisation)) != 0)
_Static_assert(HAS(HIGH_WATER) || !HAS(REFRESH | PRIVATE_LARGE), "these two rely on the mark");

enum {
  PAGE = 4096,
  ALIGNMENT = 16,
  FINE_LIMIT = 1024, /* up to here, slot sizes step by ALIGNMENT */
  LARGE = 128 << 10, /* from here, a slot is a mapping of its own */
  ARENA = 64 << 20,
  HEADER = STAGE >= PADDED ? 16 : 8,
  ALIGNED_TAG = 1,
};

/* The words before an object. Below PADDED, `twin` does not exist. */
struct header {
  char *twin;  /* the object's shadow if the program holds its canonical address, and vice versa */
  size_t slot; /* bytes, header included; or ALIGNED_TAG plus the distance from the real object */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char *mark = (char *)0x200000000000;
static char *arena;
static size_t arena_left;
static char *free_lists[LARGE / ALIGNMENT + 1]; /* by slot size, linked through the objects */

static _Noreturn void die(const char *message) {
  _exit(write(STDERR_FILENO, message, strlen(message)) < 0 ? 2 : 1);
}

static void refuse_fork(void) {
  die("paper: fork is not supported\n");
}

__attribute__((constructor)) static void start(void) {
  if (pthread_atfork(refuse_fork, NULL, NULL) != 0) die("paper: pthread_atfork failed\n");
}

static char *mapped(void *result) {
  if (result == MAP_FAILED) die("paper: out of mappings or memory; see vm.max_map_count\n");
  return result;
}

static size_t round_up(size_t value, size_t step) {
  return (value + step - 1) & ~(step - 1);
}

static struct header *header_of(void *object) {
  return (struct header *)object - 1;
}

/* The whole pages that hold a slot. */
struct pages {
  char *start;
  size_t bytes;
  size_t object_offset;
};

static struct pages pages_of(char *object, size_t slot) {
  size_t lead = (uintptr_t)(object - HEADER) % PAGE;
  return (struct pages){object - HEADER - lead, round_up(lead + slot, PAGE), lead + HEADER};
}

static void unmap(struct pages pages) {
  if (munmap(pages.start, pages.bytes) != 0) mapped(MAP_FAILED);
}

static char *advance_mark(size_t bytes) {
  mark += bytes;
  return mark - bytes;
}

/* Moves the first `moved` bytes of `pages` to a new address. With 0, aliases them there instead. */
static char *remap(struct pages pages, size_t moved) {
  void *to = HAS(HIGH_WATER) ? advance_mark(pages.bytes) : NULL;
  int flags = MREMAP_MAYMOVE | (HAS(HIGH_WATER) ? MREMAP_FIXED : 0);
  return mapped(mremap(pages.start, moved, pages.bytes, flags, to)) + pages.object_offset;
}

static void revoke_shadow(struct pages pages) {
  if (HAS(HIGH_WATER)) {
    unmap(pages);
  } else { /* The kernel would hand out an unmapped address again. */
    mapped(
        mmap(pages.start, pages.bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0));
  }
}

/* Returns the address that the program gets. */
static char *pair_up(char *canonical, char *shadow) {
  char *object = STAGE == USED ? shadow : canonical;
  header_of(object)->twin = STAGE == USED ? canonical : shadow;
  return object;
}

static char *map_canonical(size_t bytes) {
  int sharing = STAGE >= SHARED ? MAP_SHARED : MAP_PRIVATE;
  return mapped(mmap(NULL, bytes, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0));
}

/* Eight classes to each doubling above FINE_LIMIT. */
static size_t slot_for(size_t size) {
  size_t bytes = size + HEADER + (size == 0);
  size_t step = bytes <= FINE_LIMIT ? ALIGNMENT : ((size_t)1 << (63 - __builtin_clzl(bytes))) / 8;
  return round_up(bytes, step);
}

static char *carve(size_t slot) {
  if (slot >= LARGE) return map_canonical(slot + ALIGNMENT - HEADER) + ALIGNMENT;
  if (arena_left < slot) {
    arena = map_canonical(ARENA) + ALIGNMENT;
    arena_left = ARENA - ALIGNMENT;
  }
  arena += slot;
  arena_left -= slot;
  return arena - slot;
}

static char *take(size_t slot) {
  if (slot >= LARGE && HAS(PRIVATE_LARGE)) {
    size_t bytes = round_up(slot + ALIGNMENT - HEADER, PAGE);
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED;
    return mapped(mmap(advance_mark(bytes), bytes, PROT_READ | PROT_WRITE, flags, -1, 0)) +
           ALIGNMENT;
  }
  char *object = slot < LARGE ? free_lists[slot / ALIGNMENT] : NULL;
  if (object != NULL) {
    free_lists[slot / ALIGNMENT] = *(char **)object;
    if (HAS(REFRESH)) return object;
  } else {
    object = carve(slot);
  }
  return STAGE >= MADE ? pair_up(object, remap(pages_of(object, slot), 0)) : object;
}

static void give(char *object) {
  size_t slot = header_of(object)->slot;
  bool large = slot >= LARGE;
  if (STAGE >= MADE && !(large && HAS(PRIVATE_LARGE))) {
    char *canonical = STAGE == USED ? header_of(object)->twin : object;
    struct pages shadow = pages_of(STAGE == USED ? object : header_of(object)->twin, slot);
    if (HAS(REFRESH) && !large) {
      object = pair_up(canonical, remap(shadow, shadow.bytes));
    } else {
      revoke_shadow(shadow);
      object = canonical;
    }
  }
  if (large) {
    unmap(pages_of(object, slot));
  } else {
    *(char **)object = free_lists[slot / ALIGNMENT];
    free_lists[slot / ALIGNMENT] = object;
  }
}

/* How far memalign moved `object` into the real one. */
static size_t shift_of(void *object) {
  size_t word = header_of(object)->slot;
  return word & ALIGNED_TAG ? word - ALIGNED_TAG : 0;
}

static bool too_large(size_t size) {
  if (size <= PTRDIFF_MAX / 2) return false;
  errno = ENOMEM;
  return true;
}

static void *allocate(size_t size) {
  if (too_large(size)) return NULL;
  size_t slot = slot_for(size);
  pthread_mutex_lock(&lock);
  char *object = take(slot);
  pthread_mutex_unlock(&lock);
  header_of(object)->slot = slot;
  return object;
}

void *malloc(size_t size) {
  return allocate(size);
}

void free(void *object) {
  if (object == NULL) return;
  pthread_mutex_lock(&lock);
  give((char *)object - shift_of(object));
  pthread_mutex_unlock(&lock);
}

size_t malloc_usable_size(void *object) {
  if (object == NULL) return 0;
  size_t shift = shift_of(object);
  return header_of((char *)object - shift)->slot - HEADER - shift;
}

void *calloc(size_t count, size_t each) {
  size_t size;
  if (__builtin_mul_overflow(count, each, &size)) size = SIZE_MAX;
  void *object = allocate(size);
  if (object != NULL && header_of(object)->slot < LARGE) memset(object, 0, size);
  return object;
}

static void *grow_private(char *object, size_t slot) {
  size_t old_bytes = pages_of(object, header_of(object)->slot).bytes;
  pthread_mutex_lock(&lock);
  char *grown = remap(pages_of(object, slot), old_bytes);
  pthread_mutex_unlock(&lock);
  header_of(grown)->slot = slot;
  return grown;
}

void *realloc(void *object, size_t size) {
  if (object == NULL) return allocate(size);
  if (too_large(size)) return NULL;
  size_t usable = malloc_usable_size(object);
  if (size <= usable && size >= usable / 2) return object;
  /* Headroom saves a buffer that grows by small steps from paying for a shadow at each. */
  if (size > usable && size < usable + usable / 4) size = usable + usable / 4;
  if (HAS(PRIVATE_LARGE) && usable >= LARGE && size > usable && shift_of(object) == 0) {
    return grow_private(object, slot_for(size));
  }
  void *moved = allocate(size);
  if (moved == NULL) return NULL;
  memcpy(moved, object, size < usable ? size : usable);
  free(object);
  return moved;
}

void *memalign(size_t alignment, size_t size) {
  if (alignment <= ALIGNMENT) return allocate(size);
  if (too_large(size) || too_large(alignment)) return NULL;
  char *object = allocate(size + alignment);
  if (object == NULL) return NULL;
  size_t shift = -(uintptr_t)object & (alignment - 1);
  if (shift != 0) header_of(object + shift)->slot = shift + ALIGNED_TAG;
  return object + shift;
}

void *aligned_alloc(size_t alignment, size_t size) {
  return memalign(alignment, size);
}

void *valloc(size_t size) {
  return memalign(PAGE, size);
}

int posix_memalign(void **result, size_t alignment, size_t size) {
  *result = memalign(alignment, size);
  return *result == NULL ? ENOMEM : 0;
}
