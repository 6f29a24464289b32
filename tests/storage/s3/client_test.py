"""Credentials, TLS and replies that no healthy store gives, against mocks on loopback."""

import itertools
import json
import re
import ssl
import subprocess
from urllib.parse import parse_qs

import pytest
from support.proxy import MockServer, Reply

CREATE = "CREATE TABLE t (id INT)"
KEYS = {"s3.access-key-id": "settings", "s3.secret-access-key": "hidden-secret"}
FUTURE, PAST = "2999-01-01T00:00:00Z", "2001-01-01T00:00:00.123Z"


def listing(inside="<IsTruncated>false</IsTruncated>"):
    return Reply(200, f"<ListBucketResult>{inside}</ListBucketResult>".encode())


def error(status, code, message=""):
    body = f"<Error><Code>{code}</Code><Message>{message}</Message></Error>"
    return Reply(status, body.encode())


class Store(MockServer):
    """An empty bucket that takes every write, unless `fault(request)` gives another reply."""

    def __init__(self, tls=None):
        super().__init__(self.respond, tls)
        self.seen = []
        self.fault = lambda request: None

    def respond(self, request):
        self.seen.append((request.command, request.headers, request.client_address))
        usual = {"GET": listing(), "HEAD": Reply(404)}.get(request.command, Reply(200))
        request.send(self.fault(request) or usual)

    def signers(self):
        """Each request's key id, region and session token."""
        pattern = r"Credential=([^/]+)/\d{8}/([^/]+)/"
        return [
            (
                *re.search(pattern, headers["Authorization"]).groups(),
                headers["x-amz-security-token"],
            )
            for _, headers, _ in self.seen
        ]

    def use(self, lake, settings=None):
        base = {"s3.endpoint": self.url, "s3.retry.num-retries": "2"}
        lake.configure({"warehouse": "s3://bucket/w", "storage": base | (settings or {})})


@pytest.fixture
def store(lake):
    with Store() as mock:
        mock.use(lake)
        yield mock


@pytest.fixture
def setenv(monkeypatch):
    def assign(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(f"AWS_{name}", str(value))

    return assign


def temporary_keys(key, expiry=FUTURE):
    keys = {"AccessKeyId": key, "SecretAccessKey": "s", "Token": "t", "Expiration": expiry}
    return Reply(200, json.dumps(keys).encode())


def test_settings_come_before_variables_and_those_before_profiles(lake, store, setenv, tmp_path):
    def signer():
        store.seen.clear()
        lake.sql(CREATE.replace(" t ", f" t{next(numbers)} "))
        [only] = set(store.signers())
        return only

    numbers = itertools.count()
    config, credentials = tmp_path / "config", tmp_path / "credentials"
    config.write_text("[default]\nregion=d-1\n[profile work]\r\n# region = x\nregion = w-1\r\n")
    credentials.write_text(
        "[default]\naws_access_key_id=default\naws_secret_access_key=s\n"
        "[work]\naws_access_key_id = work\naws_secret_access_key = s\naws_session_token = a=b\n"
    )
    assert "there are no S3 credentials" in lake.error(CREATE)
    assert not store.seen
    setenv(CONFIG_FILE=config, SHARED_CREDENTIALS_FILE=credentials)
    assert signer() == ("default", "d-1", None)
    setenv(PROFILE="work")
    assert signer() == ("work", "w-1", "a=b")
    setenv(ACCESS_KEY_ID="variable")
    assert "must be set together" in lake.error(CREATE)
    setenv(SECRET_ACCESS_KEY="s", SESSION_TOKEN="token", REGION="v-1")
    assert signer() == ("variable", "v-1", "token")
    store.use(lake, {"s3.profile": "default"})
    assert signer() == ("default", "v-1", None)
    store.use(lake, KEYS | {"client.region": "s-1"})
    assert signer() == ("settings", "s-1", None)


@pytest.mark.parametrize("key", ["role_arn", "credential_process", "sso_session"])
def test_other_kinds_of_profile_are_refused_by_name(lake, store, setenv, tmp_path, key):
    (tmp_path / "config").write_text(f"[default]\n{key} = x\n")
    setenv(CONFIG_FILE=tmp_path / "config")
    assert f'{key} in the profile "default" is not supported' in lake.error(CREATE)
    assert not store.seen


def test_a_web_identity_is_exchanged_once(lake, store, setenv, tmp_path):
    forms = []
    reply = f"""<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
        <AccessKeyId>web</AccessKeyId><SecretAccessKey>s</SecretAccessKey>
        <SessionToken>t</SessionToken><Expiration>{FUTURE}</Expiration>
        </Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>"""

    def answer(request):
        forms.append(parse_qs(request.body.decode()))
        request.send(Reply(200, reply.encode()))

    (tmp_path / "token").write_text("a+b&c\n")
    with MockServer(answer) as sts:
        setenv(
            ENDPOINT_URL_STS=sts.url, ROLE_ARN="arn:r", WEB_IDENTITY_TOKEN_FILE=tmp_path / "token"
        )
        lake.sql(CREATE)
    [form] = forms
    assert (form["WebIdentityToken"], form["RoleArn"]) == (["a+b&c"], ["arn:r"])
    assert set(store.signers()) == {("web", "us-east-1", "t")}


def test_a_containers_keys_are_renewed(lake, store, setenv):
    tokens = []

    def answer(request):
        tokens.append(request.headers["Authorization"])
        request.send(temporary_keys("old", PAST) if len(tokens) == 1 else temporary_keys("new"))

    with MockServer(answer) as agent:
        setenv(CONTAINER_AUTHORIZATION_TOKEN="pod")
        # This name leads to the same mock, but is not one that may get the token in clear.
        setenv(CONTAINER_CREDENTIALS_FULL_URI=agent.url.replace("127.0.0.1", "other.localhost"))
        assert "must use https" in lake.error(CREATE)
        setenv(CONTAINER_CREDENTIALS_FULL_URI=f"{agent.url}/keys")
        lake.sql(f"{CREATE}; CREATE TABLE u (id INT)")
    assert tokens == ["pod", "pod"]
    first, *later = [key for key, _, _ in store.signers()]
    assert (first, set(later)) == ("old", {"new"})


def test_instance_metadata_is_asked_at_the_configured_address(lake, store):
    roles = "/latest/meta-data/iam/security-credentials/"
    pages = {roles: Reply(200, b"role\n"), f"{roles}role": temporary_keys("instance")}

    def answer(request):
        if (request.command, request.path) == ("PUT", "/latest/api/token"):
            request.send(Reply(200, b"session"))
        elif request.headers["X-aws-ec2-metadata-token"] == "session":
            request.send(pages[request.path])
        else:
            request.send(Reply(401))

    with MockServer(answer) as service:
        store.use(lake, {"s3.instance-metadata-endpoint": service.url})
        lake.sql(CREATE)
    assert set(store.signers()) == {("instance", "us-east-1", "t")}


def test_anonymous_requests_share_one_connection(lake, store):
    store.use(lake, {"s3.anonymous": "true"})
    lake.sql(f"{CREATE}; CREATE TABLE u (id INT)")
    assert len(store.seen) > 1
    assert len({address for _, _, address in store.seen}) == 1
    assert not any("Authorization" in headers for _, headers, _ in store.seen)


def test_a_buckets_region_is_learnt_once(lake, store):
    moved = Reply(301, headers={"x-amz-bucket-region": "far-1"})
    store.fault = lambda request: None if "/far-1/" in request.headers["Authorization"] else moved
    store.use(lake, KEYS)
    lake.sql(f"{CREATE}; CREATE TABLE u (id INT)")
    first, *later = [region for _, region, _ in store.signers()]
    assert (first, set(later)) == ("us-east-1", {"far-1"})


def test_a_private_authority_is_trusted_only_when_named(lake, setenv, tmp_path):
    command = """openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test
        -addext subjectAltName=IP:127.0.0.1 -keyout key -out certificate"""
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "certificate", tmp_path / "key")
    with Store(tls) as store:
        store.use(lake, KEYS)
        assert "certificate" in lake.error(CREATE)
        assert not store.seen
        setenv(CA_BUNDLE=tmp_path / "certificate")
        lake.sql(CREATE)


