import json
import os
import shlex
import subprocess

import pytest
from support.lake import BERGY, TIMEOUT_S, Lake

NOTES = "SELECT tour_note, count(*) FROM sample GROUP BY 1 ORDER BY 1"


def counts(done, column="n"):
    rows = map(json.loads, done.stdout.splitlines())
    return [row[column] for row in rows if list(row) == [column]]


def test_the_tour_rolls_back_merges_streams_and_compacts(lake):
    done = lake.run("demo", "--format", "jsonl")
    assert '{"Island":"Biscoe","n":168}' in done.stdout
    assert '{"tour_note":"oops","n":344}' in done.stdout
    assert counts(done) == [344, 344]
    assert '{"tour_note":"checked","n":52}\n{"tour_note":"new","n":1}' in done.stdout
    assert '{"_change_type":"INSERT","n":5}' in done.stdout
    assert counts(done, "waiting") == [0]
    assert counts(done, "data_files") == [8, 3]
    assert lake.sql(NOTES) == [("checked", 52), ("new", 6), (None, 292)]
    assert lake.value("SELECT count(*) FROM arrivals") == 5


def test_the_tour_ends_with_the_way_to_the_console(lake):
    *_, command, _, address = lake.run("demo").stderr.splitlines()
    assert shlex.split(command) == ["$", BERGY, "serve", "--lake", str(lake.path)]
    assert address == "and open http://127.0.0.1:8181/ui/"


def test_a_shell_can_repeat_the_branching_and_the_stream(lake, tmp_path):
    shown = lake.run("demo").stderr
    lines = shown[: shown.index("The lake is yours")].splitlines()
    # Snapshot ids differ from lake to lake, so the mistake and its repair are left out.
    skipped = ("export", "oops", "VERSION AS OF", "rollback_to_snapshot")
    typed = [x[2:] for x in lines if x.startswith("$ ") and not any(s in x for s in skipped)]
    other = Lake(tmp_path / "other")
    script = "\n".join(['bergy() { "$BERGY" "$@"; }', *typed])
    environment = {**os.environ, "BERGY": BERGY, "BERGY_LAKE": str(other.path)}
    subprocess.run(["sh", "-ec", script], env=environment, check=True, timeout=TIMEOUT_S)
    assert other.sql(NOTES) == lake.sql(NOTES)


def test_the_tour_takes_a_users_file(lake, tmp_path):
    path = tmp_path / "it's mine.csv"
    path.write_text('id,"kind ""x"""\n1,a\n2,b\n3,c\n4,a\n')
    done = lake.run("demo", path, "--format", "jsonl")
    assert '{"kind \\"x\\"":"a","n":2}' in done.stdout
    assert counts(done) == [4, 4]
    assert lake.sql(NOTES) == [("checked", 1), ("new", 6), (None, 3)]


@pytest.mark.parametrize("row", ['{"a": 1}', '{"a": null}', '{"a": {"b": [1]}}'])
def test_one_row_is_enough(lake, tmp_path, row):
    path = tmp_path / "one.jsonl"
    path.write_text(row)
    lake.run("demo", path)
    assert lake.value("SELECT count(*) FROM sample") == 7


def test_the_tour_leaves_an_existing_lake_alone(lake):
    lake.sql("CREATE SCHEMA mine")
    assert "exists" in lake.run("demo", status=1).stderr
    assert lake.sql("SHOW TABLES") == []
