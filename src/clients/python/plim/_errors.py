from __future__ import annotations

import json
from collections.abc import Sequence


class PlimError(Exception):
    """plim could not complete a call."""


class InputError(PlimError, ValueError):
    """The spec or an option is invalid."""


class CaptureError(InputError):
    """A function in the spec uses a value that cannot be passed to another process."""


def format_spec_path(path: Sequence[str | int]) -> str:
    return "spec" + "".join(f"[{json.dumps(segment, ensure_ascii=False)}]" for segment in path)
