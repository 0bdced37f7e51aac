"""Inspects code objects, and writes one as an expression if its source is not available."""

from __future__ import annotations

import bisect
import dis
import itertools
import sys
from collections.abc import Iterator
from types import CodeType
from typing import Any

GLOBAL_OPERATIONS = ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS")
ATTRIBUTE_OPERATIONS = ("LOAD_ATTR", "LOAD_METHOD")
# These depend on the code around a function, such as whether a name was imported in the same cell.
INCIDENTAL_OPERATIONS = ("EXTENDED_ARG", "NOP", "NOT_TAKEN", "PUSH_NULL")
CODE_FIELDS = (
    "co_argcount co_posonlyargcount co_kwonlyargcount co_nlocals co_stacksize co_flags co_code co_names co_varnames "
    "co_freevars co_cellvars co_name co_qualname co_exceptiontable"
).split()
LINE_TABLE_FIELD = "co_linetable" if sys.version_info >= (3, 10) else "co_lnotab"


def walk_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from walk_code(constant)


def list_instructions(code: CodeType) -> list[dis.Instruction]:
    return [one for one in dis.get_instructions(code) if one.opname not in INCIDENTAL_OPERATIONS]


def list_global_chains(code: CodeType) -> list[tuple[str, ...]]:
    """Each global name that `code` loads, followed by the attributes that it then reads, as ("np", "linalg", "inv")."""
    chains = set()
    for instructions in map(list_instructions, walk_code(code)):
        for index, instruction in enumerate(instructions):
            if instruction.opname in GLOBAL_OPERATIONS:
                following = itertools.islice(instructions, index + 1, None)
                attributes = itertools.takewhile(lambda one: one.opname in ATTRIBUTE_OPERATIONS, following)
                chains.add((instruction.argval, *(one.argval for one in attributes)))
    return sorted(chains)


def list_string_constants(code: CodeType) -> list[str]:
    return [constant for part in walk_code(code) for constant in part.co_consts if isinstance(constant, str)]


def list_assigned_free_variables(code: CodeType) -> set[str]:
    """The variables that `code` declares nonlocal and assigns to."""
    stores = (one for part in walk_code(code) for one in list_instructions(part) if one.opname == "STORE_DEREF")
    return {one.argval for one in stores}.intersection(code.co_freevars)


def compute_fingerprint(code: CodeType) -> list[Any]:
    """Equal for two compilations of one function, whatever their files, lines and surroundings."""
    instructions = list_instructions(code)
    offsets = [one.offset for one in instructions]

    def describe_argument(instruction: dis.Instruction) -> Any:
        value = instruction.argval
        if instruction.opcode in dis.hasjrel or instruction.opcode in dis.hasjabs:
            return bisect.bisect_left(offsets, value)
        if isinstance(value, CodeType):
            return compute_fingerprint(value)
        if isinstance(value, frozenset):
            return value
        return None if isinstance(value, str) and ".<locals>." in value else repr(value)

    operations = [(one.opname.replace("LOAD_METHOD", "LOAD_ATTR"), describe_argument(one)) for one in instructions]
    return [code.co_argcount, code.co_kwonlyargcount, code.co_varnames, code.co_freevars, operations]


def format_constant(constant: Any) -> str:
    if isinstance(constant, CodeType):
        return format_code_object(constant)
    if isinstance(constant, tuple):
        return "(" + "".join(f"{format_constant(item)}, " for item in constant) + ")"
    if isinstance(constant, frozenset):
        return f"frozenset([{', '.join(sorted(map(format_constant, constant)))}])"
    if isinstance(constant, complex):
        return f"complex({format_constant(constant.real)}, {format_constant(constant.imag)})"
    if isinstance(constant, float):
        return f"float({repr(constant)!r})"
    return repr(constant)


def format_code_object(code: CodeType) -> str:
    """The expression is valid only in this version of Python. It omits the file and the first line, which vary."""
    fields = [name for name in [*CODE_FIELDS, LINE_TABLE_FIELD, "co_consts"] if hasattr(code, name)]
    arguments = ", ".join(f"{name}={format_constant(getattr(code, name))}" for name in fields)
    return f"(lambda: None).__code__.replace({arguments}, co_filename='<session>', co_firstlineno=1)"
