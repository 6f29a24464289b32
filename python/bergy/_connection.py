"""A run of statements on a lake."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Protocol, TypeVar

from bergy._errors import InvalidError
from bergy._interrupt import run_interruptibly
from bergy._library import native
from bergy._parameters import encode
from bergy._result import Result

T = TypeVar("T")


class ArrowStream(Protocol):
    """Rows by the Arrow PyCapsule protocol, such as a table or a data frame."""

    def __arrow_c_stream__(self) -> object: ...


def connect(
    lake: str | os.PathLike[str],
    *,
    catalog: str | None = None,
    warehouse: str | os.PathLike[str] | None = None,
    ref: str | None = None,
    user: str | None = None,
) -> Connection:
    """Open the lake in a folder, which the first write creates.

    `catalog` is the URL of a catalog that is kept elsewhere, and `warehouse` is where new tables
    go. The connection starts on the branch, tag or commit `ref`, and has the rights of `user`.
    """
    lake_options = _options(catalog=catalog, warehouse=warehouse)
    return Connection(native.connect(os.fsencode(lake), lake_options, _options(ref=ref, user=user)))


class Connection:
    """Runs one statement at a time, with its own settings, temporary views and transaction."""

    def __init__(self, handle: object) -> None:
        self._handle: object = handle
        self._process = os.getpid()
        self._busy = threading.Lock()
        # Only this holds an unfinished result, so that close() and the next statement end it.
        self._unread: dict[object, object] = {}

    def sql(self, sql: str, parameters: Sequence[object] = ()) -> Result:
        """Run statements, with a parameter for each `?`, and return all of the last one's rows."""
        values = encode(parameters)

        def work(handle: object) -> Result:
            self._unread.clear()
            return Result(native.read(native.execute(handle, sql, values), sys.maxsize))

        return self._run(work)

    def batches(
        self, sql: str, parameters: Sequence[object] = (), *, rows: int = 100_000
    ) -> Iterator[Result]:
        """As sql(), but read the result in parts of about `rows`, until another statement runs."""
        if rows < 1:
            raise InvalidError(f"a batch must have at least one row, not {rows}")
        values = encode(parameters)
        key = object()

        def work(handle: object) -> None:
            self._unread.clear()
            self._unread[key] = native.execute(handle, sql, values)

        self._run(work)
        return _Batches(self, key, rows)

    def append(self, table: str | Sequence[str], rows: ArrowStream) -> int:
        """Append rows in one commit, matching columns by name, and return their number.

        `table` is a dotted name, or its parts.
        """
        name = tuple(table.split(".") if isinstance(table, str) else table)
        stream = _export(rows)

        def work(handle: object) -> int:
            self._unread.clear()
            return native.append(handle, name, stream)

        return self._run(work)

    def cancel(self) -> None:
        """Make the running statement raise CancelledError. Any thread may call this."""
        handle = self._handle
        if handle is not None:
            native.cancel(handle)

    def close(self) -> None:
        """Roll back any open transaction. A call that another thread has begun finishes first."""
        self._handle = None
        self._unread = {}

    def __enter__(self) -> Connection:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _read(self, key: object, rows: int) -> Result:
        def work(handle: object) -> Result:
            if key not in self._unread:
                raise InvalidError("another statement began before the rows were read")
            return Result(native.read(self._unread[key], rows))

        return self._run(work)

    def _run(self, work: Callable[[object], T]) -> T:
        if self._process != os.getpid():
            raise InvalidError("the connection belongs to the parent process; open another")

        def work_alone() -> T:
            # To wait would hang an append whose rows come from this same connection.
            if not self._busy.acquire(blocking=False):
                raise InvalidError("the connection is running another statement; open another")
            try:
                if self._handle is None:
                    raise InvalidError("the connection is closed")
                return work(self._handle)
            finally:
                self._busy.release()

        return run_interruptibly(work_alone, self.cancel)


class _Batches(Iterator[Result]):
    """Not a generator, which after a failure would seem to have given every row."""

    def __init__(self, connection: Connection, key: object, rows: int) -> None:
        self._connection = connection
        self._key = key
        self._rows = rows
        self._is_finished = False
        self._is_broken = False

    def __next__(self) -> Result:
        if self._is_broken:
            raise InvalidError("the rows cannot be read after a failure or an interrupt")
        if not self._is_finished:
            self._is_broken = True
            batch = self._connection._read(self._key, self._rows)
            self._is_broken = False
            self._is_finished = len(batch) < self._rows
            if len(batch) > 0:
                return batch
        raise StopIteration


def _options(**given: str | os.PathLike[str] | None) -> tuple[str, ...]:
    pairs = [(key, os.fspath(value)) for key, value in given.items() if value is not None]
    return tuple(text for pair in pairs for text in pair)


def _export(rows: ArrowStream) -> object:
    pandas = sys.modules.get("pandas")
    # An index without a name, as filtering leaves, would become a column.
    if pandas and isinstance(rows, pandas.DataFrame) and not any(rows.index.names):
        rows = rows.reset_index(drop=True)
    if not hasattr(rows, "__arrow_c_stream__"):
        raise TypeError(
            f"the rows must have __arrow_c_stream__, as an Arrow table or a data frame does; "
            f"{type(rows).__name__} does not"
        )
    return rows.__arrow_c_stream__()
