"""Stands in for a container engine: runs containers' commands as plain processes on 127.0.0.1.

Nothing of a command, a variable or a mounted file changes but its paths, hosts and ports.
"""

import json
import os
import re
import shlex
import socket
import subprocess
from http.client import HTTPConnection, HTTPSConnection
from pathlib import Path

from support.lake import BERGY, ROOT, TIMEOUT_S
from support.server import Server
from support.wait import wait_until

DEPLOY = ROOT / "deploy"
PATIENCE_S = 90


def conda(*packages):
    """The folder of programs."""
    return Path(run(ROOT / "scripts/conda-env", *packages).strip()) / "bin"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_S, **options)
    assert done.returncode == 0, f"{command}: {done.stdout}{done.stderr}"
    return done.stdout


def refusal(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_S, **options)
    assert done.returncode != 0, done.stdout
    return done.stderr


def free_port(taken=set()):  # noqa: B006
    """A new one each time. The port 10,000 above is free too, for SeaweedFS's gRPC."""
    for port in range(11000 + os.getpid() % 5000, 20000):
        if port not in taken and not is_open(port) and not is_open(port + 10000):
            taken.add(port)
            return port
    raise AssertionError("no port is free")


def is_open(port):
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return True
    return False


def certificate(folder):
    """The files of a Secret of the type kubernetes.io/tls."""
    words = """openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test
        -addext subjectAltName=IP:127.0.0.1 -keyout tls.key -out tls.crt"""
    run(*words.split(), cwd=folder)
    return {name: (folder / name).read_text() for name in ("tls.crt", "tls.key")}


class Image:
    """The instructions of the Dockerfile's last stage."""

    def __init__(self):
        stage = (DEPLOY / "Dockerfile").read_text().replace("\\\n", "").rpartition("\nFROM ")[2]
        said = dict(re.findall(r"^([A-Z]+) (.*)", stage, re.MULTILINE))
        self.user = said["USER"]
        self.environment = dict(word.split("=") for word in shlex.split(said["ENV"]))
        self.entrypoint = json.loads(said["ENTRYPOINT"])
        self.command = json.loads(said["CMD"])
        self.health = json.loads(said["HEALTHCHECK"].partition(" CMD ")[2])


class Endpoint(Server):
    """The requests of `Server`, to one that is already running."""

    def __init__(self, port, tls=None):
        self.port = port
        self.tls = tls

    def connect(self):
        if self.tls:
            return HTTPSConnection("127.0.0.1", self.port, timeout=PATIENCE_S, context=self.tls)
        return HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)


class Container:
    """`addresses` maps each host, port or address that the container names to one on loopback."""

    def __init__(self, folder, addresses, environment, programs=()):
        folder.mkdir(parents=True)
        self.folder = folder
        self.moves = {"0.0.0.0": "127.0.0.1", **addresses}
        self.environment = environment
        self.path = os.pathsep.join(map(str, [*programs, Path(BERGY).parent, os.environ["PATH"]]))
        self.process = None

    def mount(self, target, files=None):
        """Gives the folder that stands for `target`."""
        folder = self.folder / target.lstrip("/")
        folder.mkdir(parents=True, exist_ok=True)
        self.moves[target] = str(folder)
        for name, text in (files or {}).items():
            (folder / name).write_text(self.translate(text))
        return folder

    def translate(self, text):
        names = "|".join(map(re.escape, sorted(self.moves, key=len, reverse=True)))
        return re.sub(rf"(?<!\w)({names})(?!\w)", lambda match: self.moves[match[0]], text)

    def prepare(self, command):
        variables = {name: self.translate(text) for name, text in self.environment.items()}
        variables |= {"PATH": self.path, "AWS_EC2_METADATA_DISABLED": "true"}
        variables["HOME"] = str(self.folder)
        return [self.translate(str(word)) for word in command], variables

    def exec(self, *command):
        words, variables = self.prepare(command)
        options = {"capture_output": True, "text": True, "timeout": PATIENCE_S}
        return subprocess.run(words, env=variables, cwd=self.folder, **options)

    def run(self, *command):
        done = self.exec(*command)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def start(self, *command):
        words, variables = self.prepare(command)
        with (self.folder / "log").open("w") as log:
            # It does not outlive a killed test run.
            self.process = subprocess.Popen(
                ["setpriv", "--pdeathsig", "KILL", *words],
                env=variables,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        return self

    @property
    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def wait_until(self, condition):
        def holds():
            assert self.process.poll() is None, self.log[-4000:]
            return condition()

        wait_until(holds, PATIENCE_S, lambda: self.log[-4000:])

    def close(self):
        if self.process:
            self.process.kill()
            self.process.wait()
