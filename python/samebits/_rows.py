"""Softmax and the norms. These are recipes: a row's bits depend on that row's values alone."""

from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import UP_TO_FLOAT32, Array, Axes, astype, axes_of, delivered, floats, reduced_shape


def _axes_last(array: Array, axes: tuple[int, ...]) -> tuple[Array, tuple[int, ...]]:
    """The array as a matrix whose rows run over the axes, and its shape with those axes last."""
    kept = array.ndim - len(axes)
    if axes and axes[0] != kept:
        array = np.moveaxis(array, axes, range(kept, array.ndim))
    return array.reshape(prod(array.shape[:kept]), prod(array.shape[kept:])), array.shape


def _axes_back(rows: Array, shape: tuple[int, ...], axes: tuple[int, ...]) -> Any:
    array = rows.reshape(shape)
    kept = array.ndim - len(axes)
    if axes and axes[0] != kept:
        array = np.moveaxis(array, range(kept, array.ndim), axes)
    return delivered(array)


def _softmax(name: str, x: ArrayLike, axis: Axes) -> Any:
    array = floats(name, x)
    axes = axes_of(array, axis)
    rows, shape = _axes_last(array, axes)
    result = np.empty(rows.shape, rows.dtype)
    _core.softmax(rows, result, name == "log_softmax")
    return _axes_back(result, shape, axes)


def softmax(x: ArrayLike, axis: Axes = None) -> Any:
    """exp(x - max) / its sum. As in SciPy, over the whole array unless an axis is given.

    Entries of -inf give 0 and change no other. A row with NaN or +inf, or only -inf, gives NaN.
    """
    return _softmax("softmax", x, axis)


def log_softmax(x: ArrayLike, axis: Axes = None) -> Any:
    """The logarithm of `softmax`, without its underflow."""
    return _softmax("log_softmax", x, axis)


def logsumexp(a: ArrayLike, axis: Axes = None, *, keepdims: bool = False) -> Any:
    """log(sum(exp(a))), without overflow. -inf for no elements."""
    array = floats("logsumexp", a)
    axes = axes_of(array, axis)
    rows, _ = _axes_last(array, axes)
    result = np.empty(rows.shape[0], rows.dtype)
    _core.logsumexp(rows, result)
    return delivered(result.reshape(reduced_shape(array.shape, axes, keepdims)))


def _parameter(
    function: str, name: str, value: ArrayLike | None, shape: tuple[int, ...]
) -> Array | None:
    if value is None:
        return None
    array = floats(function, value, UP_TO_FLOAT32)
    if array.shape != shape:
        raise ValueError(
            f"{function}: {name} has the shape {array.shape}, but the normalised axes have {shape}"
        )
    return astype(array, np.float32, copy=False).ravel()


def _normalize(
    name: str,
    x: ArrayLike,
    weight: ArrayLike | None,
    bias: ArrayLike | None,
    eps: float,
    axis: Axes,
) -> Any:
    array = floats(name, x, UP_TO_FLOAT32)
    axes = axes_of(array, axis)
    rows, shape = _axes_last(array, axes)
    normalised = shape[len(shape) - len(axes) :]
    scale = _parameter(name, "weight", weight, normalised)
    shift = _parameter(name, "bias", bias, normalised)
    result = np.empty(rows.shape, rows.dtype)
    _core.normalize(rows, result, name == "layer_norm", scale, shift, eps, None, None)
    return _axes_back(result, shape, axes)


def layer_norm(
    x: ArrayLike,
    weight: ArrayLike | None = None,
    bias: ArrayLike | None = None,
    *,
    eps: float = 1e-5,
    axis: Axes = -1,
) -> Any:
    """(x - mean) / sqrt(variance + eps) * weight + bias over the axes, in the type of x.

    `weight` and `bias` have the shape of those axes. There is no float64 form.
    """
    return _normalize("layer_norm", x, weight, bias, eps, axis)


def rms_norm(
    x: ArrayLike, weight: ArrayLike | None = None, *, eps: float = 1e-5, axis: Axes = -1
) -> Any:
    """x / sqrt(mean(x**2) + eps) * weight over the axes, in the type of x. No float64 form."""
    return _normalize("rms_norm", x, weight, None, eps, axis)
