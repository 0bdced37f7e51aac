"""Keeps the results of stages, and gives each call a copy of its own."""

from __future__ import annotations

import copy
from typing import Any, Callable

import numpy
from plim_attempts import attempt_each
from plim_portable import decode_portable, encode_data_set, encode_portable
from plim_state import state

IMMUTABLE_TYPES = frozenset([int, float, bool, str, type(None)])

Reader = Callable[[int], Any]

# By slot.
kept_values: dict[int, Any] = {}
# The results of `setup` and of truth functions, by key.
shared_readers: dict[str, Reader] = {}


def copy_value(value: Any) -> Any:
    """A deep copy. A dict of scalars and numeric arrays, as most data and settings are, takes a quicker way."""
    if type(value) is not dict:
        return copy.deepcopy(value)
    copied = {}
    for name, item in value.items():
        if type(item) is numpy.ndarray and not item.dtype.hasobject:
            copied[name] = item.copy("K")
        elif type(item) in IMMUTABLE_TYPES:
            copied[name] = item
        else:
            return copy.deepcopy(value)
    return copied


def create_reader(source: dict) -> Reader:
    """Returns a function that gives an argument's value in the call with an index."""
    if source["kind"] == "slots":
        slots = source["slots"].tolist()
        return lambda index: copy_value(kept_values[slots[index]])
    if source["kind"] == "values":
        return lambda index: decode_portable(source["values"][index])
    if source["kind"] == "shared":
        return shared_readers[source["key"]]
    return lambda _index: state.previous_result


def export_portable(request: dict) -> dict:
    read_input = create_reader(request["input"])
    encode = encode_data_set if request["isDataSet"] else encode_portable
    results, notes = attempt_each(request["count"], lambda index: encode(read_input(index)))
    return {**notes, "portable": results}
