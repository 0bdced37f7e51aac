"""Undoes what a call did to the process, so that no later call sees it.

That covers warning filters, numpy's error handling, the working directory and environment variables. What a
package sets up as it is imported stays, since the package needs it.
"""

from __future__ import annotations

import contextlib
import os
import warnings
from collections.abc import Iterator

import numpy
from plim_events import AUDITORS


class ProcessState:
    def __init__(self) -> None:
        self.is_in_call = False
        # The position of the running function in its chain, and the result of the one before it.
        self.step = 0
        self.previous_result: object = None
        self.capture()

    def capture(self) -> None:
        """Takes the process as it is to be the state that every call starts from."""
        self.filters = list(warnings.filters)
        self.float_errors = numpy.geterr()
        self.directory = os.getcwd()
        self.variables = dict(os.environ)
        self.is_changed = False

    def restore(self) -> None:
        if warnings.filters != self.filters:
            warnings.resetwarnings()
            warnings.filters.extend(self.filters)
        if numpy.geterr() != self.float_errors:
            numpy.seterr(**self.float_errors)
        if self.is_changed:
            os.chdir(self.directory)
            for name in os.environ.keys() - self.variables.keys():
                del os.environ[name]
            os.environ.update(self.variables.items() - os.environ.items())
            self.is_changed = False

    @contextlib.contextmanager
    def adopt_changes(self) -> Iterator[None]:
        """Keeps the filters and variables that an import adds."""
        filters, variables = list(warnings.filters), dict(os.environ)
        try:
            yield
        finally:
            self.filters[:0] = [added for added in warnings.filters if added not in filters]
            self.variables.update(os.environ.items() - variables.items())


state = ProcessState()


def mark_changed(*_details: object) -> None:
    state.is_changed = True


def install_hooks() -> None:
    warnings.simplefilter("always", append=True)
    AUDITORS.update(dict.fromkeys(["os.chdir", "os.putenv", "os.unsetenv"], mark_changed))
