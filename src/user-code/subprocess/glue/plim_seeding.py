"""Seeds the global generators from a call's words. The Python package loads this file too, so it imports no other."""

from __future__ import annotations

import hashlib
import random
from typing import Any, Callable, NamedTuple

import numpy


class Source(NamedTuple):
    """A generator. `seed` takes a call's eight words, and `peek` gives a value that identifies its state."""

    seed: Callable[[numpy.ndarray], Any]
    peek: Callable[[], Any] = lambda: None


def to_integer(words: numpy.ndarray) -> int:
    return int.from_bytes(words.tobytes(), "little")


def mix_words(words: numpy.ndarray, salt: bytes) -> numpy.ndarray:
    """Seed words for one more generator, independent of the others'."""
    return numpy.frombuffer(hashlib.sha256(words.tobytes() + salt).digest(), numpy.uint32)


def create_numba_source(numba: Any) -> Source:
    helpers = numba._helperlib

    def list_states() -> list[int]:
        return [helpers.rnd_get_np_state_ptr(), helpers.rnd_get_py_state_ptr()]

    def seed(words: numpy.ndarray) -> None:
        for index, pointer in enumerate(list_states()):
            helpers.rnd_seed(pointer, mix_words(words, b"numba %d" % index).tobytes())

    return Source(seed, lambda: hash(repr([helpers.rnd_get_state(pointer) for pointer in list_states()])))


def create_integer_source(set_seed: Callable[[int], Any], salt: bytes) -> Source:
    return Source(lambda words: set_seed(to_integer(mix_words(words, salt)[:2])))


LIBRARY_SOURCES: dict[str, Callable[[Any], Source]] = {
    "numba": create_numba_source,
    "polars": lambda polars: create_integer_source(polars.set_random_seed, b"polars"),
    "torch": lambda torch: create_integer_source(torch.default_generator.manual_seed, b"torch"),
}


def seed_global_generators(words: numpy.ndarray) -> None:
    numpy.random.seed(words[:4])
    random.seed(to_integer(words[4:]))
