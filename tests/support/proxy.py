"""An HTTP proxy on loopback that injects faults on the way to one server."""

import http.client
import socket
import struct
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


@dataclass
class Reply:
    status: int
    body: bytes = b""
    headers: dict = field(default_factory=dict)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def serve(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.answer(self)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = serve  # noqa: N815

    def send(self, reply, cut=False):
        self.send_response_only(reply.status)
        headers = {name.lower(): value for name, value in reply.headers.items()}
        for name in ("connection", "transfer-encoding"):
            headers.pop(name, None)
        if self.command != "HEAD" or "content-length" not in headers:
            headers["content-length"] = len(reply.body)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(reply.body[: len(reply.body) // 2] if cut else reply.body)
        self.close_connection |= cut

    def reset(self):
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.connection.close()
        self.close_connection = True


class MockServer(ThreadingHTTPServer):
    """Calls `answer(request)` for each request. `tls` is an ssl.SSLContext."""

    request_queue_size = 128

    def __init__(self, answer, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.answer = answer
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class FaultyProxy(MockServer):
    """`choose(method, path)` picks each request's fate. `requests` logs the three.

    None passes it on. "503", "reset" and a Reply keep it from the server. "cut" halves the
    reply's body, and "lost" drops the reply.
    """

    def __init__(self, url, choose=lambda method, path: None, tls=None):
        super().__init__(self.relay, tls)
        self.target = urlsplit(url).netloc
        self.choose = choose
        self.lock = threading.Lock()
        self.requests = []
        self.reply_bytes = 0

    def forward(self, request):
        connection = http.client.HTTPConnection(self.target, timeout=120)
        try:
            connection.request(request.command, request.path, request.body, dict(request.headers))
            reply = connection.getresponse()
            body = reply.read()
            with self.lock:
                self.reply_bytes += len(body)
            return Reply(reply.status, body, dict(reply.getheaders()))
        finally:
            connection.close()

    def relay(self, request):
        with self.lock:
            fault = self.choose(request.command, request.path)
            self.requests.append((request.command, request.path, fault))
        if isinstance(fault, Reply) or fault == "503":
            request.send(Reply(503) if fault == "503" else fault)
        elif fault == "reset":
            request.reset()
        elif fault == "lost":
            self.forward(request)
            request.reset()
        else:
            request.send(self.forward(request), cut=fault == "cut")
