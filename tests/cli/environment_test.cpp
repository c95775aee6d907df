// What `oscar run` puts in the environment, and that the runtime obeys it.
#include "cli/command.h"

namespace {

using testing::ContainsRegex;
using Environment = InFolder;

const Words kRun = {kOscar, "run"};
const Words kShowOptions = {"printenv", "OSCAR_OPTIONS"};
const Words kShowPreload = {"printenv", "LD_PRELOAD"};

TEST_F(Environment, FlagsReachTheRuntime) {
  const Finished finished = Execute(kRun + Words{"--mode=batch", "--stats", kPlain});
  EXPECT_THAT(finished.err, ContainsRegex(StatsPattern("preload", "batch")));
}

TEST_F(Environment, LaterOptionsOverrideEarlierOnes) {
  EXPECT_EQ(
      Output(Words{"OSCAR_OPTIONS=mode=quarantine:zero:batch-bytes=1K"} + kRun +
             Words{"--mode", "batch", "-o", "recycle=no", "--stats", "-ostats=0"} + kShowOptions),
      "mode=batch:stats=0:recycle=0:batch_bytes=1024:zero=1:symbolizer=" + kOscar + "\n");
}

TEST_F(Environment, AValueCannotAddOptions) {
  ExpectFailure(kRun + Words{"--mode", "trap:stats=1", "true"}, 125, "for option 'mode'");
}

TEST_F(Environment, OscarIsPreloadedFirst) {
  EXPECT_EQ(Output(Words{"LD_PRELOAD="} + kRun + kShowPreload), kLibrary + "\n");
  EXPECT_EQ(Output(Words{"LD_PRELOAD=libm.so.6 libdl.so.2"} + kRun + kShowPreload),
            kLibrary + ":libm.so.6:libdl.so.2\n");
  EXPECT_EQ(Output(Words{"LD_PRELOAD=libjemalloc.so.2"} + kRun + Words{kPlain}), "protected\n");
}

TEST_F(Environment, NestingAddsNothingTwice) {
  const Words nested = kRun + Words{"--mode", "batch"} + kRun + Words{"-o", "zero"} + kRun;
  EXPECT_EQ(Output(nested + kShowOptions), "mode=batch:zero=1:symbolizer=" + kOscar + "\n");
  EXPECT_EQ(Output(nested + kShowPreload), kLibrary + "\n");
}

TEST_F(Environment, TheInnerCopyOfOscarReplacesTheOuter) {
  EXPECT_EQ(Output(Words{CopyOscar("outer"), "run"} + kRun + kShowPreload), kLibrary + "\n");
}

TEST_F(Environment, LogStaysPutWhenTheProgramMoves) {
  const Words program = {"--stats", "env", "-C", "/", kPlain};
  for (const std::string name : {"log", "12:30 a\\b=c\nstats=0 é", " ends in \\"}) {
    Output(kRun + Words{"--log", "./" + name} + program);
    EXPECT_THAT(Read(name), ContainsRegex(StatsPattern("preload", "trap")));
  }
  Output(Words{"OSCAR_OPTIONS=log=inherited"} + kRun + program);
  EXPECT_THAT(Read("inherited"), ContainsRegex(StatsPattern("preload", "trap")));
}

TEST_F(Environment, LogThatCannotBeWrittenIsRefused) {
  ExpectFailure(kRun + Words{"--log", "missing/log", "true"}, 125, "missing/log': No such file");
  ExpectFailure(kRun + Words{"--log", folder_, "true"}, 125, "Is a directory");
  ExpectFailure(kRun + Words{"--log", "new/", "true"}, 125, "Is a directory");
  ExpectFailure(kRun + Words{"--log", std::string(1020, 'x'), "true"}, 125, "shorter than 1024");
}

TEST_F(Environment, LogPatternsAreCheckedAndTheFolderIsNoPattern) {
  const Words inside =
      Words{"env", "-C", std::filesystem::path(Write("5%p/%/x", "")).parent_path()};
  Output(inside + kRun + Words{"--stats", "--log", "%e%%", kPlain});
  EXPECT_THAT(Read("5%p/%/plain%"), ContainsRegex(StatsPattern("preload", "trap")));
  Output(kRun + Words{"--log", "5%%p/%p", "true"});
  ExpectFailure(kRun + Words{"--log", "missing/%p", "true"}, 125, "missing/%p': No such file");
  ExpectFailure(kRun + Words{"--log", "%p/", "true"}, 125, "Is a directory");
}

TEST_F(Environment, EveryPathIsMadeAbsoluteAndChecked) {
  for (const std::string name : {"symbolizer", "collect", "suppressions", "config"}) {
    const std::string path = Write("a/" + name, "");
    const std::string key = name + "=";
    const std::string relative = "a/" + name;
    EXPECT_THAT(Output(kRun + Words{"-o", key + relative} + kShowOptions),
                testing::HasSubstr(key + path));
    ExpectFailure(kRun + Words{"-o", name + "=b/c", "true"}, 125, "/b/c': No such file");
    ExpectFailure(kRun + Words{"-o", name + "=a", "true"}, 125, "Is a directory");
  }
}

TEST_F(Environment, APipeCannotServeEveryProcess) {
  Output({"mkfifo", "pipe"});
  ExpectFailure(kRun + Words{"--suppressions", "pipe", "true"}, 125, "can't be a pipe");
}

TEST_F(Environment, ASymbolizerThatIsTurnedOffStaysOff) {
  EXPECT_EQ(Output(kRun + Words{"-o", "symbolizer="} + kRun + kShowOptions), "symbolizer=\n");
}

TEST_F(Environment, AGivenDefaultStillOverridesTheConfigFile) {
  const Words run = kRun + Words{"--config", Write("config", "mode=batch\nstats\n")};
  EXPECT_THAT(Execute(run + Words{kPlain}).err, ContainsRegex(StatsPattern("preload", "batch")));
  EXPECT_THAT(Execute(run + Words{"--mode=trap", kPlain}).err,
              ContainsRegex(StatsPattern("preload", "trap")));
}

TEST_F(Environment, TheConfigFileCanAskForDebugAndNoSymbolizer) {
  const Words run = kRun + Words{"--config", Write("config", "symbolizer=\n[printenv]\ndebug\n")};
  EXPECT_EQ(Output(run + Words{"printenv", "G_SLICE", "OSCAR_OPTIONS"}),
            "always-malloc\nconfig=" + folder_ + "/config\n");
}

TEST_F(Environment, DebugTurnsOffPoolsUnlessTheUserChose) {
  const Words show = {"printenv", "PYTHONMALLOC", "G_SLICE", "GLIBCXX_FORCE_NEW"};
  const Words env = {"env", "-i", "PYTHONMALLOC=debug"};
  EXPECT_EQ(Output(env + kRun + Words{"--debug"} + show), "debug\nalways-malloc\n1\n");
  EXPECT_EQ(Execute(env + kRun + show).out, "debug\n");
}

}  // namespace
