"""Describes a script's top-level statements, for the cache, and its functions' arguments."""

from __future__ import annotations

import __future__

import ast
import dis
import functools
import inspect
from types import CodeType, ModuleType
from typing import Any

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
IMPORTS = (ast.Import, ast.ImportFrom)


def list_defined_names(statement: ast.stmt) -> list[str]:
    """The names that a definition, an import or an assignment binds. Empty for any other statement."""
    if isinstance(statement, (*FUNCTIONS, ast.ClassDef)):
        return [statement.name]
    if isinstance(statement, IMPORTS):
        return [(alias.asname or alias.name).partition(".")[0] for alias in statement.names if alias.name != "*"]
    if not isinstance(statement, (ast.Assign, ast.AnnAssign, ast.AugAssign)):
        return []
    targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
    nodes = [node for target in targets for node in ast.walk(target)]
    # `config.size = 3` changes an object that other names may refer to.
    changes_object = any(isinstance(node, (ast.Attribute, ast.Subscript)) for node in nodes)
    return [] if changes_object else [node.id for node in nodes if isinstance(node, ast.Name)]


def is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def is_main_guard(statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.If) or statement.orelse:
        return False
    return ast.unparse(statement.test) == "__name__ == '__main__'"


class Normalizer(ast.NodeTransformer):
    """Removes docstrings and type hints. Hints stay where they can have an effect: in a class or under a decorator."""

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        if not node.decorator_list:
            node.returns = None
            for argument in ast.walk(node.args):
                if isinstance(argument, ast.arg):
                    argument.annotation = None
        node.body = [self.visit(one) for one in node.body if not is_docstring(one)] or [ast.Pass()]
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        body = [one if isinstance(one, ast.AnnAssign) else self.visit(one) for one in node.body]
        node.body = [one for one in body if not is_docstring(one)] or [ast.Pass()]
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        return ast.copy_location(ast.Assign([node.target], node.value) if node.value else ast.Pass(), node)


def list_referenced_names(code: CodeType) -> set[str]:
    """Global names, attributes and strings, any of which may name a definition. Local variables are left out."""
    names = set(code.co_names)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            names |= list_referenced_names(constant)
        elif isinstance(constant, str) and constant.isidentifier():
            names.add(constant)
    return names


def classify_statement(statement: ast.stmt) -> str:
    is_print = isinstance(statement, ast.Expr) and ast.unparse(statement).startswith("print(")
    is_for_hints = isinstance(statement, ast.If) and ast.unparse(statement.test).endswith("TYPE_CHECKING")
    if is_print or isinstance(statement, ast.Pass) or (is_for_hints and not statement.orelse):
        return "inert"
    if isinstance(statement, FUNCTIONS):
        return "decorated" if statement.decorator_list else "function"
    return "alias" if isinstance(statement, IMPORTS) else "value"


def split_import(statement: ast.stmt) -> list[ast.stmt]:
    """`from helper import a, b` defines two names, each of which is used on its own."""
    if isinstance(statement, ast.Import):
        return [ast.Import([alias]) for alias in statement.names]
    if isinstance(statement, ast.ImportFrom):
        return [ast.ImportFrom(statement.module, [alias], statement.level) for alias in statement.names]
    return [statement]


def describe_statement(statement: ast.stmt) -> dict:
    module = ast.fix_missing_locations(ast.Module([Normalizer().visit(statement)], []))
    text = ast.unparse(module)
    code = compile(text, "<statement>", "exec", __future__.annotations.compiler_flag, dont_inherit=True)
    [normalized] = module.body
    return {
        "kind": classify_statement(normalized),
        "defines": list_defined_names(normalized),
        "references": sorted(list_referenced_names(code)),
        "text": text,
    }


def parse_statements(texts: list[str]) -> list[ast.stmt]:
    """The top-level statements that run when the modules are imported."""
    statements = [statement for text in texts for statement in ast.parse(text).body]
    return [statement for statement in statements if not (is_docstring(statement) or is_main_guard(statement))]


def describe_statements(texts: list[str]) -> list[dict]:
    return [describe_statement(part) for statement in parse_statements(texts) for part in split_import(statement)]


def find_assigned_globals(function: Any) -> list[str]:
    """The variables that the function's own body declares `global` and assigns."""
    code = getattr(inspect.unwrap(function), "__code__", None)
    instructions = dis.get_instructions(code) if code else []
    return sorted({one.argval for one in instructions if one.opname == "STORE_GLOBAL"})


def describe_function(function: Any) -> dict:
    # Since Python 3.14 a hint is evaluated only on request, and it may name what is imported only for a type checker.
    formats = getattr(inspect, "Format", None)
    options = {"annotation_format": formats.FORWARDREF} if formats else {}
    try:
        parameters = inspect.signature(function, **options).parameters.values()
    except (TypeError, ValueError):  # A partial of a built-in function has no signature.
        return {"parameters": [], "required": [], "abbreviable": [], "open": True}
    named = [one for one in parameters if one.kind in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY)]
    return {
        "parameters": [one.name for one in named],
        "required": [one.name for one in named if one.default is one.empty],
        "abbreviable": [],
        "open": any(one.kind == one.VAR_KEYWORD for one in parameters),
        "assignedGlobals": find_assigned_globals(function),
    }


def is_function(value: Any) -> bool:
    return callable(value) and (inspect.isfunction(inspect.unwrap(value)) or isinstance(value, functools.partial))


def describe_functions(module: ModuleType) -> dict:
    return {name: describe_function(value) for name, value in list(vars(module).items()) if is_function(value)}
