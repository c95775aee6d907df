// Ownership of C++ objects, and forms of delete that don't match.
#include <cstdlib>
#include <functional>
#include <memory>

#include "bug.h"

namespace shapes {
struct Shape {
  virtual ~Shape() = default;
  virtual long Area() const {
    return 0;
  }
};
}  // namespace shapes

struct Widget {
  long width = 0, height = 0;
};

/* virtual_call: use-after-free, read, 16 bytes */
struct Square : shapes::Shape {
  long Area() const override {
    return side * side;
  }
  long side = 3;
};

PROGRAM(virtual_call) {
  shapes::Shape *selected = new Square; /* allocation */
  publish(&selected);
  if (!FIXED) delete selected;    /* free */
  print_number(selected->Area()); /* use */
  if (FIXED) delete selected;
}

/* raw_pointer_after_reset: use-after-free, write, 16 bytes */
PROGRAM(raw_pointer_after_reset) {
  auto owner = std::make_unique<Widget>(); /* allocation */
  Widget *focus = owner.get();
  publish(focus);
  owner = std::make_unique<Widget>(); /* free */
  if (FIXED) focus = owner.get();
  focus->height = 20; /* use */
  publish(focus);
}

/* captured_reference: use-after-free, read, 32 bytes */
PROGRAM(captured_reference) {
  auto widget = std::make_shared<Widget>(); /* allocation */
  const std::function<void()> repaint = [&shown = *widget, owner = FIXED ? widget : nullptr] {
    print_number(shown.width); /* use */
  };
  publish(&repaint);
  widget.reset(); /* free */
  repaint();
}

/* delete_this: use-after-free, write, 8 bytes */
struct Request {
  void Complete() {
    if (FIXED) completions = 1;
    delete this;                 /* free */
    if (!FIXED) completions = 1; /* use */
  }
  long completions = 0;
};

PROGRAM(delete_this) {
  auto *request = new Request; /* allocation */
  publish(request);
  request->Complete();
}

/* self_assignment: use-after-free, read, 16 bytes */
struct Holder {
  void Assign(const Holder &other) {
    if (FIXED && this == &other) return;
    delete widget;                      /* free */
    widget = new Widget(*other.widget); /* use */
  }
  Widget *widget;
};

PROGRAM(self_assignment) {
  Holder holders[2] = {{new Widget}}; /* allocation */
  publish(holders);
  holders[0].Assign(holders[input(0)]);
  publish(holders);
  delete holders[0].widget;
}

/* thrown_pointer: use-after-free, read, 16 bytes */
struct LayoutError {
  const Widget *culprit;
};

static void Place(Widget *widget) {
  if (widget->width) return;
  if (!FIXED) delete widget; /* free */
  throw LayoutError{widget};
}

PROGRAM(thrown_pointer) {
  auto *widget = new Widget; /* allocation */
  publish(widget);
  try {
    Place(widget);
  } catch (const LayoutError &error) {
    print_number(error.culprit->height); /* use */
  }
  delete widget;
}

/* two_owners: double-free, is a freed object, 16 bytes */
PROGRAM(two_owners) {
  auto first = std::make_unique<Widget>(); /* allocation */
  std::unique_ptr<Widget> second(FIXED ? first.release() : first.get());
  publish(&second);
  first.reset();  /* free */
  second.reset(); /* use */
  publish(&second);
}

/* array_deleted_as_one: mismatched-free, from new[], given to delete, 40 bytes */
PROGRAM(array_deleted_as_one) {
  int *scores = new int[input(10)]; /* allocation */
  publish(scores);
  FIXED ? delete[] scores : delete scores; /* use */
  print_number(0);
}

/* array_with_destructors: mismatched-free, from new[], given to delete, 32 bytes */
PROGRAM(array_with_destructors) {
  auto *slots = new std::unique_ptr<int>[input(3)]; /* allocation */
  publish(slots);
  FIXED ? delete[] slots : delete slots; /* use */
  print_number(0);
}

/* one_deleted_as_an_array: mismatched-free, from new, given to delete[], 1 bytes */
PROGRAM(one_deleted_as_an_array) {
  char *name = FIXED ? new char[32] : new char(32); /* allocation */
  publish(name);
  delete[] name; /* use */
  print_number(0);
}

/* new_given_to_free: mismatched-free, from new, given to free or realloc, 16 bytes */
PROGRAM(new_given_to_free) {
  auto *context = new Widget; /* allocation */
  publish(context);
  FIXED ? delete context : std::free(context); /* use */
  print_number(0);
}

/* malloc_given_to_delete: mismatched-free, from malloc, given to delete, 16 bytes */
PROGRAM(malloc_given_to_delete) {
  auto *widget = static_cast<Widget *>(std::calloc(1, sizeof(Widget))); /* allocation */
  publish(widget);
  FIXED ? std::free(widget) : delete widget; /* use */
  print_number(0);
}

/* no_virtual_destructor: mismatched-free, from new, given to delete as 16 bytes, 24 bytes */
struct Button : Widget {
  long clicks = 0;
};

PROGRAM(no_virtual_destructor) {
  std::conditional_t<FIXED, Button, Widget> *widget = new Button; /* allocation */
  publish(widget);
  delete widget; /* use */
  print_number(0);
}
