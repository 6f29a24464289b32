"""Runs the services that `docker-compose config` prints, as processes."""

import json
import os
from contextlib import ExitStack, closing
from pathlib import PurePath

from deploy.host import DEPLOY, Container, Endpoint, Image, conda, free_port, run
from support.postgres import PASSWORD, Postgres

PASSWORDS = {
    "BERGY_ADMIN_PASSWORD": "the-admin-password",
    "POSTGRES_PASSWORD": PASSWORD,
    "S3_SECRET_KEY": "the-secret-key",
}


def compose_command():
    program = conda("docker-compose=5.5.1") / "docker-compose"
    return [program, "--env-file", os.devnull, "--file", DEPLOY / "compose/compose.yaml"]


def render(*options):
    text = run(*compose_command(), *options, "config", "--format", "json", env=PASSWORDS)
    return json.loads(text.replace("$$", "$"))


class Stack(ExitStack):
    """PostgreSQL is the tests' own, since its image sets it up with a script that is not here."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.model = render("--profile", "*")
        self.services = self.model["services"]
        self.ports = {port: free_port() for port in (8080, 8090, 8181, 8333, 8888, 9333)}
        self.programs = [conda("seaweedfs=4.18")]
        self.containers = {}
        self.count = 0

    def start_postgres(self):
        settings = self.services["postgres"]["environment"]
        self.postgres = self.enter_context(Postgres())
        self.postgres.sql(
            f"CREATE DATABASE {settings['POSTGRES_DB']} OWNER {settings['POSTGRES_USER']}"
        )
        self.ports[5432] = self.postgres.port
        self.programs.append(self.postgres.programs)
        self.create("postgres").run(*self.health("postgres"))

    def addresses(self, own_ports):
        moves = {str(port): str(free) for port, free in (self.ports | own_ports).items()}
        moves["ip=seaweedfs"] = "ip=127.0.0.1"
        for service in self.services:
            moves |= {f"{service}:{old}": f"127.0.0.1:{new}" for old, new in self.ports.items()}
        return moves

    def create(self, name, own_ports=None):
        service = self.services[name]
        inherited = Image().environment if self.is_bergy(name) else {}
        environment = inherited | service.get("environment", {})
        self.count += 1
        folder = self.folder / str(self.count)
        container = Container(folder, self.addresses(own_ports or {}), environment, self.programs)
        self.enter_context(closing(container))
        container.mount("/var/cache/bergy")
        for volume in service.get("volumes", []):
            container.mount(volume["target"])
        for kind in ("configs", "secrets"):
            for use in service.get(kind, []):
                target = PurePath(use["target"])
                text = self.read(self.model[kind][use["source"]])
                container.mount(str(target.parent), {target.name: text})
        self.containers[name] = container
        return container

    def read(self, source):
        if "file" in source:
            return (DEPLOY / source["file"]).read_text()
        return PASSWORDS[source["environment"]]

    def is_bergy(self, name):
        return self.services[name]["image"] == self.services["admin"]["image"]

    def command(self, name):
        service = self.services[name]
        entrypoint = Image().entrypoint if self.is_bergy(name) else service["entrypoint"]
        return [*entrypoint, *service["command"]]

    def health(self, name):
        if self.is_bergy(name):
            return Image().health
        return self.services[name]["healthcheck"]["test"][1:]

    def run(self, name):
        self.create(name).run(*self.command(name))

    def start(self, name, *more, own_ports=None):
        container = self.create(name, own_ports).start(*self.command(name), *more)
        container.wait_until(lambda: container.exec(*self.health(name)).returncode == 0)
        return container

    def up(self):
        self.start_postgres()
        # Left alone, these sockets would be made in /tmp.
        self.start("seaweedfs", "-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock")
        self.run("bucket")
        self.run("admin")
        self.start("bergy")
        self.bergy = Endpoint(self.ports[8181])
