"""Loads a user's script, and describes it."""

from __future__ import annotations

import os
import platform
import sys
import tempfile

import numpy
from plim_attempts import attempt_each
from plim_legacy_hash import describe_legacy_statements
from plim_scripts import load_context_script, load_script, scripts
from plim_state import state
from plim_statements import describe_functions, describe_statements
from plim_values import shared_readers


def describe_script(path: str) -> dict:
    texts = list(scripts.texts.values())
    return {
        "loaded": list(scripts.texts),
        "statements": describe_statements(texts),
        "functions": describe_functions(scripts.modules[path]),
        "legacyStatements": describe_legacy_statements(texts),
    }


def load_scripts(request: dict) -> dict:
    def load(_index: int) -> dict:
        load_script(request["script"], request["directory"])
        state.capture()
        for path in request["contexts"]:
            load_context_script(path, request["directory"])
        return describe_script(request["script"]) if request["describe"] else {}

    shared_readers.clear()
    os.chdir(request["directory"])
    sys.argv[:] = [request["script"]]
    scripts.snapshot_paths.update(request["snapshotPaths"])
    scripts.loading_seeds = request["seeds"].astype(numpy.uint32)
    [description], notes = attempt_each(1, load)
    state.capture()
    temporary_prefix = os.path.join(tempfile.gettempdir(), tempfile.gettempprefix())
    installation = {
        "version": platform.python_version(),
        "libraryPaths": [os.path.abspath(directory) for directory in sys.path],
        "systemPaths": [sys.prefix, sys.base_prefix, os.path.dirname(__file__), temporary_prefix],
    }
    return {**notes, **installation, **(description or {})}
