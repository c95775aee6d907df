import re
from pathlib import Path

from installed import assert_does_its_job, hiding, output, run


def test_package(build, route, prefix, work):
    """`prefix` skips the route that is not built."""
    output("cpack", "--config", build / "CPackConfig.cmake", "-B", work, cwd=work)
    names = ["oscar", "oscar-glibc"] if route == "libc" else ["oscar"]
    depends = {}
    for name in names:
        (package,) = work.glob(f"{name}_*_amd64.deb")
        depends[name] = output("dpkg-deb", "--field", package, "Depends").strip()
        for line in output("dpkg-deb", "--contents", package).splitlines():
            assert re.match(r"(l\S+|[-d]rw.r-.r-.) root/root .* \./usr/", line)
        output("dpkg-deb", "--extract", package, work / "root")
    usr = work / "root/usr"

    output("dpkg-checkbuilddeps", "-I", "-d", depends["oscar"], "/dev/null")
    for library in re.findall(r"NEEDED +(\S+)", output("objdump", "-p", usr / "bin/oscar")):
        owners = re.findall(r"^([^:]+):amd64", run("dpkg", "-S", f"*/{library}").stdout, re.M)
        assert any(f"{owner} (" in depends["oscar"] for owner in owners), library
    if route == "libc":
        revision = output("dpkg-query", "-Wf", "${Version}", "libc6:amd64")
        assert f"libc6 (= {revision})" in depends["oscar-glibc"]
    assert (usr / "lib/oscar/glibc/libc.so.6").exists() == (route == "libc")
    drop_in = Path(usr, "share/doc/oscar/examples/oscar.conf").read_text()
    assert 'Environment="LD_PRELOAD=/usr/lib/liboscar.so"\n' in drop_in

    assert_does_its_job(usr, work, hiding(build), ["--libc"] if route == "libc" else [])
