/* What the kernel, the process's limits and the libc allow. */
#include <cpuid.h>
#include <errno.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/common.h"
#include "cli/doctor/checks.h"
#include "cli/doctor/finding.h"
#include "cli/layout.h"
#include "cli/libc_route.h"
#include "cli/message.h"
#include "cli/obstacle.h"

#define DEVICE "/dev/oscar"
#define REBUILD "build the CMake target 'glibc' and install it"

/* The shares are those of shadow/quota.c. */
enum { DEFAULT_MAP_COUNT = 65530, MAPPING_SIXTEENTHS = 6, ADDRESS_SHARE = 4, OVERCOMMIT_NEVER = 2 };

/* -1 if this kernel has no such setting. */
static long read_sysctl(const char *path) {
  long value = -1;
  FILE *file = fopen(path, "re");
  if (!file) return value;
  if (fscanf(file, "%ld", &value) != 1) value = -1;
  if (fclose(file) != 0) FAIL("can't read '%s': %m", path);
  return value;
}

static long map_count(void) {
  return read_sysctl("/proc/sys/vm/max_map_count");
}

static void fix_map_count(long count) {
  finding(FIX, "echo vm.max_map_count=%ld >/etc/sysctl.d/60-oscar.conf && sysctl --system", count);
}

static void fix_module(void) {
  if (faccessat(AT_FDCWD, DEVICE, R_OK | W_OK, AT_EACCESS) == 0) {
    finding(FIX, DEVICE " is there but was not used: install the module of this version of Oscar");
  } else if (errno != ENOENT) {
    finding(FIX, "let this user open " DEVICE " (%m): see the udev rule 60-oscar.rules");
  } else if (access("/sys/module/oscar", F_OK) == 0) {
    finding(FIX, "the module is loaded, but " DEVICE " is not here: docker run --device " DEVICE);
  } else {
    finding(FIX, "install the kernel's headers and the package oscar-dkms, then: modprobe oscar");
  }
}

static void explain_unmapping(const char *backend) {
  finding(WARNING,
          "back end: unmap, so trap and batch fall back to the quarantine past about %ld scattered "
          "live objects",
          map_count() / 16 * MAPPING_SIXTEENTHS);
  if (strcmp(backend, "auto") != 0) finding(FIX, "take backend=%s out of OSCAR_OPTIONS", backend);
  if (!strcmp(backend, "unmap")) return;
  if (!strcmp(backend, "auto")) {
    finding(FIX, "boot Linux 6.15 or later, and let any sandbox allow madvise(MADV_GUARD_INSTALL)");
  }
  fix_module();
  if (map_count() < (long)(4 * MIB)) fix_map_count(4 * MIB);
}

void check_kernel(const char *backend) {
  struct utsname kernel;
  if (uname(&kernel) != 0) FAIL("can't name the kernel: %m");
  finding(NOTE, "Linux %s", kernel.release);

  struct probe probe = {.name = "free", .mode = "trap", .backend = backend};
  struct probe_result result = probe_run(probe);
  if (result.status || !strstr(result.output, " trapped=100.0% ")) {
    probe_failed(probe, &result, "every object to get a shadow");
  } else if (strstr(result.output, " backend=guard ")) {
    finding(OK, "back end: guard, which revokes with the kernel's guard regions");
  } else if (strstr(result.output, " backend=module ")) {
    finding(OK, "back end: module, which revokes through " DEVICE);
  } else {
    explain_unmapping(backend);
  }

  unsigned eax, ebx, ecx = 0, edx;
  if (__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && (ecx & bit_OSPKE)) {
    finding(OK, "protection keys are on, for isolate=1");
  } else {
    finding(NOTE, "the CPU or the kernel has no protection keys, which isolate=1 uses");
  }
  if (read_sysctl("/proc/sys/kernel/yama/ptrace_scope") > 0) {
    finding(NOTE, "kernel.yama.ptrace_scope is set, so oscar status needs CAP_SYS_PTRACE");
  }
}

void check_limits(void) {
  if (map_count() >= DEFAULT_MAP_COUNT) {
    finding(OK, "vm.max_map_count is %ld", map_count());
  } else if (map_count() >= 0) {
    finding(WARNING, "vm.max_map_count is %ld, below the default, so objects fall back early",
            map_count());
    fix_map_count(DEFAULT_MAP_COUNT);
  }

  struct rlimit space;
  if (getrlimit(RLIMIT_AS, &space) != 0) FAIL("can't read RLIMIT_AS: %m");
  if (space.rlim_cur == RLIM_INFINITY) {
    finding(OK, "address space is unlimited");
  } else {
    finding(WARNING, "RLIMIT_AS is %zu MiB, which has room for at most %zu shadows",
            space.rlim_cur / MIB, space.rlim_cur / ADDRESS_SHARE / PAGE);
    finding(FIX,
            "ulimit -v unlimited, or LimitAS=infinity in the unit; limit memory with MemoryMax=");
  }

  if (read_sysctl("/proc/sys/vm/overcommit_memory") == OVERCOMMIT_NEVER) {
    finding(NOTE, "vm.overcommit_memory is 2, so each slab is charged in full when it is mapped");
  }
  if (prctl(PR_GET_SECCOMP, 0, 0, 0, 0) > 0) {
    finding(NOTE, "a seccomp filter is in force, and the self-test runs under it");
  }
}

bool check_libc(void) {
  finding(NOTE, "the system's is glibc %s", gnu_get_libc_version());
  char *path = layout_path(LAYOUT_LIBC);
  bool installed = access(path, F_OK) == 0;
  free(path);
  if (!installed) {
    finding(NOTE, "the patched glibc is not installed; only oscar run --libc needs it");
    return false;
  }
  char *built = libc_route_built_revision(), *running = libc_route_revision_of(SYSTEM_LOADER);
  int order = running ? strverscmp(built, running) : 1;
  if (!running) {
    finding(PROBLEM, "the patched glibc is Debian's %s, but the system's loader is not Debian's",
            built);
    finding(FIX, "remove the patched glibc, and preload the library: oscar run without --libc");
  } else if (order) {
    finding(PROBLEM, "the patched glibc (%s) is %s than the system's (%s), so it %s the loader",
            built, order < 0 ? "older" : "newer", running,
            order < 0 ? "lacks its fixes and may not fit" : "may not fit");
    finding(FIX, REBUILD ", then restart the programs that use it");
  } else {
    finding(OK, "the patched glibc is of the system's revision, %s", built);
  }
  free(running);
  free(built);
  return !order;
}
