"""Other engines under Bergy's grants: Spark by remote signing, and Trino by its rules."""

import urllib.request
from urllib.error import HTTPError

import pytest
from support.identity import User
from support.server import Server
from trino.exceptions import TrinoUserError

SECRET = "s" * 32


@pytest.fixture
def on_s3(lake, seaweedfs):
    lake.configure({"warehouse": seaweedfs.location(), "storage": seaweedfs.settings})
    lake.sql("""
        CREATE SCHEMA ns; CREATE TABLE ns.t AS SELECT 1::BIGINT AS id;
        CREATE TABLE ns.other AS SELECT 9::BIGINT AS id""")
    User(lake, "root", admin=True)
    return User(lake, "ann")


def test_spark_reads_and_writes_s3_with_no_keys(lake, on_s3, spark):
    lake.sql("GRANT SELECT ON ns.t TO ann; GRANT CREATE ON SCHEMA ns TO ann")
    with Server(lake) as server:
        catalog = {
            "type": "rest",
            "uri": server.url,
            "token": on_s3.token,
            "io-impl": "org.apache.iceberg.aws.s3.S3FileIO",
            "header.X-Iceberg-Access-Delegation": "remote-signing",
        }
        assert spark.sql(catalog, "SELECT * FROM ns.t") == [{"id": 1}]
        with pytest.raises(Exception, match="lacks INSERT"):
            spark.sql(catalog, "INSERT INTO ns.t VALUES (2)")
        with pytest.raises(Exception, match="lacks SELECT"):
            spark.sql(catalog, "SELECT * FROM ns.other")
        lake.sql("GRANT INSERT ON ns.t TO ann")
        spark.sql(catalog, "INSERT INTO ns.t VALUES (2)", "CREATE TABLE ns.u AS SELECT * FROM ns.t")
    assert lake.sql("SELECT id FROM ns.u ORDER BY id") == [(1,), (2,)]


def test_only_harmless_requests_for_the_table_are_signed(lake, on_s3, seaweedfs):
    def url_of(table):
        file = lake.value(f"SELECT file_path FROM ns.{table}.files")
        return file.replace("s3:/", seaweedfs.endpoint)

    def sign(method, uri, table="t", **members):
        body = {"region": "us-east-1", "method": method, "uri": uri, "headers": {}, **members}
        return server.request("POST", f"/v1/namespaces/ns/tables/{table}/sign", body, on_s3.headers)

    def send(method, uri, data=None, **members):
        reply = sign(method, uri, **members)
        assert reply.status == 200, reply.body
        headers = {name: value for name, (value,) in reply.json["headers"].items()}
        with urllib.request.urlopen(urllib.request.Request(uri, data, headers, method=method)) as r:
            return r.read()

    def deletion(*urls):
        keys = (f"<Object><Key>{url.removeprefix(bucket + '/')}</Key></Object>" for url in urls)
        return f"<Delete>{''.join(keys)}</Delete>"

    own, other = url_of("t"), url_of("other")
    bucket = f"{seaweedfs.endpoint}/{seaweedfs.bucket}"
    folder = own.split("/data/")[0]
    prefix, new = folder.removeprefix(bucket + "/"), f"{folder}/data/new"
    with Server(lake) as server:
        assert sign("GET", own).status == 403
        lake.sql("GRANT SELECT ON ns.t TO ann; GRANT CREATE ON SCHEMA ns TO ann")
        assert send("GET", own).startswith(b"PAR1")
        assert b".parquet" in send("GET", f"{bucket}?list-type=2&prefix={prefix}/")
        assert sign("PUT", new).status == 403
        lake.sql("GRANT INSERT ON ns.t TO ann; CREATE TABLE ns.copy CLONE ns.t")
        send("PUT", new, b"x")
        send("POST", f"{bucket}?delete", deletion(new).encode(), body=deletion(new))
        with pytest.raises(HTTPError, match="404"):
            send("GET", new)

        lake.sql("GRANT ALL ON ns.copy TO ann")
        assert send("GET", own, table="copy").startswith(b"PAR1")
        # Only the clone needs the file after this.
        lake.sql("""
            DELETE FROM ns.t; CALL system.expire_snapshots('ns.t', now() + INTERVAL 1 DAY)""")
        for method, uri, members in [
            ("GET", other, {}),
            ("GET", other, {"table": "copy"}),
            ("GET", other, {"table": "absent"}),
            ("GET", f"{folder}/../x", {}),
            ("GET", f"{folder}/%2e%2e/x", {}),
            ("GET", f"{folder}x/data/y", {}),
            ("GET", f"{own}?acl", {}),
            ("GET", own.replace("http:", "https:"), {}),
            ("GET", f"{bucket}?list-type=2&prefix={prefix}", {}),
            ("PUT", new, {"headers": {"X-Amz-Copy-Source": [other]}}),
            ("PUT", new, {"table": "copy"}),
            ("PUT", own, {}),
            ("DELETE", own, {}),
            ("DELETE", f"{own}?uploadId=", {}),
            ("DELETE", f"{folder}/data", {}),
            ("POST", f"{bucket}?delete", {}),
            ("POST", f"{bucket}?delete", {"body": deletion(new, own)}),
            ("POST", f"{bucket}?delete", {"body": deletion(new, other)}),
        ]:
            assert sign(method, uri, **members).status == 403, (method, uri, members)
        lake.sql("ALTER TABLE ns.t SET ROW FILTER (id = 1)")
        assert sign("GET", own).status == sign("GET", own, table="copy").status == 403


