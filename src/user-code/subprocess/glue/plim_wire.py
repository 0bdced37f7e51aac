"""The messages between plim and Python. ../wire.ts states the format."""

from __future__ import annotations

import os
import struct
from typing import Any

import numpy

NULL, DOUBLES, INTEGERS, LOGICALS, STRINGS, LIST, MAP, NUMBER, INTEGER, BOOLEAN, STRING, BYTES = range(1, 13)

# A process that a script starts inherits neither channel.
os.set_inheritable(3, False)
os.set_inheritable(4, False)
replies = os.fdopen(3, "wb")
requests = os.fdopen(4, "rb")


def read_array(dtype: str, count: int) -> numpy.ndarray:
    array = numpy.empty(count, dtype)
    requests.readinto(array.view("u1"))
    return array


def read_strings(count: int) -> list[str | None]:
    return [None if size < 0 else requests.read(size).decode() for size in read_array("<i4", count).tolist()]


def read_string_column(count: int) -> numpy.ndarray:
    strings = read_strings(count)
    return numpy.array(strings, dtype=object if None in strings else str)


READERS = {
    NULL: lambda _: None,
    DOUBLES: lambda count: read_array("<f8", count),
    INTEGERS: lambda count: read_array("<i4", count).astype(numpy.int64),
    LOGICALS: lambda count: read_array("<i4", count).astype(bool),
    STRINGS: read_string_column,
    LIST: lambda count: [receive_message() for _ in range(count)],
    MAP: lambda count: {name: receive_message() for name in read_strings(count)},
    NUMBER: lambda _: read_array("<f8", 1).item(),
    INTEGER: lambda _: int(read_array("<f8", 1).item()),
    BOOLEAN: lambda _: bool(read_array("<i4", 1).item()),
    STRING: lambda _: read_strings(1)[0],
    BYTES: requests.read,
}


def receive_message() -> Any:
    header = requests.read(8)
    if len(header) < 8:
        raise EOFError
    tag, count = struct.unpack("<ii", header)
    return READERS[tag](count)


def encode_strings(strings: Any) -> bytes:
    encoded = [None if string is None else string.encode(errors="replace") for string in strings]
    sizes = numpy.array([-1 if string is None else len(string) for string in encoded], "<i4")
    return sizes.tobytes() + b"".join(filter(None, encoded))


def add_header(tag: int, count: int, body: bytes = b"") -> bytes:
    return struct.pack("<ii", tag, count) + body


def encode_array(array: numpy.ndarray) -> bytes:
    if array.dtype.kind == "b":
        return add_header(LOGICALS, len(array), array.astype("<i4").tobytes())
    if array.dtype.kind in "iu" and numpy.all(numpy.abs(array.astype(float)) < 2**31):
        return add_header(INTEGERS, len(array), array.astype("<i4").tobytes())
    return add_header(DOUBLES, len(array), array.astype("<f8").tobytes())


def encode_value(value: Any) -> bytes:
    """A single string or boolean crosses as a vector of one, as it does from R."""
    if value is None:
        return add_header(NULL, 0)
    if isinstance(value, (numpy.ndarray, bool)):
        return encode_array(numpy.atleast_1d(value))
    if isinstance(value, str):
        return encode_value([value])
    if isinstance(value, bytes):
        return add_header(BYTES, len(value), value)
    if isinstance(value, dict):
        return add_header(MAP, len(value), encode_strings(value) + b"".join(map(encode_value, value.values())))
    if all(item is None or isinstance(item, str) for item in value):
        return add_header(STRINGS, len(value), encode_strings(value))
    return add_header(LIST, len(value), b"".join(map(encode_value, value)))


def send_message(message: dict) -> None:
    body = encode_value(message)
    replies.write(struct.pack("<d", len(body)) + body)
    replies.flush()
