/* Safe blocks: regions of code, such as a parser, whose heap objects always trap.
 *
 * An object allocated inside a block has a shadow in every mode, and faults from the moment it is
 * freed, wherever that happens. It may leave the block, and keeps its protection through realloc.
 * Blocks nest, and belong to one thread. A new thread and a signal handler start outside any.
 *
 * The program needs no link change, and runs as usual without Oscar. Everything here keeps errno,
 * except where noted, and may be used in a signal handler. */
#ifndef OSCAR_SAFE_BLOCK_H
#define OSCAR_SAFE_BLOCK_H

#include <stdlib.h>
#include <string.h>

/* An exit with no block to leave aborts the process with a report. */
#define OSCAR_SAFE_BLOCK_ENTER() ((void)oscar_block_call_(OSCAR_BLOCK_ENTER_, 0))
#define OSCAR_SAFE_BLOCK_EXIT() ((void)oscar_block_call_(OSCAR_BLOCK_EXIT_, 0))

/* What the statement allocates is treated as outside any block, unless it enters one itself. It can
 * still reach isolated objects. It may be left by return, goto, break or a C++ exception. */
#define OSCAR_EXEMPT(...) OSCAR_EXEMPT_AS_(OSCAR_JOIN_(oscar_exempt_, __COUNTER__), __VA_ARGS__)

/* A jump neither enters nor leaves a block. Save the state before setjmp, and restore it where the
 * jump lands. */
typedef unsigned long oscar_safe_block_state;
#define OSCAR_SAFE_BLOCK_SAVE() oscar_block_call_(OSCAR_BLOCK_SAVE_, 0)
#define OSCAR_SAFE_BLOCK_RESTORE(state) ((void)oscar_block_call_(OSCAR_BLOCK_RESTORE_, state))

/* ---- Names that end in an underscore are not for direct use ---- */

enum {
  OSCAR_BLOCK_ENTER_,
  OSCAR_BLOCK_EXIT_,
  OSCAR_BLOCK_EXEMPT_,
  OSCAR_BLOCK_SAVE_,
  OSCAR_BLOCK_RESTORE_
};

/* In a program that is not position-independent, the linker would make a weak function's address
 * null for good. A slot in the global offset table is left to the loader. */
static __inline__ oscar_safe_block_state oscar_block_call_(int step, oscar_safe_block_state state) {
  oscar_safe_block_state (*call)(int, oscar_safe_block_state);
  __asm__(
      ".weak oscar_safe_block\n\t"
      "{movq oscar_safe_block@GOTPCREL(%%rip), %0|mov %0, QWORD PTR oscar_safe_block@GOTPCREL[rip]}"
      : "=r"(call));
  return call ? call(step, state) : 0;
}

static __inline__ void oscar_exempt_end_(const oscar_safe_block_state *state) {
  OSCAR_SAFE_BLOCK_RESTORE(*state);
}

#define OSCAR_PASTE_(a, b) a##b
#define OSCAR_JOIN_(a, b) OSCAR_PASTE_(a, b)
#define OSCAR_EXEMPT_AS_(saved, ...)                                  \
  __extension__({                                                     \
    const oscar_safe_block_state saved                                \
        __attribute__((__cleanup__(oscar_exempt_end_), __unused__)) = \
            oscar_block_call_(OSCAR_BLOCK_EXEMPT_, 0);                \
    { __VA_ARGS__; }                                                  \
    (void)0;                                                          \
  })

/* ---- Copying out ---- */

/* Copies `size` bytes to a new object that belongs to no block, and so is never isolated. Call it
 * inside or outside a block, and free the copy as usual. Returns NULL with errno set to ENOMEM. */
static __inline__ void *oscar_copy_out(const void *object, size_t size) {
  void *copy;
  OSCAR_SAFE_BLOCK_ENTER();
  OSCAR_EXEMPT(copy = malloc(size));
  if (copy && size) memcpy(copy, object, size);
  OSCAR_SAFE_BLOCK_EXIT();
  return copy;
}

#if defined __cplusplus && __cplusplus >= 201103L
extern "C++" {
namespace oscar {

/* A block that lasts until the end of its scope, however that is left. */
class safe_block {
 public:
  safe_block() noexcept {
    OSCAR_SAFE_BLOCK_ENTER();
  }
  ~safe_block() {
    OSCAR_SAFE_BLOCK_EXIT();
  }
  safe_block(const safe_block &) = delete;
  safe_block &operator=(const safe_block &) = delete;
};

} /* namespace oscar */
}
#endif

#endif
