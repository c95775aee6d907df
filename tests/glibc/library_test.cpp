// The patched libc.so.6 can stand in for the system's.
#include <iterator>
#include <set>
#include <sstream>

#include "cli/command.h"

namespace {

using testing::AnyOf;
using testing::ContainsRegex;
using testing::StartsWith;

const std::string kSystemLibc = "/lib/x86_64-linux-gnu/libc.so.6";

class Library : public testing::Test {
  void SetUp() override {
    REQUIRE_PATCHED_GLIBC();
  }
};

// Each is NAME@VERSION, and has "@@" if it is the default version.
std::set<std::string> Exports(const std::string &library) {
  std::istringstream names(
      Output({"nm", "--dynamic", "--defined-only", "--format=just-symbols", library}));
  return {std::istream_iterator<std::string>(names), {}};
}

TEST_F(Library, ExportsWhatTheSystemsDoesAndOscarsCalls) {
  std::set<std::string> added = Exports(kPatchedLibc);
  for (const std::string &symbol : Exports(kSystemLibc)) {
    EXPECT_EQ(added.erase(symbol), 1U) << symbol << " is missing";
  }
  for (const std::string name :
       {"free_sized", "free_aligned_sized", "oscar_get_stats", "oscar_protection_of"}) {
    EXPECT_EQ(added.erase(name + "@@GLIBC_2.36"), 1U) << name << " is missing";
  }
  EXPECT_THAT(added, testing::Each(StartsWith("oscar_")));
}

TEST_F(Library, HoldsNoneOfGlibcsMalloc) {
  const std::string symbols = Output({"nm", "--format=just-symbols", kPatchedLibc});
  EXPECT_THAT(symbols, testing::HasSubstr("\noscar_libc_start\n"));
  EXPECT_THAT(symbols, testing::Not(AnyOf(testing::HasSubstr("\n_int_malloc\n"),
                                          testing::HasSubstr("\nmain_arena\n"))));
}

// A thread between the two hooks counts as stopped, so it must do nothing but the system call.
TEST_F(Library, CallsNothingWhileAsleep) {
  std::istringstream code(Output({"objdump", "--disassemble", "--no-show-raw-insn", kPatchedLibc}));
  bool asleep = false;
  int sleeps = 0;
  for (std::string line; std::getline(code, line);) {
    if (line.find("\tcall ") == std::string::npos) continue;
    if (asleep) {
      EXPECT_THAT(line, testing::EndsWith("<oscar_sleep_end>"));
      sleeps++;
    }
    asleep = line.find("<oscar_sleep_begin>") != std::string::npos;
  }
  EXPECT_GT(sleeps, 50);
}

TEST_F(Library, FindsTheSystemsLocalesConvertersAndNameServices) {
  const Words script = {"sh", "-ec",
                        "LC_ALL=C.UTF-8 locale charmap; getent passwd root;"
                        "printf '\\244' | iconv -f ISO-8859-15 -t UTF-8"};
  const std::string expected = Output(script);
  EXPECT_THAT(expected, testing::MatchesRegex("UTF-8\nroot:.*\n€"));
  EXPECT_EQ(Output(Words{kOscar, "run", "--libc"} + script), expected);
}

TEST_F(Library, ServesOldPrograms) {
  const Finished finished = Execute({kOscar, "run", "--libc", OLD_PROGRAM});
  EXPECT_EQ(Ending(finished), "SIGSEGV");
  EXPECT_THAT(finished.err, ContainsRegex("^oscar: use-after-free: read .* of 48 bytes"));
}

}  // namespace
