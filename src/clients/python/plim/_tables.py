"""Converts the tables of a result event, whose numbers are in a binary file, to data frames."""

from __future__ import annotations

from typing import Any

import numpy
import pandas


def read_array(location: dict[str, int], binary_file: str) -> Any:
    return numpy.fromfile(binary_file, "<f8", location["count"], offset=location["offset"])


def read_column(column: dict[str, Any], binary_file: str) -> Any:
    values = read_array(column["values"], binary_file)
    is_missing = numpy.isnan(values)
    if "levels" in column:
        codes = numpy.where(is_missing, -1, values).astype(int)
        values = pandas.Categorical.from_codes(codes, pandas.Index(column["levels"], dtype=str))
        if column["type"] == "text":
            values = pandas.Series(values).astype(values.categories.dtype).array
    elif column["type"] == "logical":
        values = pandas.arrays.BooleanArray(values == 1, is_missing) if is_missing.any() else values == 1
    elif column["type"] == "integer" and not is_missing.any():
        values = values.astype("int64")
    if "runLengths" in column:
        values = values.repeat(read_array(column["runLengths"], binary_file).astype(int))
    return values


def read_table(table: dict[str, Any], binary_file: str) -> pandas.DataFrame:
    columns = {column["name"]: read_column(column, binary_file) for column in table["columns"]}
    return pandas.DataFrame(columns, copy=False)
