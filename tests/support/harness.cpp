#include "support/harness.h"

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <iterator>
#include <regex>
#include <sstream>
#include <utility>

#include "support/process.h"
#include "support/protocol.h"

namespace {

constexpr int kTimeoutSeconds = 60;
constexpr int kSlowTimeoutSeconds = 300;

std::vector<std::string> Words(const std::string &text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

std::string Death(int signal) {
  return std::string("killed: ") + strsignal(signal);
}

std::string Describe(const Finished &finished) {
  if (finished.timed_out) {
    return "timed out";
  }
  return WIFSIGNALED(finished.status) ? Death(WTERMSIG(finished.status))
                                      : "exit " + std::to_string(WEXITSTATUS(finished.status));
}

// The number after the last `label` that the subject printed.
uint64_t Announced(const std::string &out, const std::string &label) {
  const size_t found = out.rfind(label);
  return found == std::string::npos ? 0 : std::strtoull(&out[found + label.size()], nullptr, 0);
}

std::string FillIn(std::string pattern, const std::string &out) {
  pattern = std::regex_replace(pattern, std::regex(R"(\{size\})"),
                               std::to_string(Announced(out, SUBJECT_SIZE)));
  const uint64_t address = Announced(out, SUBJECT_ANNOUNCES);
  const std::regex placeholder(R"(\{(\d+)\})");
  for (std::smatch match; std::regex_search(pattern, match, placeholder);) {
    std::ostringstream text;
    text << "0x" << std::hex << address + std::stoull(match[1]);
    pattern.replace(match.position(), match.length(), text.str());
  }
  return pattern;
}

// Leaves the first line of each report, if the rest has the right shape.
std::string WithoutDetails(const std::string &err) {
  static const std::regex detail(
      R"(  (accessed|called|freed|allocated) by (thread \d+|an unknown thread):|)"
      R"(    #\d+ (.*\+)?0x[0-9a-f]+( build-id=[0-9a-f]+)?|  (the|no|bytes at|to suppress:) .*)");
  static const std::regex summary(R"(oscar: summary: ([a-z-]+)( at \S+)? in process \d+ \(.*\))");
  static const std::regex first_line(R"(oscar: (?!notice|stats|fatal)([a-z-]+): .*)");
  std::string rest;
  std::string kind;  // of the report that has yet to end
  std::istringstream stream(err);
  for (std::string line; std::getline(stream, line);) {
    std::smatch match;
    if (!kind.empty() && std::regex_match(line, match, summary) && match[1] == kind) {
      kind.clear();
    } else if (kind.empty() || !std::regex_match(line, detail)) {
      EXPECT_EQ(kind, "") << "a report is broken off by: " << line;
      kind = std::regex_match(line, match, first_line) ? match[1].str() : "";
      rest += line + "\n";
    }
  }
  EXPECT_EQ(kind, "") << "a report has no summary";
  return rest;
}

class SubjectTest : public testing::Test {
 public:
  SubjectTest(Case row, std::string route, std::string mode)
      : row_(std::move(row)), route_(std::move(route)), mode_(std::move(mode)) {}

  void TestBody() override {
    if (route_ == "libc" && access(OSCAR_LIBC, F_OK) != 0) {
      GTEST_SKIP() << OSCAR_LIBC " is not built: build the target `glibc`";
    }
    const std::vector<std::string> command = Command();
    const Finished finished =
        RunProcess(command, (row_.flags & kSlow) != 0 ? kSlowTimeoutSeconds : kTimeoutSeconds);
    for (const std::string &word : command) {
      std::cout << word << ' ';
    }
    std::cout << '\n' << finished.out << finished.err;
    if (WIFEXITED(finished.status) && WEXITSTATUS(finished.status) == SUBJECT_SKIPPED) {
      GTEST_SKIP() << finished.out;
    }
    Check(finished);
  }

 private:
  [[nodiscard]] std::vector<std::string> Command() const {
    std::vector<std::string> command = {"env", SUBJECT_ROUTE "=" + route_,
                                        SUBJECT_MODE "=" + mode_};
    if (route_ != "control") {
      command.insert(command.end(), {OSCAR_COMMAND, "run", "--mode", mode_, "-o", "symbolizer="});
      if (route_ == "libc") {
        command.emplace_back("--libc");
      }
      for (const std::string &option : Words(row_.options)) {
        command.insert(command.end(), {"-o", option});
      }
      command.emplace_back("--");
    }
    std::vector<std::string> subject = Words(row_.command);
    subject[0].insert(0, SUBJECTS "/");
    command.insert(command.end(), subject.begin(), subject.end());
    return command;
  }

  void Check(const Finished &finished) const {
    const Ending &ending = row_.ending;
    EXPECT_EQ(finished.out.rfind(SUBJECT_STARTED, 0), 0U) << "the scenario never started";
    EXPECT_EQ(Describe(finished), ending.signal == 0 ? "exit 0" : Death(ending.signal));
    const std::string pattern = FillIn(ending.err, finished.out);
    EXPECT_TRUE(std::regex_match(WithoutDetails(finished.err), std::regex(pattern)))
        << "stderr should match: " << pattern;
  }

  Case row_;
  std::string route_;
  std::string mode_;
};

void Register(const Case &row, const std::string &route, const std::string &mode) {
  std::string name = row.command + (row.options.empty() ? "" : " " + row.options);
  std::replace(name.begin(), name.end(), ' ', '/');
  name += "/" + route + "/" + mode;
  testing::RegisterTest((row.flags & kSlow) != 0 ? "slow" : "fast", name.c_str(), nullptr, nullptr,
                        __FILE__, __LINE__,
                        [=]() -> SubjectTest * { return new SubjectTest(row, route, mode); });
}

}  // namespace

int main(int argc, char **argv) {
  testing::InitGoogleTest(&argc, argv);
  const rlimit no_cores = {0, 0};
  if (setrlimit(RLIMIT_CORE, &no_cores) != 0 || unsetenv("OSCAR_OPTIONS") != 0) {
    perror("preparing the subjects' environment");
    return 1;
  }
  for (const Case &row : Cases()) {
    for (const auto &[flag, mode] : {std::pair{kTrap, "trap"},
                                     {kBatch, "batch"},
                                     {kQuarantine, "quarantine"},
                                     {kBlocks, "blocks"},
                                     {kOff, "off"}}) {
      if ((row.flags & flag) != 0) {
        Register(row, "preload", mode);
        Register(row, "libc", mode);
      }
    }
    if ((row.flags & kControl) != 0) {
      Register(row, "control", "none");
    }
  }
  return RUN_ALL_TESTS();
}
