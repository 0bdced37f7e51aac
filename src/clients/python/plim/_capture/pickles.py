"""Writes a value that has no short code to a file."""

from __future__ import annotations

import hashlib
import io
import os
import pickle
import tempfile
from typing import Any, Callable

from .builder import ScriptBuilder, Trail, create_capture_error
from .helpers import _session_load_value, format_helper_call

# Protocol 5 writes an array differently if it is read-only.
PICKLE_PROTOCOL = 4
ADVICE = "Create it inside the function, or define the function in a script and name it as FILE#FUNCTION."


class ValuePickler(pickle.Pickler):
    """Replaces each part for which `is_scripted` is true by an index into `references`."""

    def __init__(self, output: io.BytesIO, is_scripted: Callable[[Any], bool]) -> None:
        super().__init__(output, PICKLE_PROTOCOL)
        self.is_scripted = is_scripted
        self.references: list[Any] = []
        self.indices_by_id: dict[int, int] = {}

    def persistent_id(self, value: Any) -> Any:
        value_type = type(value)
        if value_type in (int, float, str, bytes, tuple, list, dict):
            return None
        # The order of a set of strings differs between sessions.
        if value_type in (set, frozenset) and all(type(item) is str for item in value):
            return value_type, sorted(value)
        if not self.is_scripted(value):
            return None
        if id(value) not in self.indices_by_id:
            self.indices_by_id[id(value)] = len(self.references)
            self.references.append(value)
        return self.indices_by_id[id(value)]


def write_value_file(directory: str, content: bytes) -> str:
    """The file is named by its content, so that plim's cache sees a new value as a new definition."""
    path = os.path.join(directory, f"{hashlib.sha256(content).hexdigest()[:32]}.pkl")
    if not os.path.exists(path) or os.path.getsize(path) != len(content):
        os.makedirs(directory, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".value-", dir=directory) as staging_directory:
            with open(os.path.join(staging_directory, "value"), "wb") as file:
                file.write(content)
            os.replace(file.name, path)
    return path


def encode_as_pickle(builder: ScriptBuilder, value: Any, trail: Trail, is_scripted: Callable[[Any], bool]) -> str:
    output = io.BytesIO()
    pickler = ValuePickler(output, is_scripted)
    try:
        pickler.dump(value)
    except Exception as error:
        raise create_capture_error(trail, f"it cannot be pickled: {error}. {ADVICE}") from None
    names = [getattr(part, "__name__", type(part).__name__) for part in pickler.references]
    references = [builder.encode(part, (*trail, name)) for part, name in zip(pickler.references, names)]
    path = write_value_file(builder.value_directory, output.getvalue())
    return format_helper_call(builder, _session_load_value, repr(path), f"[{', '.join(references)}]")
