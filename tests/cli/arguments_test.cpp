// The command line of `oscar` and `oscar run`.
#include "cli/command.h"

extern "C" {
#include "base/options.h"
}

namespace {

using testing::HasSubstr;

TEST(Arguments, Version) {
  EXPECT_EQ(Output({kOscar, "--version"}), "oscar " VERSION "\n");
}

TEST(Arguments, HelpNamesTheCommands) {
  EXPECT_THAT(Output({kOscar, "--help"}), HasSubstr("\n  run "));
}

TEST(Arguments, HelpDescribesEveryOption) {
  const std::string help = Output({kOscar, "run", "--help"});
  for (size_t i = 0; i < option_spec_count; i++) {
    EXPECT_THAT(help, HasSubstr(std::string("\n  ") + option_specs[i].name + "="));
    EXPECT_THAT(help, HasSubstr(option_specs[i].help));
  }
}

TEST(Arguments, HelpToAFullDiskFails) {
  ExpectFailure({"sh", "-c", "exec \"$0\" --help >/dev/full", kOscar}, 125, "No space left");
}

TEST(Arguments, MissingPieces) {
  ExpectFailure({kOscar}, 125, "no command given");
  ExpectFailure({kOscar, "run"}, 125, "no program given");
  ExpectFailure({kOscar, "run", "--stats", "--"}, 125, "no program given");
  ExpectFailure({kOscar, "run", "--mode"}, 125, "'--mode' needs a value");
  ExpectFailure({kOscar, "run", "-o"}, 125, "'-o' needs a value");
}

TEST(Arguments, MistakesAreNamedWithWhatIsValid) {
  ExpectFailure({kOscar, "rnu"}, 125, "unknown command 'rnu'; valid commands are run");
  for (const std::string flag : {"--mdoe=trap", "-x", "--libc=1", "--l"}) {
    ExpectFailure({kOscar, "run", flag, "true"}, 125, "'" + flag + "'; valid flags are --mode, ");
  }
  ExpectFailure({kOscar, "run", "--mode", "fast", "true"}, 125,
                "'fast' for option 'mode'; valid values are trap|batch|quarantine");
  ExpectFailure({kOscar, "run", "-o", "stat=1", "true"}, 125,
                "unknown option 'stat'; valid options are mode, stats");
  ExpectFailure({"OSCAR_OPTIONS=mode=fast", kOscar, "run", "true"}, 125,
                "OSCAR_OPTIONS: bad value 'fast'");
}

TEST(Arguments, BadValuesOfFlags) {
  for (const std::string value : {"0", "256", "-1", "", "1x", "4294967297"}) {
    ExpectFailure({kOscar, "run", "--error-exitcode", value, "true"}, 125,
                  "bad value '" + value + "' for --error-exitcode; valid values are 1..255");
  }
  ExpectFailure({kOscar, "run", "--gdb", "--error-exitcode=1", "true"}, 125, "can't be combined");
  ExpectFailure({"PATH=/none", kOscar, "run", "--gdb", kPlain}, 127, "'gdb': No such file");
  ExpectFailure({kOscar, "symbolize", "--color=red"}, 125, "valid values are auto|always|never");
  ExpectFailure({kOscar, "symbolize", "--debug-dir", kPlain}, 125, "Not a directory");
  ExpectFailure({kOscar, "symbolize", "log", "--jsno"}, 125, "'--jsno'; valid flags are --json");
}

TEST(Arguments, MessagesShowControlCharactersAsText) {
  ExpectFailure({kOscar, "run", "%s\n\033[2J"}, 127, "'%s\\x0a\\x1b[2J'");
}

TEST(Arguments, EverythingAfterTheProgramIsTheProgramsOwn) {
  const Words command = {"printf", "[%s]", "--help", "", "a b", "--", "-o", "é\n"};
  const std::string expected = "[--help][][a b][--][-o][é\n]";
  EXPECT_EQ(Output(Words{kOscar, "run"} + command), expected);
  EXPECT_EQ(Output(Words{kOscar, "run", "--"} + command), expected);
}

}  // namespace
