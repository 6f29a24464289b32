"""Iceberg's Java library, Spark and Flink. All give rows as `Lake.records` does."""

import json
import os
import sys
from importlib.resources import files

from interop.harness.peer import INTEROP, LOOPBACK, Peer, java_command, jvm_options, literal, script


class IcebergJava(Peer):
    def __init__(self, folder):
        super().__init__(java_command(INTEROP / "java/IcebergPeer.java", folder, "512m"), folder)

    def read(self, metadata, snapshot=None, lineage=False, where=None):
        """`lineage` adds the two columns of row lineage. `where` is a REST filter expression."""
        return self.ask(
            "read", metadata=str(metadata), snapshot=snapshot, lineage=lineage, where=where
        )


def spark_home(folder):
    """Links to PySpark's files. Executors write under Spark's home, and the real one is shared."""
    home = folder / "home"
    home.mkdir()
    for path in files("pyspark").iterdir():
        (home / path.name).symlink_to(path)
    return home


class Spark(Peer):
    def __init__(self, folder, executors=0, for_speed=False):
        """`executors` are processes of their own. Without any, the driver runs the tasks."""
        jars = script("java-env", INTEROP / "spark/pom.xml")
        settings = {
            "spark.master": f"local-cluster[{executors},1,1024]" if executors else "local[1]",
            "spark.driver.host": LOOPBACK,
            "spark.driver.bindAddress": LOOPBACK,
            "spark.driver.memory": "1g",
            "spark.driver.extraClassPath": f"{jars}/*",
            "spark.driver.extraJavaOptions": " ".join(jvm_options(folder)),
            "spark.executor.extraClassPath": f"{jars}/*",
            "spark.executor.extraJavaOptions": " ".join(jvm_options(folder)),
            # No job starts before every executor is there.
            "spark.scheduler.minRegisteredResourcesRatio": "1",
            "spark.scheduler.maxRegisteredResourcesWaitingTime": "200s",
            "spark.cores.max": str(max(executors, 1)),
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.extensions": (
                "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions"
            ),
            "spark.sql.session.timeZone": "UTC",
            "spark.sql.shuffle.partitions": "1",
            # On small tables, compiling and planning again cost more than they save.
            "spark.sql.adaptive.enabled": "false",
            "spark.sql.codegen.wholeStage": "false",
            "spark.sql.artifact.isolation.enabled": "false",
        }
        if for_speed:
            settings |= {
                "spark.master": "local[*]",
                "spark.driver.memory": "4g",
                "spark.driver.extraJavaOptions": " ".join(jvm_options(folder, for_speed)),
                "spark.sql.shuffle.partitions": str(4 * os.cpu_count()),
                "spark.sql.adaptive.enabled": "true",
                "spark.sql.codegen.wholeStage": "true",
            }
        command = [sys.executable, INTEROP / "spark/spark_peer.py", json.dumps(settings)]
        environment = {"SPARK_LOCAL_IP": LOOPBACK, "PYSPARK_PYTHON": sys.executable}
        super().__init__(command, folder, SPARK_HOME=spark_home(folder), **environment)

    def sql(self, catalog, *statements, settings=None):
        """The last statement's rows, in a new session whose catalog `lake` has these properties."""
        prefix = "spark.sql.catalog.lake"
        settings = {
            prefix: "org.apache.iceberg.spark.SparkCatalog",
            "spark.sql.defaultCatalog": "lake",
            **{f"{prefix}.{key}": value for key, value in catalog.items()},
            **(settings or {}),
        }
        return self.ask("sql", statements=statements, settings=settings)


class Flink(Peer):
    def __init__(self, folder):
        opens = [
            f"--add-opens=java.base/java.{name}=ALL-UNNAMED" for name in ("lang", "nio", "util")
        ]
        command = java_command(INTEROP / "flink/FlinkPeer.java", folder, "1g", opens)
        super().__init__(command, folder)

    def sql(self, catalog, *statements, settings=None):
        """As `Spark.sql`, with the same properties. Jobs stream unless a setting says otherwise."""
        properties = {**catalog, "type": "iceberg", "catalog-type": catalog["type"]}
        pairs = ", ".join(f"{literal(key)} = {literal(text)}" for key, text in properties.items())
        statements = [f"CREATE CATALOG lake WITH ({pairs})", "USE CATALOG lake", *statements]
        return self.ask("sql", statements=statements, settings=settings or {})
