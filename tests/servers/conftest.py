import shutil

import pytest

pytest_plugins = ["harness.plugin"]
pytest.register_assert_rewrite("daemons", "web")


def preload(build, work, name):
    """The environment that preloads a copy of a test library, where any account can read it."""
    return {"LD_PRELOAD": shutil.copy(build / f"tests/servers/lib{name}.so", work)}


@pytest.fixture
def pool_bug(build, work):
    """The environment that plants a use of a destroyed pool in nginx."""
    return preload(build, work, "nginx_pool_bug")


@pytest.fixture
def exit_stats(build, work, oscar):
    """The environment that makes processes log their counters at _exit() too."""
    return preload(build, work, "exit_stats") | {"EXIT_STATS_LOG": str(oscar.log)}
