"""A small shop's lake, with something for each page to show."""

HTML = """<img src=x onerror="alert('1')"> &amp; <b>.</b>"""


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def literal(text):
    return "'" + text.replace("'", "''") + "'"


def orders(first, count, extra=""):
    return f"""INSERT INTO shop.orders
        SELECT i, TIMESTAMP '2026-01-01' + INTERVAL (i * 30) SECOND,
            ['Oslo', 'Lima', 'Pune', 'Kobe', 'Oslo', 'Pune', 'Oslo'][1 + i % 7],
            (hash(i) % 20000) / 100 {extra}
        FROM range({first}, {first + count}) t(i);"""


def clicks(batch):
    return f"""INSERT INTO web.clicks SELECT i, md5(i::VARCHAR)
        FROM range({batch * 4000}, {batch * 4000 + 4000}) t(i);"""


def fill(lake):
    lake.sql(f"""
        CREATE SCHEMA shop;
        CREATE SCHEMA web;
        CREATE TABLE shop.orders
            (id BIGINT NOT NULL, placed TIMESTAMP, city STRING, total DECIMAL(9, 2))
            PARTITIONED BY (month(placed));
        {orders(0, 100_000)}
        CREATE STREAM shop.order_feed ON TABLE shop.orders;
        CREATE TABLE web.clicks (id BIGINT, visitor STRING);
        {"".join(map(clicks, range(12)))}
        ALTER TABLE shop.orders ADD COLUMN coupon STRING;
        {orders(100_000, 150_000, ", 'SPRING'")}
        DELETE FROM shop.orders WHERE id < 10;
        CREATE TABLE shop.customers AS
            SELECT i AS id, 'c' || i || '@example.com' AS email FROM range(5000) t(i);
        CREATE BRANCH prices;
        USE REFERENCE prices;
        CREATE TABLE shop.prices AS SELECT i AS item, i * 2 AS price FROM range(300) t(i);
        USE REFERENCE main;
        INSERT INTO shop.customers VALUES (5000, 'new@example.com');
        MERGE BRANCH prices INTO main;
        CREATE BRANCH etl;
        USE REFERENCE etl;
        INSERT INTO shop.prices VALUES (300, 600);
        USE REFERENCE main;
        CREATE ROLE analyst;
        GRANT SELECT ON SCHEMA shop TO analyst;
        ALTER TABLE shop.customers ALTER COLUMN email SET MASK ('***');
        CREATE MAINTENANCE SCHEDULE yearly ON CATALOG CRON '0 3 1 1 *';
        ALTER MAINTENANCE SCHEDULE yearly SUSPEND;
    """)
