"""Seeded input files for the real programs."""

import json
import random
import string
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy

_AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"


class Inputs:
    """Writes files into `directory`. Two instances asked for the same thing write the same."""

    def __init__(self, directory: Path):
        self.directory = directory
        self._random = random.Random(2017)

    def write(self, name: str, text: str) -> Path:
        path = self.directory / name
        path.write_text(text)
        return path

    @cached_property
    def _vocabulary(self) -> list[str]:
        pick = self._random
        return [
            "".join(pick.choices(string.ascii_lowercase, k=pick.randint(2, 11)))
            for _ in range(20000)
        ]

    @cached_property
    def _zipf(self) -> list[float]:
        return list(accumulate(1 / rank for rank in range(1, len(self._vocabulary) + 1)))

    def _words(self, count: int) -> str:
        return " ".join(self._random.choices(self._vocabulary, cum_weights=self._zipf, k=count))

    def prose(self, lines: int) -> Path:
        text = "".join(self._words(self._random.randint(4, 16)) + "\n" for _ in range(lines))
        return self.write(f"prose-{lines}.txt", text)

    def _orders(self, count: int) -> list[dict[str, Any]]:
        pick = self._random
        return [
            {
                "id": number,
                "customer": self._words(1),
                "region": pick.choice(self._vocabulary[:40]),
                "note": self._words(pick.randint(1, 12)),
                "items": [
                    {
                        "product": self._words(1),
                        "quantity": pick.randint(1, 9),
                        "price": pick.randint(100, 9999),
                    }
                    for _ in range(pick.randint(1, 5))
                ],
            }
            for number in range(count)
        ]

    def orders_json(self, count: int) -> Path:
        return self.write(f"orders-{count}.json", json.dumps(self._orders(count)))

    def orders_xml(self, count: int) -> Path:
        root = ElementTree.Element("orders")
        for order in self._orders(count):
            node = ElementTree.SubElement(root, "order", id=f"o{order['id']}")
            for name in ("customer", "region", "note"):
                ElementTree.SubElement(node, name).text = order[name]
            for item in order["items"]:
                ElementTree.SubElement(node, "item", {k: str(v) for k, v in item.items()})
        return self.write(f"orders-{count}.xml", ElementTree.tostring(root, encoding="unicode"))

    def proteins(self, count: int) -> tuple[Path, Path]:
        """A query, and a database in which every hundredth sequence is a mutant of it."""
        pick = self._random
        query = pick.choices(_AMINO_ACIDS, k=300)
        entries = []
        for number in range(count):
            kept = 0.6 if number % 100 == 0 else 0
            residues = (r if pick.random() < kept else pick.choice(_AMINO_ACIDS) for r in query)
            entries.append(f">protein{number}\n{''.join(residues)}\n")
        return (
            self.write("query.fasta", f">query\n{''.join(query)}\n"),
            self.write(f"proteins-{count}.fasta", "".join(entries)),
        )

    def video(self, frames: int) -> Path:
        """A noisy pan over a blocky texture, at 352x288."""
        width, height = 352, 288
        noise = numpy.random.default_rng(self._random.getrandbits(32))
        texture = noise.integers(16, 220, (64, 64)).repeat(8, axis=0).repeat(8, axis=1)
        path = self.directory / f"video-{frames}.y4m"
        with path.open("wb") as file:
            file.write(f"YUV4MPEG2 W{width} H{height} F25:1 Ip A1:1 C420\n".encode())
            for frame in range(frames):
                luma = numpy.roll(texture, (frame, 3 * frame), axis=(0, 1))[:height, :width]
                luma = luma + noise.integers(0, 12, luma.shape)
                file.write(b"FRAME\n")
                for plane in (luma, luma[::2, ::2], luma[1::2, 1::2]):
                    file.write(plane.astype(numpy.uint8).tobytes())
        return path
