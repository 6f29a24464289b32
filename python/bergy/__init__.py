"""SQL over Apache Iceberg tables, with rows in and out as Arrow."""

from bergy import _library
from bergy._connection import Connection, connect
from bergy._errors import (
    CancelledError,
    CommitUnknownError,
    ConflictError,
    CorruptError,
    DeniedError,
    Error,
    ExistsError,
    InvalidError,
    LimitError,
    NotEmptyError,
    NotFoundError,
    StorageError,
    UnsupportedError,
)
from bergy._result import Result

__version__ = _library.native.version()
__all__ = [
    "CancelledError",
    "CommitUnknownError",
    "ConflictError",
    "Connection",
    "CorruptError",
    "DeniedError",
    "Error",
    "ExistsError",
    "InvalidError",
    "LimitError",
    "NotEmptyError",
    "NotFoundError",
    "Result",
    "StorageError",
    "UnsupportedError",
    "connect",
]

# Tracebacks and help() then give the public names.
for _name in __all__:
    globals()[_name].__module__ = __name__
