"""`--debug` has nothing to say about correct programs."""

import pytest


@pytest.mark.parametrize(
    "scenario",
    ["exceptions", "coroutines", "threads_plugins_and_signals", "every_form_of_new", "odd_buffers"],
)
def test_unusual_code(run, subject, scenario):
    run.clean("--debug", subject, scenario)
    run.clean("-o", "history=stacks", subject, scenario)


def test_python(run):
    script = """
import concurrent.futures, json, sqlite3, subprocess
with concurrent.futures.ThreadPoolExecutor(3) as pool:
    print(sum(pool.map(lambda n: len(json.loads(json.dumps([{"n": n}] * n))), range(60))))
print(sqlite3.connect(":memory:").execute("select 6 * 7").fetchone()[0], flush=True)
subprocess.run(["echo", "child"], check=True)
"""
    assert run.clean("--debug", "/usr/bin/python3", "-c", script) == "1770\n42\nchild\n"


def test_gxx(run):
    source = "template <int N> int sum() { if constexpr (N) return N + sum<N - 1>(); return 0; }\n"
    (run.work / "sum.cc").write_text(source + "int main() { return sum<9>(); }\n")
    run.clean("--debug", "/usr/bin/g++", "-O2", "sum.cc", "-o", "sum")
    assert run.plain("./sum").returncode == 45
