// The longest pause of a sweep over a heap in which every other word points to a random object.
#include <dlfcn.h>
#include <oscar/oscar.h>

#include <array>

#include "common/support.h"

namespace {

constexpr size_t kLivePerFreed = 8;
constexpr int kSweeps = 3;

struct Node {
  struct Edge {
    Node *to;
    size_t weight;
  };
  std::array<Edge, 8> edges;
};

template <typename Function>
Function *FindInOscar(const char *name) {
  void *function = dlsym(RTLD_DEFAULT, name);
  if (function == nullptr) errx(EXIT_FAILURE, "%s is missing: run this program on Oscar", name);
  return reinterpret_cast<Function *>(function);
}

// Freed objects lie among the live ones, so that a sweep can't dismiss pointers by their range.
std::vector<Node *> BuildGraph(size_t bytes) {
  std::vector<Node *> nodes(bytes / sizeof(Node));
  for (size_t i = 0; i < nodes.size(); i++) {
    nodes[i] = static_cast<Node *>(bench::Allocate(sizeof(Node)));
    if (i % kLivePerFreed == 0) free(bench::Allocate(sizeof(Node)));
  }
  bench::Random random;
  for (Node *node : nodes) {
    for (Node::Edge &edge : node->edges)
      edge = {nodes[random.Below(nodes.size())], random.Below(99)};
  }
  return nodes;
}

}  // namespace

int main(int argc, char **argv) {
  if (argc != 2) errx(EXIT_FAILURE, "usage: sweep_pause HEAP_MIB");
  const auto sweep = FindInOscar<decltype(oscar_sweep)>("oscar_sweep");
  const auto get_stats = FindInOscar<decltype(oscar_get_stats)>("oscar_get_stats");

  const std::vector<Node *> nodes = BuildGraph(bench::ParseCount(argv[1]) * bench::kMiB);
  for (int i = 0; i < kSweeps; i++) {
    free(bench::Allocate(sizeof(Node)));  // a sweep with nothing to release need not scan
    if (sweep() != 0) errx(EXIT_FAILURE, "a sweep could not see everything");
  }
  oscar_stats stats{};
  get_stats(&stats, sizeof stats);
  bench::PrintMetrics({{"pause_ms", static_cast<double>(stats.pause_max_us) / 1000}});
}
