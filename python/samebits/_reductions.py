"""Reductions. Each is correctly rounded, so not even the order of the elements matters."""

from math import prod
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._arrays import Array, Axes, axes_of, delivered, float_type, floats, reduced_shape


def as_lines(array: Array, axes: tuple[int, ...]) -> Array:
    """The array as (outer, n, inner), with the axes in the middle; a view if its strides allow."""
    first = axes[0] if axes else array.ndim
    end = first + len(axes)
    if axes and axes[-1] != end - 1:
        array = np.moveaxis(array, axes, range(first, end))
    shape = array.shape
    return array.reshape(prod(shape[:first]), prod(shape[first:end]), prod(shape[end:]))


def _result_type(name: str, array: Array, dtype: DTypeLike | None, out: Array | None) -> Any:
    if dtype is None:
        return array.dtype if out is None else float_type(name, out.dtype)
    return float_type(name, dtype)


def _reduce(
    name: str,
    operation: int,
    a: ArrayLike,
    axis: Axes,
    dtype: DTypeLike | None,
    out: Array | None,
    keepdims: bool,
    ddof: float = 0,
) -> Any:
    if axis is None and dtype is None and out is None and not keepdims:
        scalar = _core.reduce_all(operation, a, ddof)
        if scalar is not None:
            return scalar

    array = floats(name, a)
    dtype = _result_type(name, array, dtype, out)
    if axis is None:
        result = np.empty((1, 1, 1), dtype)
        line = array if array.ndim == 1 else array.ravel("K")
        _core.reduce(operation, line[None, :, None], None, result, ddof)
        return delivered(result.reshape((1,) * array.ndim if keepdims else ()), out)

    axes = axes_of(array, axis)
    shape = reduced_shape(array.shape, axes, keepdims)
    fortran = array.ndim > 2 and array.flags.fnc  # its transpose reshapes without a copy
    if fortran:
        array, axes = array.T, tuple(array.ndim - 1 - axis for axis in reversed(axes))
    lines = as_lines(array, axes)
    result = np.empty((lines.shape[0], 1, lines.shape[2]), dtype)
    _core.reduce(operation, lines, None, result, ddof)
    return delivered(result.reshape(shape[::-1]).T if fortran else result.reshape(shape), out)


def sum(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
) -> Any:
    """The exact sum, rounded once to `dtype` or else the input's type. A zero sum is +0."""
    return _reduce("sum", _core.SUM, a, axis, dtype, out, keepdims)


def mean(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
) -> Any:
    """The exact mean, rounded once. NaN for no elements."""
    return _reduce("mean", _core.MEAN, a, axis, dtype, out, keepdims)


def var(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
) -> Any:
    """The exact variance, with the divisor n - ddof, rounded once."""
    return _reduce("var", _core.VARIANCE, a, axis, dtype, out, keepdims, ddof)


def std(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
) -> Any:
    """The square root of the exact variance, rounded once."""
    return _reduce("std", _core.STD, a, axis, dtype, out, keepdims, ddof)


def norm(
    a: ArrayLike, *, axis: Axes = None, dtype: DTypeLike | None = None, keepdims: bool = False
) -> Any:
    """The 2-norm, or Frobenius norm over several axes, rounded once, without overflow."""
    return _reduce("norm", _core.NORM, a, axis, dtype, None, keepdims)


def min(a: ArrayLike, axis: Axes = None, *, keepdims: bool = False) -> Any:
    """The least element. A NaN wins, and -0 is less than +0."""
    return _reduce("min", _core.MIN, a, axis, None, None, keepdims)


def max(a: ArrayLike, axis: Axes = None, *, keepdims: bool = False) -> Any:
    """The greatest element. A NaN wins, and +0 is greater than -0."""
    return _reduce("max", _core.MAX, a, axis, None, None, keepdims)


def _find(name: str, operation: int, a: ArrayLike, axis: int | None, keepdims: bool) -> Any:
    array = floats(name, a)
    axes = axes_of(array, axis)
    lines = as_lines(array, axes)
    result = np.empty((lines.shape[0], 1, lines.shape[2]), np.int64)
    _core.reduce(operation, lines, None, result, 0)
    return delivered(result.reshape(reduced_shape(array.shape, axes, keepdims)))


def argmin(a: ArrayLike, axis: int | None = None, *, keepdims: bool = False) -> Any:
    """The first index of `min`."""
    return _find("argmin", _core.ARGMIN, a, axis, keepdims)


def argmax(a: ArrayLike, axis: int | None = None, *, keepdims: bool = False) -> Any:
    """The first index of `max`."""
    return _find("argmax", _core.ARGMAX, a, axis, keepdims)


def cumsum(
    a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None, out: Array | None = None
) -> Array:
    """The running sums, each one exact and rounded once. With no axis, of the flattened array."""
    array = floats("cumsum", a)
    if axis is None or array.ndim == 0:
        array = array.reshape(-1)
    lines = as_lines(array, (normalize_axis_index(axis or 0, array.ndim),))
    result = np.empty(lines.shape, _result_type("cumsum", array, dtype, out))
    _core.reduce(_core.CUMSUM, lines, None, result, 0)
    return delivered(result.reshape(array.shape), out)
