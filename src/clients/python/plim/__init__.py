"""Reproducible simulation studies, with results as pandas data frames.

A spec is the path of a YAML file, or a dict in which functions stand for FILE#FUNCTION::

    result = plim.run_study({
        "replications": 1000,
        "n": [20, 80],
        "data": {"generate": generate},
        "truth": 0,
        "methods": [{"estimate": estimate_mean}],
        "measures": ["bias", "rmse"],
    })
    result.summary
"""

from ._errors import CaptureError, InputError, PlimError
from ._replication import Replication, load_replication
from ._results import CheckResult, StudyResult
from ._studies import check_study, read_results, run_study

__all__ = [
    "CaptureError",
    "CheckResult",
    "InputError",
    "PlimError",
    "Replication",
    "StudyResult",
    "check_study",
    "load_replication",
    "read_results",
    "run_study",
]
