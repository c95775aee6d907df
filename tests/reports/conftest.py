import pytest

pytest_plugins = ["harness.plugin", "reporting"]


@pytest.fixture
def subject(build, run):
    run.environment |= {"SUBJECT_MODE": "trap", "SUBJECT_ROUTE": run.route}
    return build / "tests/subjects/reports"
