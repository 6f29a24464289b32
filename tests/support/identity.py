"""Users who can log in to a server. The first one makes every request need a login."""

from base64 import b64encode
from urllib.parse import urlencode


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def basic(name, secret):
    return {"Authorization": "Basic " + b64encode(f"{name}:{secret}".encode()).decode()}


class User:
    """`credential` is for Iceberg's clients, and `headers` for Server.request()."""

    def __init__(self, lake, name, admin=False):
        self.name = name
        options = ["--admin"] if admin else []
        self.secret = lake.run("user", "create", name, *options).stdout.strip()
        self.credential = f"{name}:{self.secret}"
        self.token = lake.run("user", "token", name).stdout.strip()
        self.headers = bearer(self.token)


def post_form(server, path, headers=None, **form):
    return server.request("POST", path, urlencode(form).encode(), headers)


def log_in(server, name, secret):
    form = {"grant_type": "client_credentials", "client_id": name, "client_secret": secret}
    return post_form(server, "/v1/oauth/tokens", **form)


def exchange(server, headers, subject, **form):
    form["grant_type"] = "urn:ietf:params:oauth:grant-type:token-exchange"
    form.setdefault("subject_token_type", "urn:ietf:params:oauth:token-type:access_token")
    return post_form(server, "/v1/oauth/tokens", headers, subject_token=subject, **form)


def who(server, token):
    """The user and the roles that a token stands for."""
    reply = server.request("GET", "/v1/oauth/userinfo", headers=bearer(token))
    assert reply.status == 200, reply.body
    return reply.json["sub"], set(reply.json["roles"])


def refusal(server, headers, status=401):
    reply = server.request("GET", "/v1/namespaces", headers=headers)
    assert reply.status == status, reply.body
    return reply.json["error"]["message"]
