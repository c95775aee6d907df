// Programs that Oscar can't protect.
#include <elf.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "cli/command.h"

namespace {

using Refusal = InFolder;

const Words kRun = {kOscar, "run"};

// Also shows that the refusal was right: when it is overruled, the program is unprotected.
void ExpectRefused(const Words &run, const std::string &program, const std::string &reason) {
  ExpectFailure(run + Words{program}, 125, "can't protect '" + program + "': " + reason);
  const Finished finished = Execute(run + Words{"--allow-unprotected", program});
  EXPECT_EQ(Ending(finished), "exit 0");
  EXPECT_EQ(finished.out, "unprotected\n");
  EXPECT_THAT(finished.err, testing::StartsWith("oscar: notice: running '" + program +
                                                "' unprotected: " + reason));
}

TEST_F(Refusal, Static) {
  ExpectRefused(kRun, PROGRAMS "/static", "it is statically linked");
  ExpectRefused(kRun, PROGRAMS "/static_pie", "it is statically linked");
}

TEST_F(Refusal, OwnMalloc) {
  ExpectRefused(kRun, PROGRAMS "/own_malloc", "it has its own malloc");
}

TEST_F(Refusal, OtherLoader) {
  ExpectFailure(kRun + Words{PROGRAMS "/other_loader"}, 125, "does not use glibc's loader");
}

TEST_F(Refusal, OtherProcessor) {
  Elf32_Ehdr header = {};
  memcpy(header.e_ident, ELFMAG "\1\1\1", SELFMAG + 3);
  header.e_machine = EM_386;
  const std::string bytes(reinterpret_cast<char *>(&header), sizeof header);
  ExpectFailure(kRun + Words{Write("i386", bytes)}, 125, "is not a 64-bit x86 program");

  std::string arm = Read(kPlain);
  arm[offsetof(Elf64_Ehdr, e_machine)] = static_cast<char>(EM_AARCH64);
  ExpectFailure(kRun + Words{Write("arm", arm)}, 125, "is not a 64-bit x86 program");
}

TEST_F(Refusal, TruncatedFile) {
  const std::string bytes = Read(kPlain);
  for (const size_t length : {4, 20, 64, 200}) {
    ExpectFailure(kRun + Words{Write("cut", bytes.substr(0, length))}, 125, "can't protect");
  }
}

TEST_F(Refusal, FollowsInterpreters) {
  Write("static", Read(PROGRAMS "/static"));
  Write("inner", "#!./static\n");
  const Words run = Words{"PATH=."} + kRun;
  for (const char *line : {"#!./static", "#! ./inner -x\n", "#!/usr/bin/env static\n",
                           "#!/usr/bin/env -S A=1 inner -x\n"}) {
    ExpectRefused(run, Write("script", line), "its interpreter './static' is statically linked");
  }
}

TEST_F(Refusal, TheFlagChangesNothingForOtherPrograms) {
  EXPECT_EQ(Output(kRun + Words{"--allow-unprotected", kPlain}), "protected\n");
}

// Root prepares the program, which only prints a word, and an ordinary user runs it.
class Privileges : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    struct statvfs mount = {};
    ASSERT_EQ(statvfs(".", &mount), 0);
    if (getuid() != 0 || (mount.f_flag & ST_NOSUID) || prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0)) {
      GTEST_SKIP() << "needs root, and a temporary folder where setuid takes effect";
    }
    run_ = {CopyOscar("oscar"), "run"};
  }

  std::string Program(mode_t mode) {
    return Write("program", Read(kPlain), mode);
  }

  Words AsUser(const Words &flags = {}) {
    return Words{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"} + flags + run_;
  }

  Words run_;
};

TEST_F(Privileges, Setuid) {
  ExpectRefused(AsUser(), Program(04755), "it is setuid");
}

TEST_F(Privileges, Setgid) {
  ExpectRefused(AsUser(), Program(02755), "it is setgid");
}

TEST_F(Privileges, FileCapabilities) {
  const std::string program = Program(0755);
  vfs_cap_data file = {VFS_CAP_REVISION_2, {{1U << CAP_NET_BIND_SERVICE, 0}, {0, 0}}};
  if (setxattr(program.c_str(), "security.capability", &file, sizeof file, 0) != 0) {
    GTEST_SKIP() << "can't set file capabilities: " << strerror(errno);
  }
  ExpectRefused(AsUser(), program, "it has file capabilities");
  EXPECT_EQ(Output(run_ + Words{program}), "protected\n");
}

TEST_F(Privileges, BitsWithoutEffectAreNoObstacle) {
  EXPECT_EQ(Output(run_ + Words{Program(06755)}), "protected\n");
  EXPECT_EQ(Output(AsUser({"--no-new-privs"}) + Words{Program(06755)}), "protected\n");
  EXPECT_EQ(Output(AsUser() + Words{Program(02745)}), "protected\n");
  Program(0755);
  EXPECT_EQ(Output(AsUser() + Words{Write("script", "#!./program\n", 04755)}), "protected\n");
}

TEST_F(Privileges, UnreadableProgram) {
  ExpectFailure(AsUser() + Words{Program(0711)}, 125, "it can't be read");
}

}  // namespace
