"""A Fourier transform along one axis, with NumPy's rules for types, lengths, `norm` and `out`."""

import operator
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from . import _core
from ._arrays import ALL_TYPES, Array, astype, check_out, is_integer

# A plan is one to five times as large as a line of complex numbers, so few long ones are kept.
_LONG = 1 << 15
_short_plan = lru_cache(maxsize=32)(_core.fft_plan)
_long_plan = lru_cache(maxsize=4)(_core.fft_plan)

# How many times the forward transform divides by the root of n.
_SCALINGS = {None: 0, "backward": 0, "ortho": 1, "forward": 2}
_SINGLE: list[np.dtype[Any]] = [np.dtype(np.float32), np.dtype(np.complex64)]
_DOUBLE: list[np.dtype[Any]] = [np.dtype(np.float64), np.dtype(np.complex128)]


def takes(dtype: np.dtype[Any]) -> bool:
    """Whether there is a transform for this type."""
    return dtype.char in "fdFD" or is_integer(dtype) or dtype.newbyteorder("=") in ALL_TYPES


def _resized(a: Array, axis: int, length: int, dtype: np.dtype[Any]) -> Array:
    """Cut, or padded with zeros."""
    before = (slice(None),) * axis
    if a.shape[axis] >= length:
        return a[(*before, slice(length))]
    padded = np.zeros((*a.shape[:axis], length, *a.shape[axis + 1 :]), dtype)
    padded[(*before, slice(a.shape[axis]))] = a
    return padded


def along_axis(
    a: Array, n: int, axis: int, is_real: bool, is_forward: bool, norm: Any, out: Any = None
) -> Array:
    """`n` is the length of the signal. With `is_real`, the spectrum has n // 2 + 1 terms."""
    if n < 1:
        raise ValueError(f"Invalid number of FFT data points ({n}) specified.")
    if not isinstance(norm, str | None) or norm not in _SCALINGS:
        raise ValueError(f'Invalid norm value {norm}; should be "backward", "ortho" or "forward".')
    scaling = _SCALINGS[norm] if is_forward else 2 - _SCALINGS[norm]
    n, axis = operator.index(n), normalize_axis_index(axis, a.ndim)
    given = a.dtype
    if not takes(given) or (is_real and is_forward and given.kind == "c"):
        raise TypeError(f"samebits has no {'r' * (is_real and is_forward)}fft for {given}")

    is_double = given.char in "dD" or is_integer(given)
    real_type, complex_type = _DOUBLE if is_double else _SINGLE
    signal = n, real_type if is_real else complex_type
    spectrum = n // 2 + 1 if is_real else n, complex_type
    (x_length, x_type), (y_length, y_type) = (
        (signal, spectrum) if is_forward else (spectrum, signal)
    )
    if out is not None and (check_out(out).ndim != a.ndim or out.shape[axis] != y_length):
        raise ValueError("output array has wrong shape.")
    if a.shape[axis] != x_length:
        a = _resized(a, axis, x_length, x_type)
    if a.dtype != x_type or (out is not None and out is not a and np.may_share_memory(a, out)):
        a = a.astype(x_type)

    plan = (_long_plan if n > _LONG else _short_plan)(n, is_real, is_double)
    if out is not None and _core.fft(plan, not is_forward, scaling, a, out, axis):
        return out  # type: ignore[no-any-return]
    y = np.empty_like(a, y_type, shape=(*a.shape[:axis], y_length, *a.shape[axis + 1 :]))
    if not _core.fft(plan, not is_forward, scaling, a, y, axis):
        _core.fft(plan, not is_forward, scaling, a.copy(), y, axis)
    if out is None:
        return astype(y, given) if y_type.kind == "f" and given.char == "e" else y
    if out.dtype in ALL_TYPES and y_type.kind == "f":
        y = astype(y, out.dtype, copy=False)
    elif out.dtype == np.complex64 and y_type == np.complex128:
        y = astype(np.ascontiguousarray(y).view(real_type), np.float32).view(np.complex64)
    np.copyto(out, y, casting="same_kind")
    return out  # type: ignore[no-any-return]
