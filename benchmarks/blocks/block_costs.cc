// Usage: block_costs enter | block_costs inside RECORDS | block_costs outside RECORDS
//
// Times entering and leaving a safe block, or json-c as it parses, reads and frees an array.
#include <json-c/json.h>
#include <oscar/safe_block.h>

#include <string>

#include "common/support.h"

namespace {

constexpr double kLeastMs = 500;

// Repeats `round` until enough time has passed, and returns the median of its nanoseconds.
template <typename Round>
double MedianNs(Round round) {
  std::vector<double> times;
  for (const double began = bench::NowMs(); bench::NowMs() - began < kLeastMs;) {
    const double before = bench::NowMs();
    round();
    times.push_back((bench::NowMs() - before) * 1e6);
  }
  return bench::Quantile(times, 0.5);
}

double EnterAndLeave() {
  constexpr int kBlocks = 1000000;
  return MedianNs([] {
           for (int i = 0; i < kBlocks; i++) const oscar::safe_block block;
         }) /
         kBlocks;
}

std::string Document(size_t records) {
  std::string text = "[";
  for (size_t i = 0; i < records; i++) {
    const std::string number = std::to_string(i);
    text.append(i == 0 ? "" : ",").append(R"({"id":)").append(number);
    text.append(R"(,"name":"user)").append(number).append("\"}");
  }
  return text + "]";
}

void Parse(const std::string &text, size_t records) {
  json_object *array = json_tokener_parse(text.c_str());
  if (array == nullptr || json_object_array_length(array) != records)
    errx(EXIT_FAILURE, "bad parse");
  for (size_t i = 0; i < records; i++) {
    const json_object *id = json_object_object_get(json_object_array_get_idx(array, i), "id");
    if (json_object_get_uint64(id) != i) errx(EXIT_FAILURE, "record %zu is wrong", i);
  }
  json_object_put(array);
}

double ParsePerRecord(bool inside, size_t records) {
  const std::string text = Document(records);
  return MedianNs([&] {
           if (inside) OSCAR_SAFE_BLOCK_ENTER();
           Parse(text, records);
           if (inside) OSCAR_SAFE_BLOCK_EXIT();
         }) /
         static_cast<double>(records);
}

}  // namespace

int main(int argc, char **argv) {
  const std::string_view what = argc > 1 ? argv[1] : "";
  if (argc == 2 && what == "enter") {
    bench::PrintMetrics({{"ns", EnterAndLeave()}});
  } else if (argc == 3 && (what == "inside" || what == "outside")) {
    bench::PrintMetrics({{"ns", ParsePerRecord(what == "inside", bench::ParseCount(argv[2]))}});
  } else {
    errx(EXIT_FAILURE, "usage: block_costs enter | inside RECORDS | outside RECORDS");
  }
}
