// What all the benchmark programs need: checked calls, a clock, cheap random numbers and output.
#ifndef OSCAR_BENCHMARKS_SUPPORT_H
#define OSCAR_BENCHMARKS_SUPPORT_H

#include <err.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <iostream>
#include <string_view>
#include <utility>
#include <vector>

namespace bench {

constexpr size_t kPage = 4096;
constexpr size_t kMiB = size_t{1} << 20;

// Ends the program, with errno's message, unless `succeeded`.
inline void Check(bool succeeded, const char *call) {
  if (!succeeded) err(EXIT_FAILURE, "%s", call);
}

// Writes to a new object, as any program would. A shadow costs nothing until it is touched.
inline void *Touch(void *object) {
  Check(object != nullptr, "allocation");
  *static_cast<volatile char *>(object) = 1;
  return object;
}

inline void *Allocate(size_t size) {
  return Touch(malloc(size));
}

inline char *MapAnonymous(size_t bytes, int sharing) {
  void *memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
  Check(memory != MAP_FAILED, "mmap");
  return static_cast<char *>(memory);
}

inline void AwaitSuccess(pid_t child) {
  int status = 0;
  Check(waitpid(child, &status, 0) == child, "waitpid");
  if (status != 0) errx(EXIT_FAILURE, "a child ended with wait status %#x", status);
}

// Comparable between processes.
inline double NowMs() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration<double, std::milli>(now).count();
}

inline double Quantile(std::vector<double> values, double share) {
  std::sort(values.begin(), values.end());
  return values.at(static_cast<size_t>(static_cast<double>(values.size()) * share));
}

// A linear congruential generator: <random>'s distributions cost as much as a fast malloc.
class Random {
 public:
  explicit Random(uint64_t seed = 1) : state_(seed) {}

  // `limit` is at most 2^32.
  size_t Below(size_t limit) {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return ((state_ >> 32) * limit) >> 32;
  }

 private:
  uint64_t state_;
};

inline size_t ParseCount(std::string_view text) {
  size_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc() || end != text.end()) {
    errx(EXIT_FAILURE, "'%.*s' is not a whole number", static_cast<int>(text.size()), text.data());
  }
  return count;
}

// One JSON object on one line, for the driver.
inline void PrintMetrics(std::initializer_list<std::pair<const char *, double>> metrics) {
  const char *separator = "{";
  for (const auto &[name, value] : metrics) {
    std::cout << std::exchange(separator, ", ") << '"' << name << "\": " << value;
  }
  std::cout << "}\n";
}

}  // namespace bench

#endif
