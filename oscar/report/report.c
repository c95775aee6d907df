#include "report/report.h"

#include <stdlib.h>

#include "base/arch.h"
#include "report/delivery.h"

static void add_object(struct text *text, struct object object) {
  if (object.state == OBJECT_FORGOTTEN) {
    text_add(text, "a freed object whose history has been dropped");
    return;
  }
  text_add(text, object.state == OBJECT_LIVE ? "a live object of " : "a freed object of ");
  text_add_number(text, object.size);
  text_add(text, " bytes");
}

static void add_distance(struct text *text, uintptr_t address, uintptr_t from, const char *after,
                         struct object object) {
  text_add_number(text, address < from ? from - address : address - from);
  text_add(text, address < from ? " bytes before " : after);
  add_object(text, object);
  text_add(text, " at ");
  text_add_address(text, object.start);
}

static void add_place(struct text *text, uintptr_t address, struct object object) {
  if (object.state == OBJECT_FORGOTTEN) {
    text_add(text, "in ");
    add_object(text, object);
  } else {
    add_distance(text, address, object.start, " bytes into ", object);
  }
}

static void add_range(struct text *text, uintptr_t start, size_t size) {
  text_add_number(text, size);
  text_add(text, " bytes at ");
  text_add_address(text, start);
}

static _Noreturn void finish_and_abort(void) {
  delivery_finish();
  abort();
}

static void finish_or_go_on(struct finding *finding) {
  finding->survived = oscar_options.on_error == ON_ERROR_CONTINUE;
  if (!finding->survived) finish_and_abort();
  delivery_finish();
}

/* ---- Accesses ---- */

static struct finding *begin_access(const char *kind, uintptr_t address, enum access access,
                                    struct object object) {
  struct finding *finding = delivery_begin(kind, address, object);
  finding->access = access;
  text_add(&finding->message, access == ACCESS_WRITE ? "write at " : "read at ");
  text_add_address(&finding->message, address);
  text_add(&finding->message, ", ");
  add_place(&finding->message, address, object);
  return finding;
}

static struct finding *begin_fault(const char *kind, uintptr_t address, struct object object,
                                   const ucontext_t *context) {
  enum access access = arch_context_wrote(context) ? ACCESS_WRITE : ACCESS_READ;
  struct finding *finding = begin_access(kind, address, access, object);
  delivery_capture("accessed", arch_context_pc(context));
  if (!finding->stack.count) finding->stack = (struct stack){1, {arch_context_pc(context)}};
  return finding;
}

void report_use_after_free(uintptr_t address, struct object object, const ucontext_t *context,
                           bool survived) {
  begin_fault("use-after-free", address, object, context)->survived = survived;
  delivery_finish();
}

void report_isolated(uintptr_t address, struct object object, const ucontext_t *context) {
  text_add(&begin_fault("isolated-access", address, object, context)->message,
           ", outside any safe block");
  delivery_finish();
}

void report_dangling_buffer(uintptr_t address, enum access access, struct object object,
                            const char *call) {
  struct finding *finding = begin_access("use-after-free", address, access, object);
  text_add(&finding->message, " (passed to ");
  text_add(&finding->message, call);
  text_add(&finding->message, ")");
  delivery_capture("accessed", 0);
  finish_or_go_on(finding);
}

void report_late_write(uintptr_t address, struct object object) {
  text_add(&begin_access("use-after-free", address, ACCESS_WRITE, object)->message,
           " (found by a sweep)");
  finish_and_abort();
}

void report_overflow(uintptr_t address, size_t bytes, enum access access, struct object object) {
  struct finding *finding = delivery_begin("heap-buffer-overflow", address, object);
  struct text *text = &finding->message;
  finding->access = access;
  if (access == ACCESS_NONE) {
    text_add(text, "pointer to ");
    text_add_address(text, address);
  } else {
    text_add(text, access == ACCESS_WRITE ? "write of " : "read of ");
    add_range(text, address, bytes);
  }
  text_add(text, ", ");
  bool past = address >= object.start + object.size;
  add_distance(text, address, past ? object.start + object.size : object.start,
               past ? " bytes past the end of " : " bytes into ", object);
  delivery_capture("accessed", 0);
  finish_and_abort();
}

/* ---- Calls ---- */

static struct finding *begin_call(const char *kind, uintptr_t address, struct object object,
                                  uintptr_t site) {
  struct finding *finding = delivery_begin(kind, address, object);
  delivery_capture("called", site);
  return finding;
}

static struct finding *begin_bad_free(const char *kind, uintptr_t address, struct object object,
                                      uintptr_t site) {
  struct finding *finding = begin_call(kind, address, object, site);
  text_add_address(&finding->message, address);
  text_add(&finding->message, " is ");
  return finding;
}

static struct finding *begin_bad_release(uintptr_t address, struct object object, bool by_pool,
                                         uintptr_t site) {
  bool wrong_call = object.state == OBJECT_LIVE && object.pooled != by_pool;
  /* Otherwise, a live object at this very address is one that another thread is freeing. */
  bool twice =
      object.state == OBJECT_FORGOTTEN || (object.state && address == object.start && !wrong_call);
  struct finding *finding =
      begin_bad_free(twice ? "double-free" : "invalid-free", address, object, site);
  struct text *text = &finding->message;
  if (twice) {
    add_object(text, object);
  } else if (object.state == OBJECT_NONE || (wrong_call && by_pool)) {
    text_add(text, by_pool ? "not a pool's shadow" : "not a heap object");
  } else if (wrong_call) {
    text_add(text, "a pool's shadow, which only oscar_unshadow may revoke");
  } else {
    add_place(text, address, object);
  }
  return finding;
}

void report_bad_free(uintptr_t address, struct object object) {
  begin_bad_release(address, object, false, 0);
  finish_and_abort();
}

void report_refused_free(uintptr_t address, struct object object, uintptr_t site) {
  finish_or_go_on(begin_bad_release(address, object, false, site));
}

void report_mismatch(struct object object, enum family made, struct release release) {
  static const char *const makers[] = {"malloc", "new", "new[]"};
  static const char *const takers[] = {"free or realloc", "delete", "delete[]"};
  struct finding *finding = begin_bad_free("mismatched-free", object.start, object, release.site);
  struct text *text = &finding->message;
  add_object(text, object);
  text_add(text, " from ");
  text_add(text, makers[made]);
  text_add(text, ", given to ");
  text_add(text, takers[release.family]);
  if (made == release.family) {
    text_add(text, " as ");
    text_add_number(text, release.size);
    text_add(text, " bytes");
  }
  finish_or_go_on(finding);
}

void report_bad_unshadow(uintptr_t address, struct object object) {
  begin_bad_release(address, object, true, 0);
  finish_and_abort();
}

void report_bad_pool(uintptr_t address) {
  text_add(&begin_bad_free("invalid-free", address, (struct object){0}, 0)->message, "not a pool");
  finish_and_abort();
}

void report_bad_range(uintptr_t start, size_t size, struct object overlapped) {
  struct text *text = &begin_call("invalid-shadow", start, (struct object){0}, 0)->message;
  add_range(text, start, size);
  if (overlapped.state) {
    text_add(text, " overlap a live shadow of ");
    add_range(text, overlapped.start, overlapped.size);
  } else {
    text_add(text, size ? " are not within a pool" : " are an empty range");
  }
  finish_and_abort();
}

void report_unbalanced_exit(void) {
  text_add(&begin_call("unbalanced-exit", 0, (struct object){0}, 0)->message,
           "OSCAR_SAFE_BLOCK_EXIT outside any safe block");
  finish_and_abort();
}
