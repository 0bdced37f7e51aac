"""Rebuilds a class of the session from its bases and its members."""

from __future__ import annotations

import collections
import dataclasses
import enum
import inspect
import types
import typing
from typing import Any

from .builder import CycleError, ScriptBuilder, Trail
from .functions import defer_update
from .helpers import _session_create_class, _session_set_attribute, format_helper_call

# Python or a metaclass creates these members, or they matter only to type checkers.
IMPLICIT_MEMBERS = frozenset(
    """__abstractmethods__ __annotate__ __annotate_func__ __annotations__ __annotations_cache__ __dict__ __doc__
    __firstlineno__ __module__ __orig_bases__ __parameters__ __slotnames__ __static_attributes__ __type_params__
    __weakref__ __classdictcell__ _abc_impl _is_protocol __dataclass_fields__ __dataclass_params__""".split()
)
FIELD_OPTIONS = ("default", "default_factory", "init", "repr", "hash", "compare", "kw_only")
DATACLASS_OPTIONS = ("init", "repr", "eq", "order", "unsafe_hash", "frozen")


def is_generated_method(member: Any) -> bool:
    """True for a method that dataclass, namedtuple or Enum added."""
    function = inspect.unwrap(getattr(member, "__func__", member))
    if not inspect.isfunction(function):
        return False
    code = function.__code__
    home_name = function.__globals__.get("__name__", "")
    is_from_dataclass = getattr(code, "co_qualname", "").startswith("__create_fn__") or (
        not hasattr(code, "co_qualname") and code.co_filename == "<string>"
    )
    return (
        is_from_dataclass or home_name in ("collections", "dataclasses", "enum") or home_name.startswith("namedtuple_")
    )


def list_members(cls: type) -> dict[str, Any]:
    return {
        key: member
        for key, member in vars(cls).items()
        if key not in IMPLICIT_MEMBERS and not isinstance(member, types.MemberDescriptorType)
    }


def encode_dataclass_fields(builder: ScriptBuilder, cls: Any, trail: Trail) -> dict[str, str]:
    """Returns the members from which the decorator builds the same fields."""
    stored_names = {field.name for field in dataclasses.fields(cls)}
    members, annotations = {}, {}
    for key, field in cls.__dataclass_fields__.items():
        if key not in stored_names and field._field_type.name == "_FIELD_CLASSVAR":
            continue
        options = {option: getattr(field, option, dataclasses.MISSING) for option in FIELD_OPTIONS}
        given_options = {option: value for option, value in options.items() if value is not dataclasses.MISSING}
        members[key] = builder.format_call(dataclasses.field, (*trail, key), **given_options)
        annotations[key] = object if key in stored_names else dataclasses.InitVar
    return {**members, "__annotations__": builder.encode(annotations, (*trail, f"{cls.__name__}_fields"))}


def describe_class(cls: Any) -> tuple[tuple[type, ...], dict[str, Any]]:
    """The bases and the members that the user wrote. A named tuple's fields are left to a base that is added later."""
    bases = tuple(base for base in cls.__bases__ if base is not typing.Generic and base is not typing.Protocol)
    members = {key: member for key, member in list_members(cls).items() if not is_generated_method(member)}
    if issubclass(cls, enum.Enum):
        methods = {
            key: member for key, member in members.items() if not key.startswith("_") or inspect.isfunction(member)
        }
        return bases, {**methods, **{key: member.value for key, member in cls.__members__.items()}}
    if "_fields" in members and issubclass(cls, tuple):
        generated_names = {*cls._fields, "_fields", "_field_defaults", "__match_args__"}
        return (), {key: member for key, member in members.items() if key not in generated_names}
    if "__dataclass_fields__" in vars(cls):
        members.pop("__slots__", None)
        if cls.__dataclass_params__.eq and cls.__hash__ is None:
            members.pop("__hash__", None)
    return bases, members


def define_class(builder: ScriptBuilder, cls: Any, name: str, trail: Trail) -> None:
    bases, members = describe_class(cls)
    base_codes = [builder.encode(base, (*trail, base.__name__)) for base in bases]
    if issubclass(cls, tuple) and not bases:
        fields = {"typename": cls.__name__, "field_names": cls._fields, "defaults": tuple(cls._field_defaults.values())}
        base_codes = [builder.format_call(collections.namedtuple, trail, **fields)]
    metaclass = builder.encode(type(cls), (*trail, type(cls).__name__))
    is_dataclass = "__dataclass_fields__" in vars(cls)
    # pickle finds a class by its qualified name.
    member_codes = {
        "__qualname__": repr(name),
        **(encode_dataclass_fields(builder, cls, trail) if is_dataclass else {}),
    }
    for key, member in members.items():
        try:
            member_codes.setdefault(key, builder.encode(member, (*trail, f"{cls.__name__}.{key}")))
        except CycleError:
            defer_update(builder, _session_set_attribute, name, key, member, trail)
    base_tuple = "(" + "".join(f"{code}, " for code in base_codes) + ")"
    member_dict = "{" + ", ".join(f"{key!r}: {code}" for key, code in member_codes.items()) + "}"
    code = format_helper_call(builder, _session_create_class, repr(cls.__name__), base_tuple, metaclass, member_dict)
    if is_dataclass:
        options = {option: getattr(cls.__dataclass_params__, option) for option in DATACLASS_OPTIONS}
        code = f"{builder.format_call(dataclasses.dataclass, trail, **options)}({code})"
    builder.ordered_statements.append(f"{name} = {code}")
