// `oscar run --libc`.
#include "cli/command.h"

namespace {

const Words kRun = {kOscar, "run", "--libc"};
const Words kShowPath = {"printenv", "LD_LIBRARY_PATH"};

class Libc : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    REQUIRE_PATCHED_GLIBC();
  }

  Words Install(const std::string &prefix) {
    Output({CMAKE, "--install", kPrefix, "--prefix", folder_ + "/" + prefix});
    return {prefix + "/bin/oscar", "run", "--libc"};
  }
};

void ExpectRoute(const Words &run, const Words &program, const std::string &route) {
  const Finished finished = Execute(run + Words{"--stats"} + program);
  EXPECT_EQ(Ending(finished), "exit 0");
  EXPECT_EQ(finished.out, "protected\n");
  EXPECT_THAT(finished.err, testing::ContainsRegex(StatsPattern(route, "trap")));
}

TEST_F(Libc, ServesProgramAndChildrenWithoutPreloading) {
  ExpectRoute(kRun, {kPlain}, "libc");
  ExpectRoute(kRun, {PROGRAMS "/runpath_libc"}, "libc");
  ExpectRoute(kRun, {"env", kPlain}, "libc");
  EXPECT_EQ(Output(kRun + Words{"sh", "-c", "echo ${LD_PRELOAD-unset}"}), "unset\n");
}

TEST_F(Libc, PreloadsOverAnotherAllocator) {
  ExpectRoute(kRun, {PROGRAMS "/linked_allocator"}, "preload");
  ExpectRoute(kRun, {PROGRAMS "/indirect_allocator"}, "preload");
  ExpectRoute(Words{"LD_PRELOAD=libjemalloc.so.2"} + kRun, {kPlain}, "preload");
  Write("interpreter", Read(PROGRAMS "/linked_allocator"));
  ExpectRoute(kRun, {Write("script", "#!./interpreter\n")}, "preload");
}

TEST_F(Libc, PreloadsWhenRpathPicksAnotherLibc) {
  ExpectRoute(kRun, {PROGRAMS "/rpath_libc"}, "preload");
}

TEST_F(Libc, WorksWithClosedDescriptorsAndSigchldIgnored) {
  const Words shell = {"sh", "-c", "exec env --ignore-signal=CHLD \"$@\" <&- 2>&-", "-"};
  EXPECT_EQ(Output(shell + kRun + Words{PROGRAMS "/linked_allocator"}), "protected\n");
}

// An empty entry would add the current folder to the search.
TEST_F(Libc, GoesFirstInTheLibraryPathAndOnlyOnce) {
  EXPECT_EQ(Output(Words{"LD_LIBRARY_PATH="} + kRun + kShowPath), kGlibcFolder + "\n");
  EXPECT_EQ(Output(Words{"LD_LIBRARY_PATH=/a b:/c"} + kRun + kRun + kShowPath),
            kGlibcFolder + ":/a b:/c\n");
}

TEST_F(Libc, NestsWithPreloading) {
  ExpectRoute(kRun + Words{kOscar, "run"}, {kPlain}, "preload");
  ExpectRoute(Words{kOscar, "run"} + kRun, {kPlain}, "preload");
}

TEST_F(Libc, RefusesWhatPreloadingRefuses) {
  ExpectFailure(kRun + Words{PROGRAMS "/own_malloc"}, 125, "has its own malloc");
}

TEST_F(Libc, RunsFromAnotherPrefix) {
  ExpectRoute(Install("a prefix"), {kPlain}, "libc");
  ExpectFailure(Install("a;prefix") + Words{"true"}, 125, "because it contains ';'");
}

TEST_F(Libc, RefusesAnotherRevision) {
  const Words run = Install("prefix");
  Write("prefix/lib/oscar/glibc/revision", "2.36-1\n");
  const std::string system = Output({"dpkg-query", "-Wf", "${Version}", "libc6:amd64"});
  ExpectFailure(run + Words{"true"}, 125, "built from libc6 2.36-1, but");
  ExpectFailure(run + Words{"true"}, 125, "is from libc6 " + system + ";");
}

TEST_F(Libc, DebugAlsoPreloads) {
  ExpectRoute(kRun + Words{"--debug"}, {kPlain}, "preload");
}

}  // namespace
