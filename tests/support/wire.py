"""A relay on loopback that counts what a client sends to its Connect server."""

from __future__ import annotations

import socket
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from typing import Any

from support.servers import LOOPBACK


class CountingRelay(ThreadingTCPServer):
    """Use it in a `with` block, and connect to its `url` in place of the server's."""

    daemon_threads = True

    def __init__(self, server_url: str) -> None:
        super().__init__((LOOPBACK, 0), _Connection)
        self.url = f"sc://{LOOPBACK}:{self.server_address[1]}"
        self.server_port = int(server_url.rpartition(":")[2])
        self.sent_sizes: list[int] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    @property
    def bytes_sent(self) -> int:
        return sum(self.sent_sizes)

    def __exit__(self, *error: Any) -> None:
        self.shutdown()
        self.server_close()


class _Connection(BaseRequestHandler):
    server: CountingRelay

    def handle(self) -> None:
        with socket.create_connection((LOOPBACK, self.server.server_port)) as upstream:
            threading.Thread(target=_copy, args=(upstream, self.request, []), daemon=True).start()
            _copy(self.request, upstream, self.server.sent_sizes)


def _copy(source: socket.socket, target: socket.socket, sizes: list[int]) -> None:
    with suppress(OSError):
        while data := source.recv(1 << 20):
            sizes.append(len(data))
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)
