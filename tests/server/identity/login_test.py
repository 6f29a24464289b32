"""Passwords, Bergy's own tokens, and the OAuth2 routes."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from pyiceberg.catalog import load_catalog
from pyiceberg.exceptions import OAuthError
from support.client import Client
from support.identity import User, basic, bearer, exchange, log_in, post_form, refusal, who


def test_the_first_password_closes_a_running_server_for_good(lake, server):
    lake.sql("CREATE USER plain")
    assert server.request("GET", "/v1/namespaces").status == 200
    assert server.request("GET", "/v1/oauth/userinfo").json["sub"] is None
    root = User(lake, "root", admin=True)
    for path in ("/v1/config", "/iceberg/main/v1/config", "/api/v2/config"):
        reply = server.request("GET", path)
        assert (reply.status, reply.headers["WWW-Authenticate"]) == (401, 'Bearer realm="bergy"')
        for headers in (root.headers, basic("ROOT", root.secret)):
            assert server.request("GET", path, headers=headers).status == 200
    assert server.request("POST", "/v1/statement", b"SELECT 1").status == 401
    assert server.request("GET", "/health").status == 200
    assert who(server, root.token) == ("root", {"admin", "public"})
    lake.sql("DROP USER root; DROP USER plain")
    assert "needs a login" in refusal(server, {})


def test_with_logins_any_host_passes_but_no_foreign_origin(lake, server):
    headers = User(lake, "root", admin=True).headers | {"Host": "lake.invalid"}
    own = headers | {"Origin": "https://lake.invalid"}
    assert server.request("GET", "/v1/namespaces", headers=own).status == 200
    assert "Origin" in refusal(server, headers | {"Origin": "https://other.invalid"}, 403)


def test_icebergs_clients_log_in_and_no_secret_is_kept(lake, server, tmp_path):
    root = User(lake, "root", admin=True)
    load_catalog("a", uri=server.url, credential=root.credential).create_namespace("sales")
    client = Client(tmp_path / "client", f"{server.url}/iceberg/main")
    client.configure({"rest": {"credential": root.credential}})
    assert ("sales",) in client.sql("SHOW SCHEMAS")
    assert lake.records("SHOW LOG")[0]["author"] == "root"
    with pytest.raises(OAuthError, match="invalid_client"):
        load_catalog("a", uri=server.url, credential="root:mistaken")
    post_form(server, f"/v1/oauth/tokens?client_secret={root.secret}")
    server.wait_for("lacks")
    kept = server.log.encode() + b"".join(
        f.read_bytes() for f in lake.path.iterdir() if f.is_file()
    )
    assert b"scrypt" in kept
    assert root.secret.encode() not in kept
    assert root.token[-32:].encode() not in kept


def test_wrong_credentials_are_refused(lake, server):
    lake.sql("CREATE USER ann PASSWORD 'a:b+ü %41 c'; CREATE USER plain")
    token = log_in(server, "ann", "a:b+ü %41 c").json["access_token"]
    assert server.request("GET", "/v1/config", headers=basic("ann", "a:b+ü %41 c")).status == 200
    for name in ("ann", "plain", "nobody", "admin"):
        assert refusal(server, basic(name, "")) == "the user's name or password is wrong"
    for text in ("Basic !", "Basic YQ==", basic("ann", "a:b+ü %41 c\0")["Authorization"]):
        assert "malformed" in refusal(server, {"Authorization": text})
    for forged in (token[:-1], token[:-32] + "0" * 32, "bergy_f" + token[7:]):
        assert "unknown" in refusal(server, bearer(forged))


@pytest.mark.parametrize(
    ("change", "password_status"),
    [
        ("ALTER USER ann REVOKE TOKENS", 200),
        ("ALTER USER ann PASSWORD 'another one'", 401),
        ("ALTER USER ann PASSWORD NULL", 401),
        ("DROP USER ann; CREATE USER ann", 401),
    ],
)
def test_a_change_to_the_user_ends_tokens(lake, server, change, password_status):
    ann = User(lake, "ann")
    token = log_in(server, "ann", ann.secret).json["access_token"]
    assert who(server, token) == ("ann", {"public"})
    lake.sql(change)
    assert "revoked" in refusal(server, bearer(token))
    assert "revoked" in refusal(server, ann.headers)
    assert log_in(server, "ann", ann.secret).status == password_status


def test_tokens_are_renewed_and_revoked_and_expire(lake, server):
    ann, app = User(lake, "ann"), User(lake, "app", admin=True)
    brief = lake.run("user", "token", "ann", "--expires-in", 1).stdout.strip()
    renewed = exchange(server, ann.headers, ann.token)
    assert (renewed.json["expires_in"], renewed.headers["Cache-Control"]) == (3600, "no-store")
    assert post_form(server, "/v1/oauth/revoke", token=ann.token).status == 200
    assert "revoked" in refusal(server, ann.headers)
    assert who(server, renewed.json["access_token"])[0] == "ann"

    short = lake.run("user", "token", "ann", "--expires-in", 100).stdout.strip()
    assert exchange(server, bearer(short), short).json["expires_in"] <= 100
    assert post_form(
        server, "/v1/oauth/tokens", bearer(short), grant_type="client_credentials"
    ).json["error"] == ("invalid_client")

    time.sleep(1)
    assert "expired" in refusal(server, bearer(brief))
    again = exchange(server, basic("ann", ann.secret), brief)
    assert who(server, again.json["access_token"])[0] == "ann"
    assert "expired" in exchange(server, basic("app", app.secret), brief).json["error_description"]


def test_bad_requests_get_oauths_errors(server):
    tokens = "/v1/oauth/tokens"
    assert (
        post_form(server, tokens, grant_type="password").json["error"] == "unsupported_grant_type"
    )
    for body in (b"", b"a=%", b"a=\0", b"\xff", b"a" * 100_000):
        reply = server.request("POST", tokens, body)
        assert (reply.status, reply.json["error"]) == (400, "invalid_request")
    assert "saml" in exchange(server, {}, "x", subject_token_type="saml").json["error_description"]
    assert server.request("GET", tokens).status == 405


def test_failures_are_limited_even_in_parallel_and_successes_are_not(lake, server):
    ann = User(lake, "ann")

    def status(secret):
        return server.request("GET", "/v1/oauth/userinfo", headers=basic("ann", secret)).status

    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(status, [ann.secret] * 20)) == [200] * 20
        assert sorted(pool.map(status, range(20))) == [401] * 10 + [429] * 10
    reply = log_in(server, "Ann", ann.secret)
    assert (reply.status, reply.headers["Retry-After"]) == (429, "60")
    assert who(server, ann.token)[0] == "ann"
