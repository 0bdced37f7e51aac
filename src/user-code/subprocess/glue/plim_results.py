"""Converts what users' functions return to the forms that plim requests. ../../runner.ts lists them."""

from __future__ import annotations

from typing import Any

import numpy
from plim_columns import is_missing
from plim_portable import describe_value, encode_portable, is_frame, list_frame_columns, to_record
from plim_values import copy_value


def to_number(value: Any, name: str) -> float:
    if isinstance(value, (int, float)):
        return float(value)
    if is_missing(value) or numpy.ma.is_masked(value):
        return numpy.nan
    array = numpy.asarray(value)
    if array.size != 1 or array.dtype.kind not in "biuf":
        raise TypeError(f"returned a value of type {type(value).__name__} for {name}, not a number")
    return float(array.item())


def is_single_value(value: Any) -> bool:
    """As in R, the label of a one-element Series is dropped, unless it names an estimand's estimate."""
    return getattr(value, "shape", None) == (1,) and list(getattr(value, "index", [])) != ["estimate"]


def drop_labels(frame: Any) -> dict:
    """The text columns of a table of one row only label it."""
    columns = list_frame_columns(frame)
    numeric = {name: column for name, column in columns.items() if not isinstance(next(iter(column), None), str)}
    if len(frame) != 1 and len(numeric) < len(columns):
        raise TypeError(f"returned {describe_value(frame)}, not one row. List its rows under index")
    return numeric


def to_outputs(value: Any, prefix: str = "") -> dict[str, float]:
    record = value.items() if type(value) is dict else to_record(drop_labels(value) if is_frame(value) else value)
    if record is None:
        raise TypeError(f"returned {describe_value(value)}, not a dict of numbers")
    outputs = {}
    for key, item in record:
        if isinstance(item, (int, float)) or is_single_value(item) or to_record(item) is None:
            outputs[f"{prefix}{key}"] = to_number(item, key)
        else:
            outputs.update(to_outputs(item, f"{prefix}{key}."))
    return outputs


def to_predictions(value: Any) -> numpy.ndarray:
    return numpy.ma.asarray(value, float).filled(numpy.nan).ravel()


def flatten_numbers(results: list[Any], has_names: bool) -> dict:
    results = [() if result is None else result for result in results]
    lengths = numpy.array([len(result) for result in results], int)
    if not has_names:
        return {"lengths": lengths, "values": numpy.concatenate(results)}
    return {
        "lengths": lengths,
        "nameCounts": lengths,
        "names": [name for result in results for name in result],
        "values": numpy.array([result[name] for result in results for name in result], float),
    }


def split_data_and_truth(value: Any) -> tuple[Any, Any]:
    parts = {} if is_frame(value) else dict(to_record(value) or {})
    if parts.keys() != {"data", "truth"}:
        expected = 'Under truth: generated it must return {"data": ..., "truth": ...}'
        raise TypeError(f"returned {describe_value(value)}. {expected}")
    return copy_value(parts["data"]), copy_value(parts["truth"])


# A kept result is copied, since a function may fill the same array at every call.
CONVERTERS = {
    "kept": copy_value,
    "data-and-truth": split_data_and_truth,
    "outputs": to_outputs,
    "numbers": to_predictions,
    "portable": lambda value: encode_portable(value, "its result"),
}
