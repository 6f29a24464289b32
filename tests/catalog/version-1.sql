-- A catalog of format version 1, with the table Sales.Orders. Never edit it: it is the promise.
PRAGMA journal_mode = WAL;
CREATE TABLE bergy_settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE bergy_refs (name TEXT PRIMARY KEY, kind TEXT NOT NULL, commit_id TEXT);
CREATE TABLE bergy_commits (id TEXT PRIMARY KEY, parent TEXT, merge_parent TEXT,
  generation BIGINT NOT NULL, root BIGINT NOT NULL, author TEXT NOT NULL,
  time_ms BIGINT NOT NULL, message TEXT NOT NULL);
CREATE TABLE bergy_records (id INTEGER PRIMARY KEY, body BLOB NOT NULL, crc BIGINT NOT NULL);
CREATE TABLE bergy_claims (location TEXT NOT NULL, object_id TEXT NOT NULL,
  home TEXT NOT NULL, commit_id TEXT NOT NULL, PRIMARY KEY (location, object_id));
INSERT INTO bergy_settings VALUES ('format-version', '1');
INSERT INTO bergy_refs VALUES ('main', 'branch', 'cccccccccccccccccccccccccccccccc');
INSERT INTO bergy_commits VALUES ('cccccccccccccccccccccccccccccccc', NULL, NULL, 1, 3, 'ada', 1, '');
INSERT INTO bergy_records VALUES (1, CAST('{"kind":"namespace","id":"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa","name":["Sales"],"properties":{"comment":"hi"}}' AS BLOB), 3743163300);
INSERT INTO bergy_records VALUES (2, CAST('{"kind":"table","id":"bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb","name":["Sales","Orders"],"metadata-location":"file:///absent/1.metadata.json"}' AS BLOB), 1163530293);
INSERT INTO bergy_records VALUES (3, x'4e0000226961616161616161616161616161616161616161616161616161616161616161610000000000000000010022696262626262626262626262626262626262626262626262626262626262626262000000000000000002000e6e0073616c65730053616c657300000000000000000100167453616c657300006f7264657273004f7264657273000000000000000002', 1349309850);
