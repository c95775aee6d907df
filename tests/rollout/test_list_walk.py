"""A program that frees a list node and then reads its link, run as an operator would."""

import pytest

WHOLE_LIST = "sum 500500\n"


def test_dies_and_then_walks_with_the_printed_line(run, programs):
    died = run.by_command(programs / "list_walk")
    line = died.assert_trapped()
    assert (died.out, line) == ("", "function:make_node")
    run.write("rules", line + "\n")
    run.by_command("--suppressions", "rules", programs / "list_walk").assert_clean(WHOLE_LIST)


@pytest.mark.parametrize("options", [[], ["--debug"], ["--mode", "batch", "-o", "batch_count=1"]])
def test_walks_with_one_log_entry(run, programs, options):
    walked = run.by_command(
        *("-o", "on_error=continue", "--log", "log", *options, programs / "list_walk")
    )
    walked.assert_clean(WHOLE_LIST)
    log = (run.work / "log").read_text()
    assert log.startswith("oscar: use-after-free: read at ")
    assert log.count("oscar: use-after-free") == 1
    assert "to suppress: function:make_node\n" in log
