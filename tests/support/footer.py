"""Replaces a Parquet file's schema, to get the layouts that today's writers no longer make.

The pages stay, so the new schema must give each leaf the same definition and repetition levels.
"""

REQUIRED, OPTIONAL, REPEATED = range(3)
INT32, BYTE_ARRAY = 1, 6
MAP, MAP_KEY_VALUE, LIST = 1, 2, 3

# Thrift's compact protocol.
WIRE_BYTE, WIRE_I32, WIRE_BINARY, WIRE_STRUCT = 3, 5, 8, 12
SCHEMA_START = 3  # After the version, and the header of the field.


def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def node(repetition, name, content, annotation=None, field_id=None):
    """Encoded schema elements, depth first. `content` is a physical type or a list of nodes."""
    is_group = isinstance(content, list)
    members = {
        1: None if is_group else content,
        3: repetition,
        4: name,
        5: len(content) if is_group else None,
        6: annotation,
        9: field_id,
    }
    element, last = b"", 0
    for member, value in members.items():
        if isinstance(value, str):
            element += bytes([member - last << 4 | WIRE_BINARY, len(value)]) + value.encode()
        elif value is not None:
            element += bytes([member - last << 4 | WIRE_I32]) + varint(value * 2)
        last = last if value is None else member
    return [element + b"\0", *(e for child in (content if is_group else []) for e in child)]


def skip_struct(stream):
    while header := next(stream):
        wire = header & 15
        if header >> 4 == 0:
            next(stream)
        if wire == WIRE_STRUCT:
            skip_struct(stream)
        elif wire == WIRE_BINARY:
            for _ in range(next(stream)):
                next(stream)
        elif wire >= WIRE_BYTE:
            while next(stream) >= 128:
                pass


def replace_schema(path, *columns):
    data = path.read_bytes()
    start = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
    stream = iter(data[start + SCHEMA_START : -8])
    count = next(stream) >> 4
    for _ in range(next(stream) if count == 15 else count):
        skip_struct(stream)
    elements = node(REQUIRED, "schema", list(columns))
    schema = bytes([0xF0 | WIRE_STRUCT]) + varint(len(elements)) + b"".join(elements)
    footer = data[start : start + SCHEMA_START] + schema + bytes(stream)
    path.write_bytes(data[:start] + footer + len(footer).to_bytes(4, "little") + b"PAR1")
