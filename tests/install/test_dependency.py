import shutil

from installed import CONSUMER, SOURCE, assert_does_its_job, assert_stopped, output


def test_fetched_from_git(work):
    """The repository has this tree's files, committed or not."""
    origin, tree, prefix = work / "origin", work / "build tree", work / "prefix"
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost", f"--git-dir={origin}"]
    output("git", "init", "--bare", "--initial-branch=main", origin)
    output(*git, f"--work-tree={SOURCE}", "add", ".", cwd=SOURCE)
    output(*git, f"--work-tree={SOURCE}", "commit", "--message=Oscar")

    # The plug-in takes longer to compile than all the rest.
    settings = [f"-DOSCAR_URL={origin.as_uri()}", "-DOSCAR_COMPILER=OFF"]
    output("cmake", "-G", "Ninja", "-S", CONSUMER, "-B", tree, *settings)
    output("cmake", "--build", tree)
    assert "CMAKE_BUILD_TYPE:STRING=\n" in (tree / "CMakeCache.txt").read_text()
    assert not (tree / "CPackConfig.cmake").exists()
    assert_stopped(tree / "linked")
    assert "out of 1\n" in output("ctest", "--test-dir", tree)

    output("cmake", "--install", tree, "--prefix", prefix)
    shutil.rmtree(origin)
    shutil.rmtree(tree)
    assert_stopped(prefix / "bin/linked")
    assert_does_its_job(prefix, work)
