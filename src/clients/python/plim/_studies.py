from __future__ import annotations

import os
import sys
from typing import Any

from ._process import call_api
from ._results import CheckResult, StudyResult
from ._spec import Spec, create_request


def run_study(spec: Spec, *, name: str | None = None, progress: bool = True, **options: Any) -> StudyResult:
    """Runs or resumes a study, writes its result files, and returns its tables as data frames.

    Only the replications that the store lacks are computed. An interrupt keeps the finished ones.

    Args:
        spec: The path of a YAML file, or the same spec as a dict, in which a function stands for FILE#FUNCTION.
        name: The study's name if `spec` is a dict. The default is "study". Results go to OUT/NAME.
        progress: False hides the progress.
        **options: The options of `plim run`: `out`, `workers`, `seed`, `replications`, `time_limit`,
            `format` (such as ["png", "pdf"]), `report`, `overwrite`, `fresh`, `dry_run` and `shard` (such as "1/4").

    Raises:
        InputError: The spec or an option is invalid. A failed replication or claim is no error, and makes `ok` false.
        CaptureError: A function uses a value that cannot be passed to another process.
    """
    request, _script = create_request("run", spec, options, name, sys._getframe(1))
    return StudyResult._from_event(call_api(request, progress))


def read_results(directory: str | os.PathLike[str]) -> StudyResult:
    """Reads the results of a study that has run. It needs neither the spec nor the functions.

    Args:
        directory: The directory of one study, such as "results/study".

    Raises:
        InputError: The directory has no results.
    """
    return StudyResult._from_event(call_api({"command": "read", "directory": os.path.expanduser(directory)}))


def check_study(spec: Spec, *, name: str | None = None, progress: bool = True, **options: Any) -> CheckResult:
    """Recomputes a study and compares it with its baseline, or with `update=True` writes the baseline.

    Args:
        spec: As for `run_study`.
        name: As for `run_study`.
        progress: False hides the progress.
        **options: The options of `plim check`: `update`, `quick`, `statistical`, `baselines`, `overwrite`, `junit`,
            `summary`, `out`, `workers`, `seed`, `replications` and `time_limit`.

    Raises:
        InputError: The spec or an option is invalid. A failed check is no error, and makes `ok` false.
    """
    request, _script = create_request("check", spec, options, name, sys._getframe(1))
    return CheckResult._from_event(call_api(request, progress))
