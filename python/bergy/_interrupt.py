"""Ctrl-C during a call into the library.

Python runs signal handlers only on the main thread, and only between bytecodes. So the main thread
hands such a call to another, and waits where a handler can run.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

T = TypeVar("T")

_POLL_S = 0.05


def run_interruptibly(work: Callable[[], T], cancel: Callable[[], None]) -> T:
    """If a signal's handler raises, cancel the work, wait for it to end, and raise that."""
    main = threading.main_thread()
    # At exit the main thread counts as ended, and may start no other.
    if threading.current_thread() is not main or not main.is_alive():
        return work()
    future: Future[T] = Future()
    try:
        threading.Thread(target=_settle, args=(future, work), name="bergy").start()
        while not wait([future], _POLL_S).done:
            pass
    except BaseException:
        future.cancel()
        # Again and again, since a statement forgets a cancellation from before it began.
        while not future.done():
            cancel()
            wait([future], _POLL_S)
        raise
    try:
        return future.result()
    finally:
        # A failure's traceback holds this frame, and the future holds the failure.
        del future


def _settle(future: Future[T], work: Callable[[], T]) -> None:
    if not future.set_running_or_notify_cancel():
        return
    try:
        future.set_result(work())
    except BaseException as error:
        future.set_exception(error)
        del future
