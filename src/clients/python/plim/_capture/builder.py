"""Collects the statements of a script, and gives each object one top-level name."""

from __future__ import annotations

import itertools
import keyword
import re
from collections.abc import Container
from types import FunctionType
from typing import Any, Callable

from .._errors import CaptureError

# The location in the spec, and then the variables that lead from it to a value.
Trail = tuple[str, ...]

HEADER = '"""The functions of a Python session, and what they use, as the package plim captured them."""'
PRIVATE_PREFIX = "_plim_"
SCALAR_TYPES = (type(None), type(...), bool, int, float, str, bytes)
MAX_LITERAL_LENGTH = 500


class CycleError(Exception):
    """A value is needed before the statement that creates it is complete."""


def create_capture_error(trail: Trail, reason: str) -> CaptureError:
    location, *users, subject = trail
    suffix = f" (used by {' -> '.join(users)})" if users else ""
    return CaptureError(f"{location}: cannot capture {subject}{suffix}, because {reason}")


def format_literal(value: Any) -> str | None:
    """The code of a short immutable value, or None for any other."""
    if type(value) is tuple and len(value) <= MAX_LITERAL_LENGTH:
        items = [format_literal(item) for item in value]
        code = None if None in items else f"({', '.join(map(str, items))}{',' * (len(items) == 1)})"
    elif type(value) not in SCALAR_TYPES or value != value:
        code = None
    elif type(value) is int and value.bit_length() > MAX_LITERAL_LENGTH:
        code = None
    else:
        code = repr(value).replace("inf", "1e999") if type(value) is float else repr(value)
    return code if code is not None and len(code) <= MAX_LITERAL_LENGTH else None


def is_usable_name(name: Any) -> bool:
    return isinstance(name, str) and name.isidentifier() and not keyword.iskeyword(name)


def make_unique_name(name: str, taken_names: Container[str]) -> str:
    candidates = itertools.chain([name], (f"{name}_{number}" for number in itertools.count(2)))
    return next(candidate for candidate in candidates if candidate not in taken_names)


class ScriptBuilder:
    """`encode_value(builder, value, name, trail)` adds the statements that bind `name` to `value`."""

    def __init__(
        self, encode_value: Callable[[ScriptBuilder, Any, str, Trail], None], spec_strings: list[str], directory: str
    ) -> None:
        self.encode_value = encode_value
        self.spec_strings = spec_strings
        self.value_directory = directory
        # By top-level name. This also keeps each object alive, so that its id stays unique.
        self.objects: dict[str, Any] = {}
        self.names_by_id: dict[int, str] = {}
        self.incomplete_ids: set[int] = set()
        # Every global name that captured code looks up, including the built-in ones.
        self.global_names: set[str] = set()
        self.imports: set[str] = set()
        # Statements that need no other to have run, and those that run in order after them.
        self.independent_statements: set[str] = set()
        self.ordered_statements: list[str] = []
        self.deferred_steps: list[Callable[[], None]] = []
        # By the id of a closure's cell: the functions that have it, and whether each assigns to it.
        self.cell_users: dict[int, dict[int, bool]] = {}

    def create_private_name(self, stem: str) -> str:
        """The name comes from a variable's, so that it does not depend on the other functions in the spec."""
        name = make_unique_name(PRIVATE_PREFIX + re.sub(r"\W", "_", stem.removeprefix(PRIVATE_PREFIX)), self.objects)
        self.objects[name] = None
        return name

    def encode(self, value: Any, trail: Trail) -> str:
        """Returns a literal or a name that evaluates to `value`."""
        literal = format_literal(value)
        if literal is not None:
            return literal
        if id(value) in self.incomplete_ids:
            raise CycleError
        if id(value) not in self.names_by_id:
            self.define(self.choose_name(value, trail), value, trail)
        return self.names_by_id[id(value)]

    def format_call(self, function: Any, trail: Trail, /, *arguments: Any, **keywords: Any) -> str:
        codes = [self.encode(argument, trail) for argument in arguments]
        for key, value in keywords.items():
            code = self.encode(value, (*trail, key))
            codes.append(f"{key}={code}" if is_usable_name(key) else f"**{{{key!r}: {code}}}")
        return f"{self.encode(function, (*trail, function.__name__))}({', '.join(codes)})"

    def choose_name(self, value: Any, trail: Trail) -> str:
        """A function that is still bound to the name of its `def` keeps that name."""
        if isinstance(value, FunctionType) and value.__globals__.get("__name__") == "__main__":
            own_name = value.__name__
            if own_name not in self.objects and id(value.__globals__.get(own_name)) == id(value):
                return own_name
        return self.create_private_name(trail[-1])

    def define(self, name: str, value: Any, trail: Trail) -> None:
        self.objects[name] = value
        self.names_by_id[id(value)] = name
        self.incomplete_ids.add(id(value))
        try:
            self.encode_value(self, value, name, trail)
        except CycleError:
            del self.objects[name], self.names_by_id[id(value)]
            raise
        finally:
            self.incomplete_ids.discard(id(value))

    def bind_global(self, name: str, value: Any, trail: Trail) -> None:
        if name in self.objects:
            if self.objects[name] is not value:
                raise create_capture_error(trail, "functions from two namespaces give that name different values")
            return
        literal = format_literal(value)
        if literal is None and id(value) not in self.names_by_id:
            self.define(name, value, trail)
            return
        self.objects[name] = value
        if literal is None:
            self.ordered_statements.append(f"{name} = {self.names_by_id[id(value)]}")
        else:
            self.independent_statements.add(f"{name} = {literal}")

    def run_deferred_steps(self) -> None:
        while self.deferred_steps:
            self.deferred_steps.pop(0)()

    def export(self, function: Any, suggested_name: str, code: str) -> str:
        """Gives a function that has been encoded as `code` a public name, and returns that name."""
        if self.objects.get(suggested_name) is function:
            return suggested_name
        name = make_unique_name(suggested_name, self.global_names.union(self.objects))
        self.objects[name] = function
        self.ordered_statements.append(f"{name} = {code}")
        return name

    def format_script(self) -> str:
        imports = "\n".join(sorted(self.imports))
        independent = sorted(self.independent_statements, key=lambda text: (text.startswith("def "), text))
        # A decorated definition needs its decorator, which is among the independent statements.
        return "\n\n".join(filter(None, [HEADER, imports, *independent, *self.ordered_statements])) + "\n"
