"""Lua, SQLite and json-c, from Debian's sources, do their work with no report."""

from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parents[2]
MODES = ("trap", "batch", "quarantine")


@pytest.fixture
def compile_package(shell):
    def run(package, flags, checked_file):
        shell(f"'{PROJECT}/scripts/debian-source' source {package}")
        script = PROJECT / "benchmarks/bounds/build-program.sh"
        shell(f"'{script}' {package} source out", CC="oscar cc", CFLAGS=flags, JOBS="1")
        assert "oscar_bounds1_write" in shell(f"nm -D out/{checked_file}").stdout

    return run


def output_on_oscar(shell, command, mode):
    done = shell(command, OSCAR_OPTIONS=f"mode={mode}:stats=1")
    (line,) = done.stderr.splitlines()
    assert line.startswith("oscar: stats: ")
    assert f" mode={mode} " in line
    return done.stdout


def test_lua(shell, compile_package):
    compile_package("lua5.4", "-O2", "program")
    for script in (
        f"'{PROJECT}/tests/programs/workloads/trees.lua'",
        f"'{PROJECT}/tests/compiler/libraries.lua'",
    ):
        expected = shell(f"lua5.4 {script}").stdout
        for mode in MODES:
            assert output_on_oscar(shell, f"out/program {script}", mode) == expected


def test_sqlite(shell, compile_package):
    """Its own benchmark, which hashes the result of every query."""
    compile_package("sqlite3", "-O1", ".libs/libsqlite3.so")
    shell("cc source/test/speedtest1.c -lsqlite3 -o plain")
    for tests in ("main", "cte", "orm", "fp"):
        arguments = f"--verify --size 2 --testset {tests} test.db | grep 'Verification Hash'"
        expected = shell(f"./plain {arguments}").stdout
        for mode in MODES:
            line = f"set -o pipefail; out/program {arguments}"
            assert output_on_oscar(shell, line, mode) == expected


def test_json_c(shell, compile_package):
    compile_package("json-c", "-O2", "libjson-c.so")
    shell("make -C out")
    for mode in ("trap", "quarantine"):
        done = shell("ctest --test-dir out", OSCAR_OPTIONS=f"mode={mode}", USE_VALGRIND="0")
        assert "100% tests passed" in done.stdout
