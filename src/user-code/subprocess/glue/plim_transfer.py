"""Passes the results of stages to other Python processes: in a message, or through a file."""

from __future__ import annotations

import functools
import io
import mmap
import pickle
import struct
import sys
import tempfile
from types import FunctionType
from typing import IO, Any, Callable

from plim_attempts import attempt_each
from plim_events import recorder
from plim_scripts import list_local_modules, load_context_script, scripts
from plim_values import Reader, copy_value, create_reader, kept_values, shared_readers

# Arrays of this many bytes are mapped from the file. Smaller ones are quicker to copy.
MIN_MAPPED_BYTES = 2**18
ALIGNMENT = 64
OFFSET = struct.Struct("<q")


def find_definition(path: str, qualified_name: str) -> Any:
    modules = [*scripts.modules.values(), *list_local_modules().values()]
    module = next(one for one in modules if one.__file__ == path)
    return functools.reduce(getattr, qualified_name.split("."), module)


class TransferPickler(pickle.Pickler):
    """Refers to the user's classes and functions by their file, since two scripts' modules may have one name."""

    needs_script = False

    def reducer_override(self, value: Any) -> Any:
        is_definition = isinstance(value, (type, FunctionType))
        path = getattr(sys.modules.get(value.__module__), "__file__", None) if is_definition else None
        if path not in recorder.local_files:
            return NotImplemented
        if find_definition(path, value.__qualname__) is not value:
            raise pickle.PicklingError(value.__qualname__)
        self.needs_script = True
        return find_definition, (path, value.__qualname__)


def pickle_for_export(value: Any, script: str, buffer_callback: Callable | None = None) -> dict | None:
    """Returns None for a value such as a lambda. plim then computes it again in the process that needs it."""
    output = io.BytesIO()
    pickler = TransferPickler(output, pickle.HIGHEST_PROTOCOL, buffer_callback=buffer_callback)
    try:
        pickler.dump(value)
    except Exception:
        return None
    requirements = {"scripts": [script] if pickler.needs_script else [], "mainScripts": [], "packages": []}
    return {"bytes": output.getvalue(), "requirements": requirements}


def meet_requirements(requirements: dict, directory: str) -> None:
    for path in map(str, requirements["scripts"]):
        if path not in scripts.modules:
            load_context_script(path, directory)


def export_values(request: dict) -> dict:
    return {"exported": [pickle_for_export(kept_values[slot], request["script"]) for slot in request["slots"]]}


def import_values(request: dict) -> dict:
    def import_value(index: int) -> Any:
        meet_requirements(request["exported"][index]["requirements"], request["directory"])
        return pickle.loads(request["exported"][index]["bytes"])

    values, notes = attempt_each(len(request["slots"]), import_value)
    kept_values.update(zip(request["slots"].tolist(), values))
    return notes


def write_value(value: Any, script: str, file: IO[bytes]) -> dict | None:
    """Writes the large arrays, then the rest with their positions, and then its offset. Returns the requirements."""
    spans = []

    def write_buffer(buffer: pickle.PickleBuffer) -> bool:
        raw = buffer.raw()
        if raw.nbytes >= MIN_MAPPED_BYTES:
            file.write(bytes(-file.tell() % ALIGNMENT))
            spans.append(slice(file.tell(), file.tell() + raw.nbytes))
            file.write(raw)
        return raw.nbytes < MIN_MAPPED_BYTES

    exported = pickle_for_export(value, script, write_buffer)
    if exported is None:
        return None
    offset = file.tell()
    pickle.dump((exported["bytes"], spans), file)
    file.write(OFFSET.pack(offset))
    file.flush()
    return exported["requirements"]


def create_file_reader(file: IO[bytes]) -> Reader:
    """Each call gets a copy-on-write mapping, so it may change an array, and pays only for the changed pages."""
    file.seek(-OFFSET.size, io.SEEK_END)
    file.seek(OFFSET.unpack(file.read())[0])
    content, spans = pickle.load(file)

    def read_value(_index: int) -> Any:
        mapping = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)) if spans else b""
        return pickle.loads(content, buffers=[mapping[span] for span in spans])

    read_value(0)
    return read_value


def create_shared_reader(source: dict, directory: str) -> Reader:
    if source["kind"] == "file":
        meet_requirements(source["requirements"], directory)
        return create_file_reader(io.FileIO(source["path"]))
    value = kept_values.pop(int(source["slots"][0])) if source["kind"] == "slots" else create_reader(source)(0)
    file = tempfile.TemporaryFile()
    if source["kind"] == "values" and write_value(value, "", file):
        return create_file_reader(file)
    return lambda _index: copy_value(value)


def load_shared_value(request: dict) -> dict:
    def load(_index: int) -> None:
        shared_readers[request["key"]] = create_shared_reader(request["source"], request["directory"])

    for key in request["evictedKeys"]:
        shared_readers.pop(key, None)
    return attempt_each(1, load)[1]


def store_value(request: dict) -> dict:
    """Writes a kept value to a file, and frees its slot, unless it cannot leave this process."""

    def store(_index: int) -> dict | None:
        with open(request["path"], "wb") as file:
            return write_value(kept_values[request["slot"]], request["script"], file)

    [requirements], notes = attempt_each(1, store)
    if requirements is None:
        return notes
    del kept_values[request["slot"]]
    return {"requirements": requirements}
