"""Spark writes on branches, over REST and through NessieCatalog."""

import pytest
from interop.harness.changes import CHANGES, create_table, states
from interop.harness.tables import in_order, rows


def nessie(server, ref="main"):
    return {
        "type": "nessie",
        "uri": f"{server.url}/api/v2",
        "ref": ref,
        "warehouse": f"file://{server.lake.path}/warehouse",
    }


def test_nessie_catalog_manages_namespaces_tables_and_views(lake, server, spark):
    def sql(*statements):
        return spark.sql(nessie(server), *statements)

    sql("CREATE NAMESPACE db", "USE db", create_table(2, "merge-on-read"), *CHANGES[:3])
    assert rows(lake, "db.t") == states()[2]
    lake.sql(";".join(["USE db", *CHANGES[3:]]))
    assert in_order(sql("SELECT * FROM db.t")) == states()[-1]

    sql(
        "CREATE NAMESPACE db.`a.b`",
        "CREATE NAMESPACE db.`a.b`.c",
        "ALTER NAMESPACE db SET PROPERTIES ('team' = 'ice')",
        "ALTER TABLE db.t RENAME TO db.u",
        "CREATE VIEW db.v AS SELECT 1 AS one",
        "CREATE OR REPLACE VIEW db.v AS SELECT 2 AS two",
    )
    assert sql("SHOW NAMESPACES") == [{"namespace": "db"}]
    assert sql("SHOW NAMESPACES IN db.`a.b`") == [{"namespace": "db.`a.b`.c"}]
    assert [table["tableName"] for table in sql("SHOW TABLES IN db")] == ["u"]
    assert server.request("GET", "/v1/namespaces/db").json["properties"]["team"] == "ice"
    assert rows(lake, "db.u") == states()[-1]
    assert lake.records("SELECT * FROM db.v") == sql("SELECT * FROM db.v") == [{"two": 2}]
    with pytest.raises(Exception, match=r"NoSuchNamespace|SCHEMA_NOT_FOUND"):
        sql("CREATE TABLE missing.t (id int)")

    sql("DROP VIEW db.v", "DROP TABLE db.u", "DROP NAMESPACE db.`a.b`.c")
    assert sql("SHOW TABLES IN db") == sql("SHOW NAMESPACES IN db.`a.b`") == []
    lake.run("check")


def test_we_merge_sparks_branches_and_trino_reads_main(lake, server, spark, trino):
    modes = "'write.delete.mode' = 'merge-on-read', 'write.update.mode' = 'merge-on-read'"
    lake.sql(
        f"CREATE SCHEMA db; CREATE TABLE db.t (id int, v string) TBLPROPERTIES ({modes});"
        "INSERT INTO db.t VALUES (1, 'base'), (2, 'base'), (3, 'base'), (4, 'base');"
        "CREATE BRANCH by_rest; CREATE BRANCH by_nessie"
    )
    spark.sql(
        {"type": "rest", "uri": f"{server.url}/iceberg/by_rest"},
        "INSERT INTO db.t VALUES (5, 'rest')",
        "DELETE FROM db.t WHERE id = 1",
    )
    spark.sql(
        nessie(server, "by_nessie"),
        "UPDATE db.t SET v = 'nessie' WHERE id = 2",
        "CREATE TABLE db.made AS SELECT 7 AS id",
        "INSERT INTO db.`t@main` VALUES (6, 'main')",
    )
    lake.sql("DELETE FROM db.t WHERE id = 3")
    catalog = trino.add_catalog(
        {"iceberg.catalog.type": "rest", "iceberg.rest-catalog.uri": server.url}
    )

    def pairs(records):
        return sorted((record["id"], record["v"]) for record in records)

    query = "SELECT * FROM db.t"
    assert pairs(trino.sql(catalog, query)) == [(1, "base"), (2, "base"), (4, "base"), (6, "main")]
    lake.sql("MERGE BRANCH by_rest INTO main; MERGE BRANCH by_nessie INTO main")
    merged = [(2, "nessie"), (4, "base"), (5, "rest"), (6, "main")]
    assert pairs(trino.sql(catalog, query)) == pairs(lake.records(query)) == merged
    assert trino.sql(catalog, "SELECT * FROM db.made") == [{"id": 7}]
    after = spark.sql(nessie(server), "INSERT INTO db.t VALUES (8, 'after')", query)
    assert pairs(after) == [*merged, (8, "after")]
    lake.run("check")
