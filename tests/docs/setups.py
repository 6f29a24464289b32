"""What each page's examples take for granted. A page that needs nothing has no set-up."""

import gzip
import shutil
from datetime import date
from pathlib import Path

from docs.reader import SERVED_URL
from support.identity import User
from support.issuer import Issuer, Key, openssl
from support.lake import ROOT

SETUPS = {}
NEXT_YEAR = date.today().year + 1
EVENTS = """
    CREATE TABLE events (id BIGINT, user_id INT, ts TIMESTAMP, kind STRING);
    INSERT INTO events VALUES (42, 1, '2026-01-05', 'click'), (143, 2, '2026-01-06', 'view');
"""
ORDERS = """
    CREATE TABLE orders (id BIGINT, city STRING, total DECIMAL(9, 2)) PARTITIONED BY (city);
    INSERT INTO orders VALUES (7, 'Oslo', 0), (8, 'Oslo', 120);
"""
SALES_ORDERS = """
    CREATE SCHEMA sales;
    CREATE TABLE sales.orders (id INT, amount INT) PARTITIONED BY (id);
    INSERT INTO sales.orders VALUES (1, 10);
"""
STAFF = """
    CREATE SCHEMA hr;
    CREATE TABLE hr.staff AS SELECT 'ann' AS region, 'ann@example.test' AS email;
"""


def page(*names):
    def register(setup):
        SETUPS.update(dict.fromkeys(names, setup))
        return setup

    return register


def snapshots(reader, table):
    sql = f"SELECT snapshot_id FROM {table}.history ORDER BY made_current_at"
    return [snapshot for (snapshot,) in reader.lake.sql(sql)]


def make_certificate():
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "key.pem"]
    openssl("req", "-x509", *key, "-subj", "/CN=localhost", "-out", "cert.pem")


@page("README.md")
def readme(reader):
    Path("examples").symlink_to(ROOT / "examples")


@page("docs/engines.md", "docs/maintenance.md", "docs/rest.md", "docs/schedules.md")
@page("docs/sql/system.md")
def events(reader):
    reader.lake.sql(EVENTS)


@page("docs/access.md")
def access(reader):
    reader.lake.sql(STAFF + "CREATE ROLE engineer; CREATE ROLE releaser")


@page("docs/branches.md")
def branches(reader):
    reader.lake.sql(ORDERS + SALES_ORDERS + "CREATE TABLE incoming AS FROM orders")
    reader.replace("2030", NEXT_YEAR)


@page("docs/catalog.md")
def catalog(reader):
    reader.lake.sql(EVENTS)
    reader.replace("--catalog postgresql://db.example.com/lake", "--lake restored")


@page("docs/pruning.md")
def events_by_path(reader):
    reader.lake.sql(EVENTS.replace("STRING)", "STRING) LOCATION 'warehouse/events'"))


@page("docs/cli.md")
def cli(reader):
    events_by_path(reader)
    shutil.copytree("warehouse", "backup")
    reader.replace("v7.metadata.json", Path(reader.lake.metadata_file("events")).name)


@page("docs/erasure.md")
def erasure(reader):
    reader.lake.sql("CREATE TABLE customers AS FROM (VALUES ('zz@secret.test'), ('a')) t(email)")


@page("docs/garbage-collection.md")
def garbage_collection(reader):
    reader.lake.sql(ORDERS + "CREATE TABLE scratch CLONE orders")


@page("docs/identity.md")
def identity(reader):
    make_certificate()
    issuer = reader.enter_context(Issuer(Key(reader.folder, "issuer", "P-256")))
    reader.lake.configure({"oidc": {"issuer": issuer.url, "audience": "bergy"}})
    reader.replace("https://lake.example.com:8181", SERVED_URL)
    reader.replace("JWT", issuer.token(algorithm="ES256"))
    reader.replace("PASSWORD", User(reader.lake, "dashboard").secret)


@page("docs/load.md")
def load(reader):
    Path("january.csv").write_text("day,total\n2026-01-05,10\n")
    Path("february.csv.gz").write_bytes(gzip.compress(b"day,total\n2026-02-05,20\n"))


@page("docs/merging.md")
def merging(reader):
    reader.lake.sql(ORDERS + 'CREATE BRANCH etl; DELETE FROM "orders@etl" WHERE id = 7')


@page("docs/metrics.md")
def metrics(reader):
    Path("etc/prometheus").mkdir(parents=True)


