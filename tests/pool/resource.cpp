// The std::pmr adaptor, over each of the standard resources.
#include <cstring>
#include <map>
#include <oscar/pool_resource.hpp>
#include <string>
#include <thread>
#include <vector>

#include "pool/pools.h"

namespace {

using std::pmr::memory_resource;

template <typename Resource>
std::shared_ptr<memory_resource> Make(memory_resource *upstream) {
  return std::make_shared<Resource>(upstream);
}

std::shared_ptr<memory_resource> Itself(memory_resource *upstream) {
  return {upstream, [](memory_resource * /*unowned*/) {}};
}

const struct {
  const char *name;
  std::shared_ptr<memory_resource> (*make)(memory_resource *upstream);
} kInners[] = {{"pool", Make<std::pmr::unsynchronized_pool_resource>},
               {"synchronized", Make<std::pmr::synchronized_pool_resource>},
               {"monotonic", Make<std::pmr::monotonic_buffer_resource>},
               {"upstream", Itself}};

// The scenario's next argument names the resource in the middle.
struct Stack {
  oscar::pool_upstream upstream{MIB};
  std::shared_ptr<memory_resource> inner = NEXT_ROW(kInners)->make(&upstream);
  oscar::shadow_resource shadows{inner.get()};
};

bool Refuses(memory_resource &resource, size_t bytes, size_t alignment) {
  try {
    resource.deallocate(resource.allocate(bytes, alignment), bytes, alignment);
  } catch (const std::bad_alloc &) {
    return true;
  }
  return false;
}

void UseContainers(memory_resource *resource) {
  std::pmr::map<int, std::pmr::string> texts(resource);
  std::pmr::vector<int> numbers(resource);
  for (int i = 0; i < 3000; i++) {
    texts[i % 500].assign(20 + i, static_cast<char>(byte_for(i)));
    texts.erase((i + 250) % 500);
    numbers.insert(numbers.end(), 200, i);
  }
  CHECK_EQ(texts.size(), 250);
  for (const auto &[key, text] : texts) {
    CHECK(oscar_canonical(&key) != nullptr && oscar_canonical(text.data()) != nullptr);
    CHECK(text.size() == 2520U + key && holds(text.data(), text.size(), byte_for(2500 + key)));
  }
  CHECK(oscar_canonical(&numbers.back()) != nullptr && numbers[200 * 1234] == 1234);
}

}  // namespace

SCENARIO(pmr_containers) {
  Stack stack;
  UseContainers(&stack.shadows);
}

SCENARIO(pmr_threads) {
  Stack stack;
  std::thread other(UseContainers, &stack.shadows);
  UseContainers(&stack.shadows);
  other.join();
}

SCENARIO(pmr_sizes) {
  Stack stack;
  for (const size_t bytes : {size_t{0}, size_t{1}, size_t{48}, PAGE + 1, 3 * MIB}) {
    for (size_t alignment = 1; alignment <= PAGE; alignment *= 4) {
      void *object = stack.shadows.allocate(bytes, alignment);
      // Whatever the inner resource achieves for this alignment, the shadow keeps.
      CHECK_EQ((uintptr_t)object % alignment, (uintptr_t)oscar_canonical(object) % alignment);
      CHECK(readable(memset(object, 'o', bytes)));
      stack.shadows.deallocate(object, bytes, alignment);
      CHECK(!readable(object));
    }
  }
  CHECK(Refuses(stack.shadows, 8, 2 * PAGE) && Refuses(stack.shadows, 2 * OSCAR_POOL_SIZE_MAX, 8));
  CHECK(stack.shadows == stack.shadows && stack.shadows != *stack.inner);
  CHECK_EQ(stack.shadows.inner_resource(), stack.inner.get());
}

SCENARIO(pmr_read) {
  Stack stack;
  void *stale = stack.shadows.allocate(48);
  stack.shadows.deallocate(stale, 48);
  CHECK(readable(stack.shadows.allocate(48)));
  die_reading(stale, 8);
}

// The inner resource gives its blocks back without a word about the objects in them.
SCENARIO(pmr_read_after_release) {
  Stack stack;
  void *stale = stack.shadows.allocate(48);
  stack.inner.reset();
  die_reading(stale, 8);
}

SCENARIO(pmr_inner_without_pools) {
  alignas(16) static char buffer[64];
  std::pmr::monotonic_buffer_resource inner(buffer, sizeof buffer);
  announce(buffer);
  say("got %p\n", oscar::shadow_resource(&inner).allocate(48));
}

// Blocks never overlap or span pools, and once all are back they have merged again.
SCENARIO(pmr_upstream_model) {
  struct Block {
    char *start;
    size_t bytes;
    size_t alignment;
  };
  constexpr size_t kPoolSize = OSCAR_POOL_ALIGNMENT;
  oscar::pool_upstream upstream(kPoolSize);
  void *whole = upstream.allocate(kPoolSize);
  upstream.deallocate(whole, kPoolSize);

  std::vector<Block> blocks(200);
  const auto give_back = [&](size_t i) {
    const auto [start, bytes, alignment] = std::exchange(blocks[i], {});
    if (start != nullptr) {
      CHECK(holds(start, bytes, byte_for(i)));
      upstream.deallocate(start, bytes, alignment);
    }
  };
  uint64_t seed = 1;
  for (int step = 0; step < 3000; step++) {
    const size_t i = random_below(&seed, blocks.size());
    give_back(i);
    const size_t bytes = 1 + random_below(&seed, step % 100 == 0 ? 3 * MIB : 60 * KIB);
    const size_t alignment = size_t{1} << random_below(&seed, 17);
    blocks[i] = {static_cast<char *>(upstream.allocate(bytes, alignment)), bytes, alignment};
    CHECK_EQ((uintptr_t)blocks[i].start % alignment, 0);
    memset(blocks[i].start, byte_for(i), bytes);
  }
  for (size_t i = 0; i < blocks.size(); i++) {
    give_back(i);
  }
  bool merged = false;
  for (int pool = 0; pool < 50; pool++) {
    merged |= upstream.allocate(kPoolSize) == whole;
  }
  CHECK(merged);

  void *oversized = upstream.allocate(2 * kPoolSize);
  upstream.deallocate(oversized, 2 * kPoolSize);
  CHECK(!readable(oversized));
  CHECK(Refuses(upstream, SIZE_MAX / 2, 8));
}
