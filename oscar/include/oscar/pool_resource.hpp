// Shadows for std::pmr. Any resource that takes its memory from a pool_upstream can be wrapped:
//
//   oscar::pool_upstream upstream;
//   std::pmr::unsynchronized_pool_resource pool(&upstream);
//   oscar::shadow_resource protected_pool(&pool);
//   std::pmr::list<int> numbers(&protected_pool);
//
// Needs C++17, and <oscar/pool.h>'s calls at link time.
#ifndef OSCAR_POOL_RESOURCE_HPP
#define OSCAR_POOL_RESOURCE_HPP

#include <oscar/pool.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <memory>
#include <memory_resource>
#include <mutex>
#include <new>
#include <set>
#include <utility>

namespace oscar {

// Hands out canonical blocks, cut from a few big pools. A block that comes back has every shadow in
// it revoked, so release() on a resource built on this one revokes all of that resource's objects.
// Thread-safe. Its own records are on the heap.
class pool_upstream final : public std::pmr::memory_resource {
 public:
  // A block that needs more than `pool_size` gets a pool that is unmapped once it is empty.
  explicit pool_upstream(std::size_t pool_size = std::size_t{64} << 20)
      : pool_size_(rounded(std::min(pool_size, OSCAR_POOL_SIZE_MAX))) {}
  pool_upstream(const pool_upstream &) = delete;
  pool_upstream &operator=(const pool_upstream &) = delete;

 private:
  using address = std::uintptr_t;
  using extents = std::map<address, std::size_t>;

  struct pool {
    std::unique_ptr<void, decltype(&oscar_pool_unmap)> memory;
    std::size_t size;
  };

  static constexpr std::size_t granule = alignof(std::max_align_t);

  static constexpr std::size_t rounded(std::size_t value, std::size_t unit = granule) {
    return (std::max<std::size_t>(value, 1) + unit - 1) & ~(unit - 1);
  }

  void *do_allocate(std::size_t bytes, std::size_t alignment) override {
    if (bytes > OSCAR_POOL_SIZE_MAX || alignment > OSCAR_POOL_SIZE_MAX) throw std::bad_alloc();
    bytes = rounded(bytes);
    const std::size_t needed = bytes + rounded(alignment) - granule;

    const std::lock_guard lock(mutex_);
    const auto fit = free_by_size_.lower_bound({needed, 0});
    const auto [start, size] = fit == free_by_size_.end() ? map_pool(std::max(needed, pool_size_))
                                                          : take(free_.find(fit->second));
    const address block = rounded(start, alignment);
    add_free(start, block - start);
    add_free(block + bytes, start + size - (block + bytes));
    return reinterpret_cast<void *>(block);
  }

  void do_deallocate(void *block, std::size_t bytes, std::size_t /*alignment*/) override {
    std::size_t size = rounded(bytes);
    if (oscar_unshadow_range(block, size) != 0) return;  // still reachable, so never reused

    const std::lock_guard lock(mutex_);
    auto start = reinterpret_cast<address>(block);
    // Pools can be neighbours, but no block may span two.
    const auto home = std::prev(pools_.upper_bound(start));
    const auto after = free_.find(start + size);
    if (after != free_.end() && after->first != home->first + home->second.size) {
      size += take(after).second;
    }
    if (auto before = free_.lower_bound(start); before != free_.begin() && start != home->first) {
      --before;
      if (before->first + before->second == start) {
        size += before->second;
        start = take(before).first;
      }
    }
    if (size > pool_size_ && size == home->second.size) {
      pools_.erase(home);
    } else {
      add_free(start, size);
    }
  }

  bool do_is_equal(const memory_resource &other) const noexcept override {
    return this == &other;
  }

  std::pair<address, std::size_t> map_pool(std::size_t size) {
    pool fresh{{oscar_pool_map(size), oscar_pool_unmap}, size};
    if (!fresh.memory) throw std::bad_alloc();
    const auto start = reinterpret_cast<address>(fresh.memory.get());
    pools_.emplace(start, std::move(fresh));
    return {start, size};
  }

  std::pair<address, std::size_t> take(extents::iterator found) {
    const auto [start, size] = *found;
    free_by_size_.erase({size, start});
    free_.erase(found);
    return {start, size};
  }

  // Deallocation must not throw, so an extent that can't be recorded stays unused.
  void add_free(address start, std::size_t size) noexcept {
    if (size == 0) return;
    try {
      free_.emplace(start, size);
      free_by_size_.emplace(size, start);
    } catch (const std::bad_alloc &) {
      free_.erase(start);
    }
  }

  const std::size_t pool_size_;
  std::mutex mutex_;
  std::map<address, pool> pools_;
  extents free_;
  std::set<std::pair<std::size_t, address>> free_by_size_;
};

// Hands out the objects of `inner` as shadows, and revokes each when it is deallocated. All of
// inner's memory must lie in pools. As thread-safe as `inner`, which must outlive it.
class shadow_resource final : public std::pmr::memory_resource {
 public:
  // A shadow keeps only its offset in the page. Asking for more throws std::bad_alloc.
  static constexpr std::size_t max_alignment = 4096;

  explicit shadow_resource(std::pmr::memory_resource *inner) noexcept : inner_(inner) {}

  std::pmr::memory_resource *inner_resource() const noexcept {
    return inner_;
  }

 private:
  static std::size_t nonempty(std::size_t bytes) {
    return std::max<std::size_t>(bytes, 1);
  }

  void *do_allocate(std::size_t bytes, std::size_t alignment) override {
    if (alignment > max_alignment) throw std::bad_alloc();
    void *canonical = inner_->allocate(nonempty(bytes), alignment);
    if (void *shadow = oscar_shadow(canonical, nonempty(bytes))) return shadow;
    inner_->deallocate(canonical, nonempty(bytes), alignment);
    throw std::bad_alloc();
  }

  // An object whose shadow could not be revoked is never given back.
  void do_deallocate(void *shadow, std::size_t bytes, std::size_t alignment) override {
    if (void *canonical = oscar_unshadow(shadow)) {
      inner_->deallocate(canonical, nonempty(bytes), alignment);
    }
  }

  bool do_is_equal(const memory_resource &other) const noexcept override {
    return this == &other;
  }

  std::pmr::memory_resource *inner_;
};

}  // namespace oscar

#endif
