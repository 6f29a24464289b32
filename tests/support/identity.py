"""Users who can log in to a server. The first one makes every request need a login."""

from base64 import b64encode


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
