// Runs glibc's own malloc tests on Oscar.
#include <algorithm>
#include <tuple>

#include "cli/command.h"

namespace {

using Parameters = std::tuple<std::string, std::string, std::string>;
using Malloc = testing::TestWithParam<Parameters>;

// Two of them fork a heap of 5 MB more than 10,000 times.
constexpr int kTimeoutSeconds = 900;

TEST_P(Malloc, Passes) {
  REQUIRE_PATCHED_GLIBC();
  const auto &[name, route, mode] = GetParam();
  Words command = {kOscar, "run", "--stats", "--mode", mode};
  if (route == "libc") command.emplace_back("--libc");
  // Without --direct the test moves to a process group of its own, where a hang leaves orphans.
  command = command + Words{MALLOC_TESTS_DIR "/" + name, "--direct"};

  const Finished finished = RunProcess(command, kTimeoutSeconds);
  EXPECT_EQ(Ending(finished), "exit 0") << finished.out << finished.err;
  EXPECT_THAT(finished.err, testing::ContainsRegex(StatsPattern(route, mode)));
}

std::string Name(const testing::TestParamInfo<Parameters> &info) {
  const auto &[test, route, mode] = info.param;
  std::string name = test + "_" + route + "_" + mode;
  std::replace(name.begin(), name.end(), '-', '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(, Malloc,
                         testing::Combine(testing::ValuesIn(Words{MALLOC_TESTS}),
                                          testing::Values("preload", "libc"),
                                          testing::Values("trap", "quarantine")),
                         Name);

}  // namespace
