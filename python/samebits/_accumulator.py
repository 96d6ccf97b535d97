"""Exact sums of data that arrives in pieces."""

import threading
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._arrays import common_floats, float_type, floats

Kind = Literal["sum", "dot", "moments"]
_KINDS: tuple[Kind, ...] = ("sum", "dot", "moments")


class Accumulator:
    """An exact sum. However its data is chunked, ordered, merged or pickled, results are the same.

    The kind "sum" gives `sum` and `mean`; "moments" also gives `norm`, `var` and `std`; and "dot"
    takes pairs of arrays and gives `dot`. Each result is rounded once, to the type asked for.
    Threads may share one.
    """

    def __init__(self, kind: Kind = "sum") -> None:
        if kind not in _KINDS:
            raise ValueError(f'the kind must be "sum", "dot" or "moments", not {kind!r}')
        self._handle = _core.accumulator_new(_KINDS.index(kind))
        self._lock = threading.Lock()

    @property
    def kind(self) -> Kind:
        """What it keeps."""
        with self._lock:
            return _KINDS[_core.accumulator_describe(self._handle)[0]]

    @property
    def count(self) -> int:
        """How many elements, or pairs, it holds."""
        with self._lock:
            return _core.accumulator_describe(self._handle)[1]

    def add(self, a: ArrayLike, b: ArrayLike | None = None) -> "Accumulator":
        """Adds all of `a`, or for a "dot" its products with `b`. Returns self."""
        if b is None:
            array = floats("Accumulator", a)
            x, y = array if array.ndim == 1 else array.ravel("K"), None
        else:
            x, y = common_floats("Accumulator", a, b)
            if x.shape != y.shape:
                raise ValueError(f"add: the shapes {x.shape} and {y.shape} differ")
            x, y = x.reshape(-1), y.reshape(-1)
        with self._lock:
            _core.accumulator_add(self._handle, x, y)
        return self

    def merge(self, other: "Accumulator") -> "Accumulator":
        """Adds all that another of the same kind holds. Returns self."""
        if not isinstance(other, Accumulator):
            raise TypeError(f"merge takes an Accumulator, not {type(other).__name__}; use add")
        copy = Accumulator.from_bytes(other.to_bytes())  # so that no thread holds two locks
        with self._lock:
            _core.accumulator_merge(self._handle, copy._handle)
        return self

    def _result(self, name: str, operation: int, dtype: DTypeLike, ddof: float = 0) -> Any:
        result = np.empty((), float_type(name, dtype))
        with self._lock:
            _core.accumulator_result(self._handle, operation, ddof, result)
        return result[()]

    def sum(self, dtype: DTypeLike = np.float64) -> Any:
        """The sum."""
        return self._result("sum", _core.SUM, dtype)

    def mean(self, dtype: DTypeLike = np.float64) -> Any:
        """The mean."""
        return self._result("mean", _core.MEAN, dtype)

    def dot(self, dtype: DTypeLike = np.float64) -> Any:
        """The sum of the products."""
        return self._result("dot", _core.DOT, dtype)

    def norm(self, dtype: DTypeLike = np.float64) -> Any:
        """The 2-norm."""
        return self._result("norm", _core.NORM, dtype)

    def var(self, dtype: DTypeLike = np.float64, *, ddof: float = 0) -> Any:
        """The variance, with the divisor n - ddof."""
        return self._result("var", _core.VARIANCE, dtype, ddof)

    def std(self, dtype: DTypeLike = np.float64, *, ddof: float = 0) -> Any:
        """The square root of the variance."""
        return self._result("std", _core.STD, dtype, ddof)

    def to_bytes(self) -> bytes:
        """The versioned saved form, which C's sb_accumulator_load reads too."""
        with self._lock:
            return _core.accumulator_save(self._handle)

    @classmethod
    def from_bytes(cls, saved: bytes) -> "Accumulator":
        """Reads a saved form. Raises ValueError if it is truncated or corrupt."""
        accumulator = cls()
        _core.accumulator_load(accumulator._handle, saved)
        return accumulator

    def __reduce__(self) -> tuple[Callable[[bytes], "Accumulator"], tuple[bytes]]:
        return type(self).from_bytes, (self.to_bytes(),)

    def __repr__(self) -> str:
        return f"<samebits.Accumulator {self.kind!r} of {self.count} elements>"


Accumulator.__module__ = "samebits"  # pickles name the public place
