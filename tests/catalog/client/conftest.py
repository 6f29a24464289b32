import json

import pytest
from support.client import Client
from support.proxy import FaultyProxy


class Gateway(FaultyProxy):
    """Stands before our server. `intercept(request)` may answer in its place, or give None."""

    def __init__(self, url):
        super().__init__(url)
        self.config = {}
        self.intercept = lambda request: None

    def forward(self, request):
        if reply := self.intercept(request):
            return reply
        reply = super().forward(request)
        if request.path.startswith("/v1/config") and reply.status == 200:
            reply.body = json.dumps(json.loads(reply.body) | self.config).encode()
        return reply

    def on_commit(self, *fates):
        """The next commits to tables meet these fates. A function runs first, and passes it on."""
        waiting = list(fates)

        def choose(method, path):
            if method != "POST" or not waiting or not ("/tables/" in path or "/commit" in path):
                return None
            fate = waiting.pop(0)
            if not callable(fate):
                return fate
            fate()
            return None

        self.choose = choose


@pytest.fixture
def gateway(server):
    with Gateway(server.url) as running:
        yield running


@pytest.fixture
def client(gateway, tmp_path):
    return Client(tmp_path / "client", gateway.url)
