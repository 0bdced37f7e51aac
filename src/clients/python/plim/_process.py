"""Runs `plim api` on the bundled Node runtime."""

from __future__ import annotations

import contextlib
import importlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import IO, Any

from ._errors import InputError, PlimError, format_spec_path
from ._progress import ProgressDisplay

RUNTIME_DIRECTORY = Path(__file__).parent / "runtime"
MAX_LOG_LINES = 20


def get_command(*arguments: str) -> list[str]:
    return [str(RUNTIME_DIRECTORY / "node"), str(RUNTIME_DIRECTORY / "dist" / "cli.js"), *arguments]


def create_environment() -> dict[str, str]:
    """Gives the study this interpreter, and this session's module search path."""
    search_path = os.pathsep.join(os.path.abspath(entry) for entry in sys.path)
    return {**os.environ, "PLIM_PYTHON": sys.executable, "PYTHONPATH": search_path}


def wait_for_outcome(output: IO[bytes], progress: ProgressDisplay) -> dict[str, Any] | None:
    """Returns the last event, or None if the process died first."""
    for line in output:
        if not line.endswith(b"\n"):
            break
        event: dict[str, Any] = json.loads(line)
        if event["event"] == "progress":
            progress.update(event)
        elif event["event"] == "message":
            progress.write_message(event["text"])
        else:
            return event
    return None


def send_request(request_line: str, log: IO[bytes], progress: ProgressDisplay) -> tuple[dict[str, Any] | None, int]:
    """Returns the last event and the exit status.

    Closing plim's standard input interrupts it. That also happens if Python is killed, so plim never outlives it.
    """
    process = subprocess.Popen(
        get_command("api"), stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, env=create_environment()
    )
    assert process.stdin is not None and process.stdout is not None
    try:
        # The write fails if the runtime cannot start, and the caller then reports its log.
        with contextlib.suppress(BrokenPipeError):
            process.stdin.write(request_line.encode() + b"\n")
            process.stdin.flush()
        # The first import takes about as long as plim takes to start, so the two overlap.
        importlib.import_module("pandas")
        event = wait_for_outcome(process.stdout, progress)
    finally:
        progress.clear()
        try:
            # This closes the input, and waits until plim has stored its finished replications.
            process.communicate()
        except KeyboardInterrupt:
            process.kill()
            raise
    return event, process.returncode


def create_error(event: dict[str, Any]) -> PlimError:
    lines = [f"{format_spec_path(error['path'])}: {error['message']}" for error in event["diagnostics"]]
    return (InputError if event["kind"] == "input" else PlimError)("\n".join(lines) or event["message"])


def format_json(value: Any) -> str:
    """Like json.dumps, but writes an infinity as a number that overflows, which is valid JSON."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{json.dumps(key)}:{format_json(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(format_json, value)) + "]"
    text = json.dumps(value)
    return text.replace("Infinity", "1e999") if isinstance(value, float) else text


def call_api(request: dict[str, Any], show_progress: bool = False) -> dict[str, Any]:
    """Returns the result event, with its tables as data frames."""
    progress = ProgressDisplay(show_progress)
    with tempfile.TemporaryDirectory(prefix="plim-") as directory, tempfile.TemporaryFile() as log:
        binary_file = os.path.join(directory, "tables")
        request_line = format_json({**request, "binaryFile": binary_file, "interruptOnClose": True})
        try:
            event, exit_status = send_request(request_line, log, progress)
        except KeyboardInterrupt:
            if request["command"] == "run":
                progress.write_message("Interrupted. The same call resumes from the stored replications.")
            raise
        log.seek(0)
        log_lines = log.read().decode(errors="replace").splitlines()
        if event is None:
            summary = f"plim exited with status {exit_status} before it returned a result"
            raise PlimError("\n".join([summary, *log_lines[-MAX_LOG_LINES:]]))
        if log_lines:
            progress.write_message("\n".join(log_lines))
        if event["event"] == "error":
            raise create_error(event)
        if event["interrupted"]:
            raise PlimError("plim was stopped by a signal. Its finished work is stored.")
        from ._tables import read_table

        return {**event, "tables": {name: read_table(table, binary_file) for name, table in event["tables"].items()}}
