"""The shared libraries beside the program under test, through ctypes."""

import ctypes
import itertools
import json
import weakref
from ctypes import byref, c_char_p, c_int64, c_size_t, c_void_p
from pathlib import Path

import pyarrow as pa
from support.lake import BERGY

FOLDER = Path(BERGY).parent
INVALID, NOT_FOUND, EXISTS, CONFLICT, CORRUPT = 1, 2, 3, 5, 8


class Failure(Exception):
    def __init__(self, code, message):
        super().__init__(message)
        self.code = code


class Error(ctypes.Structure):
    _fields_ = [("code", ctypes.c_int), ("message", ctypes.c_char * 2048)]


def argument(value):
    if isinstance(value, str):
        return value.encode()
    if isinstance(value, list):
        return (c_char_p * (len(value) + 1))(*(item.encode() for item in value), None)
    return value


class Library:
    def __init__(self, name):
        self.dll = ctypes.CDLL(str(FOLDER / name))

    def call(self, name, *arguments):
        error = Error()
        if getattr(self.dll, f"bergy_{name}")(*map(argument, arguments), byref(error)):
            raise Failure(error.code, error.message.decode())

    def new(self, name, *arguments):
        handle = c_void_p()
        self.call(name, byref(handle), *arguments)
        free = getattr(self.dll, f"bergy_{name.split('_')[0]}_free")
        weakref.finalize(handle, free, c_void_p(handle.value))
        return handle

    def combine(self, op, *filters):
        array = (c_void_p * len(filters))(*filters)
        return self.new("filter_combine", op, array, c_size_t(len(filters)))

    def json(self, name, *arguments):
        function = getattr(self.dll, f"bergy_{name}_json")
        function.restype = c_char_p
        return json.loads(function(*arguments))

    def files(self, scan):
        file = c_void_p()
        while self.call("scan_next", byref(file), scan) or file:
            yield self.json("file", file) | {"deletes": list(self.deletes(file))}

    def deletes(self, file):
        self.dll.bergy_file_delete_file.restype = c_void_p
        for index in itertools.count():
            if not (delete := self.dll.bergy_file_delete_file(file, c_size_t(index))):
                return
            yield self.json("file", c_void_p(delete))

    def stream(self, name, *arguments):
        stream = (c_void_p * 5)()
        self.call(name, stream, *arguments)
        return pa.RecordBatchReader._import_from_c(ctypes.addressof(stream))

    def append(self, connection, table, rows):
        stream = (c_void_p * 5)()
        rows._export_to_c(ctypes.addressof(stream))
        count = c_int64()
        self.call("connection_append", byref(count), connection, [table], stream, None)
        return count.value
