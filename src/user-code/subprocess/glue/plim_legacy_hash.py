"""A script's statements as plim 0.2.0 described them, from which ../../snapshot/hash-0.2.ts reproduces its hashes."""

from __future__ import annotations

import ast
import importlib.util
import sys

from plim_events import is_installed
from plim_statements import parse_statements


def has_call(node: ast.AST) -> bool:
    return any(isinstance(inner, ast.Call) for inner in ast.walk(node))


def list_legacy_definitions(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef) and not statement.decorator_list and not has_call(statement.args):
        return [statement.name]
    if isinstance(statement, ast.Assign) and len(statement.targets) == 1 and not has_call(statement.value):
        return [target.id for target in statement.targets if isinstance(target, ast.Name)]
    return []


def list_imported_modules(node: ast.AST) -> list[str]:
    """The top-level modules that a statement imports, leaving out those that it only tries."""
    if isinstance(node, ast.Import):
        return [alias.name.partition(".")[0] for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        return [node.module.partition(".")[0]] if node.level == 0 else []
    children = [] if isinstance(node, ast.Try) else ast.iter_child_nodes(node)
    return [name for child in children for name in list_imported_modules(child)]


def list_deferred_files(statement: ast.stmt) -> list[str]:
    """The user's own modules that a function or class imports when it runs."""
    names = list_imported_modules(statement) if isinstance(statement, (ast.FunctionDef, ast.ClassDef)) else []
    specs = [importlib.util.find_spec(name) for name in dict.fromkeys(names) if name not in sys.modules]
    paths = [spec.origin for spec in specs if spec and spec.origin and spec.origin.endswith(".py")]
    return [path for path in paths if not is_installed(path)]


def describe_legacy_statement(statement: ast.stmt) -> list[dict]:
    if not isinstance(statement, ast.ImportFrom):
        files = list_deferred_files(statement)
        return [{"defines": list_legacy_definitions(statement), "text": [ast.unparse(statement)], "files": files}]
    source = "." * statement.level + (statement.module or "")
    names = [
        {"defines": [alias.asname or alias.name], "text": [f"from {source} import {alias.name}"], "files": []}
        for alias in statement.names
    ]
    return [{"defines": [], "text": [f"import {source}"], "files": []}, *names]


def describe_legacy_statements(texts: list[str]) -> list[dict]:
    return [described for statement in parse_statements(texts) for described in describe_legacy_statement(statement)]
