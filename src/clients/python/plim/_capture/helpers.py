"""Functions that a script may need at run time. Their source is copied into it, so each imports what it uses."""

from __future__ import annotations

import ast
import inspect
from typing import TYPE_CHECKING, Any, Callable

from .source import strip_signature

if TYPE_CHECKING:
    from .builder import ScriptBuilder


def _session_factory(function: Any) -> Any:
    """Makes plim's cache count everything that a factory names, since a wrapper may keep results between calls."""
    return function


def _session_set_cell(function: Any, name: str, value: Any) -> Any:
    function.__closure__[function.__code__.co_freevars.index(name)].cell_contents = value
    return function


def _session_set_attribute(target: Any, name: str, value: Any) -> Any:
    setattr(target, name, value)
    return target


def _session_create_function(code: Any, namespace: Any, defaults: Any, keyword_defaults: Any, cells: Any) -> Any:
    import types

    function = types.FunctionType(code, namespace, None, defaults, tuple(map(types.CellType, cells)))
    function.__kwdefaults__ = keyword_defaults
    return function


def _session_create_class(name: str, bases: Any, metaclass: Any, members: Any) -> Any:
    import types

    def add_members(namespace: Any) -> None:
        # An enum's namespace records its members in __setitem__, which update() bypasses.
        for key, value in {"__module__": __name__, **members}.items():
            namespace[key] = value

    return types.new_class(name, bases, {"metaclass": metaclass}, add_members)


def _session_load_value(path: str, references: Any) -> Any:
    import pickle

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, key: Any) -> Any:
            return references[key] if isinstance(key, int) else key[0](key[1])

    with open(path, "rb") as file:
        return Unpickler(file).load()


def format_helper_call(builder: ScriptBuilder, helper: Callable[..., Any], *arguments: str) -> str:
    return f"{add_helper(builder, helper)}({', '.join(arguments)})"


def add_helper(builder: ScriptBuilder, helper: Callable[..., Any]) -> str:
    """Copies `helper` into the script without its annotations, and returns its name."""
    [definition] = ast.parse(inspect.getsource(helper)).body

    class AnnotationRemover(ast.NodeTransformer):
        def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
            return self.generic_visit(strip_signature(node))

    builder.independent_statements.add(ast.unparse(AnnotationRemover().visit(definition)))
    return helper.__name__
