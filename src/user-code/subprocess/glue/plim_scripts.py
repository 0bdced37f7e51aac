"""Loads users' modules from the text that plim holds. Installed packages load as usual."""

from __future__ import annotations

import ast
import importlib
import importlib.machinery
import importlib.util
import linecache
import os
import sys
from types import CodeType, ModuleType
from typing import Any

import numpy
from plim_events import is_installed, record_event, recorder, watch_code
from plim_random import generators
from plim_state import state
from plim_statements import list_defined_names
from plim_wire import receive_message, send_message

MAIN_PROCESS_ID = os.getpid()


class Scripts:
    def __init__(self) -> None:
        self.initial_path = sys.path[1:]
        # The paths of the files whose text plim holds, even if they have since been deleted.
        self.snapshot_paths: set[str] = set()
        # The text of each of the user's modules, in order of loading.
        self.texts: dict[str, str] = {}
        self.modules: dict[str, ModuleType] = {}
        self.loading_seeds = numpy.zeros(8, numpy.uint32)
        self.import_depth = 0


scripts = Scripts()


def fetch_text(path: str) -> str:
    send_message({"ask": [path]})
    file = receive_message()
    if "error" in file:
        raise ImportError(file["error"])
    return file["text"]


def compile_module(path: str) -> CodeType:
    text = scripts.texts[path] = fetch_text(path)
    recorder.local_files.add(path)
    linecache.cache[path] = (len(text), None, text.splitlines(True), path)
    tree = ast.parse(text, path)
    code = compile(tree, path, "exec", dont_inherit=True)
    if state.is_in_call:
        record_event("source", path)
        return code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            statement = next((one for one in tree.body if one.end_lineno >= inner.co_firstlineno), None)
            watch_code(inner, list_defined_names(statement) if statement else [])
    return code


class SnapshotFinder:
    """Finds a module whose file has been deleted since the study started."""

    @staticmethod
    def find_spec(name: str, directories: Any = None, _target: Any = None) -> Any:
        for directory in directories or sys.path:
            stem = os.path.join(directory, name.rpartition(".")[2])
            for path in (f"{stem}.py", os.path.join(stem, "__init__.py")):
                if path in scripts.snapshot_paths:
                    return importlib.util.spec_from_file_location(name, path)
        return None


def list_local_modules() -> dict[str, ModuleType]:
    modules = list(sys.modules.items())
    return {name: one for name, one in modules if getattr(one, "__dict__", {}).get("__file__") in recorder.local_files}


def install_hooks() -> None:
    loader, bootstrap = importlib.machinery.SourceFileLoader, importlib._bootstrap
    get_code, load_module = loader.get_code, bootstrap._load_unlocked

    def get_snapshot_code(self: Any, name: str) -> CodeType:
        is_local = os.getpid() == MAIN_PROCESS_ID and not is_installed(self.path)
        return compile_module(self.path) if is_local else get_code(self, name)

    def load_quietly(spec: Any) -> ModuleType:
        """What an installed package reads as it loads is part of that package."""
        was_recording = recorder.is_recording
        recorder.is_recording = was_recording and bool(spec.has_location) and not is_installed(spec.origin)
        scripts.import_depth += 1
        try:
            return load_module(spec)
        finally:
            scripts.import_depth -= 1
            recorder.is_recording = was_recording

    def load_guarded(spec: Any) -> ModuleType:
        if not state.is_in_call or scripts.import_depth > 0:
            return load_quietly(spec)
        local_count = len(recorder.local_files)
        with state.adopt_changes(), generators.set_aside(scripts.loading_seeds):
            module = load_quietly(spec)
            has_local = len(recorder.local_files) > local_count
            for source in generators.adopt(list(list_local_modules().values()) if has_local else []):
                source.seed(generators.words)
        return module

    loader.get_code, bootstrap._load_unlocked = get_snapshot_code, load_guarded
    sys.meta_path.append(SnapshotFinder)


def find_package_root(directory: str) -> str:
    """The directory from which a script in `directory` is imported as part of its package."""
    root = os.path.dirname(directory)
    while os.path.exists(os.path.join(root, "__init__.py")):
        root = os.path.dirname(root)
    return root


def import_script(path: str, project_directory: str) -> ModuleType:
    """Its imports are found as by `python SCRIPT`, and failing that as by `python -m` in the project or its src/."""
    directory = os.path.dirname(path)
    name = os.path.splitext(os.path.basename(path))[0]
    tree = ast.parse(fetch_text(path), path)
    is_member = any(isinstance(node, ast.ImportFrom) and node.level > 0 for node in ast.walk(tree))
    root = find_package_root(directory)
    fallbacks = [project_directory, os.path.join(project_directory, "src")]
    if is_member or os.path.exists(os.path.join(directory, "__init__.py")):
        fallbacks.append(root)
    sys.path[:] = [directory, *scripts.initial_path, *fallbacks]
    if is_member:
        # With the script's directory first, a module there could hide the package of the same name.
        sys.path[0:1] = [root, directory]
        return importlib.import_module(".".join([*os.path.relpath(directory, root).split(os.sep), name]))
    while name in sys.modules:
        name += "_script"
    spec = importlib.util.spec_from_file_location(name, path)
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def load_script(path: str, project_directory: str) -> None:
    """Loading again discards whatever calls have left in global variables."""
    for name in list_local_modules():
        del sys.modules[name]
    scripts.texts.clear()
    generators.from_scripts.clear()
    generators.seed(scripts.loading_seeds)
    scripts.modules = {path: import_script(path, project_directory)}
    generators.adopt(list(list_local_modules().values()))


def is_shadowed(name: str, module: ModuleType, directory: str) -> bool:
    """Whether a script in `directory` would find another module under this name."""
    spec = importlib.machinery.PathFinder.find_spec(name.partition(".")[0], [directory])
    if spec is None or spec.origin is None:
        return False
    is_package = spec.submodule_search_locations is not None
    return not module.__file__.startswith(os.path.dirname(spec.origin) + os.sep if is_package else spec.origin)


def load_context_script(path: str, project_directory: str) -> None:
    """Loads a generator's script beside a method's. They share their modules, so that a class is the same in both."""
    local_modules, own_path = list_local_modules(), list(sys.path)
    shadowed = {name: one for name, one in local_modules.items() if is_shadowed(name, one, os.path.dirname(path))}
    for name in shadowed:
        del sys.modules[name]
    try:
        generators.seed(scripts.loading_seeds)
        imported = next((module for module in local_modules.values() if module.__file__ == path), None)
        scripts.modules[path] = imported or import_script(path, project_directory)
        generators.adopt(list(list_local_modules().values()))
    finally:
        sys.modules.update(shadowed)
        sys.path[:] = [*own_path, *(entry for entry in sys.path if entry not in own_path)]
        state.restore()
