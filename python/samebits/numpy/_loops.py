"""The loops of NumPy's ufuncs. src/numpy/ has them, and knows which ufuncs need them."""

import functools
import importlib
from collections import Counter
from contextlib import ExitStack

import numpy as np

from .. import _core


def calls() -> Counter[str]:
    """Of each loop, since the process began."""
    return Counter({f"{ufunc.__name__}, {dtype}": n for ufunc, dtype, n in _core.loop_calls()})


@functools.cache
def _adopt() -> None:
    umath = importlib.import_module("numpy._core._multiarray_umath")
    for ufunc in {value for value in vars(umath).values() if isinstance(value, np.ufunc)}:
        _core.adopt(ufunc)


def install(stack: ExitStack) -> list[str]:
    """Returns what this NumPy does not let us replace."""
    _adopt()
    stack.callback(_core.use_loops, False)
    _core.use_loops(True)

    before = _core.loop_calls()
    with np.errstate(all="ignore"):
        for ufunc, dtype, _ in before:
            ufunc(*[np.ones((2, 2), dtype)] * ufunc.nin)
    pairs = zip(before, _core.loop_calls(), strict=True)
    return sorted({old[0].__name__ for old, new in pairs if old[2] == new[2]})
