"""The CMake build tree that holds Oscar and the benchmark programs."""

import os
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from .errors import SetupError

BENCHMARKS = Path(__file__).resolve().parents[1]
PROJECT = BENCHMARKS.parent


@dataclass(frozen=True)
class BuildTree:
    root: Path

    def artifact(self, name: str) -> Path:
        """A program or library of benchmarks/CMakeLists.txt."""
        return self.root / "benchmarks" / name

    def make(self, targets: Iterable[str]) -> None:
        for arguments in (
            ["-S", str(PROJECT), "-B", str(self.root), "-DOSCAR_BENCHMARKS=ON"],
            ["--build", str(self.root), "--parallel", "--target", *sorted(targets)],
        ):
            done = subprocess.run(
                ["cmake", *arguments],
                env={"CMAKE_GENERATOR": "Ninja", **os.environ},
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                check=False,
            )
            if done.returncode != 0:
                raise SetupError(f"the build failed:\n{done.stdout}")
