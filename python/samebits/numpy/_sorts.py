"""NumPy's default argsort puts equal keys in an order that follows the CPU; a stable one cannot."""

import functools
from contextlib import ExitStack
from typing import Any

import numpy as np

from .. import _core

_stock: Any = np.ndarray.argsort


@functools.wraps(_stock, assigned=("__name__", "__doc__"))
def _argsort(self: Any, /, axis: Any = -1, kind: Any = None, *more: Any, **options: Any) -> Any:
    stable = options.get("stable")
    if (kind is None and not stable) or (kind == "quicksort" and stable is None):
        kind, options["stable"] = None, True
    return _stock(self, axis, kind, *more, **options)


def install(stack: ExitStack) -> None:
    """Until the stack closes."""
    stack.callback(_core.set_array_method, "argsort", _stock)
    _core.set_array_method("argsort", _argsort)
