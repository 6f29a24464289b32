"""Python values as the JSON that bergy_connection_execute_with() takes."""

import json
import math
import sys
from collections.abc import Mapping, Sequence
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from uuid import UUID

from bergy._errors import InvalidError

_DIGITS_MAX = 38


def encode(parameters: Sequence[object]) -> str:
    if isinstance(parameters, str | bytes | bytearray) or not isinstance(parameters, Sequence):
        raise TypeError(f"the parameters must be a list or tuple, not {type(parameters).__name__}")
    return json.dumps([_value(each) for each in parameters], ensure_ascii=False)


def _typed(type_name: str, value: object) -> object:
    return {"type": type_name, "value": value}


def _value(value: object) -> object:
    match value:
        case None | bool() | str():
            return value
        case int():
            return value if -(2**63) <= value < 2**63 else _decimal(Decimal(value))
        case float():
            # JSON has no number for NaN and the infinities.
            return value if math.isfinite(value) else _typed("double", json.dumps(value))
        case Decimal():
            return _decimal(value)
        case bytes() | bytearray() | memoryview():
            return _typed("binary", value.hex())
        case UUID():
            return _typed("uuid", str(value))
        case date() | time() | timedelta():
            return _temporal(value)
        case list() | tuple():
            return [_value(each) for each in value]
        case Mapping():
            return _mapping(value)
        case _:
            return _foreign(value)


def _decimal(value: Decimal) -> object:
    exponent = value.as_tuple().exponent
    if isinstance(exponent, int):
        scale = max(-exponent, 0)
        precision = max(max(value.adjusted() + 1, 0) + scale, 1)
        if precision <= _DIGITS_MAX:
            return _typed(f"decimal({precision}, {scale})", format(value, "f"))
    raise InvalidError(f"the parameter {value} is not a number of at most {_DIGITS_MAX} digits")


def _temporal(value: date | time | timedelta) -> object:
    match value:
        case datetime():
            return _timestamp(value)
        case date():
            return _typed("date", value.isoformat())
        case time():
            if value.tzinfo:
                raise InvalidError(f"the parameter {value} is a time of day with a zone")
            return _typed("time", value.isoformat())
        case timedelta():
            microseconds, rest = divmod(value, timedelta(microseconds=1))
            if rest or abs(microseconds) >= 2**63:
                raise InvalidError(f"the parameter {value} does not fit 64 bits of microseconds")
            return _typed("interval", microseconds)


def _timestamp(value: datetime) -> object:
    if value != value:  # pandas.NaT
        return None
    suffix = "_ns" if getattr(value, "nanosecond", 0) else ""
    if value.utcoffset() is None:
        return _typed("timestamp" + suffix, value.isoformat())
    return _typed("timestamptz" + suffix, value.astimezone(timezone.utc).isoformat())


def _mapping(value: Mapping[object, object]) -> object:
    values = [_value(each) for each in value.values()]
    if value and all(isinstance(key, str) for key in value):
        return _typed("struct", dict(zip(value, values, strict=True)))
    return _typed("map", {"keys": [_value(key) for key in value], "values": values})


def _foreign(value: object) -> object:
    """What comes out of a data frame. Its library is loaded already, if the value is one of its."""
    pandas = sys.modules.get("pandas")
    if pandas and value is pandas.NA:
        return None
    numpy = sys.modules.get("numpy")
    # Not NumPy's times, which tolist() may turn into bare integers.
    if numpy and isinstance(value, numpy.generic | numpy.ndarray) and value.dtype.kind in "biufUO":
        return _value(value.tolist())
    raise TypeError(f"a parameter cannot be of type {type(value).__name__}")
