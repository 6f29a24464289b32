"""Our SQL on a REST catalog. That is our own server, so its lake shows what was stored."""

import json

from support.proxy import Reply


def test_rows_and_definitions_change(client, lake):
    client.sql("""
        CREATE TABLE t (id INT, name STRING) PARTITIONED BY (bucket(2, id))
            TBLPROPERTIES ('format-version' = '3');
        INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c');
        ALTER TABLE t ADD COLUMN n INT DEFAULT 7;
        ALTER TABLE t CREATE TAG before;
        DELETE FROM T WHERE id = 2;
        MERGE INTO t USING (VALUES (1), (4)) s(id) ON t.id = s.id
            WHEN MATCHED THEN UPDATE SET n = 8 WHEN NOT MATCHED THEN INSERT VALUES (s.id, 'd', 9);
        CREATE TABLE copy AS SELECT id FROM t VERSION AS OF 'before';
        CREATE OR REPLACE TABLE copy AS SELECT sum(id)::INT AS total FROM copy;
        ALTER TABLE copy RENAME TO total;
    """)
    for reader in (lake, client):
        rows = reader.sql("FROM t ORDER BY id; FROM total")
        assert rows == [(1, "a", 8), (3, "c", 7), (4, "d", 9), (6,)]
    assert "tables 2, views 0" in client.run("check").stderr
    assert not client.path.exists()


def test_procedures(client, lake, tmp_path):
    other = type(lake)(tmp_path / "lake/warehouse/other")
    other.sql("CREATE TABLE t AS SELECT 1 AS n; INSERT INTO t VALUES (2)")
    first = other.value("SELECT snapshot_id FROM t.snapshots WHERE parent_id IS NULL")
    client.sql(f"""
        CALL system.register_table('default.t', '{other.metadata_file("t")}');
        CALL system.rollback_to_snapshot('default.t', {first})
    """)
    assert lake.sql("FROM t") == [(1,)]


def test_schemas_and_views_with_odd_names(client, lake):
    space = '"my ns"."a+b/%41"'
    client.sql(f"""
        CREATE SCHEMA "my ns"; CREATE SCHEMA IF NOT EXISTS "my ns"; CREATE SCHEMA {space};
        ALTER SCHEMA {space} SET PROPERTIES ('owner' = 'ana');
        CREATE TABLE {space}."é?#" AS SELECT 1 AS n;
        CREATE VIEW {space}.v AS SELECT 0 AS n;
        CREATE OR REPLACE VIEW {space}.v AS SELECT n + 1 AS m FROM {space}."é?#";
        ALTER VIEW {space}.v RENAME TO {space}.w
    """)
    questions = f"""FROM {space}.w; SHOW TABLES IN {space}; SHOW SCHEMAS;
        FROM information_schema.columns"""
    answers = client.sql(questions)
    assert answers[0] == (2,)
    assert ("owner", "ana") in client.sql(f"DESCRIBE SCHEMA {space}")
    assert answers == lake.sql(questions)
    assert "not empty" in client.error('DROP SCHEMA "my ns"')
    client.sql('DROP SCHEMA "my ns" CASCADE')
    assert lake.sql("SHOW SCHEMAS") == [("default",)]


def test_a_transaction_is_one_request(client, gateway, lake):
    lake.sql("CREATE TABLE a (n INT)")
    client.sql("""
        BEGIN; INSERT INTO a VALUES (1); ALTER TABLE a ADD COLUMN m INT;
        INSERT INTO a VALUES (2, 3);
        CREATE TABLE b AS SELECT sum(n)::INT AS n FROM a; COMMIT
    """)
    posts = [path for method, path, _ in gateway.requests if method == "POST"]
    assert posts == ["/v1/namespaces/default/tables", "/v1/transactions/commit"]
    assert lake.sql("FROM a ORDER BY n; FROM b") == [(1, None), (2, 3), (3,)]


def test_refusals_name_the_feature_and_change_nothing(client, gateway, lake, tmp_path):
    lake.sql("CREATE SCHEMA s; CREATE TABLE a (n INT); CREATE TABLE b (n INT)")
    files = lake.files()
    assert "renaming a schema needs Bergy's own" in client.error("ALTER SCHEMA s RENAME TO r")
    mixed = "BEGIN; INSERT INTO a VALUES (1); DROP TABLE b; COMMIT"
    assert "together with another change needs Bergy's own" in client.error(mixed)
    assert "bergy serve needs" in client.run("serve", "--listen", "127.0.0.1:0", status=1).stderr
    assert "cannot use --catalog" in client.run("demo", status=2).stderr
    assert "the lake keeps its files" in client.error(f"COPY a TO '{files[0]}' (FORMAT csv)")
    client.sql(f"COPY a TO '{tmp_path}/a.csv'; COPY a TO '{tmp_path}/a.csv'")
    gateway.config = {"endpoints": None}
    assert "does not offer POST namespaces/{namespace}/views" in client.error(
        "CREATE VIEW v AS SELECT 1"
    )
    assert 'did you mean "a"' in client.error('FROM "aa"')
    assert lake.files() == files
    assert lake.sql("FROM a; FROM b") == []


def test_the_prefix_the_separator_and_pages_are_followed(client, gateway):
    gateway.config = {"overrides": {"prefix": "main%7Cw", "namespace-separator": "%2E"}}
    answers = {
        "namespaces/a": {},
        "namespaces/a%2Eb": {},
        "namespaces/a%2Eb/views?pageToken=": {},
        "namespaces/a%2Eb/tables?pageToken=": {
            "identifiers": [{"name": "y"}],
            "next-page-token": "2&",
        },
        "namespaces/a%2Eb/tables?pageToken=2%26": {"identifiers": [{"name": "x"}]},
    }

    def answer(request):
        body = answers.get(request.path.removeprefix("/v1/main%7Cw/"))
        return None if body is None else Reply(200, json.dumps(body).encode())

    gateway.intercept = answer
    assert [row[-1] for row in client.sql("SHOW TABLES IN a.b")] == ["x", "y"]
    answers["namespaces/a%2Eb/tables?pageToken=2%26"]["next-page-token"] = "2&"
    assert "repeats a page" in client.error("SHOW TABLES IN a.b")


def test_wrong_addresses_and_settings_are_explained(client):
    assert 'no warehouse "a b"' in client.error("SHOW TABLES", "--warehouse", "a b")
    client.configure({"rest": {"tokn": "x"}})
    assert 'did you mean "token"' in client.error("SHOW TABLES")
    client.configure({})
    client.url = client.url.replace("//", "//ana:hunter2@")
    message = client.error("SHOW TABLES")
    assert "cannot hold a user" in message
    assert "hunter2" not in message
