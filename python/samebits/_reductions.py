"""Reductions. Each is correctly rounded, so not even the order of the elements matters."""

import warnings
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._arrays import (
    Array,
    Axes,
    array_of,
    astype,
    axes_of,
    check_out,
    delivered,
    floats,
    is_integer,
    number_type,
    numbers,
    reduced_shape,
)
from ._lines import as_lines, parts_of, reduced

_TAKE_COMPLEX = _core.SUM, _core.MEAN, _core.CUMSUM


def _whole_sums(name: str, add: Callable[..., Any], array: Array, dtype: Any) -> Array:
    """NumPy's sums of integers, which are exact unless they wrap around."""
    sums = np.asarray(add(array, dtype=dtype))
    if sums.dtype.kind != "b" and sums.size:
        rough = add(array, dtype=np.float64)
        if np.max(np.abs(rough - sums)) > 2.0 ** (8 * sums.itemsize - 1):
            raise OverflowError(f"{name}: a sum does not fit in {sums.dtype}; pass dtype=float")
    return sums


def _halves(array: Array) -> Array:
    """Integers as float64 with one more axis, along which they sum to the integers exactly."""
    low = array & array.dtype.type(2**32 - 1)
    return np.stack([array - low, low], axis=-1).astype(np.float64)


def exactly(
    name: str,
    operation: int,
    array: Array,
    axes: tuple[int, ...],
    dtype: DTypeLike | None,
    ddof: float = 0,
    where: ArrayLike = True,
    skip_nan: bool = False,
) -> Array:
    """`_lines.reduced`, for an array of any kind of number and a result that is no integer."""
    mask = None if where is True else np.asarray(where)
    if mask is not None:
        if mask.dtype != np.bool_:
            raise TypeError(f"{name}: where must hold booleans, not {mask.dtype}")
        mask = np.broadcast_to(mask, array.shape)
    result_type = None if dtype is None else number_type(name, dtype)
    if operation == _core.SUM and is_integer(array.dtype) and array.itemsize == 8:
        mask = None if mask is None else mask[..., None]
        halves, both = _halves(array), (*axes, array.ndim)
        return exactly(name, operation, halves, both, dtype, 0, True if mask is None else mask)[
            ..., 0
        ]

    x = (numbers if operation in _TAKE_COMPLEX else floats)(name, array)
    result_type = x.dtype if result_type is None else result_type
    if x.dtype.kind != "c" and result_type.kind == "c":
        real = exactly(name, operation, x, axes, np.finfo(result_type).dtype, ddof, where, skip_nan)
        return real.astype(result_type)
    if x.dtype.kind == "c" and result_type.kind != "c":
        raise TypeError(
            f"{name}: the result for {x.dtype} is complex, and does not fit {result_type}"
        )
    if skip_nan and x.dtype.kind == "c":
        mask, skip_nan = ~np.isnan(x) & (True if mask is None else mask), False
    return reduced(operation, x, axes, result_type, ddof, mask, skip_nan)


def _reduce(
    name: str,
    operation: int,
    a: ArrayLike,
    axis: Axes,
    dtype: DTypeLike | None,
    out: Array | None,
    keepdims: bool,
    ddof: float = 0,
    where: ArrayLike = True,
) -> Any:
    skip_nan = name.startswith("nan")
    if dtype is None and out is None and where is True and not skip_nan:
        result = _core.reduce_plain(operation, a, axis, keepdims, ddof)
        if result is not None:
            return result

    array = array_of(name, a)
    axes = axes_of(array, axis)
    dtype = check_out(out).dtype if dtype is None and out is not None else dtype
    if (
        operation == _core.SUM
        and is_integer(array.dtype)
        and (dtype is None or is_integer(np.dtype(dtype)))
    ):
        result = _whole_sums(
            name, lambda x, dtype: x.sum(axes, dtype, keepdims=True, where=where), array, dtype
        )
    else:
        result = exactly(name, operation, array, axes, dtype, ddof, where, skip_nan)
    return delivered(result if keepdims else result.squeeze(axes), out)


