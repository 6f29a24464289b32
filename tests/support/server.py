"""Runs `bergy serve` on a lake, at a free loopback port."""

import json
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPMessage, HTTPSConnection
from pathlib import Path

from support.lake import TIMEOUT_S


@dataclass
class Reply:
    status: int
    headers: HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Server:
    """Use it in a `with`, whose end requires a clean exit. `tls` is a client's SSL context."""

    def __init__(self, lake, *options, tls=None):
        self.lake = lake
        self.tls = tls
        self.log_file = tempfile.NamedTemporaryFile(prefix="bergy-serve-")  # noqa: SIM115
        command = lake.command("serve", "--listen", "127.0.0.1:0", *options)
        self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=self.log_file)
        self.url, port = self.wait_for(r"listening on (\S+:(\d+))\n").groups()
        self.port = int(port)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.terminate()
        with self.log_file:
            try:
                assert self.process.wait(TIMEOUT_S) == 0, self.log[-8000:]
            finally:
                self.process.kill()

    @property
    def log(self):
        return Path(self.log_file.name).read_text(errors="replace")

    def wait_for(self, pattern):
        """The first match in the log, once there is one."""
        deadline = time.monotonic() + TIMEOUT_S
        while True:
            is_over = self.process.poll() is not None or time.monotonic() > deadline
            if match := re.search(pattern, self.log):
                return match
            if is_over:
                self.process.kill()
                raise AssertionError(f"the server never said {pattern!r}:\n{self.log[-8000:]}")
            time.sleep(0.005)

    def connect(self):
        if self.tls:
            return HTTPSConnection("127.0.0.1", self.port, timeout=TIMEOUT_S, context=self.tls)
        return HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT_S)

    def request(self, method, path, body=None, headers=None):
        """On a new connection. A body that is not bytes is sent as JSON."""
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body).encode()
        connection = self.connect()
        try:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()
