// A freed node of a queue still links to the next, so one stale pointer reaches every later node.
// Sweeps must cut that chain, and nothing that the program can still see.
#include <array>
#include <list>
#include <vector>

#include "support/memory.h"

namespace {

constexpr size_t kSteps = 2000000;  // about 100 MiB of nodes
constexpr size_t kStepsPerCheck = 10000;

struct Node {
  // Or the compiler drops the stores to a node that is about to be deleted.
  Node *volatile next = nullptr;
  volatile size_t number = 0;
  std::array<char, 24> payload = {};
};

class Queue {
 public:
  // Queues one node and frees the oldest, whose address it returns.
  const Node *Step() {
    Node *node = new Node{nullptr, tail_->number + 1};
    tail_->next = node;
    tail_ = node;
    const Node *old = head_;
    head_ = head_->next;
    delete old;
    return old;
  }

 private:
  Node *head_ = new Node;
  Node *tail_ = head_;
};

const void *volatile stale;

template <typename Step>
void RunInBoundedMemory(Step step) {
  for (size_t i = 0; i < kSteps; i++) {
    step(i);
    if (i % kStepsPerCheck == 0) {
      CHECK_LE(stats().heap_bytes, 32 * MIB);
    }
  }
}

}  // namespace

SCENARIO(stale_pointer_into_queue) {
  Queue queue;
  stale = queue.Step();
  RunInBoundedMemory([&](size_t) { queue.Step(); });
}

SCENARIO(stale_pointer_into_std_list) {
  std::list<size_t> queue = {1, 2, 3};
  stale = &queue.front();
  RunInBoundedMemory([&](size_t step) {
    queue.push_back(step);
    queue.pop_front();
  });
}

SCENARIO(cutting_spares_what_is_pointed_to) {
  // Together these are far more than a sweep follows before it cuts.
  constexpr size_t kSize = 1000;
  std::vector<const char *> bystanders(2000);
  for (size_t i = 0; i < bystanders.size(); i++) {
    bystanders[i] = dangling(kSize, byte_for(i));
  }

  // Each of these lies deep within the chain of the one before.
  constexpr size_t kSpacing = 100000;
  std::vector<const Node *> nodes;
  Queue queue;
  RunInBoundedMemory([&](size_t step) {
    const Node *freed = queue.Step();
    if (step % kSpacing == 0) {
      nodes.push_back(freed);
    }
  });

  for (size_t i = 0; i < bystanders.size(); i++) {
    CHECK(holds(bystanders[i], kSize, byte_for(i)));
  }
  for (size_t i = 0; i < nodes.size(); i++) {
    CHECK_EQ(nodes[i]->number, i * kSpacing);
    CHECK(nodes[i]->next != nullptr);
  }
  // The first chain was cut, and leads to no newer node.
  size_t length = 0;
  for (const Node *node = nodes[0]; node->next != nullptr; node = node->next) {
    CHECK_EQ(node->number, length++);
  }
  CHECK_LE(length, kSpacing - 1);
}
