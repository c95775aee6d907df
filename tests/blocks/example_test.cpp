// The json-c example, run as its own comment says.
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#include <iterator>
#include <set>

#include "support/process.h"

namespace {

const std::string kListing = "alice wants \"tea\"\nalice wants \"jam\"\n";

Finished Parse(std::vector<std::string> command) {
  command.insert(
      command.begin(),
      {"bash", "-c", R"(exec "$@" <<<'{"customer": "alice", "items": ["tea", "jam"]}')", "bash"});
  return RunProcess(command, 60);
}

Finished ParseIsolated(const std::string &flag) {
  return Parse({OSCAR_COMMAND, "run", "--mode", "blocks", "-o", "isolate=1", "--", EXAMPLE, flag});
}

bool HasKeys() {
  std::ifstream file("/proc/cpuinfo");
  return std::set<std::string>(std::istream_iterator<std::string>(file), {}).count("ospke") != 0;
}

TEST(Example, RunsWithAndWithoutOscar) {
  for (const Finished &finished :
       {Parse({EXAMPLE}), Parse({OSCAR_COMMAND, "run", "--mode", "blocks", "--", EXAMPLE})}) {
    EXPECT_EQ(finished.status, 0);
    EXPECT_EQ(finished.out, kListing);
    EXPECT_EQ(finished.err, "");
  }
}

TEST(Example, PlantedBugIsTrapped) {
  EXPECT_EQ(Parse({EXAMPLE, "--dangle"}).status, 0);
  const Finished finished =
      Parse({OSCAR_COMMAND, "run", "--mode", "blocks", "--", EXAMPLE, "--dangle"});
  EXPECT_EQ(WTERMSIG(finished.status), SIGSEGV);
  EXPECT_EQ(finished.out, kListing);
  EXPECT_EQ(finished.err.rfind("oscar: use-after-free: read at ", 0), 0U) << finished.err;
}

TEST(Example, CopyOutWithKeys) {
  if (!HasKeys()) {
    GTEST_SKIP() << "this CPU has no protection keys";
  }
  const Finished finished = ParseIsolated("--copy-out");
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_EQ(finished.out, "thank you, alice\n");
}

TEST(Example, IsolationWithoutKeysIsRefused) {
  if (HasKeys()) {
    GTEST_SKIP() << "this CPU has protection keys";
  }
  const Finished finished = ParseIsolated("--copy-out");
  EXPECT_EQ(finished.status, W_EXITCODE(125, 0));
  EXPECT_EQ(finished.out, "");
  EXPECT_EQ(finished.err,
            "oscar: OSCAR_OPTIONS: isolate=1 needs memory protection keys, which this CPU or "
            "kernel does not offer\n");
}

}  // namespace