def sum(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Any:
    """The exact sum, rounded once to `dtype` or else the input's type. A zero sum is +0.

    Integers give NumPy's integer type, or OverflowError.
    """
    return _reduce("sum", _core.SUM, a, axis, dtype, out, keepdims, 0, where)


def mean(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Any:
    """The exact mean, rounded once. NaN for no elements."""
    return _reduce("mean", _core.MEAN, a, axis, dtype, out, keepdims, 0, where)


def var(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Any:
    """The exact variance, with the divisor n - ddof, rounded once."""
    return _reduce("var", _core.VARIANCE, a, axis, dtype, out, keepdims, ddof, where)


def std(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Any:
    """The square root of the exact variance, rounded once."""
    return _reduce("std", _core.STD, a, axis, dtype, out, keepdims, ddof, where)


def nansum(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Any:
    """`sum` of the elements that are not NaN."""
    return _reduce("nansum", _core.SUM, a, axis, dtype, out, keepdims, 0, where)


def nanmean(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Any:
    """`mean` of the elements that are not NaN."""
    return _reduce("nanmean", _core.MEAN, a, axis, dtype, out, keepdims, 0, where)


def nanvar(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Any:
    """`var` of the elements that are not NaN."""
    return _reduce("nanvar", _core.VARIANCE, a, axis, dtype, out, keepdims, ddof, where)


def nanstd(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Any:
    """`std` of the elements that are not NaN."""
    return _reduce("nanstd", _core.STD, a, axis, dtype, out, keepdims, ddof, where)


def norm(
    a: ArrayLike,
    *,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    keepdims: bool = False,
    where: ArrayLike = True,
) -> Any:
    """The 2-norm, or Frobenius norm over several axes, rounded once, without overflow."""
    if type(a) is np.ndarray and a.dtype.kind == "c":
        axis, parts = (*axes_of(a, axis), a.ndim), parts_of(numbers("norm", a))
        where = where if where is True else np.asarray(where)[..., None]
        result = _reduce("norm", _core.NORM, parts, axis, dtype, None, keepdims, 0, where)
        return result[..., 0] if keepdims else result
    return _reduce("norm", _core.NORM, a, axis, dtype, None, keepdims, 0, where)


def _extreme(
    name: str, operation: int, a: ArrayLike, axis: Axes, keepdims: bool, where: ArrayLike
) -> Any:
    result = _core.reduce_plain(operation, a, axis, keepdims, 0) if where is True else None
    if result is not None:
        return result
    array = array_of(name, a)
    if where is not True:
        mask = np.broadcast_to(where, array.shape)
        if not mask.any(axes_of(array, axis)).all():
            raise ValueError(f"{name}: where leaves a line with no elements")
        ends = (array.min(), array.max()) if is_integer(array.dtype) else (-np.inf, np.inf)
        array = np.where(mask, array, array.dtype.type(ends[name == "min"]))
    if is_integer(array.dtype):
        return getattr(array, name)(axis, keepdims=keepdims)
    return _reduce(name, operation, array, axis, None, None, keepdims)


def min(a: ArrayLike, axis: Axes = None, *, keepdims: bool = False, where: ArrayLike = True) -> Any:
    """The least element. A NaN wins, and -0 is less than +0."""
    return _extreme("min", _core.MIN, a, axis, keepdims, where)


def max(a: ArrayLike, axis: Axes = None, *, keepdims: bool = False, where: ArrayLike = True) -> Any:
    """The greatest element. A NaN wins, and +0 is greater than -0."""
    return _extreme("max", _core.MAX, a, axis, keepdims, where)


def _find(name: str, operation: int, a: ArrayLike, axis: int | None, keepdims: bool) -> Any:
    array = array_of(name, a)
    if is_integer(array.dtype):
        return getattr(array, name)(axis, keepdims=keepdims)
    axes = axes_of(array, axis)
    lines = as_lines(floats(name, array), axes)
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
    if dtype is None and out is None:
        result: Array | None = _core.reduce_plain(_core.CUMSUM, a, axis, False, 0)
        if result is not None:
            return result
    if hasattr(a, "__dask_graph__"):
        warnings.warn(
            "cumsum loads a Dask array whole; samebits.dask.cumsum does not", stacklevel=2
        )
    array = array_of("cumsum", a)
    if axis is None or array.ndim == 0:
        array = array.reshape(-1)
    along = normalize_axis_index(axis or 0, array.ndim)
    dtype = check_out(out).dtype if dtype is None and out is not None else dtype
    if is_integer(array.dtype) and (dtype is None or is_integer(np.dtype(dtype))):
        return delivered(
            _whole_sums("cumsum", lambda x, dtype: x.cumsum(along, dtype), array, dtype), out
        )
    return delivered(exactly("cumsum", _core.CUMSUM, array, (along,), dtype), out)


def bincount(x: ArrayLike, /, weights: ArrayLike | None = None, minlength: int = 0) -> Array:
    """`numpy.bincount`. The weights of each bin are summed exactly, and rounded once to float64."""
    counts = np.bincount(cast(Any, x), minlength=minlength)
    if weights is None:
        return counts
    groups = np.ascontiguousarray(x, np.int64)
    values = np.ascontiguousarray(astype(weights, np.float64, copy=False))
    if values.shape != groups.shape:
        raise ValueError(
            f"bincount: the weights have the shape {values.shape}, but x has {groups.shape}"
        )
    sums = np.empty(counts.shape)
    _core.group_sums(groups, values, sums)
    return sums
