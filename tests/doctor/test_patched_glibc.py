import pytest


def test_both_routes_are_tried(doctor):
    found = doctor()
    assert found.texts("PROBLEM") == []
    assert found.passed_self_test("preload") and found.passed_self_test("libc")


@pytest.mark.parametrize(("revision", "age"), [("2.36-9+deb12u2", "older"), ("2.36-10", "newer")])
def test_other_revision(doctor, copy, revision, age):
    (copy / "lib/oscar/glibc/revision").write_text(revision + "\n")
    found = doctor()
    assert "CMake target 'glibc'" in found.fixes("PROBLEM", f"is {age} than the system's")
    assert found.passed_self_test("preload")
    assert not found.has("ok", "^libc")
