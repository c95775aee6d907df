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

}  // namespace
