"""Tokens of an OIDC provider, and their exchange."""

import hmac
import time
from contextlib import contextmanager

import pytest
from support.identity import User, basic, bearer, exchange, refusal, who
from support.issuer import Issuer, Key, encode, openssl
from support.server import Server
from support.wait import wait_until


@pytest.fixture(scope="module")
def key(tmp_path_factory):
    return Key(tmp_path_factory.mktemp("keys"), "first")


@pytest.fixture
def issuer(key):
    with Issuer(key) as running:
        yield running


@contextmanager
def serving(lake, issuer, settings=None):
    lake.configure({"oidc": {"issuer": issuer.url, "audience": "bergy"} | (settings or {})})
    with Server(lake) as server:
        yield server


def wait_for_status(server, token, status):
    def has_status():
        return server.request("GET", "/v1/oauth/userinfo", headers=bearer(token)).status == status

    wait_until(has_status, timeout_s=60)


def test_every_algorithm_is_verified(lake, issuer, key, tmp_path):
    curves = {"ES256": "P-256", "ES384": "P-384", "ES512": "P-521"}
    keys = {name: Key(tmp_path, name, curve) for name, curve in curves.items()}
    issuer.keys += keys.values()
    keys |= {f"{family}{bits}": key for family in ("RS", "PS") for bits in (256, 384, 512)}
    with serving(lake, issuer) as server:
        for algorithm, signer in keys.items():
            token = issuer.token(signer, algorithm, aud=["other", "bergy"])
            assert who(server, token) == ("ann", {"public"})
            header, _, signature = token.split(".")
            claims = issuer.token(sub="bob").split(".")[1]
            assert "signature" in refusal(server, bearer(f"{header}.{claims}.{signature}"))
            assert "signature" in refusal(server, bearer(f"{header}.{claims}."))


def test_bad_tokens_are_refused(lake, issuer, key, tmp_path):
    weak = Key(tmp_path, "weak", 1024)
    encrypting = Key(tmp_path, "encrypting", "P-256")
    encrypting.jwk["use"] = "enc"
    issuer.keys += [weak, encrypting]
    stranger = Key(tmp_path, "first")
    claims = issuer.token().split(".")[1]
    symmetric = f"{encode({'alg': 'HS256'})}.{claims}"
    public = openssl("pkey", "-in", key.path, "-pubout")
    cases = [
        (issuer.token(exp=int(time.time()) - 1), "expired"),
        (issuer.token(exp=None), "no expiry"),
        (issuer.token(nbf=int(time.time()) + 500), "not valid yet"),
        (issuer.token(aud="other"), "audience"),
        (issuer.token(aud=None), "audience"),
        (issuer.token(iss=f"{issuer.url}/other"), "issuer"),
        (issuer.token(sub=None), "no name"),
        (issuer.token(sub="a\nb"), "no name"),
        (issuer.token(sub="ann\0x"), "no name"),
        (issuer.token(sub="admin"), "role of this lake"),
        (issuer.token(header={"crit": ["x"]}), "crit"),
        (issuer.token(stranger), "signature"),
        (issuer.token(stranger, header={"jwk": stranger.jwk}), "signature"),
        (issuer.token(weak), "signature"),
        (issuer.token(encrypting, "ES256"), "signature"),
        (f"{encode({'alg': 'none'})}.{claims}.", "algorithm"),
        (f"{symmetric}.{encode(hmac.digest(public, symmetric.encode(), 'sha256'))}", "algorithm"),
        *[(text, "malformed") for text in ("x", "..", "e30.W10.", issuer.token() + ".x")],
    ]
    with serving(lake, issuer) as server:
        assert "needs a login" in refusal(server, {})
        for token, cause in cases:
            assert cause in refusal(server, bearer(token))


def test_claims_give_only_the_mapped_roles(lake, issuer):
    lake.sql("CREATE ROLE analyst; CREATE ROLE auditor")
    settings = {"user-claim": "email", "roles-claim": "realm.roles", "roles": {"bi": "analyst"}}
    claims = {"email": "a@example.com", "realm": {"roles": ["admin", "auditor", "bi"]}}
    with serving(lake, issuer, settings) as server:
        assert who(server, issuer.token(**claims)) == ("a@example.com", {"analyst", "public"})
        unverified = issuer.token(**claims, email_verified=False)
        assert "not verified" in refusal(server, bearer(unverified))


def test_a_stored_user_must_be_external(lake, issuer):
    lake.sql("CREATE USER ann; GRANT ROLE admin TO ann")
    with serving(lake, issuer) as server:
        assert "not EXTERNAL" in refusal(server, bearer(issuer.token(sub="Ann")))
        lake.sql("ALTER USER ann EXTERNAL")
        assert who(server, issuer.token()) == ("ann", {"admin", "public"})


def test_keys_are_cached_and_a_new_one_is_fetched(lake, issuer, tmp_path):
    with serving(lake, issuer) as server:
        old = issuer.token()
        who(server, old)
        who(server, old)
        assert issuer.paths == ["/.well-known/openid-configuration", "/keys"]
        issuer.keys = [Key(tmp_path, "second", "P-256")]
        wait_for_status(server, issuer.token(algorithm="ES256"), 200)
        assert "signature" in refusal(server, bearer(old))


def test_keys_outlast_an_outage_but_not_their_withdrawal(lake, issuer):
    token = issuer.token()
    issuer.is_down = True
    with serving(lake, issuer, {"jwks-uri": f"{issuer.url}/keys", "jwks-max-age-s": 1}) as server:
        assert issuer.url not in refusal(server, bearer(token), 503)
        server.wait_for("answered 404")
        issuer.is_down = False
        wait_for_status(server, token, 200)
        issuer.is_down = True
        asked = len(issuer.paths)
        time.sleep(1.1)
        who(server, token)
        assert len(issuer.paths) > asked
        issuer.keys = []
        issuer.is_down = False
        wait_for_status(server, token, 401)


def test_an_application_acts_as_the_person(lake, issuer):
    app, other = User(lake, "app", admin=True), User(lake, "other")
    lake.sql("CREATE ROLE analyst")
    settings = {"roles": {"bi": "analyst"}, "applications": {"app": "dashboard"}}
    with serving(lake, issuer, settings) as server:
        person = issuer.token(aud="dashboard", groups=["bi"])
        assert "audience" in refusal(server, bearer(person))
        assert "audience" in exchange(server, other.headers, person).json["error_description"]
        assert exchange(server, {}, person).status == 401
        expired = issuer.token(exp=1)
        assert exchange(server, basic("app", app.secret), expired).status == 400
        for reply in (
            exchange(server, app.headers, person),
            exchange(server, basic("app", app.secret), person),
            exchange(server, {}, person, actor_token=app.token),
        ):
            token = reply.json["access_token"]
            assert who(server, token) == ("ann", {"analyst", "public"})
            assert reply.json["expires_in"] <= 600
        lake.sql("CREATE USER ann")
        assert "revoked" in refusal(server, bearer(token))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"audience": None}, "audience"),
        ({"isuer": "x"}, 'did you mean "issuer"'),
        ({"issuer": "ftp://127.0.0.1"}, "must be https"),
        ({"jwks-max-age-s": 0}, "at least 1"),
    ],
)
def test_bad_settings_stop_the_start(lake, issuer, settings, cause):
    lake.configure({"oidc": {"issuer": issuer.url, "audience": "bergy"} | settings})
    assert cause in lake.run("serve", "--listen", "127.0.0.1:0", status=1).stderr
