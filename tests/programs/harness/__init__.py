"""Runs unmodified programs on Oscar and checks that it served them. tests/servers uses it too."""

import pytest

pytest.register_assert_rewrite("harness.launcher", "harness.processes")
