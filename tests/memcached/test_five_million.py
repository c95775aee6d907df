"""Five million live items, each with its own shadow, within the default map limit."""

from pathlib import Path

ITEMS = 5_000_000
BATCH = 50_000
DEFAULT_MAP_LIMIT = 65530


def values(numbers):
    return {f"key:{number}": b"%d" % (number * 7) for number in numbers}


def test_holds_five_million(start):
    server = start("wrapped", "-m", "1024")
    for first in range(0, ITEMS, BATCH):
        server.client.fill(values(range(first, first + BATCH)))
    stats = server.client.stats()
    assert (stats["curr_items"], stats["evictions"]) == (ITEMS, 0)
    for first in range(0, ITEMS, BATCH):
        sample = values(range(first, first + BATCH, 23))
        assert server.client.lacks(sample) == []

    mappings = Path(f"/proc/{server.process.pid}/maps").read_text().count("\n")
    print(f"{mappings} mappings")
    assert mappings < DEFAULT_MAP_LIMIT // 2
    assert server.log.read_text() == ""
