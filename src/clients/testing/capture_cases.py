"""Each case is code that defines `main`, a function of no arguments.

The code runs as a notebook cell, and `main` is captured. Its script must then return what the session's `main` returns.
Prints one line for each case: its title, a tab, and "ok" or the difference. With the argument "bytecode", the cells
have no source, as under exec().
"""

import ast
import linecache
import sys
import textwrap
import traceback
import types

from plim._spec import create_request

CASES = {
    "a helper and its constant": """
        K = 0.1 + 0.2
        def helper(x): return x * K
        def main(): return helper(3)""",
    "a default whose variable has changed": """
        k = 1
        def main(x=k, *, y=[k]): return x, y
        k = 2""",
    "an earlier definition of a name": """
        def helper(): return 1
        old = helper
        def helper(): return 2
        def main(): return old(), helper()""",
    "two lambdas on one line": """
        pair = [lambda: 1, lambda: 2]
        main = lambda: [f() for f in pair]""",
    "mutual recursion": """
        def f(n): return g(n - 1) if n else 0
        def g(n): return f(n) + 1
        def main(): return f(3)""",
    "a factory's arguments": """
        def make(k):
            def fit(): return k
            return fit
        a, b = make(1), make([2.5])
        def main(): return a(), b()""",
    "local functions that call each other": """
        def make():
            def even(n): return n == 0 or odd(n - 1)
            def odd(n): return n != 0 and even(n - 1)
            return lambda: even(7)
        main = make()""",
    "a decorator": """
        import functools, inspect
        def double(function):
            @functools.wraps(function)
            def wrapper(*args, **kwargs): return 2 * function(*args, **kwargs)
            return wrapper
        @double
        def helper(x): return x and helper(x - 1) + 1
        def main(): return helper(2), str(inspect.signature(helper))""",
    "a cached function": """
        import functools
        @functools.cache
        def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
        def main(): return fib(50)""",
    "a partial": """
        import functools
        def power(x, k): return x**k
        main = functools.partial(power, 2, k=3)""",
    "annotations that name nothing at run time": """
        from __future__ import annotations
        def main(x: Missing = 1) -> Missing:
            def inner(y: Missing): return y
            return inner(x)""",
    "modules and imported names": """
        import numpy as np, xml.dom.minidom
        from math import sqrt as root
        from numpy import mean
        def main(): return root(mean(np.array([3, 5]))), xml.dom.minidom.Node.TEXT_NODE""",
    "arrays and data frames": """
        import numpy as np, pandas as pd
        design = np.random.default_rng(1).normal(size=(100, 50))
        frame = pd.DataFrame({"g": pd.Categorical(["b", "a"], ["b", "a"])})
        def main(): return design.tobytes(), list(frame.g.cat.categories)""",
    "special numbers and sets": """
        values = (float("inf"), -float("inf"), float("nan"), -0.0, 1j, 10**200, "inf")
        labels = {"a", "b", "c"}
        def main(): return values, sorted(labels), "a" in {"a", "z"}, [1, 2][::-1]""",
    "two names for one list": """
        a = b = []
        a.append(a)
        def main(): return a is b, a[0] is a""",
    "a class with a base, properties and an instance": """
        import abc
        class Base(abc.ABC):
            scale = 2
            @abc.abstractmethod
            def fit(self): return self.scale
        class Model(Base):
            __slots__ = ("__shift",)
            def __init__(self, shift): self.__shift = shift
            def fit(self): return super().fit() + self.shift + self.one()
            @property
            def shift(self): return self.__shift
            @classmethod
            def one(cls): return len(cls.__name__)
        Base.scale = 3
        model = Model(10)
        def main(): return model.fit(), Model(1).fit(), isinstance(model, Base)""",
    "a dataclass": """
        import dataclasses
        @dataclasses.dataclass(frozen=True)
        class Fit:
            estimate: float
            se: float = 2.0
            notes: list = dataclasses.field(default_factory=list)
            def ratio(self): return self.estimate / self.se
        stored = Fit(1.0)
        def main(): return dataclasses.asdict(Fit(3.0)), stored.ratio(), stored == Fit(1.0)""",
    "named tuples": """
        import collections, typing
        Pair = collections.namedtuple("Pair", "a b", defaults=[5])
        class Fit(typing.NamedTuple):
            estimate: float
            def twice(self): return 2 * self.estimate
        stored = Pair(1)
        def main(): return stored._asdict(), Fit(2).twice()""",
    "an enum": """
        import enum
        class Kind(enum.Enum):
            A = 1
            B = enum.auto()
            def describe(self): return self.name.lower()
        chosen = Kind.B
        def main(): return chosen is Kind.B, chosen.describe(), [kind.value for kind in Kind]""",
    "a bound method": """
        class Model:
            def __init__(self, k): self.k = k
            def fit(self): return self.k
        main = Model(4).fit""",
    "a callable object": """
        class Model:
            def __call__(self): return 4
        main = Model()""",
    "a closure from a library": """
        import contextlib
        @contextlib.contextmanager
        def provide(): yield 3
        def main():
            with provide() as value: return value""",
    "a frozen distribution after draws from the global generator": """
        import numpy as np
        from numpy.random import normal
        from scipy import stats
        noise = stats.t(5)
        def main():
            np.random.seed(1)
            return float(noise.rvs()), normal()""",
    "a function whose name is built": """
        def fit_a(): return 1
        def main(): return globals()["fit_" + chr(97)]()""",
    "a class inside a function": """
        K = 2
        def main():
            class Local:
                k = K
            return Local.k""",
}


def run_cell(code, module_name, has_source):
    module = sys.modules[module_name] = types.ModuleType(module_name)
    file = f"<cell {hash(code)}>"
    if has_source:
        linecache.cache[file] = (len(code), None, code.splitlines(True), file)
    exec(compile(ast.parse(code), file, "exec", dont_inherit=True), vars(module))
    return module


def check_case(code, has_source):
    session = run_cell(textwrap.dedent(code), "__main__", has_source)
    caller = types.SimpleNamespace(f_globals=vars(session), f_locals={})

    def capture():
        return create_request("run", {"estimate": session.main}, {}, None, caller)[1]

    script = capture()
    expected = repr(session.main())
    if capture().text != script.text:
        return "a call changed the script"
    sys.modules["__main__"] = types.ModuleType("__main__")
    try:
        actual = repr(getattr(run_cell(script.text, "plim_session", True), script.function_names[0])())
    except Exception as error:
        actual = repr(error)
    return "ok" if actual == expected else f"expected {expected}, got {actual} from {script.text!r}"


def print_outcomes():
    driver = sys.modules["__main__"]
    for title, code in CASES.items():
        try:
            outcome = check_case(code, "bytecode" not in sys.argv)
        except Exception:
            outcome = repr(traceback.format_exc(-3))
        print(f"{title}\t{outcome}")
    sys.modules["__main__"] = driver


print_outcomes()
