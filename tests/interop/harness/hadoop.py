"""The mini clusters of Hadoop and Ozone, each with an HttpFS gateway in a second JVM."""

import getpass
import socket
import subprocess
import uuid

from interop.harness.peer import INTEROP, LOOPBACK, Peer, java_command, jvm_options, script
from interop.harness.server import Server
from support.seaweedfs import free_ports

USER = getpass.getuser()
LOGGING = """log4j.rootLogger=WARN,all
log4j.logger.org.eclipse.jetty.server.Server=INFO
log4j.appender.all=org.apache.log4j.ConsoleAppender
log4j.appender.all.target=System.err
log4j.appender.all.layout=org.apache.log4j.SimpleLayout
"""
# Beside the parts of Ozone's S3 gateway, its HttpFS gateway does not start.
S3_JARS = ("s3gateway", "weld", "jersey-cdi")


class Cluster(Peer):
    def __init__(self, source, folder, ports):
        """Some of their servers always listen on every address, or go by the machine's name."""
        self.ports = free_ports([*ports, "gateway"])
        self.jars = script("java-env", (INTEROP / source).parent / "pom.xml")
        self.home = folder / "gateway"
        self.home.mkdir()
        self.shim = folder / "loopback.so"
        compiler = ["cc", "-D_GNU_SOURCE", "-shared", "-fPIC"]
        subprocess.run([*compiler, "-o", self.shim, INTEROP / "harness/loopback.c"], check=True)
        (folder / "hosts").write_text(f"{LOOPBACK} localhost {socket.gethostname()}\n")
        (self.home / "httpfs-log4j.properties").write_text(LOGGING)
        (self.home / "secret").write_text("test")
        self.options = [
            *(f"--add-opens=java.base/java.{name}=ALL-UNNAMED" for name in ("lang", "nio")),
            f"-Djdk.net.hosts.file={folder}/hosts",
            f"-Dlog4j.configuration=file:{self.home}/httpfs-log4j.properties",
            f"-Dtest.build.data={folder}",
        ]
        command = java_command(INTEROP / source, folder, "2g", self.options)
        super().__init__(command, folder, LD_PRELOAD=str(self.shim))

    def url(self, port):
        return f"http://{LOOPBACK}:{self.ports[port]}"

    def start(self, package, settings):
        """The cluster leaves its settings in the gateway's core-site.xml."""
        common = {
            "hadoop.tmp.dir": self.log.parent / "tmp",
            f"hadoop.proxyuser.{USER}.hosts": "*",
            f"hadoop.proxyuser.{USER}.groups": "*",
            "hadoop.http.authentication.signature.secret.file": self.home / "secret",
            "httpfs.http.hostname": LOOPBACK,
            "httpfs.http.port": self.ports["gateway"],
        }
        settings = {key: str(value) for key, value in (common | settings).items()}
        self.ask("start", settings=settings, ports=self.ports)
        (self.home / "httpfs-site.xml").symlink_to("core-site.xml")
        jars = [jar for jar in self.jars.iterdir() if not any(s in jar.name for s in S3_JARS)]
        command = [
            *("env", f"LD_PRELOAD={self.shim}", "java", *jvm_options(self.home), *self.options),
            *(f"-Dhttpfs.{kind}.dir={self.home}" for kind in ("home", "config", "log", "temp")),
            *("-Xmx512m", "-cp", ":".join(map(str, [self.home, *sorted(jars)]))),
            f"{package}.fs.http.server.HttpFSServerWebServer",
        ]
        self.gateway = Server(command, self.home, ready="Started @")

    def close(self):
        self.gateway.close()
        super().close()


class Hdfs(Cluster):
    def __init__(self, folder):
        ports = ["a.rpc", "a.http", "b.rpc", "b.http"]
        super().__init__("hdfs/HdfsPeer.java", folder, ports)
        self.start(
            "org.apache.hadoop",
            {
                "dfs.replication": 1,
                "dfs.blocksize": 4 << 20,
                # So that listings have several pages.
                "dfs.ls.limit": 3,
                "dfs.webhdfs.rest-csrf.enabled": "true",
                "dfs.webhdfs.rest-csrf.browser-useragents-regex": ".*",
            },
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
        super().__init__("ozone/OzonePeer.java", folder, ["s3"])
        self.start(
            "org.apache.ozone",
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
            },
        )
        self.settings = {"webhdfs.endpoint.ozone": self.url("gateway"), "webhdfs.user": USER}
        self.s3_settings = {
            "s3.endpoint": self.url("s3"),
            "s3.access-key-id": USER,
            "s3.secret-access-key": "test-secret",
            "s3.path-style-access": "true",
            "client.region": "us-east-1",
        }
