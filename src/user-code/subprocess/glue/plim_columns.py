"""Converts the columns of tables. ../../columns.ts states the types of column."""

from __future__ import annotations

import datetime
import decimal
import importlib.util
import numbers
from typing import Any

import numpy

LARGEST_EXACT_INTEGER = 2**53
EPOCH = numpy.datetime64(0, "s")


class Factor(numpy.ndarray):
    """A factor's labels, with its `levels` in order. It stands in for a Categorical where pandas is not installed."""

    levels: list[str]


def is_missing(item: Any) -> bool:
    if item is None or item is numpy.ma.masked or type(item).__name__ in ("NAType", "NaTType"):
        return True
    return isinstance(item, (float, numpy.floating, numpy.datetime64)) and bool(item != item)


def check_exact(integers: Any, name: str) -> None:
    if any(abs(int(integer)) > LARGEST_EXACT_INTEGER for integer in integers):
        raise TypeError(f"its column {name} has an integer above 2^53. Convert the column to text")


def encode_factor(items: list[Any], levels: list[Any], is_ordered: bool) -> dict:
    codes = {level: index + 1 for index, level in enumerate(levels)}
    values = numpy.array([codes.get(item, numpy.nan) for item in items], float)
    return {"type": "ordered" if is_ordered else "factor", "values": values, "levels": [str(one) for one in levels]}


def encode_times(times: numpy.ndarray) -> dict:
    if numpy.datetime_data(times.dtype)[0] in "YMWD":
        return {"type": "date", "values": (times.astype("datetime64[D]") - EPOCH) / numpy.timedelta64(1, "D")}
    return {"type": "datetime", "values": (times - EPOCH) / numpy.timedelta64(1, "s")}


def to_utc(time: Any) -> Any:
    has_zone = getattr(time, "tzinfo", None) is not None
    return time.astimezone(datetime.timezone.utc).replace(tzinfo=None) if has_zone else time


def encode_items(items: list[Any], name: str) -> Any:
    """Encodes Python objects, which must be of one type apart from missing values."""
    items = [None if is_missing(item) else item for item in items]
    present = [item for item in items if item is not None]

    def are_all(*types: type) -> bool:
        return all(isinstance(item, types) for item in present)

    def to_floats() -> numpy.ndarray:
        return numpy.array([numpy.nan if item is None else float(item) for item in items])

    if present and are_all(str):
        return items
    if present and are_all(bool, numpy.bool_):
        return numpy.array(items, bool) if len(present) == len(items) else {"type": "logical", "values": to_floats()}
    if are_all(numbers.Real, numpy.bool_, decimal.Decimal) and not (present and are_all(numpy.timedelta64)):
        check_exact((item for item in present if isinstance(item, numbers.Integral)), name)
        return numpy.array(items) if present == items and are_all(numbers.Integral) else to_floats()
    if are_all(datetime.date, numpy.datetime64):
        return encode_times(numpy.array([to_utc(item) for item in items], "datetime64"))
    types = " and ".join(sorted({type(item).__name__ for item in present}))
    raise TypeError(f"its column {name} holds {types}. It must hold one of numbers, booleans, text or dates")


def encode_array(array: numpy.ndarray, name: str) -> Any:
    if array.ndim != 1:
        raise TypeError(f"its column {name} has {array.ndim} dimensions, not 1")
    if numpy.ma.is_masked(array) or array.dtype.kind not in "biufM":
        return encode_items(list(array) if array.dtype.kind in "mM" else array.tolist(), name)
    if array.dtype.kind in "iu" and len(array) > 0:
        check_exact([array.min(), array.max()], name)
    return encode_times(numpy.asarray(array)) if array.dtype.kind == "M" else numpy.asarray(array)


def encode_column(column: Any, name: str) -> Any:
    dtype = getattr(column, "dtype", None)
    library = type(dtype).__module__.partition(".")[0]
    if isinstance(column, Factor) and hasattr(column, "levels"):
        return encode_factor(column.tolist(), column.levels, False)
    if library == "pandas" and dtype.name == "category":
        return encode_factor(list(column), list(dtype.categories), dtype.ordered)
    if library == "polars" and type(dtype).__name__ == "Enum":
        return encode_factor(column.to_list(), dtype.categories.to_list(), False)
    if library == "polars" and type(dtype).__name__ == "Categorical":
        return encode_factor(column.to_list(), sorted(column.drop_nulls().unique().to_list()), False)
    if library == "polars" and dtype.is_float():
        return column.to_numpy()
    if library in ("pandas", "polars") or isinstance(column, (list, tuple)):
        return encode_items(list(column), name)
    return encode_array(numpy.asanyarray(column), name)


def decode_factor(column: dict) -> Any:
    codes = numpy.nan_to_num(column["values"]).astype(int) - 1
    levels = column["levels"].tolist()
    if importlib.util.find_spec("pandas"):
        return importlib.import_module("pandas").Categorical.from_codes(codes, levels, column["type"] == "ordered")
    labels = numpy.array([*levels, None], object) if (codes < 0).any() else numpy.array(levels, str)
    factor = labels[codes].view(Factor)
    factor.levels = levels
    return factor


def decode_column(column: Any) -> Any:
    if not isinstance(column, dict):
        return column
    if column["type"] in ("factor", "ordered"):
        return decode_factor(column)
    if column["type"] == "logical":
        return column["values"]
    unit, scale = ("D", 1) if column["type"] == "date" else ("us", 1e6)
    is_absent = numpy.isnan(column["values"])
    times = numpy.round(numpy.where(is_absent, 0, column["values"]) * scale).astype("int64").astype(f"M8[{unit}]")
    times[is_absent] = numpy.datetime64("NaT")
    return times
