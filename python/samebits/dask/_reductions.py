"""The reductions. `split_every` is how many partial sums a task merges; it changes no result."""

import math
from functools import partial
from typing import Any, TypeAlias

import dask
import dask.array as da
import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike, DTypeLike

from .. import _core
from .._arrays import (
    Array,
    Axes,
    axes_of,
    common_floats,
    float_type,
    floats,
    is_integer,
    reduced_shape,
)
from .._lines import as_lines
from ._scan import running_sums
from ._tree import Lines, Reduction

Operand: TypeAlias = "da.Array | ArrayLike"


def _lazy(name: str, *values: Any) -> tuple[list[da.Array], np.dtype[Any]]:
    """The values as Dask arrays, and the type that they widen to."""
    if dask.config.get("array.query-planning", None):
        raise NotImplementedError(
            f"samebits.dask.{name} does not work on Dask's expression backend; "
            "leave array.query-planning off"
        )
    samples = [np.empty(0, v.dtype) if isinstance(v, da.Array) else v for v in values]
    widened = common_floats(name, *samples)
    arrays = [
        value
        if isinstance(value, da.Array)
        else da.from_array(array if np.ndim(value) == 0 else np.asarray(value))
        for value, array in zip(values, widened, strict=True)
    ]
    return arrays, widened[0].dtype


def _stays_whole(array: da.Array, dtype: DTypeLike | None) -> bool:
    """Dask's own sums of integers are exact."""
    return is_integer(array.dtype) and (dtype is None or is_integer(np.dtype(dtype)))


def _lines_along(name: str, axes: tuple[int, ...], block: Array) -> Lines:
    array = floats(name, block)
    return as_lines(array, axes), None, reduced_shape(array.shape, axes, keepdims=True)


def _reduce(
    name: str,
    operation: int,
    a: Operand,
    axis: Axes,
    dtype: DTypeLike | None,
    keepdims: bool,
    split_every: int | None,
    ddof: float = 0,
) -> da.Array:
    (array,), own_type = _lazy(name, a)
    if not math.isfinite(ddof):
        raise ValueError(f"{name}: ddof must be finite, not {ddof}")
    axes = axes_of(array, axis)
    if operation == _core.SUM and _stays_whole(array, dtype):
        return array.sum(axes, dtype, keepdims=keepdims, split_every=split_every)
    result_type = own_type if dtype is None else float_type(name, dtype)
    reduction = Reduction(
        operation, partial(_lines_along, name, axes), result_type, ddof, name.startswith("nan")
    )
    return reduction.over([(array, range(array.ndim))], axes, keepdims, split_every)


def sum(
    a: Operand,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    *,
    keepdims: bool = False,
    split_every: int | None = None,
) -> da.Array:
    """`samebits.sum`: the exact sum, rounded once."""
    return _reduce("sum", _core.SUM, a, axis, dtype, keepdims, split_every)


def mean(
    a: Operand,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    *,
    keepdims: bool = False,
    split_every: int | None = None,
) -> da.Array:
    """`samebits.mean`: the exact mean, rounded once."""
    return _reduce("mean", _core.MEAN, a, axis, dtype, keepdims, split_every)


def var(
    a: Operand,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    *,
    ddof: float = 0,
    keepdims: bool = False,
    split_every: int | None = None,
) -> da.Array:
    """`samebits.var`: the exact variance, with the divisor n - ddof, rounded once."""
    return _reduce("var", _core.VARIANCE, a, axis, dtype, keepdims, split_every, ddof)


def std(
    a: Operand,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    *,
    ddof: float = 0,
    keepdims: bool = False,
    split_every: int | None = None,
) -> da.Array:
    """`samebits.std`: the square root of the exact variance, rounded once."""
    return _reduce("std", _core.STD, a, axis, dtype, keepdims, split_every, ddof)


def nansum(
    a: Operand,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    *,
    keepdims: bool = False,
    split_every: int | None = None,
) -> da.Array:
    """`sum` of the elements that are not NaN."""
    return _reduce("nansum", _core.SUM, a, axis, dtype, keepdims, split_every)


def nanmean(
    a: Operand,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    *,
    keepdims: bool = False,
    split_every: int | None = None,
) -> da.Array:
    """`mean` of the elements that are not NaN."""
    return _reduce("nanmean", _core.MEAN, a, axis, dtype, keepdims, split_every)