def test_trino_gives_each_user_the_rows_that_bergy_does(lake, trino, monkeypatch):
    lake.sql("""
        CREATE SCHEMA hr; CREATE TABLE hr.pay (id INT);
        CREATE TABLE hr.staff (id INT, region STRING, email STRING);
        INSERT INTO hr.staff VALUES (1, 'north', 'a@x'), (2, 'south', 'b@x');
        ALTER TABLE hr.staff SET ROW FILTER (has_role('auditor') OR region = current_user);
        ALTER TABLE hr.staff ALTER COLUMN email
            SET MASK (CASE WHEN has_role('auditor') THEN email ELSE '***' END);
        CREATE USER north; CREATE USER audrey; CREATE ROLE auditor; GRANT auditor TO audrey;
        GRANT SELECT, INSERT ON hr.staff TO public""")
    root = User(lake, "root", admin=True)
    monkeypatch.setenv("BERGY_TRINO_RULES_SECRET", SECRET)
    with Server(lake) as server:
        assert server.request("GET", f"/trino-rules/{'t' * 32}").status == 404
        catalog = trino.add_catalog(
            {
                "iceberg.catalog.type": "rest",
                "iceberg.rest-catalog.uri": server.url,
                "iceberg.rest-catalog.security": "OAUTH2",
                "iceberg.rest-catalog.oauth2.token": root.token,
                "iceberg.security": "FILE",
                "security.config-file": f"{server.url}/trino-rules/{SECRET}",
            }
        )
        query = "SELECT id, email FROM hr.staff ORDER BY id"
        for user, expected in ("north", [(1, "***")]), ("audrey", [(1, "a@x"), (2, "b@x")]):
            rows = [tuple(row.values()) for row in trino.sql(catalog, query, user=user)]
            assert rows == lake.sql(query, "--user", user) == expected
        assert trino.sql(catalog, "SELECT * FROM hr.pay", user="root") == []
        for user, statement in [
            ("stranger", query),
            ("north", "SELECT * FROM hr.pay"),
            ("north", 'SELECT * FROM hr."staff$files"'),
            ("north", 'SELECT "$path" FROM hr.staff'),
            ("north", "INSERT INTO hr.staff VALUES (3, 'south', '')"),
            ("north", "CREATE TABLE hr.mine (id INT)"),
            ("north", "CALL system.unregister_table('hr', 'staff')"),
            ("north", "SELECT * FROM TABLE(system.table_changes('hr', 'staff', 1, 2))"),
        ]:
            with pytest.raises(TrinoUserError, match="Access Denied"):
                trino.sql(catalog, statement, user=user)
        assert SECRET not in server.log
