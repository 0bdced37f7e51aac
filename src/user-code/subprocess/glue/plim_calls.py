"""Runs a chain of users' functions on a batch of replications. Each step after the first gets the result before it."""

from __future__ import annotations

from typing import Any

import numpy
from plim_attempts import attempt_each
from plim_random import generators, watch_fixed_seeds
from plim_results import CONVERTERS, flatten_numbers
from plim_scripts import load_context_script, scripts
from plim_state import state
from plim_values import copy_value, create_reader, kept_values


class Step:
    def __init__(self, description: dict, position: int, request: dict) -> None:
        if description["script"] not in scripts.modules:
            load_context_script(description["script"], request["directory"])
        self.function = getattr(scripts.modules[description["script"]], description["name"])
        self.position = position
        self.settings = description["settings"]
        self.takes_rng = description["rng"]
        self.seeds = description["seeds"].astype(numpy.uint32).reshape(request["count"], -1)
        self.readers = [(name, create_reader(source)) for name, source in description["inputs"].items()]

    def prepare_call(self, index: int) -> dict:
        """Returns the arguments."""
        state.step = self.position
        arguments = copy_value(self.settings)
        for name, read_input in self.readers:
            arguments[name] = read_input(index)
        state.restore()
        generators.seed(self.seeds[index])
        if self.takes_rng:
            arguments["rng"] = numpy.random.default_rng(self.seeds[index])
        return arguments


def deliver_results(results: list[Any], request: dict) -> dict:
    form = request["form"]
    if form == "portable":
        return {"portable": results}
    if form in ("outputs", "numbers"):
        return flatten_numbers(results, form == "outputs")
    if form == "data-and-truth":
        results = [pair and pair[part] for part in (0, 1) for pair in results]
    kept_values.update(zip(request["slots"].tolist(), results))
    return {}


def call_functions(request: dict) -> dict:
    first_step, *later_steps = (Step(one, position, request) for position, one in enumerate(request["steps"]))
    convert = CONVERTERS[request["form"]]
    end_states = [""] * request["endStateCount"]

    def work(index: int) -> Any:
        arguments = first_step.prepare_call(index)
        if index < len(end_states):
            with watch_fixed_seeds():
                result = first_step.function(**arguments)
            end_states[index] = generators.describe_end_state(arguments.get("rng"), result)
        else:
            result = first_step.function(**arguments)
        for step in later_steps:
            state.previous_result = result
            result = step.function(**step.prepare_call(index))
        return convert(result)

    state.is_in_call = True
    results, notes = attempt_each(request["count"], work)
    state.is_in_call = False
    state.previous_result = None
    state.restore()
    return {**notes, "endStates": end_states, **deliver_results(results, request)}
