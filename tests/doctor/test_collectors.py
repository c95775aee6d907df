import shutil
from pathlib import Path

import pytest


@pytest.mark.parametrize(("program", "heap"), [("go", "Go"), ("java", "the JVM"), ("node", "V8")])
def test_collected_heap(doctor, program, heap):
    path = shutil.which(program)
    if not path or Path(path).read_bytes().startswith(b"#!"):
        pytest.skip(f"{program} is not installed")
    assert doctor(path).has("note", f"^{heap}'s heap .* is garbage-collected")
