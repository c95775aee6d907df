#include "cli/command.h"

#include <sys/wait.h>

#include <cstring>
#include <fstream>
#include <sstream>

namespace fs = std::filesystem;

Words operator+(Words left, const Words &right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

Finished Execute(const Words &command) {
  constexpr int kTimeoutSeconds = 60;
  const Words clean = {"prlimit",         "--core=0", "env",        "-u",
                       "OSCAR_OPTIONS",   "-u",       "LD_PRELOAD", "-u",
                       "LD_LIBRARY_PATH", "LC_ALL=C"};
  return RunProcess(clean + command, kTimeoutSeconds);
}

std::string Ending(const Finished &finished) {
  if (finished.timed_out) return "timed out";
  if (WIFEXITED(finished.status)) return "exit " + std::to_string(WEXITSTATUS(finished.status));
  return std::string("SIG") + sigabbrev_np(WTERMSIG(finished.status));
}

std::string Output(const Words &command) {
  SCOPED_TRACE(testing::PrintToString(command));
  const Finished finished = Execute(command);
  EXPECT_EQ(Ending(finished), "exit 0");
  EXPECT_EQ(finished.err, "");
  return finished.out;
}

void ExpectFailure(const Words &command, int status, const std::string &message) {
  SCOPED_TRACE(testing::PrintToString(command));
  const Finished finished = Execute(command);
  EXPECT_EQ(Ending(finished), "exit " + std::to_string(status));
  EXPECT_EQ(finished.out, "");
  EXPECT_THAT(finished.err, testing::MatchesRegex("oscar: [^\n]*\n"));
  EXPECT_THAT(finished.err, testing::HasSubstr(message));
}

std::string StatsPattern(const std::string &route, const std::string &mode) {
  return "oscar: stats: [^\n]* route=" + route + " mode=" + mode + " [^\n]* allocations=[1-9]";
}

void InFolder::SetUp() {
  std::string pattern = testing::TempDir() + "oscar-cli-XXXXXX";
  ASSERT_NE(mkdtemp(pattern.data()), nullptr) << strerror(errno);
  folder_ = fs::canonical(pattern);
  fs::permissions(folder_, static_cast<fs::perms>(0755));
  fs::current_path(folder_);
}

void InFolder::TearDown() {
  fs::current_path("/");
  fs::remove_all(folder_);
}

std::string InFolder::Write(const std::string &name, const std::string &bytes, mode_t mode) {
  const fs::path path = fs::path(folder_) / name;
  fs::create_directories(path.parent_path());
  EXPECT_TRUE(std::ofstream(path) << bytes << std::flush) << path;
  fs::permissions(path, static_cast<fs::perms>(mode));
  return path;
}

std::string InFolder::CopyOscar(const std::string &prefix) {
  Write(prefix + "/lib/liboscar.so", Read(kLibrary));
  return Write(prefix + "/bin/oscar", Read(kOscar));
}

std::string Read(const std::string &path) {
  std::ostringstream bytes;
  EXPECT_TRUE(bytes << std::ifstream(path).rdbuf()) << path;
  return bytes.str();
}
