#include "cli/obstacle.h"

#include <linux/capability.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "cli/message.h"

#define IGNORED ", so the loader would ignore Oscar"

static bool may_gain_privileges(void) {
  return prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 1;
}

static bool gains_capabilities(const char *executable) {
  struct vfs_ns_cap_data file = {0};
  if (getuid() == 0 || getxattr(executable, "security.capability", &file, sizeof file) < 0) {
    return false;
  }
  return (file.magic_etc & VFS_CAP_FLAGS_EFFECTIVE) ||
         ((file.data[0].permitted || file.data[1].permitted) && may_gain_privileges());
}

/* The cases in which the kernel sets AT_SECURE. */
static const char *privilege_in(const char *executable) {
  struct stat file;
  struct statvfs mount;
  if (stat(executable, &file) != 0 || statvfs(executable, &mount) != 0) {
    FAIL("can't examine '%s': %m", executable);
  }
  if (!(mount.f_flag & ST_NOSUID)) {
    bool sets_user = (file.st_mode & S_ISUID) && file.st_uid != getuid();
    bool sets_group =
        (file.st_mode & S_ISGID) && (file.st_mode & S_IXGRP) && file.st_gid != getgid();
    if (sets_user && may_gain_privileges()) return "is setuid" IGNORED;
    if (sets_group && may_gain_privileges()) return "is setgid" IGNORED;
    if (gains_capabilities(executable)) return "has file capabilities" IGNORED;
  }
  if (geteuid() != getuid() || getegid() != getgid()) {
    return "would start with different real and effective ids" IGNORED;
  }
  return NULL;
}

const char *obstacle_in(const char *executable, struct elf_facts *facts) {
  const char *privilege = privilege_in(executable);
  if (privilege) return privilege;
  if (!elf_file_read(executable, facts)) return "can't be read, so it can't be checked";
  if (!facts->is_elf) return "is not a valid ELF file";
  if (!facts->is_x86_64) return "is not a 64-bit x86 program";
  if (!*facts->loader) return "is statically linked";
  if (strcmp(basename(facts->loader), basename(SYSTEM_LOADER)) != 0) {
    return "does not use glibc's loader";
  }
  if (facts->defines_malloc) return "has its own malloc";
  return NULL;
}