def nanvar(
    a: Operand,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    *,
    ddof: float = 0,
    keepdims: bool = False,
    split_every: int | None = None,
) -> da.Array:
    """`var` of the elements that are not NaN."""
    return _reduce("nanvar", _core.VARIANCE, a, axis, dtype, keepdims, split_every, ddof)


def nanstd(
    a: Operand,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    *,
    ddof: float = 0,
    keepdims: bool = False,
    split_every: int | None = None,
) -> da.Array:
    """`std` of the elements that are not NaN."""
    return _reduce("nanstd", _core.STD, a, axis, dtype, keepdims, split_every, ddof)


def cumsum(a: Operand, axis: int | None = None, dtype: DTypeLike | None = None) -> da.Array:
    """`samebits.cumsum`: the running sums, each one exact and rounded once."""
    (array,), own_type = _lazy("cumsum", a)
    array = array.ravel() if axis is None or array.ndim == 0 else array
    along = normalize_axis_index(axis or 0, array.ndim)
    if _stays_whole(array, dtype):
        return da.cumsum(array, along, dtype)
    return running_sums(array, along, own_type if dtype is None else float_type("cumsum", dtype))


def norm(
    a: Operand,
    *,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    keepdims: bool = False,
    split_every: int | None = None,
) -> da.Array:
    """`samebits.norm`: the 2-norm, or Frobenius norm over several axes, rounded once."""
    return _reduce("norm", _core.NORM, a, axis, dtype, keepdims, split_every)


def _paired_lines(a: Array, b: Array) -> Lines:
    """Along the last axis of each, broadcast over the others."""
    x, y = np.broadcast_arrays(*common_floats("vecdot", a, b))
    last = (x.ndim - 1,)
    return as_lines(x, last), as_lines(y, last), (*x.shape[:-1], 1)


def _crossed_lines(a: Array, b: Array) -> Lines:
    """Each line along the last axis of a, with each along the first axis of b."""
    x, y = common_floats("dot", a, b)
    m, k, n = math.prod(x.shape[:-1]), x.shape[-1], math.prod(y.shape[1:])
    rows = np.broadcast_to(x.reshape(m, k, 1), (m, k, n))
    return rows, np.broadcast_to(y.reshape(k, n), (m, k, n)), (*x.shape[:-1], 1, *y.shape[1:])


def _check_lengths(name: str, left: float, right: float) -> None:
    if math.isnan(left + right):
        raise ValueError(f"{name}: a length is unknown; call compute_chunk_sizes() first")
    if left != right:
        raise ValueError(f"{name}: the lengths to sum over differ: {left} is not {right}")


def vecdot(a: Operand, b: Operand, *, axis: int = -1, split_every: int | None = None) -> da.Array:
    """`samebits.vecdot`: exact dot products along an axis, broadcast over the others."""
    arrays, dtype = _lazy("vecdot", a, b)
    x, y = (da.moveaxis(array, axis, -1) for array in arrays)
    _check_lengths("vecdot", x.shape[-1], y.shape[-1])
    if is_integer(whole := np.result_type(x.dtype, y.dtype)):
        return (x * y).sum(-1, whole, split_every=split_every)
    ndim = len(np.broadcast_shapes(x.shape, y.shape))
    operands = [(array, range(ndim - array.ndim, ndim)) for array in (x, y)]
    return Reduction(_core.DOT, _paired_lines, dtype).over(
        operands, (ndim - 1,), False, split_every
    )


def dot(a: Operand, b: Operand, *, split_every: int | None = None) -> da.Array:
    """`samebits.dot`: `numpy.dot`, with each sum of products exact and rounded once."""
    (x, y), dtype = _lazy("dot", a, b)
    if x.ndim == 0 or y.ndim == 0:
        return vecdot(x[..., None], y[..., None])
    y = da.moveaxis(y, -min(y.ndim, 2), 0)
    _check_lengths("dot", x.shape[-1], y.shape[0])
    if is_integer(whole := np.result_type(x.dtype, y.dtype)):
        return da.tensordot(x, y, 1).astype(whole)
    inner = x.ndim - 1
    operands = [(x, range(x.ndim)), (y, range(inner, inner + y.ndim))]
    return Reduction(_core.DOT, _crossed_lines, dtype).over(operands, (inner,), False, split_every)
