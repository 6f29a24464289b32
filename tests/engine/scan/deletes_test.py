"""Deletes from manifest to rows, in the cases that other implementations have got wrong."""

import json
import random

import pyarrow as pa
import pytest
from support.foreign import EQUALITY, PATH_ID, POS_ID, POSITIONS, ForeignTable, column

ID, K, V = (1, "id", pa.int64()), (2, "k", pa.string()), (3, "v", pa.string())
COLUMNS = [column(1, "id", "long"), column(2, "k", "string"), column(3, "v", "string")]


@pytest.fixture
def table(tmp_path):
    return ForeignTable(tmp_path / "t", COLUMNS)


def add(table, fields, rows, **more):
    records = [dict(zip([name for _, name, _ in fields], row, strict=True)) for row in rows]
    return table.add_parquet(f"{len(table.files)}.parquet", fields, records, **more)


def delete(table, fields, rows, ids=None, **more):
    ids = ids or [number for number, _, _ in fields]
    add(table, fields, rows, content=EQUALITY, equality_ids=ids, **more)


def ids_in(lake, metadata_file, *options):
    output = lake.run("scan", metadata_file, "--format", "jsonl", *options).stdout
    return sorted(json.loads(line)["id"] for line in output.splitlines())


@pytest.mark.parametrize(("key", "left"), [("a", [2, 3]), (None, [1, 2]), ("", [1, 2, 3])])
def test_null_matches_only_null(lake, table, key, left):
    add(table, [ID, K], [(1, "a"), (2, "b"), (3, None)])
    delete(table, [K], [(key,)])
    assert ids_in(lake, table.commit()) == left


def test_rows_stay_deleted_after_their_key_is_dropped(lake, table):
    add(table, [ID, K], [(1, "a"), (2, "b")])
    delete(table, [K], [("a",)])
    path = table.commit()
    metadata = json.loads(path.read_text())
    fields = [COLUMNS[0], column(4, "k", "int")]
    metadata["schemas"].append({"type": "struct", "schema-id": 1, "fields": fields})
    path.write_text(json.dumps(metadata | {"current-schema-id": 1}))
    assert lake.run("scan", path, "--format", "csv").stdout == "id,k\n2,\n"


def test_keys_pair_by_id(lake, table):
    add(table, [ID, K, V], [(1, "a", "b"), (2, "b", "a")])
    delete(table, [K, V], [("a", "b")], ids=[3, 2])
    assert ids_in(lake, table.commit()) == [2]


def test_a_filter_on_an_upserted_value_finds_no_old_row(lake, table):
    add(table, [ID, V], [(1, "2020"), (2, "2020")])
    add(table, [ID, V], [(1, "2021")], sequence_number=2)
    bounds = [{"key": 3, "value": b"2021"}]
    delete(table, [ID, V], [(1, "2021")], ids=[1], lower_bounds=bounds, upper_bounds=bounds)
    assert ids_in(lake, table.commit(), "--where", "v = '2020'") == [2]
    assert ids_in(lake, table.commit(), "--where", "v = '2021'") == [1]


def test_compacted_files_keep_their_data_sequence_number(lake, table):
    add(table, [ID], [(1,), (2,)], sequence_number=4, file_sequence_number=6)
    delete(table, [ID], [(1,)], sequence_number=5)
    assert ids_in(lake, table.commit()) == [2]


def test_only_the_live_vector_counts(lake, table):
    data = add(table, [ID], [(i,) for i in range(5)])
    table.add_vector("old.puffin", data, [0, 4])
    table.files[-1]["status"] = 2
    table.add_vector("new.puffin", data, [0, 1, 2])
    assert ids_in(lake, table.commit()) == [3, 4]


def test_vectors_in_one_file_differ_by_offset(lake, table):
    first = table.add_vector("1.puffin", add(table, [ID], [(1,), (2,)]), [0])
    second = table.add_vector("2.puffin", add(table, [ID], [(3,), (4,)]), [1])
    table.files[-1] |= {"file_path": str(first), "content_offset": first.stat().st_size + 4}
    first.write_bytes(first.read_bytes() + second.read_bytes())
    second.unlink()
    assert ids_in(lake, table.commit()) == [2, 3]


@pytest.mark.parametrize("seed", range(4))
def test_random_histories_match_a_model(lake, tmp_path, seed):
    rng = random.Random(seed)
    table = ForeignTable(tmp_path / "t", COLUMNS, identity=[(3, ["null", "string"])])
    keys = [*"abcdefghijkl", None]
    live = {}
    for sequence in range(1, 13):
        part = rng.choice(["x", "y", None])
        place = {"partition": [part], "sequence_number": sequence}
        gone = rng.sample(keys, 2)
        delete(table, *rng.choice([([K], zip(gone)), ([V, K], [(part, k) for k in gone])]), **place)
        live = {i: row for i, row in live.items() if row[1] != part or row[0] not in gone}
        rows = [(sequence * 100 + i, rng.choice(keys), part) for i in range(30)]
        path = add(table, [ID, K, V], rows, **place)
        live |= {i: (k, part, str(path)) for i, k, _ in rows}
        gone = rng.sample([i for i, row in live.items() if row[1] == part], 4)
        fields = [(PATH_ID, "file_path", pa.string()), (POS_ID, "pos", pa.int64())]
        add(table, fields, [(live.pop(i)[2], i % 100) for i in gone], content=POSITIONS, **place)
    assert ids_in(lake, table.commit()) == sorted(live)
