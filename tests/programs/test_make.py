"""A parallel make of GoogleTest, by its own build system, gives the same files as on glibc."""

import hashlib
import shutil

import pytest
from harness.launcher import Launcher

SOURCE = "/usr/src/googletest"
LIBRARIES = {"libgmock.a", "libgmock_main.a", "libgtest.a", "libgtest_main.a"}


def make(launcher, tree):
    """Builds from clean, and returns the digest of each library."""
    Launcher(tree).run("make", "clean")
    assert not list(tree.glob("lib/*.a"))
    launcher.run("make", "-j4", cwd=tree)
    return {path.name: hashlib.sha256(path.read_bytes()).digest() for path in tree.glob("lib/*.a")}


@pytest.fixture(scope="session")
def reference(prefix, scratch):
    """The configured tree, and its libraries on glibc. Asks for `prefix` so as to skip early."""
    tree = scratch / "googletest"
    tree.mkdir()
    launcher = Launcher(tree)
    # Without this option the four libraries are built one after another.
    parallel = "-DCMAKE_OPTIMIZE_DEPENDENCIES=ON"
    launcher.run(shutil.which("cmake"), "-G", "Unix Makefiles", parallel, SOURCE)
    return tree, make(launcher, tree)


def test_parallel_make(oscar, reference):
    tree, expected = reference
    assert set(expected) == LIBRARIES
    assert make(oscar, tree) == expected
    oscar.assert_served(programs=["make", "cmake", "cc1plus", "as", "ar"])
