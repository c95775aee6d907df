import os
import re
from pathlib import Path

import pytest
from installed import SOURCE, assert_does_its_job, hiding, output, run


@pytest.fixture(scope="module")
def packages(build, scratch):
    output("cpack", "--config", build / "CPackConfig.cmake", "-B", scratch, cwd=scratch)
    return scratch


def test_package(build, route, prefix, packages, work):
    """`prefix` skips the route that is not built."""
    names = ["oscar", "oscar-glibc"] if route == "libc" else ["oscar"]
    depends = {}
    for name in names:
        (package,) = packages.glob(f"{name}_*_amd64.deb")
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


def test_dkms_package(packages, work):
    (package,) = packages.glob("oscar-dkms_*_all.deb")
    output("dpkg-deb", "--raw-extract", package, work / "root")
    version = output("dpkg-deb", "--field", package, "Version").strip()
    sources = work / f"root/usr/src/oscar-{version}"
    assert f"\nPACKAGE_VERSION={version}\n" in (sources / "dkms.conf").read_text()
    wanted = {path.name for path in (SOURCE / "kmod").glob("*.[ch]")}
    assert wanted | {"Kbuild"} <= {path.name for path in sources.iterdir()}
    for script in ("postinst", "prerm"):
        assert version in (work / "root/DEBIAN" / script).read_text()
        assert os.access(work / "root/DEBIAN" / script, os.X_OK)
