"""Ozone, through its S3 gateway and its HttpFS gateway."""

from contextlib import closing

import pytest
from interop.harness.hadoop import Ozone
from support.contract import check_storage_contract


@pytest.fixture(scope="module")
def ozone(tmp_path_factory):
    with closing(Ozone(tmp_path_factory.mktemp("ozone"))) as cluster:
        yield cluster


@pytest.fixture(params=["s3://lake", "ofs://ozone/volume/bucket"])
def bucket(request):
    return request.param


def test_a_table_is_written_and_changed(ozone, lake, bucket):
    lake.configure({"warehouse": f"{bucket}/tables", "storage": ozone.settings | ozone.s3_settings})
    lake.sql(
        """CREATE TABLE t (n int, part string) PARTITIONED BY (part);
        INSERT INTO t SELECT range, ['a b', 'x:y/z', '5%+é'][range % 3 + 1] FROM range(30);
        DELETE FROM t WHERE n < 10"""
    )
    assert lake.sql("SELECT count(*), sum(n)::int, count(DISTINCT part) FROM t") == [(20, 390, 3)]


def test_the_contract_holds(ozone, bucket):
    check_storage_contract(f"{bucket}/contract", ozone.settings | ozone.s3_settings)