@page("docs/other-catalogs.md")
def other_catalogs(reader):
    reader.replace("https://catalog.example.com/api", SERVED_URL)
    reader.replace("--warehouse sales", "--warehouse lakehouse")
    reader.replace("client-id:secret", User(reader.lake, "client").credential)


@page("docs/policies.md")
def policies(reader):
    reader.lake.sql(STAFF)


@page("docs/rest-planning.md")
def rest_planning(reader):
    reader.lake.sql("CREATE SCHEMA db; USE db;" + EVENTS)


@page("docs/workloads.md")
def workloads(reader):
    reader.lake.sql("CREATE USER etl")


@page("docs/sql/changing.md")
def changing(reader):
    reader.lake.sql("""
        CREATE TABLE orders
            (placed DATE, total DOUBLE, address STRUCT<city: STRING>, note STRING, customer INT);
        INSERT INTO orders (placed, total, customer) VALUES ('2019-01-01', 1, 7), (NULL, 2, 7);
        CREATE TABLE moved AS SELECT 7 AS id;
        CREATE TABLE visits AS SELECT 7 AS customer, 'shop' AS site;
    """)


@page("docs/sql/merge.md")
def merge(reader):
    reader.lake.sql("""
        CREATE TABLE customers AS SELECT range AS id, {'city': 'Oslo'} AS address FROM range(3);
        CREATE TABLE updates AS SELECT id + 1 AS id, address, id = 0 AS is_gone FROM customers;
    """)


@page("docs/sql/metadata-tables.md")
def metadata_tables(reader):
    reader.lake.sql(SALES_ORDERS)


@page("docs/sql/procedures.md")
def procedures(reader):
    Path("data/events").mkdir(parents=True)
    reader.lake.sql(f"""
        {SALES_ORDERS}
        CREATE TABLE theirs LOCATION 'data/orders' AS FROM sales.orders;
        CREATE TABLE theirs_too LOCATION 'data/returns' AS FROM sales.orders;
        COPY (SELECT 1 AS id, 'click' AS kind, DATE '2024-01-31' AS day)
            TO 'data/events' (FORMAT parquet, PARTITION_BY (day));
    """)
    reader.replace("4120831729301847112", *snapshots(reader, "sales.orders"))
    reader.replace("INTERVAL 1 HOUR", "INTERVAL 0 HOUR")
    reader.replace("v12.metadata.json", Path(reader.lake.metadata_file("theirs")).name)
    reader.lake.sql("DROP TABLE theirs; DROP TABLE theirs_too")
    reader.before("register_table", "DROP TABLE sales.orders")


@page("docs/sql/queries.md")
def queries(reader):
    Path("logs").mkdir()
    reader.lake.sql(f"""
        {EVENTS}
        ALTER TABLE events CREATE TAG audit;
        COPY events TO 'sales.csv';
        COPY events TO 'sales.txt' (FORMAT csv, DELIMITER ';');
        COPY events TO 'logs/monday.parquet';
    """)
    reader.replace("5781947118336215154", *snapshots(reader, "events"))
    reader.replace("2026-03-01", f"{NEXT_YEAR}-03-01")
    reader.replace("INTERVAL 1 HOUR", "INTERVAL 0 HOUR")


@page("docs/sql/refs.md")
def refs(reader):
    reader.lake.sql(ORDERS + "COPY orders TO 'today.parquet'")
    reader.replace("4120831729301847112", *snapshots(reader, "orders"))


@page("docs/sql/streams.md")
def streams(reader):
    reader.lake.sql("""
        CREATE TABLE stock AS SELECT 'tea' AS sku, 5 AS units;
        CREATE TABLE replica AS FROM stock;
        CREATE STREAM stock_feed ON TABLE stock;
        UPDATE stock SET units = 4;
    """)
    first, second = snapshots(reader, "stock")
    reader.replace("4821 AND 1377", f"{first} AND {second}")
    reader.replace("4821, 1377", f"{first}, {second}")


@page("docs/sql/transactions.md")
def transactions(reader):
    reader.lake.sql("""
        CREATE TABLE checking AS SELECT 7 AS id, 100 AS balance;
        CREATE TABLE savings AS FROM checking;
    """)


@page("docs/sql/writing.md")
def writing(reader):
    reader.lake.sql(f"""
        {ORDERS}
        CREATE TABLE review LIKE orders;
        CREATE TABLE corrections AS FROM orders;
        CREATE TABLE notes (note STRING);
        COPY orders TO 'new.csv';
    """)
