"""Chooses how a script recreates each kind of value. Equal values give equal code in every session."""

from __future__ import annotations

import functools
import random
import sys
import types
import zlib
from typing import Any

from .builder import CycleError, ScriptBuilder, Trail, create_capture_error
from .classes import define_class
from .functions import define_function
from .imports import find_import, format_import, format_module_import, is_importable_module
from .pickles import encode_as_pickle

MAX_INLINE_ITEMS = 50
CACHED_FUNCTION_TYPE = type(functools.lru_cache(len))


def find_global_generator(value: Any) -> tuple[str, str] | None:
    """The import of `value` if it is the generator behind the functions of random or numpy.random."""
    for module_name, attribute in [("random", "_inst"), ("numpy.random.mtrand", "_rand")]:
        if module_name in sys.modules and value is getattr(sys.modules[module_name], attribute):
            return module_name, attribute
    return None


def is_random_generator(value: Any) -> bool:
    numpy_random = sys.modules.get("numpy.random")
    numpy_types = (numpy_random.Generator, numpy_random.RandomState) if numpy_random else ()
    return type(value) in (random.Random, *numpy_types)


def is_numba_function(value: Any) -> bool:
    return type(value).__name__ == "CPUDispatcher" and type(value).__module__.startswith("numba.")


def is_scripted(value: Any) -> bool:
    """True for a part of a pickled value that the script must create, since pickle cannot, or not repeatably."""
    if isinstance(value, (type, types.FunctionType, CACHED_FUNCTION_TYPE)) or is_numba_function(value):
        return find_import(value) is None and getattr(value, "__module__", None) != "builtins"
    return isinstance(value, types.ModuleType) or is_random_generator(value)


def encode_random_generator(builder: ScriptBuilder, value: Any, name: str, trail: Trail) -> str:
    """plim seeds it for each call, so its present state is left out. Its name tells it from the other generators."""
    seed = zlib.crc32(name.encode())
    if not hasattr(value, "bit_generator"):
        return builder.format_call(type(value), trail, seed)
    bit_generator = builder.format_call(type(value.bit_generator), trail, seed)
    return f"{builder.encode(type(value), (*trail, 'Generator'))}({bit_generator})"


def encode_wrapper(builder: ScriptBuilder, value: Any, trail: Trail) -> str | None:
    """The code of an object that wraps functions, or None for any other."""
    if type(value) is functools.partial:
        return builder.format_call(functools.partial, trail, value.func, *value.args, **value.keywords)
    if isinstance(value, CACHED_FUNCTION_TYPE):
        decorator = builder.format_call(functools.lru_cache, trail, **value.cache_parameters())
        return f"{decorator}({builder.encode(value.__wrapped__, trail)})"
    if is_numba_function(value):
        signatures = [] if value._can_compile else [list(value.nopython_signatures)]
        decorator = builder.format_call(sys.modules["numba"].jit, trail, *signatures, **value.targetoptions)
        return f"{decorator}({builder.encode(value.py_func, trail)})"
    if type(value) in (classmethod, staticmethod):
        return builder.format_call(type(value), trail, value.__func__)
    if type(value) is property:
        return builder.format_call(property, trail, value.fget, value.fset, value.fdel)
    if type(value) is functools.cached_property:
        return builder.format_call(functools.cached_property, trail, value.func)
    return None


def encode_container(builder: ScriptBuilder, value: Any, trail: Trail) -> str | None:
    """The display of a short list, tuple or dict, or None for any other value and for one that contains itself."""
    if type(value) not in (list, tuple, dict) or len(value) > MAX_INLINE_ITEMS:
        return None

    def encode_item(item: Any, key: Any) -> str:
        return builder.encode(item, (*trail[:-1], f"{trail[-1]}[{key!r}]"))

    try:
        if type(value) is dict:
            items = [
                f"{builder.encode(key, trail)}: {encode_item(item, key if isinstance(key, str) else index)}"
                for index, (key, item) in enumerate(value.items())
            ]
            return "{" + ", ".join(items) + "}"
        items = [encode_item(item, index) for index, item in enumerate(value)]
    except CycleError:
        return None
    return f"[{', '.join(items)}]" if type(value) is list else "(" + "".join(f"{item}, " for item in items) + ")"


def define_import(builder: ScriptBuilder, module_name: str, qualified_name: str, name: str) -> None:
    outer_name, _, attributes = qualified_name.partition(".")
    if not attributes:
        builder.imports.add(format_import(module_name, outer_name, name))
        return
    alias = builder.create_private_name(outer_name)
    builder.imports.add(format_import(module_name, outer_name, alias))
    builder.ordered_statements.append(f"{name} = {alias}.{attributes}")


def encode_value(builder: ScriptBuilder, value: Any, name: str, trail: Trail) -> None:
    """Adds the statements that bind `name` to `value`."""
    if isinstance(value, types.ModuleType):
        if not is_importable_module(value):
            raise create_capture_error(trail, f"another process cannot import the module {value.__name__}")
        builder.imports.add(format_module_import(value.__name__, name))
    elif location := find_global_generator(value) or find_import(value):
        define_import(builder, *location, name)
    elif isinstance(value, types.FunctionType):
        define_function(builder, value, name, trail)
    elif isinstance(value, type) and is_scripted(value):
        define_class(builder, value, name, trail)
    else:
        code = (
            (encode_random_generator(builder, value, name, trail) if is_random_generator(value) else None)
            or encode_wrapper(builder, value, trail)
            or encode_container(builder, value, trail)
            or encode_as_pickle(builder, value, trail, is_scripted)
        )
        builder.ordered_statements.append(f"{name} = {code}")
