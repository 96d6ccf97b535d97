"""Fourier transforms with the signatures of `numpy.fft`, and the same bits in any batch or layout.

float32 and complex64 are transformed in single precision. Several axes go one at a time, in NumPy's
order, each with its own share of the scale.
"""

import warnings
from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, delivered
from ._fourier import along_axis

__all__ = [
    "fft",
    "fft2",
    "fftn",
    "ifft",
    "ifft2",
    "ifftn",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftn",
]

_Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None
_Ints: TypeAlias = Sequence[int] | None
_Out: TypeAlias = Array | None


def _usual_length(a: Array, axis: int, to_reals: bool) -> int:
    size: int = a.shape[axis]
    return 2 * (size - 1) if to_reals else size


def _one_axis(
    a: ArrayLike, n: int | None, axis: int, norm: _Norm, out: _Out, real: bool, forward: bool
) -> Array:
    x = np.asarray(a)
    length = _usual_length(x, axis, real and not forward) if n is None else n
    return along_axis(x, length, axis, real, forward, norm, out)


def _lengths(a: Array, s: _Ints, axes: _Ints, to_reals: bool) -> list[tuple[int, int]]:
    """Each length with its axis."""
    if s is not None and (axes is None or None in list(s)):
        message = "`s` without `axes`, or with None in it, is deprecated since NumPy 2.0"
        warnings.warn(message, DeprecationWarning, stacklevel=4)
    if axes is None:
        axes = range(-(a.ndim if s is None else len(s)), 0)
    if s is not None and len(s) != len(axes):
        raise ValueError("Shape and axes have different lengths.")
    steps = []
    for i, axis in enumerate(axes):
        n = None if s is None else s[i]
        if n is None or n == -1:
            n = _usual_length(a, axis, n is None and to_reals and i == len(axes) - 1)
        steps.append((n, axis))
    return steps


def _many_axes(
    a: ArrayLike, s: _Ints, axes: _Ints, norm: _Norm, out: _Out, real: bool, forward: bool
) -> Array:
    x = np.asarray(a)
    to_reals = real and not forward
    steps = _lengths(x, s, axes, to_reals)
    if not steps:
        if real:
            raise IndexError("a real transform needs an axis")
        return x if out is None else np.asanyarray(delivered(x, out))
    last = len(steps) - 1
    for i, (n, axis) in enumerate(steps if to_reals else reversed(steps)):
        is_real = real and i == (last if to_reals else 0)
        into = x if i > 0 and not is_real and x.shape[axis] == n else None
        if i == last and out is not None:
            into = out
        x = along_axis(x, n, axis, is_real, forward, norm, into)
    return x


def fft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: _Norm = None, out: _Out = None
) -> Array:
    """The transform along one axis, cut or padded with zeros to `n` points."""
    return _one_axis(a, n, axis, norm, out, real=False, forward=True)


def ifft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: _Norm = None, out: _Out = None
) -> Array:
    """The inverse of `fft`."""
    return _one_axis(a, n, axis, norm, out, real=False, forward=False)


def rfft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: _Norm = None, out: _Out = None
) -> Array:
    """The first n // 2 + 1 terms of the transform of real numbers."""
    return _one_axis(a, n, axis, norm, out, real=True, forward=True)


def irfft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: _Norm = None, out: _Out = None
) -> Array:
    """The inverse of `rfft`, with `n` points; by default an even number."""
    return _one_axis(a, n, axis, norm, out, real=True, forward=False)


def fftn(
    a: ArrayLike, s: _Ints = None, axes: _Ints = None, norm: _Norm = None, out: _Out = None
) -> Array:
    """`fft` along each of the axes, from the last to the first."""
    return _many_axes(a, s, axes, norm, out, real=False, forward=True)


def ifftn(
    a: ArrayLike, s: _Ints = None, axes: _Ints = None, norm: _Norm = None, out: _Out = None
) -> Array:
    """The inverse of `fftn`."""
    return _many_axes(a, s, axes, norm, out, real=False, forward=False)


def rfftn(
    a: ArrayLike, s: _Ints = None, axes: _Ints = None, norm: _Norm = None, out: _Out = None
) -> Array:
    """`rfft` along the last of the axes, and then `fftn` along the others."""
    return _many_axes(a, s, axes, norm, out, real=True, forward=True)


def irfftn(
    a: ArrayLike, s: _Ints = None, axes: _Ints = None, norm: _Norm = None, out: _Out = None
) -> Array:
    """`ifft` along the axes from the first on, but `irfft` along the last."""
    return _many_axes(a, s, axes, norm, out, real=True, forward=False)


def fft2(
    a: ArrayLike, s: _Ints = None, axes: _Ints = (-2, -1), norm: _Norm = None, out: _Out = None
) -> Array:
    """`fftn`, by default along the last two axes."""
    return _many_axes(a, s, axes, norm, out, real=False, forward=True)


def ifft2(
    a: ArrayLike, s: _Ints = None, axes: _Ints = (-2, -1), norm: _Norm = None, out: _Out = None
) -> Array:
    """`ifftn`, by default along the last two axes."""
    return _many_axes(a, s, axes, norm, out, real=False, forward=False)


def rfft2(
    a: ArrayLike, s: _Ints = None, axes: _Ints = (-2, -1), norm: _Norm = None, out: _Out = None
) -> Array:
    """`rfftn`, by default along the last two axes."""
    return _many_axes(a, s, axes, norm, out, real=True, forward=True)


def irfft2(
    a: ArrayLike, s: _Ints = None, axes: _Ints = (-2, -1), norm: _Norm = None, out: _Out = None
) -> Array:
    """`irfftn`, by default along the last two axes."""
    return _many_axes(a, s, axes, norm, out, real=True, forward=False)
