"""Waiting for a state, so that no test depends on how fast the machine is."""

import time

from support.lake import TIMEOUT_S


def wait_until(condition, timeout_s=TIMEOUT_S, explain=lambda: "the condition never held"):
    deadline = time.monotonic() + timeout_s
    while not condition():
        assert time.monotonic() < deadline, explain()
        time.sleep(0.05)
