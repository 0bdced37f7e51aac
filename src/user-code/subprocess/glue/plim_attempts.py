"""Runs a batch of calls, and collects their errors and warnings."""

from __future__ import annotations

import os
import sys
import traceback
import warnings
from typing import Any, Callable

import numpy
from plim_events import recorder
from plim_scripts import MAIN_PROCESS_ID, scripts
from plim_state import state


def format_traceback(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    user_frames = [frame for frame in frames if os.path.dirname(frame.filename) != os.path.dirname(__file__)]
    return "".join(traceback.format_list(user_frames)).rstrip()


def classify_error(error: BaseException) -> list[str] | None:
    """Errors that lie with the machine, and not with the replication. They end the batch."""
    if isinstance(error, ModuleNotFoundError) and error.name:
        return ["package", error.name]
    return ["memory", f"MemoryError: {error}"] if isinstance(error, MemoryError) else None


def exit_if_forked(error: BaseException | None = None) -> None:
    """A child that leaves the user's function, as by sys.exit(), must not go on to answer plim's requests."""
    if os.getpid() != MAIN_PROCESS_ID:
        status = error.code if isinstance(error, SystemExit) else error
        sys.stdout.flush()
        os._exit(status if isinstance(status, int) else int(status is not None))


def attempt_each(count: int, work: Callable[[int], Any]) -> tuple[list[Any], dict]:
    """Calls work(i) for each i. Returns the results, and the errors and warnings."""
    results = [None] * count
    failed, steps, causes, traces, warned = [], [], [], [], {}
    fatal = None
    index = 0

    def note_warning(message: Warning, category: type, *_location: Any) -> None:
        # Only the first call of a process imports a package, so its warnings belong to no replication.
        if scripts.import_depth == 0:
            warned.setdefault((index, f"{category.__name__}: {message}"))

    warnings.showwarning = note_warning
    recorder.is_recording = True
    for index in range(count):
        try:
            results[index] = work(index)
            exit_if_forked()
        except BaseException as error:  # sys.exit() too fails only this replication.
            exit_if_forked(error)
            recorder.is_recording = False
            failed.append(index)
            steps.append(state.step)
            causes.append(f"{type(error).__name__}: {error}")
            if fatal := classify_error(error):
                break
            traces.append(format_traceback(error))
            recorder.is_recording = True
    recorder.is_recording = False
    notes = {}
    if failed:
        notes.update(failed=numpy.array(failed), failedSteps=numpy.array(steps))
        notes.update(causes=causes, traces=traces, fatal=fatal)
    if warned:
        notes.update(warned=numpy.array([index for index, _ in warned]), warnings=[cause for _, cause in warned])
    return results, notes
