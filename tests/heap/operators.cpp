// Every form of new and delete.
#include <cstring>
#include <new>

#include "support/memory.h"

namespace {

constexpr size_t kSize = 128;
constexpr std::align_val_t kAlign{64};
using std::nothrow;

struct Form {
  const char *name;
  size_t alignment;
  void *(*allocate)(size_t size);
  void (*release)(void *object);
};

#define FORM(name, alignment, allocate, release)                                 \
  {                                                                              \
    name, alignment, [](size_t n) { return allocate; }, [](void *p) { release; } \
  }
#define FORMS(prefix, NEW, DELETE)                                                                 \
  FORM(prefix "plain", 16, NEW(n), DELETE(p)), FORM(prefix "sized", 16, NEW(n), DELETE(p, kSize)), \
      FORM(prefix "nothrow", 16, NEW(n, nothrow), DELETE(p, nothrow)),                             \
      FORM(prefix "aligned", 64, NEW(n, kAlign), DELETE(p, kAlign)),                               \
      FORM(prefix "aligned_sized", 64, NEW(n, kAlign), DELETE(p, kSize, kAlign)),                  \
      FORM(prefix "aligned_nothrow", 64, NEW(n, kAlign, nothrow), DELETE(p, kAlign, nothrow))

const Form kForms[] = {FORMS("", operator new, operator delete),
                       FORMS("array_", operator new[], operator delete[])};

int handler_calls;

void GiveUpOnThirdCall() {
  if (++handler_calls == 3) {
    std::set_new_handler(nullptr);
  }
}

void CheckFailure(const Form &form) {
  bool thrown = false;
  try {
    CHECK(form.allocate(size_t{1} << 60) == nullptr);
  } catch (const std::bad_alloc &) {
    thrown = true;
  }
  CHECK_EQ(thrown, strstr(form.name, "nothrow") == nullptr);
}

}  // namespace

SCENARIO(use_after_delete) {
  const Form *form = NEXT_ROW(kForms);
  void *object = form->allocate(kSize);
  CHECK_EQ(protection_of(object), OSCAR_SHADOWED);
  CHECK_EQ(reinterpret_cast<uintptr_t>(object) % form->alignment, 0);
  form->release(object);
  die_reading(object, 8);
}

SCENARIO(new_fails) {
  for (const Form &form : kForms) {
    form.release(nullptr);
    handler_calls = 0;
    std::set_new_handler(GiveUpOnThirdCall);
    CheckFailure(form);
    CHECK_EQ(handler_calls, 3);
    std::set_new_handler([] { throw std::bad_alloc(); });
    CheckFailure(form);
  }
}
