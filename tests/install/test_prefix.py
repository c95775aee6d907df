import os
import re
import shlex
import signal

import pytest
from installed import (
    CONSUMER,
    SOURCE,
    assert_does_its_job,
    assert_stopped,
    compile_buggy,
    hiding,
    output,
    run,
)

# Prints what the shell would offer for the line in $2.
COMPLETE = r"""
source /usr/share/bash-completion/bash_completion
source "$1/share/bash-completion/completions/oscar"
compopt() { :; }
PATH=$1/bin:$PATH COMP_LINE=$2 COMP_POINT=${#2}
read -ra COMP_WORDS <<<"${2//=/ = }"
[[ $2 != *' ' ]] || COMP_WORDS+=('')
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
_oscar oscar
printf '%s\n' "${COMPREPLY[@]}"
"""


@pytest.fixture(scope="module", params=["plain", "with a space"])
def installed(request, build, scratch):
    output("cmake", "--install", build, "--prefix", scratch / request.param)
    return scratch / request.param


def test_command(installed, build, work):
    assert_does_its_job(installed, work, hiding(build))


def test_nested_runs_load_one_runtime(installed, build):
    inner = [build / "bin/oscar", "run", "printenv", "LD_PRELOAD"]
    assert output(installed / "bin/oscar", "run", *inner) == f"{build}/lib/liboscar.so\n"


def test_pkg_config(installed, build, work):
    env = os.environ | {"PKG_CONFIG_PATH": str(installed / "lib/pkgconfig")}
    flags = shlex.split(output("pkg-config", "--cflags", "--libs", "oscar", env=env))
    program = compile_buggy(
        work / "linked", "-Wl,--as-needed", *flags, f"-Wl,-rpath,{installed}/lib"
    )
    assert_stopped(*hiding(build), program)


def test_find_package(installed, build, work):
    output("cmake", "-G", "Ninja", "-S", CONSUMER, "-B", work, f"-DCMAKE_PREFIX_PATH={installed}")
    output("cmake", "--build", work)
    assert_stopped(*hiding(build), work / "linked")
    assert "out of 1\n" in output(*hiding(build), "ctest", "--test-dir", work)


def test_compiler(installed, build, work):
    if not (build / "lib/oscar/bounds.so").exists():
        pytest.skip("the plug-in of oscar cc is not built")
    source = "#include <stdlib.h>\nint main(int n, char **v) { return ((char *)malloc(8))[n + 7]; }"
    cc = [installed / "bin/oscar", "cc", "-x", "c", "-", "-o", work / "overflow"]
    output(*hiding(build), *cc, input=source)
    finished = run("prlimit", "--core=0", *hiding(build), work / "overflow")
    assert finished.returncode == -signal.SIGABRT
    assert finished.stderr.startswith("oscar: heap-buffer-overflow: read of 1 byte")


def test_systemd_drop_in(installed, work):
    text = (installed / "share/doc/oscar/examples/oscar.conf").read_text()
    settings = shlex.split(" ".join(re.findall(r"^Environment=(.*)", text, re.MULTILINE)))
    script = '"$0" status --interval 0.01 $$; true'
    said = output("env", *settings, "sh", "-c", script, installed / "bin/oscar")
    assert "(sh): on Oscar, route preload, mode quarantine" in said


def test_man_page(installed):
    page = installed / "share/man/man1/oscar.1"
    shown = run("man", "--warnings", "--local-file", page, env=os.environ | {"MANWIDTH": "200"})
    assert (shown.returncode, shown.stderr) == (0, "")
    text = " ".join(shown.stdout.split())
    declared = (SOURCE / "oscar/base/options.def").read_text()
    options = re.findall(r'^OPTION\(\w+, (\w+),.*"(.*)"\)$', declared, re.MULTILINE)
    assert len(options) == declared.count("\nOPTION(")
    for name, meaning in options:
        assert f" {name}=" in text and meaning in text
    commands = re.findall(r"^  (\S+)  ", output(installed / "bin/oscar", "--help"), re.MULTILINE)
    assert {"run", "symbolize", "doctor", "status", "cc", "c++"} <= set(commands)
    for command in commands:
        assert f"OSCAR {command.upper()} oscar {command}" in text


def test_completion(installed, work):
    (work / "file.prom").touch()

    def offers(line):
        return set(output("bash", "-c", COMPLETE, "bash", installed, line, cwd=work).split())

    assert offers("oscar s") == {"status", "symbolize"}
    assert offers("oscar run --mo") == {"--mode"}
    assert offers("oscar run --mode b") == offers("oscar run --mode=b") == {"batch", "blocks"}
    assert offers("oscar run -o batch_") == {"batch_count=", "batch_bytes="}
    assert offers("oscar run --stats -o mode=q") == {"quarantine"}
    assert "printenv" in offers("oscar run -o zero=1 --mode trap printen")
    assert "printenv" in offers("oscar run -- printen")
    assert "printenv" in offers("oscar doctor printen")
    assert str(os.getpid()) in offers("oscar status --tree ")
    assert offers("oscar status --metrics fi") == {"file.prom"}
