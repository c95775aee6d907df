import re
import shutil
import subprocess

import pytest

pytest_plugins = ["harness.plugin"]


class Diagnosis:
    """`findings` has (level, text, fixes) for each line, and is checked to be well formed."""

    def __init__(self, finished):
        print(finished.stdout)
        assert finished.stderr == ""
        self.findings = []
        for level, text in re.findall(r"^ +(\w+) +(.*)$", finished.stdout, re.MULTILINE):
            if level == "fix":
                self.findings[-1][2].append(text)
            else:
                self.findings.append((level, text, []))
        for level, _, fixes in self.findings:
            assert bool(fixes) == (level in ("WARNING", "PROBLEM"))
        assert finished.returncode == bool(self.texts("PROBLEM"))

    def texts(self, level):
        return [text for found, text, _ in self.findings if found == level]

    def fixes(self, level, pattern):
        """Those of the one finding that matches."""
        (fixes,) = [f for at, text, f in self.findings if at == level and re.search(pattern, text)]
        return "\n".join(fixes)

    def has(self, level, pattern):
        return any(re.search(pattern, text) for text in self.texts(level))

    def passed_self_test(self, route):
        return all(
            self.has("ok", f"^{route}: {pattern}")
            for pattern in (
                'SIGSEGV after "oscar: use-after-free: read at 0x',
                'SIGABRT after "oscar: double-free: 0x',
                "a fork child",
                "a complete sweep",
            )
        )


@pytest.fixture
def copy(prefix, route, work):
    """The test's own Oscar, with the patched glibc only if that is the route."""
    ignore = shutil.ignore_patterns("glibc") if route == "preload" else None
    return shutil.copytree(prefix, work / "oscar", ignore=ignore)


@pytest.fixture
def doctor(copy, work):
    def run(*arguments, wrapper=(), **env):
        command = [*wrapper, copy / "bin/oscar", "doctor", *arguments]
        env = {"PATH": "/usr/bin:/usr/sbin"} | env
        options = {"capture_output": True, "text": True, "timeout": 120, "check": False}
        return Diagnosis(subprocess.run(command, cwd=work, env=env, **options))

    return run
