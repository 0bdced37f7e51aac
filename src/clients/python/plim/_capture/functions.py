"""Writes a function of the session from its source, with the present values of its defaults, closure and globals."""

from __future__ import annotations

import ast
import functools
import inspect
import re
import sys
from types import FunctionType, ModuleType
from typing import Any, Callable

from .builder import CycleError, ScriptBuilder, Trail, create_capture_error, format_literal
from .bytecode import format_code_object, list_assigned_free_variables, list_global_chains, list_string_constants
from .helpers import (
    _session_create_function,
    _session_factory,
    _session_set_attribute,
    _session_set_cell,
    add_helper,
    format_helper_call,
)
from .imports import is_importable_module, list_submodules
from .source import FunctionNode, FunctionSource, find_source, wrap_in_factory

REFLECTIVE_NAMES = {"eval", "exec", "globals"}
MIN_AFFIX_LENGTH = 2


def list_reflected_names(builder: ScriptBuilder, function: FunctionType) -> list[str]:
    """The global variables that globals()[...] or eval() may reach through the strings of the code and the spec."""
    strings = [*list_string_constants(function.__code__), *builder.spec_strings]
    words = {word for text in strings for word in re.findall(r"\w+", text)}
    words.update(prefix + suffix for prefix in list(words) for suffix in builder.spec_strings)
    affixes = tuple(text for text in list_string_constants(function.__code__) if len(text) >= MIN_AFFIX_LENGTH)

    def is_reflected(name: str, value: Any) -> bool:
        has_affix = name.startswith(affixes) or name.endswith(affixes)
        return not name.startswith("_") and (name in words or (has_affix and inspect.isfunction(value)))

    return sorted(name for name, value in list(function.__globals__.items()) if is_reflected(name, value))


def capture_globals(builder: ScriptBuilder, function: FunctionType, trail: Trail) -> None:
    """A name that is not defined is left to fail, if the code ever evaluates it."""
    chains = list_global_chains(function.__code__)
    if REFLECTIVE_NAMES.intersection(chain[0] for chain in chains):
        chains += [(name,) for name in list_reflected_names(builder, function)]
    for name, *attributes in chains:
        builder.global_names.add(name)
        if name == "__file__":
            raise create_capture_error((*trail, name), "it differs in a worker. Assign the path to a global variable.")
        if name not in function.__globals__ or name.startswith("__") and name.endswith("__"):
            continue
        value = function.__globals__[name]
        builder.bind_global(name, value, (*trail, name))
        for submodule in list_submodules(value, tuple(attributes)) if isinstance(value, ModuleType) else []:
            builder.imports.add(f"import {submodule} as _session_module_{submodule.replace('.', '_')}")


def get_cell_values(builder: ScriptBuilder, function: FunctionType, trail: Trail) -> dict[str, Any]:
    assigned_names = list_assigned_free_variables(function.__code__)
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        users = builder.cell_users.setdefault(id(cell), {})
        users[id(function)] = name in assigned_names
        if len(users) > 1 and any(users.values()):
            reason = "several functions share it, and one assigns to it with nonlocal. Keep it in a dict."
            raise create_capture_error((*trail, name), reason)
        try:
            values[name] = cell.cell_contents
        except ValueError:
            raise create_capture_error((*trail, name), "it has not been assigned a value yet") from None
    return values


def defer_update(
    builder: ScriptBuilder, helper: Callable[..., Any], name: str, key: str, value: Any, trail: Trail
) -> None:
    """Completes the object `name` once `value` exists. The statement assigns to `name`, as a definition does."""

    def add_statement() -> None:
        call = format_helper_call(builder, helper, name, repr(key), builder.encode(value, (*trail, key)))
        builder.ordered_statements.append(f"{name} = {call}")

    builder.deferred_steps.append(add_statement)


def encode_cell(builder: ScriptBuilder, variable: str, value: Any, trail: Trail) -> str:
    """Empty if the value refers back to the function, and so has to be set later."""
    try:
        return builder.encode(value, (*trail, variable))
    except CycleError:
        return ""


def set_defaults(node: FunctionNode, positional: list[str], keyword: dict[str, str]) -> None:
    def parse_expression(code: str) -> ast.expr:
        return ast.parse(code, mode="eval").body

    node.args.defaults = list(map(parse_expression, positional))
    node.args.kw_defaults = [
        parse_expression(keyword[argument.arg]) if argument.arg in keyword else None
        for argument in node.args.kwonlyargs
    ]


