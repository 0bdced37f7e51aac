from __future__ import annotations

import os
import pickle
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from types import FrameType
from typing import IO, Any, Literal

from ._process import call_api
from ._progress import write_to_stderr
from ._spec import SESSION_MODULE, Spec, create_request

CONTEXT_NAMES = ("data", "truth", "setup")


@dataclass(frozen=True, eq=False)
class Replication:
    """One call of a method, as a study makes it.

    Attributes:
        data: The data set as the method receives it, after any `preprocess`.
        truth: The truth, or None if the study has none.
        setup: The result of `setup`, or None if the study has none.
        settings: The method's other arguments, including `n` and `rng` if it names them.
        arguments: Every argument that the method receives, for `method(**replication.arguments)`.
    """

    data: Any
    truth: Any
    setup: Any
    settings: dict[str, Any]
    arguments: dict[str, Any]


class SessionUnpickler(pickle.Unpickler):
    """Resolves the classes and functions of a study's scripts to this session's, so that isinstance() holds."""

    def __init__(self, file: IO[bytes], captured: Mapping[str, Any], caller: FrameType, directories: list[str]) -> None:
        super().__init__(file)
        self.captured = captured
        self.variables = {**caller.f_globals, **caller.f_locals}
        self.directories = directories

    def find_session_object(self, module_name: str, name: str) -> Any:
        """None if the session has no such object. A script may have been imported, or run as by %run or exec()."""
        if module_name == SESSION_MODULE:
            return self.captured.get(name, self.variables.get(name.removeprefix("_plim_")))
        if module_name in sys.modules:
            return getattr(sys.modules[module_name], name, None)
        is_script = any(os.path.exists(os.path.join(directory, f"{module_name}.py")) for directory in self.directories)
        return self.variables.get(name) if is_script else None

    def find_class(self, module_name: str, name: str) -> Any:
        found = self.find_session_object(module_name, name)
        if found is not None:
            return found
        original_path = sys.path
        sys.path = [*original_path, *self.directories]
        try:
            return super().find_class(module_name, name)
        finally:
            sys.path = original_path


def restore_generators(state: dict[str, Any], unpickler: SessionUnpickler) -> dict[str, Any]:
    """Returns the argument `rng`, if the function takes it."""
    import numpy

    from ._generators import copy_generator_state, set_global_generators

    for (module_name, name), source in state["variables"].items():
        target = unpickler.find_session_object(module_name, name)
        if type(target) is type(source):
            copy_generator_state(source, target)
    set_global_generators(state["words"], state["libraries"])
    return {"rng": numpy.random.default_rng(state["words"])} if state["takes_rng"] else {}


def load_replication(
    spec: Spec,
    cell: str,
    replication: int,
    *,
    seed: int | None = None,
    stage: Literal["setup", "generate", "truth", "preprocess", "method"] = "method",
    out: str | os.PathLike[str] | None = None,
    name: str | None = None,
) -> Replication:
    """Generates one replication's data, and sets this session's generators as the method found them.

    The method is not run. `method(**replication.arguments)` then gives the study's value, or the same error.

    Args:
        spec: As for `run_study`.
        cell: The cell's id, or the start of it, as in the column `cell` of a result's `failures`.
        replication: The replication's number, counted from 1.
        seed: The seed, if the run overrode the spec's.
        stage: The function whose call is loaded, if it is not the method.
        out: Accepted as by `run_study`, and unused, since a replication does not depend on it.
        name: The same.

    Raises:
        InputError: There is no such cell, or an earlier stage fails in this replication.
    """
    caller = sys._getframe(1)
    with tempfile.TemporaryDirectory(prefix="plim-") as directory:
        options = {"cell": cell, "replication": replication, "seed": seed}
        request, script = create_request("replay", spec, options, None, caller, directory)
        path = os.path.join(directory, "call.pkl")
        event = call_api({**request, "language": "Python", "file": path, "stage": stage})
        with open(path, "rb") as file:
            unpickler = SessionUnpickler(file, script.objects if script else {}, caller, event["directories"])
            call = unpickler.load()

    inputs, settings = call["inputs"], call["settings"]
    if call["generators"] is None:
        write_to_stderr("The function is not written in Python, so the random number generators were not set.\n")
    else:
        settings.update(restore_generators(call["generators"], unpickler))
    received = {key: inputs[key] for key in call["received_names"]}
    other_inputs = {key: value for key, value in received.items() if key not in CONTEXT_NAMES}
    data, truth, setup = map(inputs.get, CONTEXT_NAMES)
    return Replication(data, truth, setup, {**other_inputs, **settings}, {**received, **settings})
