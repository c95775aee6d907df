"""As much of memcached's text protocol as the tests need."""

import socket

from daemons import HOST
from harness.processes import TIMEOUT


class Client:
    def __init__(self, port):
        self.socket = socket.create_connection((HOST, port), TIMEOUT)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.replies = self.socket.makefile("rb")

    def line(self):
        """The next line, which is empty once the server has gone."""
        return self.replies.readline().decode().rstrip("\r\n")

    def lines(self, command):
        """A reply that goes on until END."""
        line = self.ask(command)
        while line != "END":
            assert line, "the server has gone"
            yield line
            line = self.line()

    def ask(self, command):
        self.socket.sendall(f"{command}\r\n".encode())
        return self.line()

    def set(self, key, value):
        self.socket.sendall(b"set %s 0 0 %d\r\n%s\r\n" % (key.encode(), len(value), value))
        return self.line()

    def fill(self, values):
        """Stores many values without waiting for each."""
        self.socket.sendall(
            b"".join(
                b"set %s 0 0 %d noreply\r\n%s\r\n" % (key.encode(), len(value), value)
                for key, value in values.items()
            )
        )
        assert self.ask("mn") == "MN"

    def get(self, keys):
        found = {}
        for line in self.lines(f"get {' '.join(keys)}"):
            _, key, _, size = line.split()
            found[key] = self.replies.read(int(size) + 2)[:-2]
        return found

    def lacks(self, values):
        """The keys that are missing or hold another value."""
        found = self.get(values)
        return [key for key, value in values.items() if found.get(key) != value]

    def stats(self, group=""):
        fields = (line.split(maxsplit=2)[1:] for line in self.lines(f"stats {group}"))
        return {name: int(value) if value.isdigit() else value for name, value in fields}
