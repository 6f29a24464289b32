"""Trino's client protocol by hand, to see what real clients hide."""

from dataclasses import dataclass
from urllib.parse import quote_plus, unquote_plus, urlsplit


class QueryError(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.error = error


@dataclass
class Result:
    columns: list
    rows: list
    answers: list


class Client:
    """Keeps the session that the server's headers describe. `headers` go with every request."""

    def __init__(self, server, headers=None, **properties):
        self.server = server
        self.headers = {"X-Trino-Transaction-Id": "NONE", **(headers or {})}
        self.properties = properties
        self.prepared = {}

    def post(self, sql):
        """The first answer."""
        lists = {"X-Trino-Session": self.properties, "X-Trino-Prepared-Statement": self.prepared}
        headers = {
            header: ",".join(f"{name}={quote_plus(str(value))}" for name, value in pairs.items())
            for header, pairs in lists.items()
        }
        body = sql if isinstance(sql, bytes) else sql.encode()
        return self.read(self.server.request("POST", "/v1/statement", body, headers | self.headers))

    def follow(self, answer, method="GET"):
        return self.server.request(method, urlsplit(answer["nextUri"]).path, None, self.headers)

    def next(self, answer):
        return self.read(self.follow(answer))

    def start(self, sql):
        """The first answer that has rows."""
        answer = self.post(sql)
        while "data" not in answer:
            answer = self.next(answer)
        return answer

    def finish(self, answer):
        answers = [answer]
        while "nextUri" in answers[-1]:
            answers.append(self.next(answers[-1]))
        rows = [tuple(row) for each in answers for row in each.get("data", [])]
        return Result(answers[-1]["columns"], rows, answers)

    def run(self, sql):
        return self.finish(self.post(sql))

    def sql(self, sql):
        return self.run(sql).rows

    def read(self, reply):
        assert reply.status == 200, reply.body
        said = reply.headers
        for header, pairs in ("Set-Session", self.properties), ("Added-Prepare", self.prepared):
            for pair in said.get_all(f"X-Trino-{header}", []):
                name, value = pair.split("=")
                pairs[name] = unquote_plus(value)
        self.properties.pop(said["X-Trino-Clear-Session"], None)
        self.prepared.pop(said["X-Trino-Deallocated-Prepare"], None)
        if schema := said["X-Trino-Set-Schema"]:
            self.headers["X-Trino-Schema"] = schema
        if transaction := said["X-Trino-Started-Transaction-Id"]:
            self.headers["X-Trino-Transaction-Id"] = transaction
        if said["X-Trino-Clear-Transaction-Id"]:
            self.headers["X-Trino-Transaction-Id"] = "NONE"
        answer = reply.json
        if "error" in answer:
            raise QueryError(answer["error"])
        return answer
