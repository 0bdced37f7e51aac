from __future__ import annotations

import math
import sys
import time
from typing import Any

LOG_INTERVAL_SECONDS = 10


def is_in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return hasattr(ipython and ipython.get_ipython(), "kernel")


def write_to_stderr(text: str) -> None:
    print(text, end="", file=sys.stderr, flush=True)


class ProgressDisplay:
    """Rewrites one line in a terminal, updates one output in a notebook, and otherwise logs a line at intervals."""

    def __init__(self, is_enabled: bool) -> None:
        self.is_enabled = is_enabled
        self.line_width = 0
        self.log_time = -math.inf
        self.notebook_output: Any = None

    def update(self, event: dict[str, Any]) -> None:
        if not self.is_enabled:
            return
        if is_in_notebook():
            self.update_notebook(event)
        elif sys.stderr.isatty():
            self.line_width = max(self.line_width, len(event["text"]))
            write_to_stderr("\r" + event["text"].ljust(self.line_width))
        elif time.monotonic() - self.log_time >= LOG_INTERVAL_SECONDS or event["done"] == event["total"]:
            self.log_time = time.monotonic()
            write_to_stderr(event["text"] + "\n")

    def update_notebook(self, event: dict[str, Any]) -> None:
        content = {"text/plain": event["text"]}
        if self.notebook_output is None:
            self.notebook_output = sys.modules["IPython.display"].display(content, raw=True, display_id=True)
        else:
            self.notebook_output.update(content, raw=True)

    def clear(self) -> None:
        if self.line_width > 0:
            write_to_stderr("\r" + " " * self.line_width + "\r")
            self.line_width = 0

    def write_message(self, text: str) -> None:
        self.clear()
        write_to_stderr(text + "\n")
