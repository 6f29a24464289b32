import json


def counts(done):
    rows = map(json.loads, done.stdout.splitlines())
    return [row["n"] for row in rows if list(row) == ["n"]]


def test_the_tour_ends_with_the_rows_that_it_began_with(lake):
    done = lake.run("demo", "--format", "jsonl")
    assert '{"Island":"Biscoe","n":168}' in done.stdout
    assert '{"tour_note":"oops","n":344}' in done.stdout
    assert counts(done) == [344, 344]
    assert lake.value("SELECT count(*) FROM sample.snapshots") == 2


def test_the_tour_takes_a_users_file(lake, tmp_path):
    path = tmp_path / "it's mine.csv"
    path.write_text('id,"kind ""x"""\n1,a\n2,b\n3,c\n4,a\n')
    done = lake.run("demo", path, "--format", "jsonl")
    assert '{"kind \\"x\\"":"a","n":2}' in done.stdout
    assert counts(done) == [4, 4]


def test_the_tour_leaves_an_existing_lake_alone(lake):
    lake.sql("CREATE SCHEMA mine")
    assert "exists" in lake.run("demo", status=1).stderr
    assert lake.sql("SHOW TABLES") == []
