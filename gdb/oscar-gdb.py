"""Oscar's extension for gdb. Load it with `gdb -x` or `source`, then see `help oscar`."""

import sys
from pathlib import Path


def load_oscar() -> None:
    """Gdb runs every script in one namespace, so the rest is a package."""
    path, no_caches = sys.path[:], sys.dont_write_bytecode
    sys.path.insert(0, str(Path(__file__).resolve().parent))
    sys.dont_write_bytecode = True
    try:
        import oscar_gdb.commands  # noqa: F401
    finally:
        sys.path[:], sys.dont_write_bytecode = path, no_caches


load_oscar()
