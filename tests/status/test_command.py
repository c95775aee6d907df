"""Arguments, the metrics file, and processes that are not what they seem."""

import os

import pytest

pytestmark = pytest.mark.modes("quarantine")


@pytest.fixture
def worker(glibc, start, mode):
    return start(glibc)


def test_process_that_is_not_on_oscar(worker, status):
    assert status.run(f" {worker.pid}\r") == (1, f"{worker.pid} (worker): not on Oscar\n", "")


def test_name_stays_text(worker, status):
    worker.ask("rename")
    assert status.run(worker.pid)[1] == rf'{worker.pid} (a") \x0a\x5c\x1b\xc3): not on Oscar' "\n"
    assert status.metrics(worker.pid, expect=1)[worker.pid]["up"] == 0


def test_bad_arguments(status, mode):
    for arguments, message in [
        ([], "no process given"),
        (["nginx"], "'nginx' is not a process id"),
        (["99999999999"], "is not a process id"),
        (["2147483647"], "there is no process 2147483647"),
        (["--every", "nan", "1"], "bad time 'nan'"),
        (["--interval", "0", "1"], "bad time '0'"),
        (["--metrics=", "1"], "needs a value"),
        (["--unit"], "needs a value"),
        (["--json"], "bad flag '--json'"),
        (["--unit", "no-such-unit"], "no process is in the unit 'no-such-unit'"),
    ]:
        code, out, err = status.run(*arguments)
        assert (code, out) == (125, "")
        assert message in err


def test_unit(root, oscar, worker, start, status, work):
    """The command alone sees these processes in cgroups, through mounts of its own."""
    inside = start(oscar)
    mounts = ""
    for process, path in [(inside, "shop.service/pool"), (worker, "workshop.service")]:
        (work / str(process.pid)).write_text(f"1:cpu:/\n0::/system.slice/{path}\n")
        mounts += f"mount --bind {process.pid} /proc/{process.pid}/cgroup && "
    wrapper = ["unshare", "--mount", "sh", "-c", mounts + 'exec "$@"', "sh"]
    for name in ("shop", "shop.service"):
        assert list(status.metrics("--unit", name, wrapper=wrapper, cwd=work)) == [inside.pid]


def test_file_is_private_and_replaced_whole(worker, status, work):
    file = work / "metrics/oscar.prom"
    file.parent.mkdir()
    assert status.run("--metrics", file, worker.pid) == (1, "", "")
    assert file.stat().st_mode & 0o777 == 0o600
    file.chmod(0o640)
    file.write_text("old")
    with file.open() as reader:
        status.run("--metrics", file, worker.pid)
        assert reader.read() == "old"
    assert file.stat().st_mode & 0o777 == 0o640
    assert list(status.parse(file.read_text())) == [worker.pid]
    assert os.listdir(file.parent) == [file.name]


def test_file_of_another_user_lends_no_mode(root, worker, status, work):
    file = work / "oscar.prom"
    file.touch(0o644)
    os.chown(file, 65534, 65534)
    status.run("--metrics", file, worker.pid)
    assert (file.stat().st_uid, file.stat().st_mode & 0o777) == (0, 0o600)


def test_file_must_be_regular(worker, status, work):
    (work / "target").write_text("kept")
    (work / "link").symlink_to("target")
    for name, reason in [("link", "not a regular file"), ("no/file", "No such file")]:
        code, _, err = status.run("--metrics", work / name, worker.pid)
        assert code == 125 and reason in err
    assert (work / "link").read_text() == "kept"
    assert not list(work.glob("link.*"))


def test_damaged_directories(glibc, start, status, mode):
    sound = start(glibc, "none", program="forged_same")
    assert status.metrics(sound.pid)[sound.pid]["allocations_total"] == 7
    for damage in ("cycle", "wild", "count", "offset", "unit"):
        code, out, err = status.run(start(glibc, damage, program="forged_same").pid)
        assert (code, out) == (125, "")
        assert "its counters are damaged" in err
    out = status.run(start(glibc, "names", program="forged_same").pid)[1]
    assert "route unknown, mode unknown, back end unknown\n" in out
    assert "another version" in status.run(start(glibc, "none", program="forged_other").pid)[2]


def test_random_damage(glibc, start, status, mode):
    pids = [start(glibc, str(seed), program="forged_same").pid for seed in range(1, 201)]
    code, out, _ = status.run("--metrics", "-", *pids)
    readable = {pid: figures["readable"] for pid, figures in status.parse(out).items()}
    assert (code, sorted(readable), set(readable.values())) == (125, sorted(pids), {0, 1})
