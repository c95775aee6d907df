/* Every C++ new and delete, under their mangled names.
 *
 * A program may replace only the basic forms and count on the others to call them, so the others go
 * through the dynamic linker here too. Calling the new-handler, throwing and catching are left to
 * the C++ library's own definitions, whose malloc is Oscar's. */
#include <dlfcn.h>

#include "heap/origin.h"
#include "preload/entry.h"

#define NEW "_Znwm"
#define NEW_ARRAY "_Znam"
#define ALIGNED "St11align_val_t"
#define NOTHROW "RKSt9nothrow_t"

typedef void *(*new_function)(size_t, size_t, const void *);

/* With `debug`, if the program has replaced none of the forms that the others call. */
static bool checking;

static void *ask_cxx_library(const char *name, size_t size, size_t second, const void *third) {
  void *function = dlsym(RTLD_NEXT, name);
  /* It may have come with a plug-in, outside the global scope. */
  void *library = function ? NULL : dlopen("libc++.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (!function && !library) library = dlopen("libstdc++.so.6", RTLD_LAZY);
  if (library) function = dlsym(library, name);
  if (!function) os_fatal("operator new failed, and there is no C++ library to say so", 0);
  void *object = ((new_function)function)(size, second, third);
  /* Its trace says malloc. */
  if (checking && region_at((uintptr_t)object)) origin_note((uintptr_t)object, EVENT_ALLOCATED, 0);
  return object;
}

/* While `checking`, each form goes straight to the heap and names its family. */
#define TRY_CHECKED_NEW(family, alignment)                                                  \
  void *checked = UNLIKELY(checking) ? checked_new(size, alignment, CALLER, family) : NULL; \
  if (UNLIKELY(checked)) return checked

#define TRY_CHECKED_DELETE(family, size)          \
  do {                                            \
    if (LIKELY(!checking)) break;                 \
    checked_delete(object, CALLER, family, size); \
    return;                                       \
  } while (0)

static NOINLINE void *checked_new(size_t size, size_t alignment, uintptr_t site,
                                  enum family family) {
  if (!is_power_of_two(alignment)) return NULL;
  return heap_alloc(&(struct request){size, max_size(alignment, GRANULE), false, site, family});
}

static NOINLINE void checked_delete(void *object, uintptr_t site, enum family family, size_t size) {
  if (object) heap_release(object, (struct release){site, family, size});
}

#define DEFINE(result, function, name, ...)          \
  EXPORT result function(__VA_ARGS__) __asm__(name); \
  EXPORT result function(__VA_ARGS__)

DEFINE(void *, new_object, NEW, size_t size) {
  TRY_CHECKED_NEW(FAMILY_NEW, GRANULE);
  void *object = entry_alloc(size, false);
  return LIKELY(object) ? object : ask_cxx_library(NEW, size, 0, NULL);
}

DEFINE(void *, new_aligned, NEW ALIGNED, size_t size, size_t alignment) {
  TRY_CHECKED_NEW(FAMILY_NEW, alignment);
  void *object =
      is_power_of_two(alignment) ? entry_alloc_slowly(size, alignment, false, CALLER) : NULL;
  if (object) return object;
  /* libstdc++ rounds the size up, and a huge one would wrap around to a small one. */
  return ask_cxx_library(NEW ALIGNED, min_size(size, PTRDIFF_MAX), alignment, NULL);
}

DEFINE(void *, new_array, NEW_ARRAY, size_t size) {
  TRY_CHECKED_NEW(FAMILY_NEW_ARRAY, GRANULE);
  return new_object(size);
}

DEFINE(void *, new_array_aligned, NEW_ARRAY ALIGNED, size_t size, size_t alignment) {
  TRY_CHECKED_NEW(FAMILY_NEW_ARRAY, alignment);
  return new_aligned(size, alignment);
}

/* Whether the dynamic linker bound `function` to a definition in this library. */
static bool is_ours(uintptr_t function) {
  extern const char __ehdr_start[] __attribute__((visibility("hidden")));
  extern const char __etext[] __attribute__((visibility("hidden")));
  return function >= (uintptr_t)__ehdr_start && function < (uintptr_t)__etext;
}

INLINE void *new_nothrow(const char *name, bool ours, size_t size, const void *tag) {
  void *object = ours ? entry_alloc(size, false) : NULL;
  return object ? object : ask_cxx_library(name, size, (size_t)tag, NULL);
}

INLINE void *new_aligned_nothrow(const char *name, bool ours, size_t size, size_t alignment,
                                 const void *tag) {
  void *object = ours && is_power_of_two(alignment)
                     ? entry_alloc_slowly(size, alignment, false, CALLER)
                     : NULL;
  return object ? object : ask_cxx_library(name, size, alignment, tag);
}

DEFINE(void *, new_object_nothrow, NEW NOTHROW, size_t size, const void *tag) {
  TRY_CHECKED_NEW(FAMILY_NEW, GRANULE);
  return new_nothrow(NEW NOTHROW, is_ours((uintptr_t)new_object), size, tag);
}

DEFINE(void *, new_array_nothrow, NEW_ARRAY NOTHROW, size_t size, const void *tag) {
  TRY_CHECKED_NEW(FAMILY_NEW_ARRAY, GRANULE);
  bool ours = is_ours((uintptr_t)new_array) && is_ours((uintptr_t)new_object);
  return new_nothrow(NEW_ARRAY NOTHROW, ours, size, tag);
}

DEFINE(void *, new_object_aligned_nothrow, NEW ALIGNED NOTHROW, size_t size, size_t alignment,
       const void *tag) {
  TRY_CHECKED_NEW(FAMILY_NEW, alignment);
  return new_aligned_nothrow(NEW ALIGNED NOTHROW, is_ours((uintptr_t)new_aligned), size, alignment,
                             tag);
}

DEFINE(void *, new_array_aligned_nothrow, NEW_ARRAY ALIGNED NOTHROW, size_t size, size_t alignment,
       const void *tag) {
  TRY_CHECKED_NEW(FAMILY_NEW_ARRAY, alignment);
  bool ours = is_ours((uintptr_t)new_array_aligned) && is_ours((uintptr_t)new_aligned);
  return new_aligned_nothrow(NEW_ARRAY ALIGNED NOTHROW, ours, size, alignment, tag);
}

/* Each family's other forms differ only in trailing arguments, which need no declaring. */
DEFINE(void, delete_object, "_ZdlPv", void *object) {
  TRY_CHECKED_DELETE(FAMILY_NEW, 0);
  entry_free(object);
}
DEFINE(void, delete_sized, "_ZdlPvm", void *object, size_t size) {
  TRY_CHECKED_DELETE(FAMILY_NEW, size);
  delete_object(object);
}
DEFINE(void, delete_nothrow, "_ZdlPv" NOTHROW, void *object) {
  delete_object(object);
}

DEFINE(void, delete_array, "_ZdaPv", void *object) {
  TRY_CHECKED_DELETE(FAMILY_NEW_ARRAY, 0);
  delete_object(object);
}
DEFINE(void, delete_array_sized, "_ZdaPvm", void *object) {
  delete_array(object);
}
ALIAS(_ZdaPvRKSt9nothrow_t, _ZdaPvm);

DEFINE(void, delete_aligned, "_ZdlPv" ALIGNED, void *object, size_t alignment) {
  TRY_CHECKED_DELETE(FAMILY_NEW, 0);
  (void)alignment;
  entry_free(object);
}
DEFINE(void, delete_aligned_nothrow, "_ZdlPv" ALIGNED NOTHROW, void *object, size_t alignment) {
  delete_aligned(object, alignment);
}
DEFINE(void, delete_aligned_sized, "_ZdlPvm" ALIGNED, void *object, size_t size, size_t alignment) {
  TRY_CHECKED_DELETE(FAMILY_NEW, size);
  delete_aligned(object, alignment);
}

DEFINE(void, delete_array_aligned, "_ZdaPv" ALIGNED, void *object, size_t alignment) {
  TRY_CHECKED_DELETE(FAMILY_NEW_ARRAY, 0);
  delete_aligned(object, alignment);
}
DEFINE(void, delete_array_aligned_nothrow, "_ZdaPv" ALIGNED NOTHROW, void *object,
       size_t alignment) {
  delete_array_aligned(object, alignment);
}
DEFINE(void, delete_array_aligned_sized, "_ZdaPvm" ALIGNED, void *object, size_t size,
       size_t alignment) {
  (void)size;
  delete_array_aligned(object, alignment);
}

__attribute__((constructor)) static void choose_checking(void) {
  heap_start();
  const uintptr_t forms[] = {(uintptr_t)new_object,     (uintptr_t)new_array,
                             (uintptr_t)new_aligned,    (uintptr_t)new_array_aligned,
                             (uintptr_t)delete_object,  (uintptr_t)delete_array,
                             (uintptr_t)delete_aligned, (uintptr_t)delete_array_aligned,
                             (uintptr_t)delete_sized};
  checking = oscar_options.debug;
  for (size_t i = 0; i < COUNT_OF(forms); i++) checking &= is_ours(forms[i]);
}
