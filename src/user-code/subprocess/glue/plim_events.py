"""Records what users' code uses as it runs. ../../dependencies/events.ts lists the kinds of event."""

from __future__ import annotations

import functools
import os
import re
import sys
import sysconfig
from types import CodeType
from typing import Any, Callable

MONITORING = getattr(sys, "monitoring", None)
TOOL_ID = 4
STANDARD_LIBRARY = os.path.dirname(os.__file__), sysconfig.get_path("platstdlib")
# With one of these loaded, a function can run where this process does not see it: compiled, or in another process.
UNOBSERVED_RUNNERS = (
    "numba",
    "jax",
    "multiprocessing.popen_fork",
    "joblib.externals.loky.backend.popen_loky_posix",
)


class Recorder:
    def __init__(self) -> None:
        self.events: set[str] = set()
        self.is_recording = False
        self.is_listing_variables = False
        self.has_forked = False
        self.module_count = 0
        # The files of the user's own modules.
        self.local_files: set[str] = set()
        # By id, each watched code object with the names that its top-level statement defines.
        self.owners: dict[int, tuple[CodeType, list[str]]] = {}
        self.started_code: list[CodeType] = []


recorder = Recorder()


def record_event(kind: str, value: str = "") -> None:
    recorder.events.add(f"{kind} {value}")


def record_path(kind: str, path: Any) -> None:
    if recorder.is_recording and isinstance(path, (str, os.PathLike)) and "\0" not in os.fsdecode(path):
        record_event(kind, os.path.abspath(os.fsdecode(path)))


def record_opening(path: Any, _mode: Any, flags: int) -> None:
    record_path("append" if flags & os.O_APPEND else "write" if flags & os.O_CREAT else "read", path)


def record_listing(path: Any) -> None:
    # The import system lists every directory of sys.path.
    if recorder.is_recording and not sys._getframe(2).f_code.co_filename.startswith("<frozen importlib"):
        record_path("list", path or ".")


def record_subprocess(*command: Any) -> None:
    if not recorder.is_recording:
        return
    record_event("subprocess")
    for word in re.split(r"""[\s'"<>=;|&,()\[\]]+""", str(command[:2])):
        record_path("name", word)


def record_fork() -> None:
    recorder.has_forked |= recorder.is_recording


AUDITORS: dict[str, Callable[..., None]] = {
    "open": record_opening,
    "os.listdir": record_listing,
    "os.scandir": record_listing,
    "os.fork": record_fork,
    "os.system": record_subprocess,
    "subprocess.Popen": record_subprocess,
    "sqlite3.connect": lambda path: record_path("name", re.sub(r"^file:|\?.*$", "", os.fsdecode(path))),
    "ctypes.dlopen": lambda path: record_path("load", path),
}


def audit_event(event: str, details: tuple) -> None:
    if event in AUDITORS:
        AUDITORS[event](*details)


def watch_path_function(module: Any, name: str) -> None:
    """Packages pass a path through such a function before their compiled code opens it."""
    original = getattr(module, name)

    @functools.wraps(original)
    def watched(path: Any, *args: Any, **kwargs: Any) -> Any:
        record_path("name", path)
        return original(path, *args, **kwargs)

    for features in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
        if original in features:
            features.add(watched)
    setattr(module, name, watched)


def watch_environment() -> None:
    """Records the variables that the user's own code asks for by name. A copy of them all does not count."""
    environment_type = type(os.environ)
    get_variable, list_variables = environment_type.__getitem__, environment_type.__iter__

    def is_called_by_user() -> bool:
        frame = sys._getframe(2)
        while frame.f_back and frame.f_globals.get("__name__") in ("os", "collections.abc", "_collections_abc"):
            frame = frame.f_back
        return frame.f_code.co_filename in recorder.local_files

    def get_watched_variable(self: Any, name: Any) -> Any:
        if is_called_by_user() and not recorder.is_listing_variables:
            record_event("variable", os.fsdecode(name))
        return get_variable(self, name)

    def list_watched_variables(self: Any) -> Any:
        recorder.is_listing_variables |= is_called_by_user()
        return list_variables(self)

    environment_type.__getitem__, environment_type.__iter__ = get_watched_variable, list_watched_variables


def watch_code(code: CodeType, names: list[str]) -> None:
    """From Python 3.12 on, records `names` when this code, or any code inside it, starts to run."""
    if MONITORING:
        recorder.owners[id(code)] = (code, names)
        MONITORING.set_local_events(TOOL_ID, code, MONITORING.events.PY_START)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            watch_code(constant, names)


def record_start(code: CodeType, _offset: int) -> None:
    # The event is switched off until the next request, so a function's later calls cost nothing.
    MONITORING.set_local_events(TOOL_ID, code, 0)
    recorder.started_code.append(code)
    for name in recorder.owners[id(code)][1]:
        record_event("definition", name)


def install_hooks() -> None:
    sys.addaudithook(audit_event)
    watch_path_function(os, "stat")
    watch_path_function(os.path, "expanduser")
    watch_environment()
    if MONITORING:
        MONITORING.use_tool_id(TOOL_ID, "plim")
        MONITORING.register_callback(TOOL_ID, MONITORING.events.PY_START, record_start)


@functools.cache
def is_package_directory(directory: str) -> bool:
    """Whether an installer put packages there, as opposed to a directory of the user's own sources."""
    if os.path.basename(directory) in ("site-packages", "dist-packages"):
        return True
    if directory in (os.getcwd(), sys.path[0]) or directory not in map(os.path.abspath, sys.path):
        return False
    return os.path.isdir(directory) and any(name.endswith(".dist-info") for name in os.listdir(directory))


def find_package_path(file: str) -> str | None:
    """The top-level package or module that an installed file belongs to."""
    for path in (file, os.path.realpath(file)):
        while (parent := os.path.dirname(path)) != path:
            if is_package_directory(parent):
                return path
            path = parent
    return None


def is_installed(file: str) -> bool:
    was_recording, recorder.is_recording = recorder.is_recording, False
    try:
        return file.startswith(STANDARD_LIBRARY) or find_package_path(file) is not None
    finally:
        recorder.is_recording = was_recording


def record_packages() -> None:
    if len(sys.modules) == recorder.module_count:
        return
    recorder.module_count = len(sys.modules)
    for name, module in list(sys.modules.items()):
        details = getattr(module, "__dict__", {})
        file = details.get("__file__")
        # A namespace package has no file, so its members stand for it.
        parent = sys.modules.get(name.rpartition(".")[0])
        if not isinstance(file, str) or file in recorder.local_files or name.startswith("plim_"):
            continue
        if getattr(parent, "__dict__", {}).get("__file__") not in (None, *recorder.local_files):
            continue
        if path := find_package_path(file):
            record_event("package", f"{name}\t{details.get('__version__', '')}\t{path}")
        elif not file.startswith(STANDARD_LIBRARY):
            record_event("load", file)


def take_events() -> list[str]:
    """Returns the events since the last call, and starts afresh."""
    record_packages()
    if not MONITORING or recorder.has_forked or any(name in sys.modules for name in UNOBSERVED_RUNNERS):
        record_event("unobserved")
    while recorder.started_code:
        MONITORING.set_local_events(TOOL_ID, recorder.started_code.pop(), MONITORING.events.PY_START)
    recorder.is_listing_variables = False
    events, recorder.events = recorder.events, set()
    return sorted(events)
