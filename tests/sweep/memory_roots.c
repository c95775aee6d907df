/* Places in memory where a program may keep a pointer. */
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support/memory.h"
#include "support/plugin.h"
#include "support/tasks.h"
#include "sweep/victim.h"

enum { READ_WRITE = PROT_READ | PROT_WRITE };

static void hold_in(void *volatile *cell, void (*body)(void)) {
  plant(cell);
  body();
  *cell = NULL;
}

static void hold_in_page(void *page, int protection, void (*body)(void)) {
  plant(page);
  CHECK_EQ(mprotect(page, PAGE, protection), 0);
  body();
  CHECK_EQ(mprotect(page, PAGE, READ_WRITE), 0);
  *(void *volatile *)page = NULL;
}

static void *volatile *last_cell(void *memory, size_t size) {
  return (void *volatile *)((char *)memory + size) - 1;
}

static void *cleared(size_t size) {
  return filled(size, 0);
}

static void *private_pages(size_t size) {
  return map_pages(size, READ_WRITE, MAP_PRIVATE);
}

static void *file_pages(int flags) {
  /* Only the first page has file behind it: reading the second raises SIGBUS. */
  const int file = memfd_create("root", 0);
  CHECK(file >= 0 && ftruncate(file, PAGE) == 0);
  void *pages = mmap(NULL, 2 * PAGE, READ_WRITE, flags, file, 0);
  CHECK(pages != MAP_FAILED && close(file) == 0);
  return pages;
}

static void *moved_pages(void) {
  void *pages = mremap(private_pages(PAGE), PAGE, 4 * MIB, MREMAP_MAYMOVE);
  CHECK(pages != MAP_FAILED);
  return pages;
}

static void *unseen_page(void) {
  const long page = raw_syscall(SYS_mmap, 0, PAGE, READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS);
  CHECK(page > 0);
  return (void *)page;
}

static void *break_page(void) {
  void *page = sbrk(PAGE);
  CHECK((intptr_t)page != -1);
  return page;
}

static void *system_v_page(void) {
  const int segment = shmget(IPC_PRIVATE, PAGE, 0600);
  CHECK(segment >= 0);
  void *page = shmat(segment, NULL, 0);
  CHECK(shmctl(segment, IPC_RMID, NULL) == 0 && (intptr_t)page != -1);
  return page;
}

/* The plug-in is loaded before the subject enters its jail. */
static const struct plugin *library(void) {
  return plugin_of(dlopen(PLUGIN, RTLD_NOW | RTLD_NOLOAD));
}

static void *volatile global;
static __thread void *volatile per_thread;

#define CELLS(X)                                                            \
  X(global, &global)                                                        \
  X(library_global, library()->global_cell())                               \
  X(static_tls, &per_thread)                                                \
  X(dynamic_tls, library()->thread_cell())                                  \
  X(stack, &(void *volatile){NULL})                                         \
  X(small_object, last_cell(cleared(200), 200))                             \
  X(middling_object, last_cell(cleared(50000), 50000))                      \
  X(large_object, last_cell(cleared(3 * MIB), 3 * MIB))                     \
  X(private_mapping, last_cell(private_pages(MIB), MIB))                    \
  X(shared_mapping, last_cell(map_pages(MIB, READ_WRITE, MAP_SHARED), MIB)) \
  X(private_file, file_pages(MAP_PRIVATE))                                  \
  X(shared_file, file_pages(MAP_SHARED))                                    \
  X(moved_mapping, last_cell(moved_pages(), 4 * MIB))                       \
  X(unseen_mapping, unseen_page())                                          \
  X(system_v, system_v_page())                                              \
  X(brk, break_page())

#define DEFINE(name, cell)                    \
  static void in_##name(void (*body)(void)) { \
    hold_in(cell, body);                      \
  }
CELLS(DEFINE)

static void in_read_only_mapping(void (*body)(void)) {
  hold_in_page(private_pages(PAGE), PROT_READ, body);
}

static void in_inaccessible_mapping(void (*body)(void)) {
  hold_in_page(private_pages(PAGE), PROT_NONE, body);
}

static void in_inaccessible_object(void (*body)(void)) {
  hold_in_page(aligned_alloc(PAGE, PAGE), PROT_NONE, body);
}

static NOINLINE void free_chain(void) {
  void **inner = cleared(200);
  void **outer = cleared(3000);
  plant(inner);
  *outer = inner;
  global = outer;
  free(inner);
  free(outer);
}

/* A dangling pointer to a freed object, which points to another, which points to the victim. */
static void through_freed_objects(void (*body)(void)) {
  free_chain();
  body();
  global = NULL;
}

static void under_a_coroutine(void (*body)(void)) {
  void *volatile cell = NULL;
  plant(&cell);
  on_heap_stack(body, LARGE);
  cell = NULL;
}

#define ROW(name, cell) {#name, in_##name},
const struct root memory_roots[] = {{"read_only_mapping", in_read_only_mapping},
                                    {"inaccessible_mapping", in_inaccessible_mapping},
                                    {"inaccessible_object", in_inaccessible_object},
                                    {"freed_objects", through_freed_objects},
                                    {"under_a_coroutine", under_a_coroutine},
                                    CELLS(ROW)};
