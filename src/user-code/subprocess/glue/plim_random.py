"""Seeds every generator that can be found, for each call, and tells how a call left them."""

from __future__ import annotations

import contextlib
import gc
import hashlib
import operator
import pickle
import random
import sys
from collections.abc import Iterator
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy
import numpy.random
from numpy.random import BitGenerator, RandomState, SeedSequence, bit_generator
from plim_events import recorder
from plim_seeding import LIBRARY_SOURCES, Source, mix_words, seed_global_generators, to_integer

MAX_SEARCHED_OBJECTS = 200_000
GLOBAL_GENERATORS = (random._inst, numpy.random.mtrand._rand, numpy.random.mtrand._rand._bit_generator)


def create_script_source(generator: Any) -> Source:
    """Its state after loading tells it from the script's other generators, whatever their order."""
    if isinstance(generator, random.Random):
        salt = repr(generator.getstate()).encode()
        return Source(lambda words: generator.seed(to_integer(mix_words(words, salt))), generator.random)
    if isinstance(generator, RandomState):
        bits = create_script_source(generator._bit_generator)

        def seed(words: numpy.ndarray) -> None:
            bits.seed(words)
            # This also drops the spare normal that it keeps between calls.
            generator.set_state({**generator._bit_generator.state, "has_gauss": 0, "gauss": 0.0})

        return Source(seed, bits.peek)
    salt = hashlib.sha256(pickle.dumps(generator.state, 4)).digest()
    return Source(lambda words: generator.__init__(SeedSequence(mix_words(words, salt))), generator.random_raw)


def list_members(value: Any) -> list[Any]:
    """What an object holds, without following references into libraries' code."""
    if isinstance(value, FunctionType):
        is_local = value.__code__.co_filename in recorder.local_files
        return [value.__closure__, value.__defaults__, value.__kwdefaults__, vars(value)] if is_local else []
    if isinstance(value, type):
        is_local = getattr(sys.modules.get(value.__module__), "__file__", None) in recorder.local_files
        return list(vars(value).values()) if is_local else []
    return [] if isinstance(value, ModuleType) else gc.get_referents(value)


def find_generators(modules: list[ModuleType]) -> list[Any]:
    """The generators that the global variables of `modules` hold, searched breadth first."""
    pending = [value for module in modules for name, value in vars(module).items() if not name.startswith("__")]
    visited = {id(generator) for generator in GLOBAL_GENERATORS}
    found = []
    for value in pending:
        if id(value) in visited:
            continue
        visited.add(id(value))
        value_type = type(value)
        if not issubclass(value_type, (BitGenerator, RandomState, random.Random)):
            if len(pending) < MAX_SEARCHED_OBJECTS:
                pending.extend(filter(gc.is_tracked, list_members(value)))
        elif not issubclass(value_type, random.SystemRandom):
            found.append(value)
    return found


