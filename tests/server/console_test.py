"""The console's files. tests/console drives its pages in a browser."""

import pytest
from support.identity import User


@pytest.mark.parametrize(
    "path, kind",
    [("", "text/html"), ("console.js", "text/javascript"), ("console.css", "text/css")],
)
def test_a_file_needs_no_login_and_may_load_nothing_from_outside(server, path, kind):
    User(server.lake, "ann")
    reply = server.request("GET", f"/ui/{path}")
    assert (reply.status, reply.headers.get_content_type()) == (200, kind)
    assert reply.body
    assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
    again = server.request("GET", f"/ui/{path}", headers={"If-None-Match": reply.headers["ETag"]})
    assert (again.status, again.body) == (304, b"")


@pytest.mark.parametrize("path", ["/", "/ui"])
def test_short_addresses_lead_to_it(server, path):
    reply = server.request("GET", path)
    assert (reply.status, reply.headers["Location"]) == (302, "/ui/")


@pytest.mark.parametrize("path", ["nothing.js", "a/console.js", "..%2Fbergy.json"])
def test_no_other_file_is_served(server, path):
    assert server.request("GET", f"/ui/{path}").status == 404


def test_it_is_only_read(server):
    assert server.request("POST", "/ui/").status == 405
