"""Waiting for a state, so that no test depends on how fast the machine is."""

import time

from support.lake import TIMEOUT_S


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_S
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
