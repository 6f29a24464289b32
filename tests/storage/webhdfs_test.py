"""WebHDFS's settings, and replies that a healthy cluster never sends. See also tests/interop."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest
from support.proxy import MockServer, Reply

CREATE = "CREATE TABLE t (n int)"
TOKEN = "c2VjcmV0LXRva2Vu"


def configure(lake, url, warehouse="hdfs://lake/w", **settings):
    storage = {"webhdfs.endpoint.lake": url, "webhdfs.retry.num-retries": "1", "webhdfs.user": "me"}
    lake.configure({"warehouse": warehouse, "storage": storage | settings})


def exception(status, name, message="no"):
    body = {"RemoteException": {"exception": name, "message": message}}
    return Reply(status, json.dumps(body).encode())


def always(reply, seen):
    def answer(request):
        seen.append(request.path)
        request.send(reply)

    return MockServer(answer)


@pytest.mark.parametrize("scheme", ["hdfs", "ofs", "webhdfs", "swebhdfs"])
def test_a_location_alone_reaches_no_host(lake, scheme):
    seen = []
    with always(Reply(500), seen) as server:
        authority = urlsplit(server.url).netloc
        configure(lake, server.url, f"{scheme}://{authority}/w")
        assert f'"webhdfs.endpoint.{authority}" must give the URL' in lake.error(CREATE)
    assert seen == []


@pytest.mark.parametrize("url", ["", "127.0.0.1", "http://me:password@127.0.0.1"])
def test_a_bad_endpoint_is_refused_and_not_shown(lake, url):
    configure(lake, url)
    message = lake.error(CREATE)
    assert 'the setting "webhdfs.endpoint.lake"' in message
    assert "password" not in message


@pytest.mark.parametrize(
    ("reply", "cause", "attempts"),
    [
        (Reply(404, b"<html>"), "HTTP status 404", 1),
        (Reply(401, headers={"WWW-Authenticate": "Negotiate"}), "asks for Kerberos", 1),
        (Reply(200, b'{"FileStatus": {"type": "FILE"}}'), "broken status", 1),
        (Reply(200, b'{"FileSta'), "not JSON", 2),
        (exception(500, "AccessControlException"), "AccessControlException: no", 1),
        (exception(403, "InvalidToken", f"cannot decode {TOKEN}"), "InvalidToken", 1),
        (exception(403, "SecurityException", "a.StandbyException: no"), "Standby", 2),
        (exception(403, "SafeModeException"), "SafeModeException", 2),
    ],
)
def test_a_failure_names_its_cause_and_not_the_token(lake, reply, cause, attempts):
    seen = []
    with always(reply, seen) as server:
        configure(lake, server.url, **{"webhdfs.delegation-token": TOKEN})
        message = lake.error(CREATE)
    assert cause in message
    assert TOKEN not in message
    assert seen.count(seen[0]) == attempts
    assert parse_qs(urlsplit(seen[0]).query) == {"op": ["GETFILESTATUS"], "delegation": [TOKEN]}


@pytest.mark.parametrize("is_cut", [True, False])
def test_a_write_that_the_server_cut_short_or_misplaced_fails(lake, is_cut):
    operations = []
    sizes = []

    def answer(request):
        [operation] = parse_qs(urlsplit(request.path).query)["op"]
        is_draft = "/.bergy-" in request.path
        operations.append((operation, is_draft))
        if not is_draft:
            request.send(exception(404, "FileNotFoundException"))
        elif operation == "CREATE" and not request.body:
            request.send(Reply(307, headers={"Location": server.url + request.path}))
        elif operation == "CREATE":
            sizes.append(7 if is_cut else len(request.body))
            request.send(Reply(201))
        else:
            status = {"type": "FILE", "length": sizes[-1], "modificationTime": 0}
            request.send(Reply(200, json.dumps({"FileStatus": status, "boolean": True}).encode()))

    with MockServer(answer) as server:
        configure(lake, server.url)
        assert f"the server kept {7 if is_cut else 0} of its" in lake.error(CREATE)
    assert ("DELETE", True) in operations
    assert (("RENAME", True) in operations) != is_cut
