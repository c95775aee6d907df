import pytest

pytest_plugins = ["harness.plugin"]
pytest.register_assert_rewrite("harness", "tools")

from tools import Oscar, compile_program  # noqa: E402


@pytest.fixture
def cli(build, prefix, route, work):
    """The build tree's own command. `prefix` skips the test if the route is not built."""
    return Oscar(build / "bin/oscar", route, work)


@pytest.fixture(scope="session")
def bugs(scratch):
    return compile_program("bugs.c", scratch / "bugs")
