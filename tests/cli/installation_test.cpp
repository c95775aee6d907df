// The command finds its libraries wherever it is put.
#include "cli/command.h"

namespace {

namespace fs = std::filesystem;
using Installation = InFolder;

TEST_F(Installation, RunsFromAnotherPrefixAndAfterAMove) {
  Output({CMAKE, "--install", kPrefix, "--prefix", folder_ + "/first"});
  fs::rename("first", "second");
  EXPECT_TRUE(fs::exists("second/include/oscar/oscar.h"));
  EXPECT_EQ(Output({"second/bin/oscar", "run", kPlain}), "protected\n");
  EXPECT_EQ(Output({"second/bin/oscar", "run", "printenv", "LD_PRELOAD"}),
            folder_ + "/second/lib/liboscar.so\n");
}

TEST_F(Installation, RunsThroughASymbolicLink) {
  fs::create_symlink(kOscar, "link");
  EXPECT_EQ(Output({"./link", "run", kPlain}), "protected\n");
}

TEST_F(Installation, PrefixThatTheLoaderWouldMisreadIsRefused) {
  for (const std::string special : {":", "$"}) {
    ExpectFailure({CopyOscar("a" + special + "LIB"), "run", "true"}, 125,
                  "because it contains '" + special + "'");
  }
}

TEST_F(Installation, MissingLibrariesAreRefused) {
  const std::string oscar = CopyOscar("prefix");
  ExpectFailure({oscar, "run", "--libc", "true"}, 125, "build the CMake target 'glibc'");
  fs::remove("prefix/lib/liboscar.so");
  ExpectFailure({oscar, "run", "true"}, 125, "prefix/lib/liboscar.so': No such file");
}

}  // namespace
