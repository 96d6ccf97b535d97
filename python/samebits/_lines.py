"""Brings an array of any layout to the C library's reductions, without copying it."""

from math import prod
from typing import Any

import numpy as np

from . import _core
from ._arrays import Array, joins


def as_lines(array: Array, axes: tuple[int, ...]) -> Array:
    """The array as (outer, n, inner), with the axes in the middle; a view if its strides allow."""
    first = axes[0] if axes else array.ndim
    end = first + len(axes)
    if axes and axes[-1] != end - 1:
        array = np.moveaxis(array, axes, range(first, end))
    shape = array.shape
    return array.reshape(prod(shape[:first]), prod(shape[first:end]), prod(shape[end:]))


def parts_of(array: Array) -> Array:
    """A view of a complex array with one more axis, for the real and the imaginary part."""
    return array[..., None].view(array.real.dtype)


def _is_lines(array: Array, axes: tuple[int, ...]) -> bool:
    first, end = (axes[0], axes[-1] + 1) if axes else (array.ndim, array.ndim)
    groups = (0, first), (first, end), (end, array.ndim)
    return end - first == len(axes) and all(joins(array, *group) for group in groups)


def reduced(
    operation: int,
    array: Array,
    axes: tuple[int, ...],
    dtype: np.dtype[Any],
    ddof: float = 0,
    mask: Array | None = None,
    skip_nan: bool = False,
) -> Array:
    """The results, with a length of 1 in the axes unless they are running sums, and laid out like
    the array. A complex array is reduced part by part. The mask has the array's shape."""
    order = sorted(range(array.ndim), key=lambda axis: -abs(array.strides[axis]))
    x, mask = array.transpose(order), None if mask is None else mask.transpose(order)
    axes = tuple(sorted(map(order.index, axes)))
    scans = operation == _core.CUMSUM
    result = np.empty([1 if a in axes and not scans else n for a, n in enumerate(x.shape)], dtype)
    y = result
    if x.dtype.kind == "c":
        x, y = parts_of(x), parts_of(y)
        mask = None if mask is None else np.broadcast_to(mask[..., None], x.shape)

    gathers = mask is not None or skip_nan or (operation <= _core.STD and not _is_lines(x, axes))
    if gathers:
        kept = [axis for axis in range(x.ndim) if axis not in axes]
        x, mask = x.transpose(*kept, *axes), None if mask is None else mask.transpose(*kept, *axes)
        if not axes:
            x, mask = x[..., None], None if mask is None else mask[..., None]
        _core.reduce_gathered(operation, x, len(kept), mask, skip_nan, y.reshape(-1), ddof)
    else:
        lines = as_lines(x, axes)
        shape = lines.shape if scans else (lines.shape[0], 1, lines.shape[2])
        _core.reduce(operation, lines, None, y.reshape(shape), ddof)
    return result.transpose([order.index(axis) for axis in range(array.ndim)])
