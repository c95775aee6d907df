// The access is in a system header, inlined in a lambda, within a method in a namespace.
#include <array>

namespace shapes {

struct Grid {
  std::array<int, 4> *volatile cells = new std::array<int, 4>;

  __attribute__((noinline)) void Clear(int value) const {
    auto wipe = [&]() __attribute__((noinline)) {
      cells->fill(value); /* fill */
    };
    wipe(); /* wipe */
    asm volatile("");
  }
};

}  // namespace shapes

int main(int argc, char ** /*argv*/) {
  const shapes::Grid grid;
  delete grid.cells;
  grid.Clear(argc);
}
