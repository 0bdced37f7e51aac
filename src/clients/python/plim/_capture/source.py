"""Finds the source of a function, and confirms that it compiles to the function's code."""

from __future__ import annotations

import ast
import copy
import functools
import inspect
import warnings
from types import CodeType
from typing import NamedTuple, Union

from .bytecode import compute_fingerprint

FunctionNode = Union[ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda]


class FunctionSource(NamedTuple):
    # Without decorators, annotations and defaults, which were evaluated when the function was defined.
    node: FunctionNode
    # The text as it was written, if it is at the top level and has no decorators or annotations.
    text: str | None
    # The code of its defaults, in the order of __defaults__ and then __kwdefaults__.
    defaults: list[str]


@functools.lru_cache(maxsize=8)
def list_function_nodes(text: str) -> list[FunctionNode]:
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError):
        return []
    return [node for node in ast.walk(tree) if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda))]


def strip_signature(original: FunctionNode) -> FunctionNode:
    node = copy.deepcopy(original)
    node.args.defaults = []
    node.args.kw_defaults = [None] * len(node.args.kwonlyargs)
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    if not isinstance(node, ast.Lambda):
        node.decorator_list, node.returns = [], None
        if hasattr(node, "type_params"):
            node.type_params = []
    return node


def wrap_in_factory(node: FunctionNode, name: str, parameters: list[str]) -> ast.FunctionDef:
    """A function of `parameters` that returns the function `node`."""
    [factory] = ast.parse(f"def {name}({', '.join(parameters)}): pass").body
    assert isinstance(factory, ast.FunctionDef)
    if isinstance(node, ast.Lambda):
        factory.body = [ast.Return(node)]
    else:
        factory.body = [node, ast.Return(ast.Name(node.name, ast.Load()))]
    return ast.fix_missing_locations(factory)


def compiles_to(node: FunctionNode, code: CodeType) -> bool:
    renamed = copy.copy(node)
    if not isinstance(renamed, ast.Lambda):
        # Inside the factory, the function's own name would hide a global variable of that name.
        renamed.name = "_plim_function"
    try:
        module = ast.Module([wrap_in_factory(renamed, "factory", list(code.co_freevars))], [])
        compiled = compile(module, "<session>", "exec", dont_inherit=True)
    except SyntaxError:
        return False
    for _depth in range(2):
        compiled = next(constant for constant in compiled.co_consts if isinstance(constant, CodeType))
    return compute_fingerprint(compiled) == compute_fingerprint(code)


def has_annotations(node: FunctionNode) -> bool:
    arguments = (argument for argument in ast.walk(node.args) if isinstance(argument, ast.arg))
    return bool(getattr(node, "returns", None)) or any(argument.annotation for argument in arguments)


def find_source(code: CodeType) -> FunctionSource | None:
    """None if Python did not keep the source, as for exec(), or if its file has changed since."""
    try:
        text = "".join(inspect.findsource(code)[0])
    except (OSError, TypeError):
        return None
    # Python has shown any SyntaxWarning already.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for original in list_function_nodes(text):
            decorators = getattr(original, "decorator_list", [])
            if code.co_firstlineno not in [part.lineno for part in [original, *decorators]]:
                continue
            node = strip_signature(original)
            if compiles_to(node, code):
                is_verbatim = original.col_offset == 0 and not decorators and not has_annotations(original)
                defaults = [ast.unparse(one) for one in [*original.args.defaults, *original.args.kw_defaults] if one]
                return FunctionSource(node, ast.get_source_segment(text, original) if is_verbatim else None, defaults)
    return None
