"""Trino on one node, with only its Iceberg connector."""

import itertools

from interop.harness.peer import LOOPBACK, jvm_options, literal, script
from interop.harness.server import Server, free_port
from trino import dbapi


class Trino(Server):
    def __init__(self, folder, for_speed=False):
        environment = script("conda-env", "trino-server=434", "openjdk=17")
        home = environment / "opt/trino-server"
        (folder / "plugin").mkdir()
        (folder / "plugin/iceberg").symlink_to(home / "plugin/iceberg")
        self.port = free_port()
        self.numbers = itertools.count()
        settings = {
            "node.environment": "test",
            "node.bind-ip": LOOPBACK,
            "node.internal-address": LOOPBACK,
            "node.external-address": LOOPBACK,
            "http-server.http.port": self.port,
            "http-server.log.enabled": "false",
            "discovery.uri": f"http://{LOOPBACK}:{self.port}",
            "plugin.dir": folder / "plugin",
            "catalog.management": "dynamic",
            "catalog.store": "memory",
        }
        if for_speed:
            settings |= {"query.max-memory-per-node": "7GB", "memory.heap-headroom-per-node": "2GB"}
        config = folder / "config.properties"
        config.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
        options = [*jvm_options(folder, for_speed), "-Xmx10g" if for_speed else "-Xmx2g"]
        java = [environment / "bin/java", *options, f"-Dconfig={config}"]
        command = [*java, "-cp", f"{home}/lib/*", "io.trino.server.TrinoServer"]
        super().__init__(command, folder, ready="SERVER STARTED")

    def add_catalog(self, properties):
        """The name of a new Iceberg catalog, whose properties are spelled as in Trino's files."""
        name = f"lake{next(self.numbers)}"
        pairs = ", ".join(f'"{key}" = {literal(text)}' for key, text in properties.items())
        self.sql("system", f"CREATE CATALOG {name} USING iceberg WITH ({pairs})")
        return name

    def sql(self, catalog, *statements, user="test", schema=None):
        """The last statement's rows, as dictionaries of the client's Python values."""
        with dbapi.connect(LOOPBACK, self.port, user, catalog=catalog, schema=schema) as session:
            cursor = session.cursor()
            for statement in statements:
                rows = cursor.execute(statement).fetchall()
            names = [column.name for column in cursor.description or []]
        return [dict(zip(names, row, strict=True)) for row in rows]
