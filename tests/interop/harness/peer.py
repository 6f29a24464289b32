"""A program that stays up for the whole run, and answers a line of JSON with a line of JSON."""

import contextlib
import json
import os
import select
import signal
import subprocess
from pathlib import Path

from support.lake import ROOT, TIMEOUT_S

INTEROP = ROOT / "tests/interop"
LOOPBACK = "127.0.0.1"
STOP_TIMEOUT_S = 10


class PeerError(Exception):
    """The peer refused a request, and can take the next."""


def literal(text):
    return "'" + text.replace("'", "''") + "'"


def script(name, *arguments):
    """The folder that one of scripts/ installs and prints."""
    command = [ROOT / "scripts" / name, *arguments]
    return Path(subprocess.check_output(command, text=True).strip())


def jvm_options(folder, for_speed=False):
    """For a quick start and little CPU: only a benchmark repays the optimizing compiler."""
    return [
        *([] if for_speed else ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]),
        "-XX:-UsePerfData",
        "-Duser.timezone=UTC",
        "-Djava.net.preferIPv4Stack=true",
        f"-Djava.io.tmpdir={folder}",
    ]


def java_command(source, folder, heap, options=()):
    """Compiles a peer against the pom.xml beside it, and gives the command that runs it."""
    path = f"{folder}:{script('java-env', source.parent / 'pom.xml')}/*"
    quick = [f"-J{option}" for option in jvm_options(folder)]
    strict = ["-Xlint:all,-classfile,-path", "-Werror", "-proc:none"]
    sources = [source, INTEROP / "java/Responder.java"]
    subprocess.run(["javac", *quick, *strict, "-cp", path, "-d", folder, *sources], check=True)
    return ["java", *jvm_options(folder), f"-Xmx{heap}", *options, "-cp", path, source.stem]


class Peer:
    def __init__(self, command, folder, **environment):
        self.log = folder / "log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                command,
                cwd=folder,
                env={**os.environ, "TZ": "UTC", **environment},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
                start_new_session=True,
            )

    def ask(self, request, **arguments):
        line = ""
        if self.process.poll() is None:
            print(
                json.dumps({"request": request, **arguments}), file=self.process.stdin, flush=True
            )
            if select.select([self.process.stdout], [], [], TIMEOUT_S)[0]:
                line = self.process.stdout.readline()
        if not line:
            # A late reply would be taken for the next request's.
            self.kill()
            tail = self.log.read_text(errors="replace")[-4000:]
            raise RuntimeError(f"the peer gave no answer. {self.log} ends:\n{tail}")
        reply = json.loads(line)
        if "error" in reply:
            raise PeerError(reply["error"])
        return reply["result"]

    def kill(self):
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def close(self):
        """A peer stops when its input ends, so it does not outlive a killed test run either."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.communicate(timeout=STOP_TIMEOUT_S)
        self.kill()