def add_factory(builder: ScriptBuilder, definition: str) -> None:
    builder.ordered_statements.append(f"@{add_helper(builder, _session_factory)}\n{definition}")


def encode_from_source(
    builder: ScriptBuilder, source: FunctionSource, name: str, cells: dict[str, str], function: FunctionType
) -> str:
    """Adds a factory whose parameters are the closure's variables, and returns the code that calls it."""
    node = source.node
    used_names = {*cells, *(chain[0] for chain in list_global_chains(function.__code__))}
    if not isinstance(node, ast.Lambda) and node.name in used_names:
        node.name += "_"
    factory_name = builder.create_private_name(f"create_{name.removeprefix('_plim_')}")
    add_factory(builder, ast.unparse(wrap_in_factory(node, factory_name, list(cells))))
    return f"{factory_name}({', '.join(f'{variable}={code}' for variable, code in cells.items())})"


def encode_from_bytecode(
    builder: ScriptBuilder, function: FunctionType, name: str, namespace: str, arguments: list[str]
) -> str:
    """The factory lists the function's global names, since plim's cache cannot see them in the bytecode."""
    factory_name = builder.create_private_name(f"create_{name.removeprefix('_plim_')}")
    global_names = ", ".join(sorted({chain[0] for chain in list_global_chains(function.__code__)}))
    call = format_helper_call(
        builder, _session_create_function, format_code_object(function.__code__), namespace, *arguments
    )
    add_factory(builder, f"def {factory_name}():\n    uses = lambda: [{global_names}]\n    return {call}")
    return f"{factory_name}()"


def find_home_module(function: FunctionType) -> ModuleType | None:
    """The importable module whose globals `function` uses, as a closure from a library does."""
    module = sys.modules.get(function.__globals__.get("__name__", ""))
    return (
        module if getattr(module, "__dict__", None) is function.__globals__ and is_importable_module(module) else None
    )


def define_function(builder: ScriptBuilder, function: FunctionType, name: str, trail: Trail) -> None:
    def encode_default(value: Any) -> str:
        return builder.encode(value, (*trail, f"a default of {function.__name__}"))

    positional = list(map(encode_default, function.__defaults__ or ()))
    keyword = {key: encode_default(value) for key, value in (function.__kwdefaults__ or {}).items()}
    cell_values = get_cell_values(builder, function, trail)
    cells = {variable: encode_cell(builder, variable, value, trail) for variable, value in cell_values.items()}
    home = find_home_module(function)
    namespace = "uses.__globals__" if home is None else f"{builder.encode(home, (*trail, home.__name__))}.__dict__"

    # Nothing below can raise a CycleError.
    for variable in [variable for variable, code in cells.items() if not code]:
        cells[variable] = "None"
        defer_update(builder, _session_set_cell, name, variable, cell_values[variable], trail)
    source = find_source(function.__code__) if home is None else None
    if source is None:
        keyword_code = "{" + ", ".join(f"{key!r}: {code}" for key, code in keyword.items()) + "}"
        arguments = [
            "(" + "".join(f"{code}, " for code in positional) + ")",
            keyword_code,
            f"[{', '.join(cells.values())}]",
        ]
        builder.ordered_statements.append(
            f"{name} = {encode_from_bytecode(builder, function, name, namespace, arguments)}"
        )
    else:
        set_defaults(source.node, positional, keyword)
        if cells or getattr(source.node, "name", None) != name:
            builder.ordered_statements.append(f"{name} = {encode_from_source(builder, source, name, cells, function)}")
        else:
            add_definition(builder, function, source, [*positional, *keyword.values()])
    for key, value in sorted(vars(function).items()):
        defer_update(builder, _session_set_attribute, name, key, value, trail)
    if home is None:
        builder.deferred_steps.append(functools.partial(capture_globals, builder, function, trail))


def add_definition(builder: ScriptBuilder, function: FunctionType, source: FunctionSource, defaults: list[str]) -> None:
    """Adds a plain `def`, as the user wrote it if its defaults are spelled as their values."""
    text = source.text if source.text is not None and source.defaults == defaults else ast.unparse(source.node)
    values = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    if None in map(format_literal, values):
        builder.ordered_statements.append(text)
    else:
        builder.independent_statements.add(text)
