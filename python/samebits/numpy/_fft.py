"""Every transform of numpy.fft goes through one function, an axis at a time."""

import importlib
import inspect
from collections import Counter
from contextlib import ExitStack
from typing import Any

import numpy as np

from .._fourier import along_axis, takes

calls: Counter[str] = Counter()
stock_calls: Counter[str] = Counter()

_PARAMETERS = ["a", "n", "axis", "is_real", "is_forward", "norm", "out"]


def install(stack: ExitStack) -> list[str]:
    """Returns what this NumPy does not let us replace."""
    calls.clear()
    stock_calls.clear()
    try:
        module: Any = importlib.import_module("numpy.fft._pocketfft")
        stock = module._raw_fft
    except (ImportError, AttributeError):
        return ["fft"]
    if list(inspect.signature(stock).parameters) != _PARAMETERS:
        return ["fft"]

    def raw_fft(
        a: Any, n: int, axis: int, is_real: bool, is_forward: bool, norm: Any, out: Any = None
    ) -> Any:
        name = f"fft.{'i' * (not is_forward)}{'r' * is_real}fft"
        if not takes(a.dtype) or not (out is None or isinstance(out, np.ndarray)):
            stock_calls[f"{name}, {a.dtype}"] += 1
            return stock(a, n, axis, is_real, is_forward, norm, out)
        calls[name] += 1
        return along_axis(a, n, axis, is_real, is_forward, norm, out)

    stack.callback(setattr, module, "_raw_fft", stock)
    module._raw_fft = raw_fft
    np.fft.fft(np.ones(1))
    return [] if calls.pop("fft.fft", 0) else ["fft"]
