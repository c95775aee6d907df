"""Debian's programs print the same on Oscar as on glibc."""

import tempfile
from pathlib import Path

import pytest
from harness.launcher import finish

WORKLOADS = Path(__file__).parent / "workloads"


@pytest.fixture(scope="session")
def references():
    """Each test's output on glibc, kept for its other modes."""
    return {}


@pytest.fixture
def compare(request, references, work, glibc, oscar):
    def compare_outputs(*command, programs, sweeps=True, **options):
        """`programs` must be among those served. `sweeps`: the command frees enough to sweep."""
        name = request.function.__name__
        if name not in references:
            references[name] = glibc.run(*command, cwd=tempfile.mkdtemp(dir=work), **options)
        assert references[name]
        process = oscar.capture(*command, cwd=tempfile.mkdtemp(dir=work), **options)
        assert finish(process).splitlines() == references[name].splitlines()
        oscar.assert_served(programs=programs, pids=[process.pid])
        if sweeps:
            oscar.assert_swept([process.pid])

    return compare_outputs


def test_bash(compare):
    compare("bash", WORKLOADS / "shell.sh", programs=["bash", "sort"])


def test_git(compare):
    compare("bash", WORKLOADS / "history.sh", programs=["git"], sweeps=False)


def test_gxx(compare):
    script = 'g++ -O1 -o words "$1" && sha256sum words && ./words'
    source = WORKLOADS / "words.cc"
    compare("bash", "-c", script, "-", source, programs=["cc1plus", "as", "words"], sweeps=False)


def test_jq(compare):
    compare("jq", "--null-input", "--from-file", WORKLOADS / "orders.jq", programs=["jq"])


def test_lua(compare):
    compare("lua5.4", WORKLOADS / "trees.lua", programs=["lua5.4"])


def test_multiprocessing(compare):
    script = WORKLOADS / "workers.py"
    compare("python3", script, env={"PYTHONMALLOC": "malloc"}, programs=["python3"], sweeps=False)


def test_perl(compare):
    compare("perl", WORKLOADS / "concordance.pl", programs=["perl"])


def test_python(compare):
    compare("python3", WORKLOADS / "documents.py", programs=["python3"])


def test_python_malloc(compare):
    script = WORKLOADS / "documents.py"
    compare("python3", script, env={"PYTHONMALLOC": "malloc"}, programs=["python3"])


def test_sqlite(compare):
    script = WORKLOADS / "ledger.sql"
    compare("sqlite3", "-bail", "ledger.db", f'.read "{script}"', programs=["sqlite3"])
