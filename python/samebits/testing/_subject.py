"""The function under test, its inputs, and the layouts in which they are handed to it."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from .._arrays import Array
from .._random import Stream
from ._bits import bits_of, encode

Framework: TypeAlias = Literal["numpy", "torch"]
Layout: TypeAlias = Callable[[Array], Array]  # copies an array to a new place in memory

_ALIGNMENT = 64
_SPECIAL = [0.0, -0.0, 1.0, -1.0, math.inf, -math.inf, math.nan, 1e-6, 1e-40, -1e-310, 100, -100]


def default_values(stream: Stream, count: int, shape: tuple[int, ...], name: str) -> Array:
    """Rows are normal. Single numbers are a mix of ordinary, small, large and special ones."""
    if shape:
        return encode(stream.normal((count, *shape)), name)
    exponents = stream.integers(count, -12, 8)
    scales = np.choose(stream.integers(count, 0, 4), [10.0, 10.0, 1.0, np.ldexp(1.0, exponents)])
    values = stream.uniform(count, -1, 1) * scales
    values[stream.permutation(count)[: len(_SPECIAL)]] = _SPECIAL
    return encode(values, name)


def contiguous(array: Array, offset: int = 0) -> Array:
    """A copy that starts `offset` elements past a 64-byte boundary."""
    memory = np.zeros(array.size + offset + _ALIGNMENT, array.dtype)
    start = -memory.ctypes.data % _ALIGNMENT // array.itemsize + offset
    copy = memory[start : start + array.size].reshape(array.shape)
    copy[...] = array
    return copy


def strided(array: Array, step: int) -> Array:
    """A copy with this step along its last axis."""
    return contiguous(np.repeat(array, abs(step), -1)[..., :: 1 if step > 0 else -1])[..., ::step]


def padded(array: Array) -> Array:
    """A copy with a gap after each row."""
    return contiguous(np.concatenate([array, array[..., :1]], -1))[..., :-1]


def transposed(array: Array) -> Array:
    """A copy in Fortran order."""
    return contiguous(array.T).T


@dataclass
class Subject:
    """A function from `items` (operand, item, ...) of bit patterns to the bits of its results."""

    function: Callable[..., Any]
    framework: Framework
    input_type: str
    output_type: str = ""  # known after the first call

    def __call__(self, items: Array, layout: Layout = contiguous) -> Array:
        with np.errstate(all="ignore"):
            result = self.function(*(self._native(layout(operand)) for operand in items))
        bits, name = bits_of(result)
        if self.output_type not in ("", name):
            raise TypeError(f"the function returned {self.output_type}, and then {name}")
        self.output_type = name
        return bits

    def _native(self, bits: Array) -> Any:
        if self.framework == "numpy":
            return bits.view(self.input_type)
        import torch

        return torch.from_numpy(bits.view(f"i{bits.itemsize}")).view(
            getattr(torch, self.input_type)
        )


def detect_framework(function: Callable[..., Any], name: str, items: Array) -> Framework:
    """PyTorch, if it is loaded and the function does not take NumPy's arrays."""
    if "torch" not in sys.modules:
        return "numpy"
    try:
        Subject(function, "numpy", name)(items)
    except Exception as numpy_error:
        try:
            Subject(function, "torch", name)(items)
        except Exception as torch_error:
            raise torch_error from numpy_error
        return "torch"
    return "numpy"
