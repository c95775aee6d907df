// Keeps one small object in 500. Each pins the view that it came from, so memory and mappings grow
// without end unless the dead shadows around it are recycled.
#include "common/support.h"

int main(int argc, char **argv) {
  if (argc != 2) errx(EXIT_FAILURE, "usage: survivors ALLOCATIONS");
  const size_t allocations = bench::ParseCount(argv[1]);
  std::vector<void *> kept;
  for (size_t i = 0; i < allocations; i++) {
    void *object = bench::Allocate(48);
    if (i % 500 == 0) {
      kept.push_back(object);
    } else {
      free(object);
    }
  }
}
