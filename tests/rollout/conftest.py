import pytest

pytest_plugins = ["harness.plugin"]
pytest.register_assert_rewrite("daemons", "runs")

from runs import Runner  # noqa: E402


@pytest.fixture
def run(build, prefix, route, tmp_path):
    return Runner(prefix, route, tmp_path)


@pytest.fixture
def programs(build):
    return build / "tests/rollout"


@pytest.fixture
def subject(build):
    return build / "tests/subjects/rollout"
