"""Loads each file of orders into objects, and prints a statement for every customer."""

import json
import sys
from collections import Counter, defaultdict


class Line:
    def __init__(self, order: int, product: str, quantity: int, price: int):
        self.order = order
        self.product = product.title()
        self.total = quantity * price


def print_statements(path: str) -> None:
    with open(path, encoding="utf-8") as file:
        orders = json.load(file)
    accounts: defaultdict[str, list[Line]] = defaultdict(list)
    topics: Counter[str] = Counter()
    for order in orders:
        accounts[order["customer"]] += [Line(order["id"], **item) for item in order["items"]]
        topics.update(order["note"].split())
    statements = []
    for customer, lines in sorted(accounts.items()):
        lines.sort(key=lambda line: (-line.total, line.product))
        entries = [f"{line.order:06} {line.product} {line.total / 100:.2f}" for line in lines]
        owed = sum(line.total for line in lines)
        statements.append(json.dumps({"customer": customer, "owed": owed, "entries": entries}))
    print("\n".join(statements), topics.most_common(100))


for argument in sys.argv[1:]:
    print_statements(argument)
