"""Defines and names the functions that a spec holds."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Mapping
from types import FrameType
from typing import Any, NamedTuple

from .._errors import format_spec_path
from .builder import ScriptBuilder, is_usable_name
from .values import encode_value


class FunctionUse(NamedTuple):
    value: Any
    path: tuple[str | int, ...]
    # The key `name` of the map that holds the function.
    entry_name: Any


class Script(NamedTuple):
    text: str
    # The top-level name of each use's function.
    function_names: list[str]
    # The session's object for each top-level name.
    objects: dict[str, Any]


def find_variable(value: Any, variables: Mapping[str, Any]) -> str | None:
    """The variable that holds `value`. A loop variable or an alias can hold it too, so this prefers its own name."""
    names = sorted(name for name, held in list(variables.items()) if held is value and not name.startswith("_"))
    own_name = getattr(value, "__name__", None)
    return own_name if own_name in names else max(names, key=len, default=None)


def suggest_name(use: FunctionUse, caller: FrameType) -> str:
    own_name = getattr(use.value, "__name__", None)
    is_top_level = own_name is not None and getattr(use.value, "__qualname__", None) == own_name
    candidates = [
        own_name if is_top_level else None,
        find_variable(use.value, caller.f_globals),
        use.entry_name,
        find_variable(use.value, caller.f_locals),
        own_name,
        *reversed(use.path),
        "function",
    ]
    return str(next(filter(is_usable_name, candidates)))


def is_plain_function(value: Any) -> bool:
    return isinstance(value, functools.partial) or inspect.isfunction(inspect.unwrap(value))


def capture_functions(
    uses: list[FunctionUse], spec_strings: list[str], caller: FrameType, value_directory: str
) -> Script:
    """Large values are written to files in `value_directory`."""
    builder = ScriptBuilder(encode_value, spec_strings, value_directory)
    # Each access to a method creates a new object, so methods are compared by what they bind.
    keys = [(id(u.value.__self__), id(u.value.__func__)) if inspect.ismethod(u.value) else id(u.value) for u in uses]
    entries: dict[Any, tuple[Any, str, str]] = {}
    for key, use in zip(keys, uses):
        if key not in entries:
            name = suggest_name(use, caller)
            # plim calls functions and partials, so a partial stands in for any other callable.
            function = use.value if is_plain_function(use.value) else functools.partial(use.value)
            entries[key] = function, name, builder.encode(function, (format_spec_path(use.path), name))
    builder.run_deferred_steps()
    # The names are chosen last, so that none of them hides a name that the code looks up.
    names = {key: builder.export(*entry) for key, entry in entries.items()}
    return Script(builder.format_script(), [names[key] for key in keys], builder.objects)
