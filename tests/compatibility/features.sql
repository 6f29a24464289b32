-- The stored features that SQL can reach. write.py runs this, and adds the others.

-- Schemas
CREATE SCHEMA sales COMMENT 'Orders' WITH PROPERTIES (team = 'finance');
CREATE SCHEMA sales.eu LOCATION '/tmp/bergy-compatibility/lake/tables/europe';
CREATE TABLE sales.eu."Ünï code" AS SELECT 'Oslo' AS city;

-- Types
CREATE TABLE types (
    flag BOOLEAN, small INT, big BIGINT, single FLOAT, wide DOUBLE, price DECIMAL(9, 2),
    total DECIMAL(38, 10), day DATE, clock TIME, moment TIMESTAMP, zoned TIMESTAMPTZ,
    moment_ns TIMESTAMP_NS, zoned_ns TIMESTAMPTZ_NS, name STRING, key UUID, blob BINARY,
    digest FIXED(16), anything VARIANT, tags ARRAY<STRING>, scores MAP<STRING, INT>,
    place STRUCT<city: STRING, stops: ARRAY<INT>>, shape GEOMETRY, area GEOGRAPHY, nothing UNKNOWN
) TBLPROPERTIES ('format-version' = '3');
INSERT INTO types VALUES (
    true, -7, 9007199254740993, 1.5, 'NaN', 12.34, 1234567890123456789.0123456789, '1969-12-31',
    '23:59:59.000001', '2026-01-05 10:00:00.000001', '2026-01-05 10:00:00+02',
    '2026-01-05 10:00:00.000000001', '2026-01-05 10:00:00.000000002+00', 'Ünï',
    '0f1e2d3c-4b5a-6978-8796-a5b4c3d2e1f0', unhex('00ff'), encode('sixteen bytes ok'),
    {'a': [1, 2]}::VARIANT, ['x', NULL], MAP {'a': 1}, {'city': 'Lima', 'stops': [3]}, NULL, NULL,
    NULL);
INSERT INTO types DEFAULT VALUES;

-- Format versions, and each kind of delete
CREATE TABLE v1 TBLPROPERTIES ('format-version' = '1', 'write.parquet.compression-codec' = 'gzip')
    AS SELECT range AS id, 'a' AS note FROM range(4);
DELETE FROM v1 WHERE id = 1;

CREATE TABLE v2 (id BIGINT, note STRING, PRIMARY KEY (id) NOT ENFORCED) COMMENT 'Deletes';
INSERT INTO v2 SELECT range, 'a' FROM range(6);
CREATE STREAM v2_feed ON TABLE v2;
CREATE STREAM v2_appends ON TABLE v2 APPEND_ONLY = TRUE MAX_AGE_MS = 86400000;
DELETE FROM v2 WHERE id = 1;
UPDATE v2 SET note = 'b' WHERE id = 2;
ALTER TABLE v2 SET TBLPROPERTIES ('bergy.delete.equality' = 'true');
DELETE FROM v2 WHERE id IN (3, 4);
INSERT INTO v2 VALUES (4, 'again');

CREATE TABLE v3 TBLPROPERTIES ('format-version' = '3')
    AS SELECT range AS id, 'a' AS note FROM range(6);
CREATE STREAM v3_feed ON TABLE v3 SHOW_INITIAL_ROWS = TRUE;
CREATE TABLE consumed AS FROM v3_feed;
DELETE FROM v3 WHERE id = 1;
MERGE INTO v3 t USING (VALUES (2, 'b'), (9, 'new')) s (id, note) ON t.id = s.id
    WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
CREATE STREAM v3_initial ON TABLE v3 SHOW_INITIAL_ROWS = TRUE;

CREATE TABLE upgraded TBLPROPERTIES ('format-version' = '1') AS SELECT range AS id FROM range(4);
ALTER TABLE upgraded SET TBLPROPERTIES ('format-version' = '2');
DELETE FROM upgraded WHERE id = 0;
ALTER TABLE upgraded SET TBLPROPERTIES ('format-version' = '3');
INSERT INTO upgraded VALUES (4);

-- Partitioning and sort orders, and their evolution
CREATE TABLE sales.orders (id BIGINT, region STRING, code STRING, placed TIMESTAMP, due DATE)
    PARTITIONED BY (region, bucket(4, id), truncate(2, code), day(placed), year(due))
    SORTED BY (id DESC NULLS LAST);
INSERT INTO sales.orders VALUES
    (1, 'north', 'abc', '2026-01-01 01:00', '2027-02-01'), (2, NULL, NULL, NULL, NULL);
ALTER TABLE sales.orders SET PROPERTIES partitioning = ARRAY['hour(placed)', 'month(due)'];
ALTER TABLE sales.orders WRITE ORDERED BY region, id;
INSERT INTO sales.orders VALUES (3, 'south', 'xyz', '2026-01-02 02:00', '2027-03-01');

-- Schema evolution
CREATE TABLE evolved (id INT NOT NULL, gone STRING, price DECIMAL(5, 2), place STRUCT<city: STRING>)
    TBLPROPERTIES ('format-version' = '3');
