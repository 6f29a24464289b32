"""Many HTTP clients in one thread, cheap enough to leave the cores to the server."""

import json
import select
import socket
from collections.abc import Sequence
from contextlib import ExitStack

from bench.measure import BenchError

TIMEOUT_S = 120


def encode(method: str, path: str, document: object = None) -> bytes:
    body = "" if document is None else json.dumps(document)
    head = f"{method} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
    return f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode()


def whole_body(reply: bytes) -> bytes | None:
    """None while more is to come. Any status but 200 is an error."""
    head, ended, body = reply.partition(b"\r\n\r\n")
    if not ended:
        return None
    if not head.startswith(b"HTTP/1.1 200"):
        raise BenchError(f"a server answered {reply[:1000]!r}")
    if length := head.partition(b"Content-Length:")[2]:
        return body if len(body) == int(length.split()[0]) else None
    if not body.endswith(b"\r\n0\r\n\r\n"):
        return None
    chunks = []
    while body:
        size, _, body = body.partition(b"\r\n")
        chunks.append(body[: int(size, 16)])
        body = body[int(size, 16) + 2 :]
    return b"".join(chunks)


def converse(port: int, scripts: Sequence[Sequence[bytes]]) -> list[bytes]:
    """Send each script's requests in turn on a connection of its own. Gives the last bodies."""
    with ExitStack() as stack:
        poller = stack.enter_context(select.epoll())
        clients, pending, replies = {}, {}, {}
        last: dict[int, bytes] = {}
        for script in scripts:
            client = stack.enter_context(socket.create_connection(("127.0.0.1", port)))
            fd = client.fileno()
            clients[fd], pending[fd], replies[fd] = client, iter(script), b""
            client.sendall(next(pending[fd]))
            poller.register(fd, select.EPOLLIN)
        while len(last) < len(clients):
            if not (events := poller.poll(TIMEOUT_S)):
                raise BenchError("a server stopped answering")
            for fd, _ in events:
                if not (data := clients[fd].recv(1 << 16)):
                    raise BenchError("a server closed a connection")
                replies[fd] += data
                if (body := whole_body(replies[fd])) is None:
                    continue
                replies[fd] = b""
                if request := next(pending[fd], None):
                    clients[fd].sendall(request)
                else:
                    poller.unregister(fd)
                    last[fd] = body
        return [last[fd] for fd in clients]
