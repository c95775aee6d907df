// The parser of OSCAR_OPTIONS, with the spellings that people use.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

extern "C" {
#include "base/options.h"
}

namespace {

using testing::HasSubstr;

options Parse(const char *list) {
  options parsed{};
  text error{};
  EXPECT_TRUE(options_parse(&parsed, list, &error)) << list << ": " << error.bytes;
  return parsed;
}

std::string Error(const std::string &list) {
  options parsed{};
  text error{};
  EXPECT_FALSE(options_parse(&parsed, list.c_str(), &error)) << list;
  return error.bytes;
}

TEST(Options, NothingMeansTheDefaults) {
  for (const char *list : {static_cast<const char *>(nullptr), "", ":", " :\n: "}) {
    const options parsed = Parse(list);
    EXPECT_EQ(parsed.mode, MODE_TRAP);
    EXPECT_EQ(parsed.stats, 0U);
    EXPECT_EQ(parsed.recycle, 1U);
    EXPECT_STREQ(parsed.log, "");
  }
}

TEST(Options, EveryDefaultIsAValidValue) {
  for (size_t i = 0; i < option_spec_count; i++) {
    Parse((std::string(option_specs[i].name) + "=" + option_specs[i].initial).c_str());
  }
}

TEST(Options, Spellings) {
  for (const char *list : {"mode=batch:batch_count=7", "MODE=Batch:Batch-Count=007",
                           " mode = batch :\tbatch_count = 7 :", "mode=batch\r\nbatch_count=7\r\n",
                           "mode=quarantine:batch_count=7:mode=batch"}) {
    EXPECT_EQ(Parse(list).mode, MODE_BATCH) << list;
    EXPECT_EQ(Parse(list).batch_count, 7U) << list;
  }
}

TEST(Options, Flags) {
  for (const char *list : {"stats", "stats=1", "stats=yes", "stats=On", "stats=TRUE"}) {
    EXPECT_EQ(Parse(list).stats, 1U) << list;
  }
  for (const char *list : {"recycle=0", "recycle=no", "recycle=OFF", "recycle=False"}) {
    EXPECT_EQ(Parse(list).recycle, 0U) << list;
  }
}

TEST(Options, Units) {
  for (const char *list : {"batch_bytes=4194304", "batch_bytes=4096k", "batch_bytes=4M",
                           "batch_bytes=4MB", "batch_bytes=4 MiB"}) {
    EXPECT_EQ(Parse(list).batch_bytes, 4U << 20) << list;
  }
  EXPECT_EQ(Parse("shadow_range=1T").shadow_range, 1ULL << 40);
  EXPECT_EQ(Parse("trap_budget=5%").trap_budget, 5U);
}

TEST(Options, RangesIncludeTheirEnds) {
  EXPECT_EQ(Parse("sweep_threads=1").sweep_threads, 1U);
  EXPECT_EQ(Parse("sweep_threads=64").sweep_threads, 64U);
  EXPECT_THAT(Error("sweep_threads=0"), HasSubstr("valid values are 1..64"));
  EXPECT_THAT(Error("sweep_threads=65"), HasSubstr("valid values are 1..64"));
}

TEST(Options, BadValuesAreQuoted) {
  // The last two wrap round to 1 and to 1M.
  for (const std::string value :
       {"", "-1", "1.5M", "0x10", "1e3", "4X", "M", "18446744073709551617", "17592186044417M"}) {
    EXPECT_THAT(Error("batch_bytes=" + value), HasSubstr("bad value '" + value + "'"));
  }
  EXPECT_THAT(Error("stats=2"), HasSubstr("valid values are 0|1"));
  EXPECT_THAT(Error("mode"), HasSubstr("valid values are trap|batch|quarantine"));
  EXPECT_THAT(Error("mode=batch,stats=1"), HasSubstr("'batch,stats=1'"));
}

TEST(Options, UnknownKeysListTheValidOnes) {
  const std::string error = Error(std::string(5000, 'x') + "=1");
  EXPECT_THAT(error, HasSubstr("unknown option 'xxx"));
  for (size_t i = 0; i < option_spec_count; i++) {
    EXPECT_THAT(error, HasSubstr(option_specs[i].name));
  }
}

TEST(Options, Paths) {
  EXPECT_STREQ(Parse("log=/Var/My Logs/é=1.log:stats").log, "/Var/My Logs/é=1.log");
  EXPECT_STREQ(Parse("log=/12\\:30\\\\a").log, "/12:30\\a");
  EXPECT_STREQ(Parse("log=/a:log=").log, "");
  const std::string longest(OPTION_PATH_MAX - 1, 'x');
  EXPECT_EQ(Parse(("log=" + longest).c_str()).log, longest);
  EXPECT_THAT(Error("log=x" + longest), HasSubstr("paths shorter than"));
}

TEST(Options, PathsKeepAnEscapedBlankAtTheirEnd) {
  EXPECT_STREQ(Parse("log=/a\\ ").log, "/a ");
  EXPECT_STREQ(Parse("log=/a\\\\ ").log, "/a\\");
}

}  // namespace
