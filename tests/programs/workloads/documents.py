"""Builds documents and takes them through the standard library's C modules, on several threads."""

import hashlib
import json
import pickle
import random
import re
import subprocess
import zlib
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from xml.etree import ElementTree


def process(seed):
    rng = random.Random(seed)
    records = [
        {"name": f"item-{rng.getrandbits(40):x}", "sizes": rng.sample(range(10**6), i % 9)}
        for i in range(700)
    ]
    records = pickle.loads(pickle.dumps(json.loads(json.dumps(records))))
    root = ElementTree.Element("records")
    for record in sorted(records, key=lambda record: record["name"]):
        total = sum(Decimal(size) / 7 for size in record["sizes"])
        ElementTree.SubElement(root, "record", name=record["name"]).text = str(total)
    document = zlib.decompress(zlib.compress(ElementTree.tostring(root)))
    names = "\n".join(node.get("name") for node in ElementTree.fromstring(document))
    swapped = re.sub(r"(\d+)([a-f]+)", r"\2\1", names).encode()
    ordered = subprocess.run(["sort"], input=swapped, capture_output=True, check=True).stdout
    return hashlib.sha256(document + ordered + hex(3 ** (5000 + seed)).encode()).hexdigest()


with ThreadPoolExecutor(3) as pool:
    print(*pool.map(process, range(12)), sep="\n")
