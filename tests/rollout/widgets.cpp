// Reads an object that a C++ method made with new, after deleting it.
#include <cstdio>

namespace shop {

struct Widget {
  long price = 42;
  [[gnu::noinline]] static Widget *Make(long extra);
};

Widget *Widget::Make(long extra) {
  auto *widget = new Widget;
  widget->price += extra;
  return widget;
}

}  // namespace shop

int main(int argc, char ** /*argv*/) {
  shop::Widget *volatile widget = shop::Widget::Make(argc - 1);
  delete widget;
  return static_cast<int>(std::printf("price %ld\n", widget->price) < 0);
}
