"""Each kind of file is removed, cut and corrupted. A scan names it, or else loses no row."""

import random
import subprocess

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.foreign import EQUALITY, PATH_ID, POS_ID, POSITIONS, SYNC, ForeignTable, column
from support.lake import TIMEOUT_S

SEED = 3
ROUNDS = 5
ROWS = [{"id": i, "s": f"text {i % 7}"} for i in range(50)]
PARQUET = [(1, "id", pa.int64()), (2, "s", pa.string())]
AVRO = [(1, "id", "long"), (2, "s", ["null", "string"])]


def build(folder, name):
    """A table that has the named file. Avro is in Snappy, its only codec with a checksum."""
    table = ForeignTable(folder, [column(1, "id", "long"), column(2, "s", "string")])
    data = table.add_parquet("data.parquet", PARQUET, ROWS)
    table.add_avro("data.avro", AVRO, ROWS, "snappy")
    positions = [{"file_path": str(data), "pos": pos} for pos in range(0, 50, 9)]
    keys = {"content": EQUALITY, "equality_ids": [1]}
    if name == "positions.parquet":
        fields = [(PATH_ID, "file_path", pa.string()), (POS_ID, "pos", pa.int64())]
        table.add_parquet(name, fields, positions, content=POSITIONS)
    elif name == "positions.avro":
        fields = [(PATH_ID, "file_path", "string"), (POS_ID, "pos", "long")]
        table.add_avro(name, fields, positions, "snappy", content=POSITIONS)
    elif name == "keys.parquet":
        table.add_parquet(name, PARQUET, ROWS[:30], **keys)
    elif name == "keys.avro":
        table.add_avro(name, AVRO, ROWS[:30], "snappy", **keys)
    elif name in ("vector.puffin", "delete-manifest.avro", "list.avro"):
        table.add_vector("vector.puffin", data, [1, 2, 40])
    return table.commit("snappy", name if name.endswith(".json") else "v1.metadata.json")


def cuts(content, rng):
    """An Avro file that is cut after a sync marker is still valid Avro."""
    markers = [i + len(SYNC) for i in range(len(content)) if content.startswith(SYNC, i)]
    sizes = {0, len(content) - 1, rng.randrange(len(content)), *markers[:-1][:1], *markers[-2:-1]}
    return [(f"cut to {size} bytes", content[:size]) for size in sorted(sizes)]


def corruptions(content, rng):
    for _ in range(ROUNDS):
        at = rng.randrange(len(content))
        flipped = bytes([content[at] ^ 1 << rng.randrange(8)])
        new = rng.choice([flipped, flipped, b"\xff" * 9, bytes(8), rng.randbytes(4)])
        yield (
            f"{new.hex()} at {at}",
            (content[:at] + new + content[at + len(new) :])[: len(content)],
        )


def scan(lake, metadata):
    return subprocess.run(
        lake.command("scan", metadata, "--format", "jsonl"),
        capture_output=True,
        timeout=TIMEOUT_S,
    )


def names(done, path):
    return done.returncode == 1 and bytes(path) in done.stderr


def holds_other_values(path, content):
    """Whether PyArrow finds a sound delete file of as many rows, which deletes other rows."""
    if path.name not in ("positions.parquet", "keys.parquet"):
        return False
    before = pq.read_table(pa.BufferReader(content))
    try:
        after = pq.read_table(path)
    except (OSError, pa.ArrowException):
        return False
    return after.schema == before.schema and len(after) == len(before) and after != before


@pytest.mark.parametrize(
    "name",
    [
        "v1.metadata.json",
        "v1.gz.metadata.json",
        "list.avro",
        "data-manifest.avro",
        "delete-manifest.avro",
        "data.parquet",
        "data.avro",
        "positions.parquet",
        "positions.avro",
        "keys.parquet",
        "keys.avro",
        "vector.puffin",
    ],
)
def test_damage_is_named(lake, tmp_path, name):
    metadata = build(tmp_path, name)
    sound = scan(lake, metadata)
    assert sound.returncode == 0, sound.stderr
    path = tmp_path / name
    content = path.read_bytes()
    rng = random.Random(f"{SEED} {name}")
    faults = []
    for what, damaged in [*cuts(content, rng), *corruptions(content, rng)]:
        path.write_bytes(damaged)
        done = scan(lake, metadata)
        count = done.stdout.count(b"\n")
        # Without a checksum, nothing tells that a value has changed, or the path of another file.
        is_astray = name == "v1.metadata.json" and b'" does not exist' in done.stderr
        is_whole = done.returncode == 0 and count == sound.stdout.count(b"\n")
        is_altered = done.returncode == 0 and not is_whole and holds_other_values(path, content)
        if not (names(done, path) or is_whole or is_astray or is_altered):
            faults.append(f"{what}: exit {done.returncode}, {count} rows, {done.stderr}")
    assert not faults, "\n".join(faults)
    path.unlink()
    assert names(scan(lake, metadata), path)


def test_the_damaged_one_of_several_files_is_named(lake, tmp_path):
    table = ForeignTable(tmp_path, [column(1, "id", "long"), column(2, "s", "string")])
    paths = [table.add_parquet(f"{i}.parquet", PARQUET, ROWS) for i in range(3)]
    content = paths[1].read_bytes()
    paths[1].write_bytes(content[:4] + b"\xff" * 9 + content[13:])
    done = scan(lake, table.commit())
    assert [names(done, path) for path in paths] == [False, True, False]


def test_a_row_group_that_counts_too_few_rows(lake, tmp_path):
    table = ForeignTable(tmp_path, [column(1, "id", "long")])
    path = table.add_parquet("a.parquet", PARQUET[:1], ROWS[:17])
    # In Thrift, 0x16 starts the next long and 0x22 is 17. The row group's count is the last one.
    before, _, after = path.read_bytes().rpartition(b"\x16\x22")
    path.write_bytes(before + b"\x16\x20" + after)
    assert pq.read_metadata(path).row_group(0).num_rows == 16
    assert names(scan(lake, table.commit()), path)
