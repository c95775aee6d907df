import pytest

pytest_plugins = ["harness.plugin"]
pytest.register_assert_rewrite("installed")
