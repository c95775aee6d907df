// Runs the `oscar` command of the build tree, and describes what it did.
#ifndef OSCAR_TESTS_CLI_COMMAND_H
#define OSCAR_TESTS_CLI_COMMAND_H

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <vector>

#include "support/process.h"

using Words = std::vector<std::string>;
Words operator+(Words left, const Words &right);

inline const std::string kPrefix = std::filesystem::canonical(BUILD_DIR);
inline const std::string kOscar = kPrefix + "/bin/oscar";
inline const std::string kLibrary = kPrefix + "/lib/liboscar.so";
inline const std::string kGlibcFolder = kPrefix + "/lib/oscar/glibc";
inline const std::string kPatchedLibc = kGlibcFolder + "/libc.so.6";

// Prints "protected" if Oscar serves its heap, and "unprotected" otherwise.
inline const std::string kPlain = kPrefix + "/tests/cli/plain";

#define REQUIRE_PATCHED_GLIBC()               \
  if (!std::filesystem::exists(kPatchedLibc)) \
  GTEST_SKIP() << "the CMake target `glibc` is not built"

// The command inherits none of Oscar's variables, and leaves no core file.
Finished Execute(const Words &command);

// "exit N", "SIGNAME" or "timed out".
std::string Ending(const Finished &finished);

// Expects success and an empty stderr. Returns stdout.
std::string Output(const Words &command);

// Expects the status, an empty stdout, and one line on stderr: "oscar: ", then text with `message`.
void ExpectFailure(const Words &command, int status, const std::string &message);

// Matches the line of --stats from a process that Oscar served.
std::string StatsPattern(const std::string &route, const std::string &mode);

// Gives each test an empty current folder, which every user can enter.
class InFolder : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  // These return the absolute path of what they make.
  std::string Write(const std::string &name, const std::string &bytes, mode_t mode = 0755);
  std::string CopyOscar(const std::string &prefix);

  std::string folder_;
};

std::string Read(const std::string &path);

#endif
