"""The mini clusters of Hadoop and Ozone, each in one JVM."""

import getpass
import socket
import subprocess
import time
import uuid

from interop.harness.peer import INTEROP, LOOPBACK, Peer, java_command
from support.lake import TIMEOUT_S
from support.seaweedfs import free_ports

USER = getpass.getuser()
LOGGING = """log4j.rootLogger=WARN,all
log4j.appender.all=org.apache.log4j.ConsoleAppender
log4j.appender.all.target=System.err
log4j.appender.all.layout=org.apache.log4j.SimpleLayout
"""


class Cluster(Peer):
    def __init__(self, source, folder, ports):
        """Some of their servers always listen on every address, or go by the machine's name."""
        self.ports = free_ports(ports)
        shim = folder / "loopback.so"
        compiler = ["cc", "-D_GNU_SOURCE", "-shared", "-fPIC"]
        subprocess.run([*compiler, "-o", shim, INTEROP / "harness/loopback.c"], check=True)
        (folder / "hosts").write_text(f"{LOOPBACK} localhost {socket.gethostname()}\n")
        for name in ("log4j", "httpfs-log4j"):
            (folder / f"{name}.properties").write_text(LOGGING)
        self.secret = folder / "httpfs-signature.secret"
        self.secret.write_text("test")
        options = [f"--add-opens=java.base/java.{name}=ALL-UNNAMED" for name in ("lang", "nio")]
        options += [f"-Dhttpfs.{kind}.dir={folder}" for kind in ("home", "config", "log", "temp")]
        options += [f"-Djdk.net.hosts.file={folder}/hosts", f"-Dtest.build.data={folder}"]
        command = java_command(INTEROP / source, folder, "2g", options)
        super().__init__(command, folder, LD_PRELOAD=str(shim), AWS_EC2_METADATA_DISABLED="true")

    def url(self, port):
        return f"http://{LOOPBACK}:{self.ports[port]}"

    def start(self, settings):
        common = {
            "hadoop.tmp.dir": self.log.parent / "tmp",
            f"hadoop.proxyuser.{USER}.hosts": "*",
            f"hadoop.proxyuser.{USER}.groups": "*",
            # In one JVM, the gateway's rules replace those above when it starts.
            f"httpfs.proxyuser.{USER}.hosts": "*",
            f"httpfs.proxyuser.{USER}.groups": "*",
            "hadoop.http.authentication.signature.secret.file": self.secret,
            "httpfs.http.hostname": LOOPBACK,
            "httpfs.http.port": self.ports["gateway"],
        }
        settings = {key: str(value) for key, value in (common | settings).items()}
        self.ask("start", settings=settings, ports=self.ports)
        deadline = time.monotonic() + TIMEOUT_S
        while self.process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex((LOOPBACK, self.ports["gateway"])) == 0:
                    return
            time.sleep(0.1)
        self.kill()
        raise RuntimeError(f"the gateway did not start:\n{self.log.read_text()[-4000:]}")


class Hdfs(Cluster):
    def __init__(self, folder):
        ports = ["a.rpc", "a.http", "b.rpc", "b.http", "gateway"]
        super().__init__("hdfs/HdfsPeer.java", folder, ports)
        self.start(
            {
                "dfs.replication": 1,
                "dfs.blocksize": 4 << 20,
                # So that listings have several pages.
                "dfs.ls.limit": 3,
                "dfs.webhdfs.rest-csrf.enabled": "true",
                "dfs.webhdfs.rest-csrf.browser-useragents-regex": ".*",
            }
        )
        self.active = 0
        name_nodes = f"{self.url('a.http')},{self.url('b.http')}"
        self.settings = {"webhdfs.endpoint.lake": name_nodes, "webhdfs.user": USER}
        self.gateway_settings = self.settings | {"webhdfs.endpoint.lake": self.url("gateway")}

    def location(self):
        """A folder that nothing has used."""
        return f"hdfs://lake/{uuid.uuid4()}"

    def fail_over(self):
        self.active = 1 - self.active
        self.ask("activate", index=self.active)


class Ozone(Cluster):
    def __init__(self, folder):
        super().__init__("ozone/OzonePeer.java", folder, ["gateway", "s3"])
        self.start(
            {
                "fs.ofs.impl": "org.apache.hadoop.fs.ozone.RootedOzoneFileSystem",
                "hdds.datanode.volume.min.free.space": "100MB",
                "hdds.scm.safemode.pipeline.creation": "false",
                "ozone.replication": 1,
                "ozone.server.default.replication": 1,
                "ozone.scm.block.size": "4MB",
                "ozone.scm.container.size": "128MB",
                "ozone.scm.datanode.ratis.volume.free-space.min": "10MB",
                "ozone.s3g.http-address": f"{LOOPBACK}:{self.ports['s3']}",
                "ozone.s3g.http-bind-host": LOOPBACK,
                "ozone.s3g.webadmin.http-address": f"{LOOPBACK}:0",
                "ozone.s3g.webadmin.http-bind-host": LOOPBACK,
            }
        )
        self.settings = {"webhdfs.endpoint.ozone": self.url("gateway"), "webhdfs.user": USER}
        self.s3_settings = {
            "s3.endpoint": self.url("s3"),
            "s3.access-key-id": USER,
            "s3.secret-access-key": "test-secret",
            "s3.path-style-access": "true",
            "client.region": "us-east-1",
        }
