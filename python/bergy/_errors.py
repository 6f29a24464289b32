"""An exception for each status of the C library."""

from typing import NoReturn


class Error(Exception):
    """Any failure that Bergy reports."""


class InvalidError(Error):
    """The statement, a value or an argument is wrong."""


class NotFoundError(Error):
    """There is no such table, column, ref or other object."""


class ExistsError(Error):
    """The name is taken."""


class NotEmptyError(Error):
    """A namespace still has children."""


class ConflictError(Error):
    """Another commit came first. Nothing changed, so it is safe to try again."""


class CommitUnknownError(Error):
    """The commit may or may not have happened. Look before trying again."""


class UnsupportedError(Error):
    """The input is valid, but uses something that Bergy does not implement."""


class CorruptError(Error):
    """A stored file is damaged or breaks the specification."""


class StorageError(Error):
    """The storage, the catalog's store or an appended stream failed."""


class LimitError(Error):
    """The work exceeds a stated limit."""


class DeniedError(Error):
    """The user lacks a privilege."""


class CancelledError(Error):
    """Connection.cancel() stopped the statement."""


# The values of bergy_status.
_BY_STATUS: dict[int, type[Error]] = {
    1: InvalidError,
    2: NotFoundError,
    3: ExistsError,
    4: NotEmptyError,
    5: ConflictError,
    6: CommitUnknownError,
    7: UnsupportedError,
    8: CorruptError,
    9: StorageError,
    10: LimitError,
    11: DeniedError,
    12: CancelledError,
}


def fail(status: int, message: bytes) -> NoReturn:
    """The extension module calls this. A long message may have been cut inside a character."""
    raise _BY_STATUS.get(status, Error)(message.decode(errors="replace"))
