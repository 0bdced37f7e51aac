"""Converts values to and from the form in which they pass between languages. ../../portable-value.ts states it."""

from __future__ import annotations

import dataclasses
import datetime
import decimal
import numbers
from typing import Any

import numpy
from plim_columns import decode_column, encode_column, is_missing

SCALAR_TYPES = (str, numbers.Real, decimal.Decimal, datetime.date, numpy.generic)


def to_record(value: Any) -> Any:
    """The names and values of a dict, a named tuple, a dataclass or a Series. None for anything else."""
    if hasattr(value, "_asdict"):
        return value._asdict().items()
    if dataclasses.is_dataclass(value):
        return [(field.name, getattr(value, field.name)) for field in dataclasses.fields(value)]
    return value.items() if hasattr(value, "items") else None


def is_frame(value: Any) -> bool:
    return hasattr(value, "columns") and len(getattr(value, "shape", ())) == 2


def list_frame_columns(frame: Any) -> dict[str, Any]:
    """Of a pandas or a polars frame."""
    return {one.name: one for one in frame.get_columns()} if hasattr(frame, "get_columns") else dict(frame.items())


def describe_value(value: Any) -> str:
    if is_frame(value):
        return f"a data frame of {len(value)} rows with the columns {', '.join(map(str, value.columns))}"
    if isinstance(value, dict):
        return f"a dict with the keys {', '.join(map(str, value))}"
    if isinstance(value, numpy.ndarray):
        return f"an array of shape {value.shape}"
    return f"a value of type {type(value).__name__}"


def is_scalar(value: Any) -> bool:
    return isinstance(value, SCALAR_TYPES) or is_missing(value) or getattr(value, "shape", None) == ()


def is_column(value: Any) -> bool:
    if isinstance(value, (list, tuple, range)):
        return not hasattr(value, "_asdict") and all(map(is_scalar, value))
    return len(getattr(value, "shape", ())) == 1


def list_labels(value: Any) -> list[str] | None:
    """The index of a pandas frame or Series, if it is text."""
    index = getattr(value, "index", None)
    has_labels = hasattr(index, "dtype") and len(index) > 0 and all(isinstance(label, str) for label in index)
    return list(index) if has_labels else None


def encode_table(columns: dict, row_names: list[str] | None = None) -> dict:
    encoded = {str(name): encode_column(column, name) for name, column in columns.items()}
    return {"type": "table", "columns": encoded, **({"rowNames": row_names} if row_names else {})}


def encode_matrix(array: numpy.ndarray) -> dict:
    values = numpy.ma.asarray(array, float).filled(numpy.nan).flatten("F")
    return {"type": "matrix", "shape": numpy.array(array.shape), "values": numpy.asarray(values).ravel()}


def encode_scalar(value: Any, name: str) -> dict:
    column = encode_column([value[()] if isinstance(value, numpy.ndarray) else value], name)
    return column if isinstance(column, dict) else {"type": "scalar", "values": column}


def is_matrix(value: Any) -> bool:
    if isinstance(value, numpy.ndarray):
        return value.ndim == 2 and value.dtype.kind in "biuf"
    if not isinstance(value, (list, tuple)) or not all(map(is_column, value)):
        return False
    return len({len(row) for row in value}) == 1 and numpy.asarray(value).dtype.kind in "biuf"


def encode_portable(value: Any, name: str = "it") -> Any:
    """`name` is the subject of an error message."""
    if value is None:
        return None
    if is_scalar(value):
        return encode_scalar(value, name)
    if is_frame(value):
        return encode_table(list_frame_columns(value), list_labels(value))
    if is_column(value) and not list_labels(value):
        column = encode_column(value, name)
        # The function may fill the same array at its next call.
        return column.copy() if isinstance(column, numpy.ndarray) else column
    if (record := to_record(value)) is not None:
        entries = {str(key): encode_portable(item, f"its element {key}") for key, item in record}
        return {"type": "record", "entries": entries, "isVector": is_column(value)}
    if is_matrix(value):
        return encode_matrix(numpy.asanyarray(value))
    if isinstance(value, (list, tuple)):
        return {"type": "list", "items": [encode_portable(item, name) for item in value]}
    raise TypeError(f"{name} is {describe_value(value)}, not numbers, text, a matrix, a table or a dict of those")


def encode_data_set(value: Any) -> Any:
    """In a data set, named vectors of one length are a table."""
    is_table = isinstance(value, dict) and all(map(is_column, value.values()))
    return encode_table(value) if is_table and len(set(map(len, value.values()))) == 1 else encode_portable(value)


def decode_portable(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    if value["type"] == "table":
        return {name: decode_column(column) for name, column in value["columns"].items()}
    if value["type"] == "matrix":
        return numpy.ascontiguousarray(value["values"].reshape(value["shape"], order="F"))
    if value["type"] == "record":
        return {name: decode_portable(item) for name, item in value["entries"].items()}
    if value["type"] == "list":
        return [decode_portable(item) for item in value["items"]]
    return decode_column(value)
