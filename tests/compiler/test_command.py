"""`oscar cc` as build systems and people use it."""

import re

import pytest

ABORTED = 134
REPORT = re.compile(r"oscar: heap-buffer-overflow: write of 1 bytes? at .* object of 8 bytes")

FILES = {
    "poke.c": "void poke(char *bytes, int index) {\n  bytes[index] = 1;\n}\n",
    "main.c": """#include <stdlib.h>
void poke(char *, int);
int main(int argc, char **argv) { poke(malloc(8), atoi(argv[argc - 1])); return 0; }
""",
    "host.c": """#include <dlfcn.h>
#include <malloc.h>
#include <stdlib.h>
int main(int argc, char **argv) {
  char *early = malloc(8);
  int usable = argc > 2 ? malloc_usable_size(early) : 8;
  void (*poke)(char *, int) = dlsym(dlopen("./libpoke.so", RTLD_NOW), "poke");
  poke(early, usable - 1);
  poke(malloc(8), atoi(argv[1]));
  return 0;
}
""",
    "main.cpp": """#include <string>
extern "C" void poke(char *, int);
int main(int, char **argv) { poke(new char[8], std::stoi(argv[1])); }
""",
}


@pytest.fixture(autouse=True)
def _sources(work):
    for name, text in FILES.items():
        (work / name).write_text(text)


def assert_checked(shell, program):
    assert shell(f"{program} 7").stderr == ""
    report = shell(f"{program} 8", ABORTED).stderr
    assert REPORT.match(report)
    return report


@pytest.mark.parametrize(
    "flags", ["-O1 -no-pie -fno-pie", "-Os -Wl,--as-needed,--gc-sections", "-O2 -flto", "@flags"]
)
def test_program_needs_no_launcher(shell, flags):
    built = shell(f"echo -O3 >flags; oscar cc -Werror {flags} main.c poke.c -o main")
    assert built.stderr == ""
    assert_checked(shell, "./main")


def test_mode_off_turns_the_checks_off(shell):
    shell("oscar cc main.c poke.c -o main")
    assert shell("./main 8", OSCAR_OPTIONS="mode=off").stderr == ""


def test_report_starts_at_the_access(shell):
    shell("oscar cc -O2 -g main.c poke.c -o main")
    assert re.search(r"#0 .*poke.*poke\.c:2", assert_checked(shell, "oscar run ./main"))


def test_checked_archive_in_another_compilers_program(shell):
    shell("oscar cc -O2 -c poke.c; ar rc libpoke.a poke.o; gcc main.c libpoke.a -o main")
    assert_checked(shell, "oscar run ./main")


def test_library_in_a_program_that_is_not_on_oscar(shell):
    shell("oscar cc -O2 -fPIC -shared -Wl,-z,defs poke.c -o libpoke.so; gcc host.c -o host")
    notice = shell("./host 8").stderr
    assert re.fullmatch(r"oscar: notice: .* not on Oscar.* 'poke\.c' .*\n", notice)
    shell("oscar cc -fno-oscar-notice -fPIC -shared poke.c -o libpoke.so")
    assert shell("./host 8").stderr == ""


def test_library_that_is_loaded_late(shell, mode):
    shell("oscar cc -O2 -fPIC -shared poke.c -o libpoke.so; gcc host.c -o host")
    assert_checked(shell, f"oscar run --mode {mode} ./host")
    # What malloc_usable_size promised before the library came still holds.
    assert shell(f"oscar run --mode {mode} ./host 7 usable").stderr == ""
    assert (
        "heap-buffer-overflow" in shell(f"oscar run --mode {mode} ./host 16 usable", ABORTED).stderr
    )


def test_cmake(shell, work):
    (work / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.22)\nproject(Poke C CXX)\n"
        "add_library(poke SHARED poke.c)\nadd_executable(main main.cpp)\n"
        "target_link_libraries(main poke)\ninstall(TARGETS main poke)\n"
    )
    shell("cmake -G Ninja -B b; ninja -C b", CC="oscar cc", CXX="oscar c++")
    assert_checked(shell, "b/main")
    shell("cmake --install b --prefix installed")
    assert_checked(shell, "LD_LIBRARY_PATH=installed/lib installed/bin/main")


def test_autoconf(shell, work):
    (work / "configure.ac").write_text(
        "AC_INIT([poke], [1])\nAC_PROG_CC\nAC_CHECK_FUNCS([strdup no_such_function])\n"
        "AC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n"
    )
    (work / "Makefile.in").write_text("CC = @CC@\nCFLAGS = @CFLAGS@\nmain: main.o poke.o\n")
    said = shell("autoconf; ./configure CC='oscar cc'; make").stdout
    assert "strdup... yes" in said
    assert "no_such_function... no" in said
    assert_checked(shell, "./main")


def test_jobs_that_link_no_program(shell):
    jobs = ["-v", "--version", "-S poke.c", "-c poke.s", "-M poke.c", "-x c-header poke.c -o h.pch"]
    jobs += ["-fsyntax-only poke.c", "-r poke.o -o joined.o"]
    for job in jobs:
        assert "warning" not in shell(f"oscar cc -fno-oscar-notice {job}").stderr
    assert shell("echo __OSCAR_BOUNDS__ | oscar cc -E -P -").stdout.strip() == "1"
    assert "undeclared" in shell("echo 'int x = y;' | oscar cc -x c -", 1).stderr


@pytest.mark.parametrize(
    ("flag", "status", "message"),
    [
        ("-static", 125, "a static program can't run on Oscar"),
        ("-static-pie", 125, "a static program can't run on Oscar"),
        ("-fsanitize=address", 125, "asan has a malloc of its own"),
        ("-flegacy-pass-manager", 125, "would leave the checks out"),
        ("-fno-oscar-speed", 125, "valid flags are -fno-oscar-skip-non-heap, "),
        ("-m32 -c", 1, "x86-64 Linux only"),
    ],
)
def test_refusal(shell, flag, status, message):
    assert message in shell(f"oscar cc {flag} poke.c", status).stderr


# Each function gives one optimisation something to save: the counts of checks, tests and lookups.
SAVINGS = {
    "skip-non-heap": ("int g[9]; void f(int i) { g[i] = 1; }", (0, 0, 0), (1, 1, 1)),
    "merge-fields": (
        "struct s { int a; long b; }; void f(struct s *s) { s->a = 1; s->b = 2; }",
        (2, 1, 1),
        (2, 2, 1),
    ),
    "drop-covered": (
        "void g(void); void f(int *p) { p[5] = 1; g(); p[2] = 1; }",
        (2, 1, 1),
        (2, 2, 1),
    ),
    "share-lookups": (
        "void f(int *p, long i, long j) { p[i] = 1; p[j] = 2; }",
        (2, 2, 1),
        (2, 2, 2),
    ),
}


@pytest.mark.parametrize("switch", SAVINGS)
def test_switch(shell, work, switch):
    source, when_on, when_off = SAVINGS[switch]
    (work / "f.c").write_text(source)
    for flag, expected in (("", when_on), (f"-fno-oscar-{switch}", when_off)):
        remarks = shell(f"oscar cc -O2 -Rpass=oscar {flag} -c f.c").stderr
        counts = re.search(r"f: (\d+) checks, (\d+) tests, (\d+) lookups", remarks)
        assert (tuple(map(int, counts.groups())) if counts else (0, 0, 0)) == expected
    shell(f"oscar cc -O2 -fno-oscar-{switch} main.c poke.c -o main")
    assert_checked(shell, "./main")
