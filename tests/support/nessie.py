"""A client of Nessie's API v2 that writes metadata files itself, as NessieCatalog does."""

import json
import uuid
from pathlib import Path


def key(name):
    return {"elements": name.split(".") if isinstance(name, str) else name}


def put(name, content):
    return {"type": "PUT", "key": key(name), "content": content}


def delete(name):
    return {"type": "DELETE", "key": key(name)}


def namespace(name, **properties):
    return put(name, {"type": "NAMESPACE", **key(name), "properties": properties})


def path_of(content):
    return Path(content["metadataLocation"].removeprefix("file://"))


def rewritten(content, folder=None, **members):
    """The content with a new metadata file, which has those members."""
    old = path_of(content)
    new = (folder or old.parent) / f"00009-{uuid.uuid4()}.metadata.json"
    new.write_text(json.dumps({**json.loads(old.read_text()), **members}))
    return {**content, "metadataLocation": f"file://{new}"}


def ok(reply):
    assert reply.status == 200, reply.body
    return reply.json


def conflicts(reply):
    assert (reply.status, reply.json["errorCode"]) == (409, "REFERENCE_CONFLICT"), reply.body
    return [
        (conflict["conflictType"], ".".join(conflict.get("key", key([]))["elements"]))
        for conflict in reply.json["errorDetails"]["conflicts"]
    ]


class Nessie:
    def __init__(self, server):
        self.server = server

    def request(self, method, path, body=None):
        return self.server.request(method, f"/api/v2/{path}", body)

    def get(self, path):
        return ok(self.request("GET", path))

    def head(self, ref="main"):
        return self.get(f"trees/{ref}")["reference"]["hash"]

    def content(self, name, ref="main"):
        return self.get(f"trees/{ref}/contents/{name}")["content"]

    def commit(self, *operations, ref="main", seen=None):
        body = {"commitMeta": {"message": "Test", "authors": ["ann"]}, "operations": operations}
        return self.request("POST", f"trees/{ref}@{seen or self.head(ref)}/history/commit", body)