@pytest.mark.parametrize(
    ("reply", "attempts", "message"),
    [
        (error(503, "SlowDown"), 3, "HTTP 503 SlowDown"),
        (error(400, "RequestTimeout"), 3, "RequestTimeout"),
        (error(200, "InternalError"), 3, "InternalError"),
        (Reply(200, b"<ListBucketResult><IsTruncated>"), 3, "without a ListBucketResult"),
        (error(403, "InvalidToken", "bad hidden-token"), 1, "denied"),
        (error(404, "NoSuchBucket"), 1, "the bucket of"),
        (Reply(404), 1, "HTTP 404"),
        (listing("<IsTruncated>true</IsTruncated>"), 1, "broken listing"),
        (listing("<NextContinuationToken>a</NextContinuationToken>"), 2, "broken listing"),
        (listing("<Contents><Key>elsewhere</Key></Contents>"), 1, "broken listing"),
    ],
)
def test_a_failed_listing_is_no_empty_folder(lake, store, reply, attempts, message):
    store.use(lake, KEYS | {"s3.session-token": "hidden-token"})
    store.fault = lambda request: reply
    said = lake.error(f"{CREATE} LOCATION 's3://bucket/t'")
    assert message in said
    assert "hidden" not in said
    assert len(store.seen) == attempts
    assert lake.sql("SHOW TABLES") == []


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"s3.endpiont": "x"}, 'did you mean "s3.endpoint"'),
        ({"s3.endpoint": "http://id:hidden@127.0.0.1"}, "with no user"),
        ({"s3.path-style-access": "yes"}, "true or false"),
        ({"s3.multipart.part-size-bytes": "1"}, "a number from 5242880"),
        ({"s3.profile": "absent"}, 'no AWS profile "absent"'),
        ({"s3.session-token": "hidden\r\nX: y"}, "line break"),
    ],
)
def test_bad_settings_are_named(lake, store, settings, message):
    store.use(lake, KEYS | settings)
    said = lake.error(CREATE)
    assert message in said
    assert "hidden" not in said
    assert not store.seen


def test_broken_configuration_is_not_quoted(lake):
    lake.configure({})
    (lake.path / "bergy.json").write_text('{"storage": {"s3.secret-access-key" "hidden"}}')
    said = lake.error("SELECT 1")
    assert "line 1" in said
    assert "hidden" not in said
