"""Requests to the REST catalog, and PyIceberg as its client."""

from pyiceberg.catalog.rest import RestCatalog

SCHEMA = {"type": "struct", "fields": [{"id": 1, "name": "id", "type": "long", "required": False}]}
TABLES = "/v1/namespaces/ns/tables"
TABLE = f"{TABLES}/t"
VIEWS = "/v1/namespaces/ns/views"


def client(server, path="", **properties):
    return RestCatalog("lake", uri=server.url + path, **properties)


def ok(server, method, path, body=None, headers=None):
    """The JSON that answers a request which must succeed."""
    reply = server.request(method, path, body, headers)
    assert reply.status in (200, 204), reply.body
    return reply.json if reply.body else None


def refusal(reply):
    error = reply.json["error"]
    assert error["code"] == reply.status
    return reply.status, error["type"].removesuffix("Exception")


def create(server, *names):
    """Make the namespace `ns` and tables in it, and return the last."""
    made = ok(server, "POST", "/v1/namespaces", {"namespace": ["ns"]})
    for name in names:
        made = ok(server, "POST", TABLES, {"name": name, "schema": SCHEMA})
    return made


def identifier(name):
    return {"namespace": ["ns"], "name": name}


def change(*updates, requirements=()):
    return {"requirements": list(requirements), "updates": list(updates)}


def set_properties(properties):
    return {"action": "set-properties", "updates": properties}


def view(name, **members):
    version = {
        "version-id": 1,
        "schema-id": 7,
        "timestamp-ms": 1,
        "summary": {},
        "default-namespace": ["ns"],
        "representations": [{"type": "sql", "dialect": "spark", "sql": "SELECT 5 AS id"}],
    }
    return {"name": name, "schema": SCHEMA, "view-version": version, "properties": {}, **members}


def state(server):
    """What a refused request must leave as it was."""
    paths = ["/v1/namespaces", "/v1/namespaces/ns", TABLES, TABLE, VIEWS]
    return [server.request("GET", path).body for path in paths], server.lake.files()
