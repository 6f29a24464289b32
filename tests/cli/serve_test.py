"""`bergy serve` as a process: its options, its log, TLS and signals."""

import signal
import socket
import ssl
import subprocess
from http.client import BadStatusLine

import pytest
from support.server import Server

HALF_A_REQUEST = b"GET /health HTTP/1.1\r\nContent-Length: 2\r\nExpect: 100-continue\r\n\r\n"


def make_certificate(folder, name):
    certificate, key = folder / f"{name}.crt", folder / f"{name}.key"
    words = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    command = [*words.split(), *names, "-out", certificate, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    return certificate, key


def begin_request(server):
    client = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    client.sendall(HALF_A_REQUEST)
    assert client.recv(100).startswith(b"HTTP/1.1 100")
    return client


def test_it_is_healthy_and_creates_nothing(server):
    assert server.request("GET", "/health").json == {"status": "ready"}
    assert server.request("HEAD", "/health").status == 200
    assert server.request("POST", "/health").status == 405
    assert not server.lake.path.exists()


def test_it_prints_settings_with_the_configured_name(lake):
    lake.configure({"name": "prod"})
    with Server(lake) as server:
        assert f"spark.sql.catalog.prod.uri={server.url}\n" in server.log
        assert f"iceberg.rest-catalog.uri={server.url}\n" in server.log
        assert f'load_catalog("prod", uri="{server.url}")' in server.log


def test_each_request_is_one_line_of_the_log(server):
    server.request("GET", "/health?a=%0A")
    server.wait_for(r"\n\d{4}-\S+Z 127.0.0.1 GET /health\?a=%0A 200 18B [\d.]+ms\n")
    server.request("GET", "/health", headers={"Origin": "a\x1b[2Jb"})
    server.wait_for(r"GET /health 403 .* is denied.*\n")
    assert "\x1b" not in server.log


def test_connections_are_kept_alive(server):
    connection = server.connect()
    ports = set()
    for path in ["/health", "/absent", "/health"]:
        connection.request("GET", path)
        connection.getresponse().read()
        ports.add(connection.sock.getsockname())
    connection.close()
    assert len(ports) == 1


def test_a_signal_lets_requests_finish_and_closes_connections(server):
    kept = server.connect()
    kept.request("GET", "/health")
    kept.getresponse().read()
    with begin_request(server) as client:
        server.process.terminate()
        server.wait_for("stopping\n")
        is_open = True
        while is_open:
            kept.request("GET", "/health")
            response = kept.getresponse()
            response.read()
            is_open = not response.will_close
        client.sendall(b"{}")
        answer = client.makefile("rb").read()
    assert answer.startswith(b"HTTP/1.1 200") and answer.endswith(b'"ready"}')
    assert server.process.wait(60) == 0


def test_a_second_signal_ends_it_at_once(lake):
    server = Server(lake)
    with server.log_file, begin_request(server):
        server.process.terminate()
        server.wait_for("stopping\n")
        server.process.terminate()
        assert server.process.wait(60) == -signal.SIGTERM


def test_tls(lake, tmp_path):
    certificate, key = make_certificate(tmp_path, "server")
    trusting = ssl.create_default_context(cafile=certificate)
    with Server(lake, "--tls-cert", certificate, "--tls-key", key, tls=trusting) as server:
        assert server.url.startswith("https://")
        assert server.request("GET", "/health", headers={"Origin": server.url}).status == 200
        server.tls = None
        with pytest.raises((ConnectionError, BadStatusLine)):
            server.request("GET", "/health")


def test_bad_tls_files_are_refused(lake, tmp_path):
    certificate, _ = make_certificate(tmp_path, "one")
    _, other_key = make_certificate(tmp_path, "two")
    serve = ["serve", "--listen", "127.0.0.1:0", "--tls-cert", certificate]
    assert "go together" in lake.run(*serve, status=2).stderr
    assert "absent" in lake.run(*serve, "--tls-key", tmp_path / "absent", status=1).stderr
    for key in (other_key, certificate):
        assert "cannot start TLS" in lake.run(*serve, "--tls-key", key, status=1).stderr


def test_a_bad_or_busy_address_is_refused(server):
    assert "HOST:PORT" in server.lake.run("serve", "--listen", "127.0.0.1", status=2).stderr
    busy = f"127.0.0.1:{server.port}"
    message = server.lake.run("serve", "--listen", busy, status=1).stderr
    assert f"cannot listen on {busy}: Address already in use" in message


def test_a_damaged_lake_fails_the_start(lake):
    lake.sql("CREATE NAMESPACE n")
    for path in lake.path.glob("catalog*"):
        path.write_bytes(b"not a database" * 100)
    assert "catalog" in lake.run("serve", "--listen", "127.0.0.1:0", status=1).stderr
