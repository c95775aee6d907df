// C++: what must be reported, and then what must not.
#include "compiler/objects.h"

#include <algorithm>
#include <deque>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

SCENARIO(vector_index) {
  std::vector<int> numbers(10);
  announce_biased(numbers.data());
  size_t index = 10;
  HIDE(index);
  numbers[index] = 1;
  KEEP(numbers.data());
  SURVIVED();
}

SCENARIO(array_underflow) {
  long *numbers = new long[5]();
  announce_biased(numbers);
  HIDE(numbers);
  KEEP(numbers[-1000]);
  SURVIVED();
}

namespace {

struct Shape {
  virtual ~Shape() = default;
  [[nodiscard]] virtual long Sides() const {
    return 0;
  }
};

struct Named {
  virtual ~Named() = default;
  long name = 1;
};

struct Polygon : Shape, virtual Named {
  [[nodiscard]] long Sides() const override {
    return sides;
  }
  long sides = 5;
};

}  // namespace

SCENARIO(bad_downcast) {
  Shape *shape = new Shape;
  announce_biased(shape);
  HIDE(shape);
  KEEP(static_cast<Polygon *>(shape)->sides);
  SURVIVED();
}

SCENARIO(containers) {
  std::deque<int> queue;
  std::map<std::string, int> counts;
  for (int i = 0; i < 2000; i++) {
    queue.push_front(i * 7919 % 2000);
    counts[std::string(i % 40, 'x')]++;
  }
  std::vector<int> sorted(queue.rbegin(), queue.rend());
  std::sort(sorted.begin(), sorted.end());
  sorted.insert(sorted.begin(), -1);
  CHECK_EQ(*sorted.rbegin() + sorted[1000], 1999 + 999);
  CHECK_EQ(counts.size(), 40);
}

SCENARIO(classes) {
  const auto polygons = std::make_unique<Polygon[]>(3);
  const std::unique_ptr<Named> named = std::make_unique<Polygon>();
  CHECK_EQ(dynamic_cast<Shape &>(*named).Sides() + polygons[2].name, 6);
  try {
    (void)std::string(100, 'x').at(100);
    fail("nothing was thrown", __FILE__, __LINE__);
  } catch (const std::out_of_range &error) {
    CHECK(*error.what());
  }
}
