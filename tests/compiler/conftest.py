import subprocess

import pytest

pytest_plugins = ["harness.plugin"]


@pytest.fixture
def shell(build, work):
    """Runs a command line in the test's folder, with the `oscar` command on its PATH."""

    def run(line, status=0, **variables):
        fixed = {"PATH": f"{build / 'bin'}:/usr/bin:/bin", "HOME": str(work), "LC_ALL": "C"}
        done = subprocess.run(
            ["bash", "-c", f"ulimit -c 0; set -e; {line}; exit"],
            cwd=work,
            env=fixed | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=900,
            check=False,
        )
        assert done.returncode == status, f"{line}\n{done.stdout[-3000:]}{done.stderr[-3000:]}"
        return done

    return run
