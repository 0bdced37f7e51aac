"""Sets this session's random number generators as a function found them in a study."""

from __future__ import annotations

import importlib
import importlib.util
import random
import sys
from typing import Any

import numpy

from ._process import RUNTIME_DIRECTORY

SEED_BIT_COUNT = 256


def load_seeding_module() -> Any:
    """The code with which a study seeds its generators."""
    spec = importlib.util.spec_from_file_location("plim_seeding", RUNTIME_DIRECTORY / "dist/glue/plim_seeding.py")
    assert spec is not None and spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def seed_from_stream(self: random.Random, a: Any = None, version: int = 2) -> None:
    """As in a study, the user's unseeded generator draws its seed from `random`. A library's is left alone."""
    caller: Any = sys._getframe(1)
    caller = caller.f_back if caller.f_globals is vars(random) else caller
    is_installed = caller.f_code.co_filename.startswith(("<frozen", sys.prefix + "/lib", sys.base_prefix + "/lib"))
    if a is None and not is_installed and self is not vars(random)["_inst"]:
        a = random.getrandbits(SEED_BIT_COUNT)
    ORIGINAL_SEED(self, a, version)


ORIGINAL_SEED = random.Random.seed


def set_global_generators(words: Any, library_names: list[str]) -> None:
    seeding = load_seeding_module()
    for name, create_source in seeding.LIBRARY_SOURCES.items():
        if name in library_names or name in sys.modules:
            create_source(importlib.import_module(name)).seed(words)
    seeding.seed_global_generators(words)
    vars(numpy.random.bit_generator)["randbits"] = random.getrandbits
    random.Random.seed = seed_from_stream  # type: ignore[method-assign]


def copy_generator_state(source: Any, target: Any) -> None:
    if isinstance(source, random.Random):
        target.setstate(source.getstate())
    elif isinstance(source, numpy.random.RandomState):
        target.set_state(source.get_state(legacy=False))
    else:
        # The seed sequence determines the children of spawn().
        target.bit_generator.__init__(source.bit_generator._seed_seq)
        target.bit_generator.state = source.bit_generator.state
