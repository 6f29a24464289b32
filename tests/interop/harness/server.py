"""A server on a free loopback port, which stays up for the whole run."""

import socket
import subprocess
import time

from interop.harness.peer import LOOPBACK
from support.lake import TIMEOUT_S


def free_port():
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        return probe.getsockname()[1]


class Server:
    def __init__(self, command, folder, ready):
        """Returns once the server's output holds the text `ready`."""
        self.log = folder / "log"
        with self.log.open("w") as log:
            # The server does not outlive a killed test run.
            self.process = subprocess.Popen(
                ["setpriv", "--pdeathsig", "KILL", *command],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        deadline = time.monotonic() + TIMEOUT_S
        while ready not in (output := self.log.read_text(errors="replace")):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.close()
                raise RuntimeError(f"the server did not start. {self.log} ends:\n{output[-4000:]}")
            time.sleep(0.1)

    def close(self):
        self.process.kill()
        self.process.wait()
