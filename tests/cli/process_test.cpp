// `oscar run` finds the program as execvp does, and then becomes it.
#include "cli/command.h"

namespace {

using testing::HasSubstr;
using Process = InFolder;

const Words kRun = {kOscar, "run", "--"};

TEST_F(Process, ProgramAndChildrenAreProtected) {
  EXPECT_EQ(Output({kPlain}), "unprotected\n");
  EXPECT_EQ(Output(kRun + Words{kPlain}), "protected\n");
  EXPECT_EQ(Output(kRun + Words{PROGRAMS "/no_pie"}), "protected\n");
  EXPECT_EQ(Output(kRun + Words{PROGRAMS "/linked_allocator"}), "protected\n");
  EXPECT_EQ(Output(kRun + Words{"sh", "-c", "\"$0\" | cat", kPlain}), "protected\n");
}

TEST_F(Process, DemoCallsTheWrongFunctionOnlyOnGlibc) {
  EXPECT_THAT(Output({DEMO}), HasSubstr("DELETED"));
  const Finished finished = Execute(kRun + Words{DEMO});
  EXPECT_EQ(Ending(finished), "SIGSEGV");
  EXPECT_THAT(finished.out, testing::EndsWith("running the event loop\n"));
  EXPECT_THAT(finished.err, testing::MatchesRegex("oscar: use-after-free: read .* of 16 bytes .*"));
}

TEST_F(Process, StatusAndDeathPassThrough) {
  EXPECT_EQ(Ending(Execute(kRun + Words{"sh", "-c", "exit 42"})), "exit 42");
  EXPECT_EQ(Ending(Execute(kRun + Words{"sh", "-c", "kill -TERM $$"})), "SIGTERM");
}

// Signals and the terminal belong to the process, so they need no forwarding.
TEST_F(Process, KeepsItsIdDescriptorsAndIgnoredSignals) {
  const std::string script = Write("script", R"(
    test $$ = "$1" || echo "another process"
    kill -INT $$
    ls /proc/$$/fd)");
  const Words shell = {"sh", "-c", "trap '' INT; exec \"$@\" $$ <&- 7>&1", "-"};
  EXPECT_EQ(Output(shell + kRun + Words{"sh", script}), Output(shell + Words{"sh", script}));
}

TEST_F(Process, KeepsItsNameAndInput) {
  EXPECT_EQ(Output(kRun + Words{"sh", "-c", "echo $0"}), "sh\n");
  EXPECT_EQ(Output(Words{"sh", "-c", "echo input | \"$@\"", "-"} + kRun + Words{"cat"}), "input\n");
}

TEST_F(Process, NotFoundIs127) {
  ExpectFailure(kRun + Words{"no-such-program"}, 127, "'no-such-program': No such file");
  ExpectFailure(kRun + Words{"./missing"}, 127, "'./missing': No such file");
  ExpectFailure(kRun + Words{""}, 127, "'': No such file");
  ExpectFailure(kRun + Words{Write("dos", "#!/bin/sh\r\n")}, 127,
                "'/bin/sh\\x0d', the interpreter");
  ExpectFailure(kRun + Words{Write("env", "#!/usr/bin/env nothing\n")}, 127, "'nothing', the");
}

TEST_F(Process, NotExecutableIs126) {
  ExpectFailure(kRun + Words{Write("data", "", 0644)}, 126, "Permission denied");
  ExpectFailure(Words{"PATH=" + folder_} + kRun + Words{"data"}, 126, "Permission denied");
  ExpectFailure(kRun + Words{folder_}, 126, "Permission denied");
  ExpectFailure(kRun + Words{Write("loop", "#!./loop\n")}, 126, "Too many levels");
}

TEST_F(Process, SearchesPathAsExecvpDoes) {
  Write("a/tool", "#!/bin/sh\necho a\n", 0644);
  Write("b/tool/file", "");
  Write("c/tool", "#!/bin/sh\necho c\n");
  Write("tool", "#!/bin/sh\necho here\n");
  EXPECT_EQ(Output(Words{"PATH=none:a:b:c:"} + kRun + Words{"tool"}), "c\n");
  EXPECT_EQ(Output(Words{"PATH=a::c"} + kRun + Words{"tool"}), "here\n");
  EXPECT_EQ(Output(Words{"env", "-u", "PATH"} + kRun + Words{"echo", "found"}), "found\n");
}

TEST_F(Process, RunsScripts) {
  Write("plain", Read(kPlain));
  for (const char *script : {"#!./plain", "#! ./plain -x\n", "#!/usr/bin/env sh\n./plain\n",
                             "#!/usr/bin/env -S -u X sh\n./plain\n", "./plain\n"}) {
    EXPECT_EQ(Output(kRun + Words{Write("script", script)}), "protected\n") << script;
  }
}

}  // namespace
