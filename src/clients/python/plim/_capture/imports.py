"""Finds the objects that another process can import."""

from __future__ import annotations

import sys
from types import ModuleType
from typing import Any


def is_importable_module(module: Any) -> bool:
    """False for __main__, and for a module that was loaded from a path that is not searched."""
    name = getattr(module, "__name__", "")
    if not isinstance(module, ModuleType) or name in ("__main__", "__mp_main__") or sys.modules.get(name) is not module:
        return False
    package_name = name.partition(".")[0]
    origin = getattr(getattr(sys.modules.get(package_name), "__spec__", None), "origin", None)
    specs = (finder.find_spec(package_name, None) for finder in sys.meta_path if hasattr(finder, "find_spec"))
    spec = next(filter(None, specs), None)
    return spec is not None and origin in (None, spec.origin)


def find_import(value: Any) -> tuple[str, str] | None:
    """The module and the qualified name under which `value` can be imported."""
    module_name = getattr(value, "__module__", None)
    qualified_name = getattr(value, "__qualname__", None) or getattr(value, "__name__", None)
    if not isinstance(module_name, str) or not isinstance(qualified_name, str):
        return None
    found: Any = sys.modules.get(module_name)
    for name in qualified_name.split("."):
        found = getattr(found, name, None)
    return (module_name, qualified_name) if found is value and is_importable_module(sys.modules[module_name]) else None


def format_import(module_name: str, attribute: str, name: str) -> str:
    return f"from {module_name} import {attribute}" + ("" if attribute == name else f" as {name}")


def format_module_import(module_name: str, name: str) -> str:
    return f"import {module_name}" + ("" if module_name == name else f" as {name}")


def list_submodules(module: ModuleType, attributes: tuple[str, ...]) -> list[str]:
    """The submodules along a chain of attributes, as in scipy.stats.norm. Importing the package may not load them."""
    submodule = getattr(module, attributes[0], None) if attributes else None
    if not isinstance(submodule, ModuleType) or submodule.__name__ != f"{module.__name__}.{attributes[0]}":
        return []
    return [submodule.__name__, *list_submodules(submodule, attributes[1:])]
