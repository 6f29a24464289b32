"""The metrics of remote storage, against what a proxy sees on the way to a real S3 store."""

from support.metrics import Metrics
from support.proxy import FaultyProxy
from support.server import Server
from support.trino import Client


def test_reads_retries_and_the_read_cache(lake, seaweedfs, tmp_path, monkeypatch):
    faults = []
    with FaultyProxy(seaweedfs.endpoint, lambda *_: faults.pop() if faults else None) as proxy:
        storage = seaweedfs.settings | {"s3.endpoint": proxy.url}
        lake.configure({"warehouse": seaweedfs.location(), "storage": storage})
        lake.sql("CREATE TABLE t AS SELECT range AS a FROM range(1000)")
        monkeypatch.setenv("BERGY_CACHE_DIR", str(tmp_path / "empty"))
        proxy.requests.clear()
        proxy.reply_bytes = 0
        faults += ["503", "503"]

        def scan():
            with Server(lake) as server:
                assert Client(server).sql("SELECT sum(a)::BIGINT FROM t") == [(499500,)]
                return Metrics(server)

        cold = scan()
        passed = [method for method, _, fault in proxy.requests if not fault]
        calls = cold.by("call", "storage_calls_total", backend="s3")
        assert (calls["read"], calls["stat"]) == (passed.count("GET"), passed.count("HEAD"))
        assert cold.value("storage_read_bytes_total", backend="s3") == proxy.reply_bytes
        assert cold.value("storage_retries_total", backend="s3") == 2
        assert not any(sample.value for sample in cold.select("storage_errors_total"))
        warm = scan()

    # The metadata file, the manifest list, the manifest and the data file.
    assert [each.value("cache_misses_total", cache="read") for each in (cold, warm)] == [4, 0]
    assert [each.value("cache_hits_total", cache="read") for each in (cold, warm)] == [0, 4]
