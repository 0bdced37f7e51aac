"""Writes values to pickles, for `plim replay --save-data` and for load_replication()."""

from __future__ import annotations

import pickle
import random
from typing import Any

import numpy
from plim_attempts import attempt_each
from plim_random import generators
from plim_scripts import list_local_modules
from plim_values import create_reader

GENERATOR_TYPES = (numpy.random.Generator, numpy.random.RandomState, random.Random)


def write_pickle(value: Any, path: str) -> None:
    content = pickle.dumps(value)
    with open(path, "wb") as file:
        file.write(content)


def save_value(request: dict) -> dict:
    return attempt_each(1, lambda index: write_pickle(create_reader(request["input"])(index), request["path"]))[1]


def describe_generators(step: dict) -> dict:
    """The state in which the call finds its generators. Those in global variables are listed by module and name."""
    words = step["seeds"].astype(numpy.uint32)
    generators.seed(words)
    variables = {
        (module_name, name): value
        for module_name, module in list_local_modules().items()
        for name, value in vars(module).items()
        if type(value) in GENERATOR_TYPES
    }
    return {"words": words, "takes_rng": step["rng"], "libraries": list(generators.libraries), "variables": variables}


def save_call(request: dict) -> dict:
    def write_call(index: int) -> None:
        call = {
            "inputs": {name: create_reader(source)(index) for name, source in request["inputs"].items()},
            "settings": request["settings"],
            "received_names": request["receivedNames"],
            "generators": request["step"] and describe_generators(request["step"]),
        }
        write_pickle(call, request["path"])

    return attempt_each(1, write_call)[1]