INSERT INTO evolved VALUES (1, 'old', 1.25, {'city': 'Oslo'});
ALTER TABLE evolved CREATE TAG first RETAIN 365 DAYS;
ALTER TABLE evolved ALTER COLUMN id TYPE BIGINT;
ALTER TABLE evolved ALTER COLUMN price TYPE DECIMAL(12, 2);
ALTER TABLE evolved RENAME COLUMN price TO cost;
ALTER TABLE evolved DROP COLUMN gone;
ALTER TABLE evolved ADD COLUMN gone STRING;
ALTER TABLE evolved ADD COLUMN place.zip INT;
ALTER TABLE evolved ADD COLUMN grade INT DEFAULT 1 COMMENT 'From 1 to 5' FIRST;
ALTER TABLE evolved ALTER COLUMN grade SET DEFAULT 2;
INSERT INTO evolved (id, gone, cost, place) VALUES (2, 'new', 2.5, {'city': 'Lima', 'zip': 15});

-- A table's own refs, a staged snapshot and a rollback
CREATE TABLE audited TBLPROPERTIES ('write.wap.enabled' = 'true') AS SELECT 1 AS id;
ALTER TABLE audited CREATE BRANCH staging WITH SNAPSHOT RETENTION 5 SNAPSHOTS 2 DAYS;
ALTER TABLE audited CREATE TAG good;
INSERT INTO audited.branch_staging VALUES (2);
INSERT INTO audited VALUES (3);
CALL system.set_current_snapshot('audited', ref => 'good');
SET spark.wap.id = 'job-7';
INSERT INTO audited VALUES (4);
RESET spark.wap.id;

-- Files that Bergy's writer did not name
COPY (SELECT 1::BIGINT AS id) TO '/tmp/bergy-compatibility/imports/day=2026-01-01/a.parquet';
CREATE TABLE imported (id BIGINT, day DATE) PARTITIONED BY (day);
CALL system.add_files('imported', 'parquet.`/tmp/bergy-compatibility/imports`');
CREATE TABLE registered AS SELECT 1 AS id;

-- Views
CREATE VIEW notes AS SELECT id FROM v2;
CREATE OR REPLACE VIEW notes (id COMMENT 'The key', note) COMMENT 'Second version'
    AS SELECT id, upper(note) FROM v2;

-- Clones, and dropped, purged and renamed tables
CREATE TABLE cloned CLONE v3;
DELETE FROM cloned WHERE id = 0;
CREATE TABLE dropped AS SELECT 'kept' AS state;
DROP TABLE dropped;
CREATE TABLE purged AS SELECT 'gone' AS state;
DROP TABLE purged PURGE;
CREATE TABLE unnamed AS SELECT range AS id, 'a' AS note FROM range(4);
ALTER TABLE unnamed RENAME TO merged;

-- Catalog branches and tags: one merged, and one still to merge
CREATE TAG before_merge;
CREATE BRANCH done;
UPDATE "merged@done" SET note = 'done' WHERE id = 0;
DELETE FROM merged WHERE id = 1;
MERGE BRANCH done INTO main;
CREATE BRANCH open;
UPDATE "merged@open" SET note = 'open' WHERE id = 2;
CREATE TABLE "extra@open" AS SELECT 5 AS id;
INSERT INTO merged VALUES (4, 'main');

-- Work for maintenance
CREATE TABLE tidied (id INT) TBLPROPERTIES ('bergy.gc.grace-ms' = '0');
INSERT INTO tidied VALUES (1);
INSERT INTO tidied VALUES (2);
INSERT INTO tidied VALUES (3);
INSERT INTO tidied VALUES (4);
INSERT INTO tidied VALUES (5);
CREATE MAINTENANCE SCHEDULE nightly ON TABLE tidied CRON '5 0 * * *' RETAIN 30 DAYS;
CREATE MAINTENANCE SCHEDULE weekly ON SCHEMA sales CRON '0 3 * * sun';
CREATE MAINTENANCE SCHEDULE paused ON CATALOG CRON '@daily';
ALTER MAINTENANCE SCHEDULE paused SUSPEND;

-- Users, roles, grants and policies
CREATE USER ann PASSWORD 'a test password';
CREATE USER bob EXTERNAL;
CREATE USER chief;
CREATE ROLE reader;
CREATE ROLE analyst;
GRANT admin TO chief;
GRANT reader TO analyst;
GRANT analyst TO ann;
GRANT SELECT ON SCHEMA sales TO reader;
GRANT INSERT ON TABLE v1 TO ann;
GRANT SELECT ON VIEW notes TO public;
GRANT CREATE BRANCH ON CATALOG TO analyst;
GRANT WRITE ON BRANCH open TO bob;
GRANT OWNERSHIP ON TABLE upgraded TO bob;
CREATE TABLE sales.staff AS
    FROM (VALUES ('ann', 'ann@example.com'), ('bob', 'bob@example.com')) v (name, mail);
ALTER TABLE sales.staff SET ROW FILTER (name = current_user);
ALTER TABLE sales.staff ALTER COLUMN mail SET MASK (left(mail, 1) || '***');
ALTER TABLE sales.staff RENAME COLUMN mail TO email;
CREATE TABLE sales.staff_copy CLONE sales.staff;
