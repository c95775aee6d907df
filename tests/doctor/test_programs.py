import pytest


@pytest.mark.parametrize(
    ("program", "pool", "fix"),
    [
        ("python3", "pymalloc", "set PYTHONMALLOC=malloc"),
        ("gio", "GSlice .*libglib", "set G_SLICE=always-malloc"),
        ("apache2", "APR pools", "--enable-pool-debug"),
        ("nginx", "nginx pools", "NGX_DEBUG_PALLOC"),
        ("memcached", "memcached's slabs", "oscar.patch"),
        ("/usr/lib/postgresql/15/bin/postgres", "memory contexts", "<oscar/pool.h>"),
    ],
)
def test_pool(doctor, program, pool, fix):
    found = doctor(program)
    assert fix in found.fixes("WARNING", pool)
    assert [text for text in found.texts("WARNING") if "see frees" in text][1:] == []


def test_script_is_not_run_and_a_switch_counts(doctor, work):
    script = work / "a\nb"
    script.write_text("#!/usr/bin/env python3\nopen('ran', 'w')\n")
    script.chmod(0o755)
    found = doctor(script, PYTHONMALLOC="malloc")
    assert found.has("note", r"a\\x0ab is a script for /usr/bin/python3")
    assert found.has("ok", "pymalloc .* is turned off by PYTHONMALLOC=malloc")
    assert not (work / "ran").exists()


def test_another_malloc_and_no_pool(doctor):
    found = doctor("redis-server")
    assert found.has("note", "libjemalloc.* is another malloc")
    assert found.has("ok", "no known pool")


def test_static_program(doctor):
    assert "link it dynamically" in doctor("ldconfig").fixes("PROBLEM", "is statically linked")


def test_truncated_program(doctor, work):
    with open("/usr/bin/python3", "rb") as whole:
        (work / "cut").write_bytes(whole.read(40))
    (work / "cut").chmod(0o755)
    assert doctor("./cut").has("PROBLEM", "is not a valid ELF file")
