"""Options and fixtures. To run one file by hand, from its folder:

    /usr/bin/python3 -m pytest test_make.py --build=../../build --route=preload

`--route=glibc` runs the same test without Oscar, which tells whose fault a failure is.
"""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from harness.launcher import Launcher
from harness.processes import contained

CTEST_SKIPPED = 77
MODES = ("trap", "batch", "quarantine")


def pytest_addoption(parser):
    parser.addoption("--build", type=Path, help="Oscar's build tree")
    parser.addoption("--route", choices=("preload", "libc", "glibc"), default="preload")


def pytest_generate_tests(metafunc):
    """Runs each test in every mode, unless it lists its own."""
    if "mode" in metafunc.fixturenames and not metafunc.definition.get_closest_marker("modes"):
        metafunc.parametrize("mode", MODES)
    for marker in metafunc.definition.iter_markers("modes"):
        metafunc.parametrize("mode", marker.args)


def pytest_configure(config):
    config.addinivalue_line("markers", "modes(*names): run in these modes only")


def pytest_sessionfinish(session, exitstatus):
    """pytest exits with 0 after a skip, which ctest would show as a pass."""
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if exitstatus == pytest.ExitCode.OK and "skipped" in outcomes:
        session.exitstatus = CTEST_SKIPPED


@pytest.fixture(scope="session")
def scratch():
    """A folder that servers can still reach after they drop privileges, unlike pytest's own."""
    os.umask(0o022)
    with tempfile.TemporaryDirectory(prefix="oscar-test-") as name:
        Path(name).chmod(0o755)
        yield Path(name)


@pytest.fixture(scope="session")
def route(pytestconfig):
    return pytestconfig.getoption("route")


@pytest.fixture(scope="session")
def build(pytestconfig):
    if pytestconfig.getoption("build") is None:
        pytest.fail("name Oscar's build tree with --build=FOLDER", pytrace=False)
    return pytestconfig.getoption("build").resolve()


@pytest.fixture(scope="session")
def prefix(build, route, scratch):
    """A copy of Oscar that every account can read, wherever the build tree is."""
    if route == "glibc":
        return None
    if route == "libc" and not (build / "lib/oscar/glibc/libc.so.6").exists():
        pytest.skip("lib/oscar/glibc/libc.so.6 is not built (CMake target glibc)")
    copy = scratch / "oscar"
    for folder in ("bin", "lib"):
        shutil.copytree(build / folder, copy / folder)
    for path in (copy, *copy.rglob("*")):
        path.chmod(0o755)
    return copy


@pytest.fixture
def work(scratch):
    """The test's own folder. No process that the test started outlives it."""
    with tempfile.TemporaryDirectory(dir=scratch) as name, contained():
        Path(name).chmod(0o755)
        yield Path(name)


@pytest.fixture
def glibc(work):
    """Starts programs without Oscar."""
    return Launcher(work)


@pytest.fixture
def oscar(work, prefix, route, mode):
    """Starts programs on Oscar. Logs are printed, for pytest to show if the test failed."""
    yield Launcher(work, prefix, route, mode)
    for log in sorted(work.glob("*.log")):
        print(f"--- the end of {log.name}\n{log.read_text(errors='replace')[-6000:]}")