class Generators:
    def __init__(self) -> None:
        self.words = numpy.zeros(8, numpy.uint32)
        self.libraries: dict[str, Source] = {}
        self.from_scripts: dict[int, Source] = {}
        # Since the call began: whether a seed was given, the legacy seedings, and the draws of entropy.
        self.has_fixed_seed = False
        self.legacy_seed_count = 0
        self.entropy_count = 0
        self.last_entropy: int | None = None

    def seed(self, words: numpy.ndarray) -> None:
        self.words = words
        seed_global_generators(words)
        for source in self.list_other_sources():
            source.seed(words)

    def list_other_sources(self) -> list[Source]:
        return [*self.libraries.values(), *self.from_scripts.values()]

    def adopt(self, modules: list[ModuleType]) -> list[Source]:
        """Adopts the generators in `modules` and those of imported libraries. Returns the new ones."""
        names = [name for name in LIBRARY_SOURCES if name in sys.modules and name not in self.libraries]
        libraries = {name: LIBRARY_SOURCES[name](sys.modules[name]) for name in names}
        found = [generator for generator in find_generators(modules) if id(generator) not in self.from_scripts]
        from_scripts = {id(generator): create_script_source(generator) for generator in found}
        self.libraries.update(libraries)
        self.from_scripts.update(from_scripts)
        return [*libraries.values(), *from_scripts.values()]

    @contextlib.contextmanager
    def set_aside(self, words: numpy.ndarray) -> Iterator[None]:
        """Only the first call of a process imports a module, so the import draws from `words` and not from the call."""
        states = random.getstate(), numpy.random.get_state()
        counts = self.has_fixed_seed, self.legacy_seed_count, self.entropy_count
        seed_global_generators(words)
        try:
            yield
        finally:
            random.setstate(states[0])
            numpy.random.set_state(states[1])
            self.has_fixed_seed, self.legacy_seed_count, self.entropy_count = counts

    def peek_all(self, rng: Any) -> list[Any]:
        others = [source.peek() for source in self.list_other_sources()]
        return [numpy.random.random(), random.random(), rng and rng.random(), *others]

    def describe_end_state(self, rng: Any, data: Any) -> str:
        """Identifies the state in which a call left the generators that it drew from.

        If it drew only from a generator with a fixed seed, its data stand for that state. Empty if it drew nothing.
        """
        has_fixed_seed, unused_entropy_count = self.has_fixed_seed, min(self.legacy_seed_count, self.entropy_count)
        after_call = self.peek_all(rng)
        self.seed(self.words)
        # RandomState(seed) asks for entropy before it applies the seed.
        for _ in range(unused_entropy_count):
            random.getrandbits(128)
        untouched = self.peek_all(rng and numpy.random.default_rng(self.words))
        moved = [str(after) for after, before in zip(after_call, untouched) if after != before]
        if moved or not has_fixed_seed:
            return " ".join(moved)
        try:
            return hashlib.sha256(pickle.dumps(data)).hexdigest()
        except Exception:  # Data that cannot be pickled are no evidence either way.
            return ""


generators = Generators()


def draw_entropy(bit_count: int) -> int:
    generators.entropy_count += 1
    generators.last_entropy = random.getrandbits(bit_count)
    return generators.last_entropy


@contextlib.contextmanager
def watch_fixed_seeds() -> Iterator[None]:
    """Notes whether numpy builds a generator from a given seed. numpy has no public hook for that."""
    legacy = sys.modules[numpy.random.MT19937.__module__]
    coerce = bit_generator._coerce_to_uint32_array

    def coerce_watched(entropy: Any) -> numpy.ndarray:
        if isinstance(entropy, (int, numpy.integer)) and entropy != generators.last_entropy:
            generators.has_fixed_seed = True
        return coerce(entropy)

    def index_watched(seed: Any) -> int:
        index = operator.index(seed)
        generators.has_fixed_seed = True
        generators.legacy_seed_count += 1
        return index

    generators.has_fixed_seed, generators.legacy_seed_count, generators.entropy_count = False, 0, 0
    bit_generator._coerce_to_uint32_array, legacy.operator = coerce_watched, SimpleNamespace(index=index_watched)
    try:
        yield
    finally:
        bit_generator._coerce_to_uint32_array, legacy.operator = coerce, operator


def install_hooks() -> None:
    """A generator that is given no seed would ask the operating system for one. It draws one from `random` instead."""
    bit_generator.randbits = draw_entropy
    seed_random = random.Random.seed

    def seed_from_stream(self: random.Random, a: Any = None, version: int = 2) -> None:
        caller = sys._getframe(1)
        caller = caller.f_back if caller.f_globals is vars(random) else caller
        # Libraries use an unseeded generator for names that must differ between processes, as tempfile does.
        if caller.f_code.co_filename in recorder.local_files:
            generators.has_fixed_seed |= a is not None
            a = random.getrandbits(256) if a is None else a
        seed_random(self, a, version)

    random.Random.seed = seed_from_stream
