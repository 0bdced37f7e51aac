"""Converts a spec and its options to a request of `plim api`."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping
from types import FrameType
from typing import Any, Callable, Union

from ._capture import FunctionUse, Script, capture_functions
from ._errors import InputError, format_spec_path

SESSION_MODULE = "plim_session"
SESSION_SCRIPT = f"{SESSION_MODULE}.py"

Spec = Union[str, "os.PathLike[str]", Mapping[str, Any]]
SpecPath = tuple[Union[str, int], ...]


def to_builtin(value: Any) -> Any:
    """Converts a path, a data frame, an array or a numpy scalar."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, type):
        return value
    if hasattr(value, "columns") and hasattr(value, "to_dict"):
        return value.to_dicts() if hasattr(value, "to_dicts") else value.to_dict("records")
    return value.tolist() if hasattr(value, "tolist") else value


def convert_value(
    value: Any, path: SpecPath, convert_function: Callable[[FunctionUse], Any], entry_name: Any = None
) -> Any:
    value = to_builtin(value)
    if isinstance(value, float) and math.isnan(value):
        raise InputError(f"{format_spec_path(path)}: a spec cannot hold NaN. Write None to pass no value.")
    if isinstance(value, int) and abs(value) >= 2**53:
        raise InputError(f"{format_spec_path(path)}: the integer {value} is past the limit of 2**53")
    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    if isinstance(value, Mapping):
        name = value.get("name")
        return {str(key): convert_value(item, (*path, str(key)), convert_function, name) for key, item in value.items()}
    if isinstance(value, (list, tuple, range)):
        return [convert_value(item, (*path, index), convert_function) for index, item in enumerate(value)]
    if callable(value):
        return convert_function(FunctionUse(value, path, entry_name))
    raise InputError(
        f"{format_spec_path(path)}: a spec cannot hold a value of type {type(value).__name__}. "
        "Assign it to a variable, and use that variable in your function."
    )


def list_strings(value: Any) -> list[str]:
    if isinstance(value, (dict, list)):
        return [text for item in (value.values() if isinstance(value, dict) else value) for text in list_strings(item)]
    return [value] if isinstance(value, str) else []


def convert_option(name: str, value: Any) -> Any:
    value = to_builtin(value)
    if name in ("shard", "format") and isinstance(value, (list, tuple)):
        return ("/" if name == "shard" else ",").join(map(str, value))
    if not isinstance(value, (bool, int, float, str)) or value != value:
        raise InputError(f"the option {name} must be a number, a string or a bool, but got {value!r}")
    return value


def create_request(
    command: str,
    spec: Spec,
    options: dict[str, Any],
    name: str | None,
    caller: FrameType,
    output_directory: str | None = None,
) -> tuple[dict[str, Any], Script | None]:
    """Also returns the script of the spec's functions, if it has any. `caller` is the frame that passed the spec."""
    options = {key: convert_option(key, value) for key, value in options.items() if value is not None}
    request = {"command": command, "options": options, **({} if name is None else {"name": name})}
    if isinstance(spec, (str, os.PathLike)):
        return {**request, "spec": os.path.expanduser(spec)}, None
    if not isinstance(spec, Mapping):
        raise InputError(f"spec must be the path of a YAML file or a dict, but got a {type(spec).__name__}")
    uses: list[FunctionUse] = []
    converted = convert_value(spec, (), uses.append)
    if not uses:
        return {**request, "spec": converted}, None
    value_directory = os.path.join(output_directory or str(options.get("out", "results")), ".specs", "values")
    script = capture_functions(uses, list_strings(converted), caller, value_directory)
    names = iter(script.function_names)
    converted = convert_value(spec, (), lambda _use: f"{SESSION_SCRIPT}#{next(names)}")
    return {**request, "spec": converted, "scripts": {SESSION_SCRIPT: script.text}}, script
