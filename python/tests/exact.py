"""What the tests share: exact arithmetic on fractions, layouts of one array, and bit comparison."""

from fractions import Fraction
from math import isqrt

import ml_dtypes
import numpy as np

BFLOAT16 = np.dtype(ml_dtypes.bfloat16)
TYPES = {"f16": np.dtype("f2"), "bf16": BFLOAT16, "f32": np.dtype("f4"), "f64": np.dtype("f8")}


def bits(array):
    array = np.asarray(array)
    return array.view(f"u{array.itemsize}")


def assert_same_bits(got, expected):
    got, expected = np.asarray(got), np.asarray(expected)
    assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
    np.testing.assert_array_equal(bits(got), bits(expected))


def rounded(value, dtype):
    """A fraction within the type's range, rounded once to nearest even."""
    info = ml_dtypes.finfo(dtype)
    exponent = value.numerator.bit_length() - value.denominator.bit_length()
    if abs(value) < Fraction(2) ** exponent:
        exponent -= 1
    step = Fraction(2) ** (max(exponent, info.minexp) - info.nmant)
    size = float(round(abs(value) / step) * step)
    return np.dtype(dtype).type(-size if value < 0 else size)


def fractions(array):
    return [Fraction(float(x)) for x in np.asarray(array).ravel()]


def root(value):
    """The square root if it has few bits, and else a fraction that rounds as the root does."""
    scaled = value * 4**1200
    whole = isqrt(scaled.numerator // scaled.denominator)
    return (whole + (0 if whole * whole == scaled else Fraction(1, 2))) / Fraction(2**1200)


def variance(x, ddof=0):
    mean = sum(x) / len(x)
    return sum((value - mean) ** 2 for value in x) / (len(x) - ddof)


MODELS = {
    "sum": sum,
    "mean": lambda x: sum(x) / len(x),
    "var": variance,
    "std": lambda x: root(variance(x)),
    "norm": lambda x: root(sum(value * value for value in x)),
    "min": min,
    "max": max,
}


def by_lines(model, array, axis, mask=True):
    """The model's result for each line, on the elements that the mask keeps, rounded once."""
    axes = range(array.ndim) if axis is None else np.atleast_1d(axis).astype(int) % array.ndim
    order = [a for a in range(array.ndim) if a not in axes] + list(axes)
    x, kept = array.transpose(order), np.broadcast_to(mask, array.shape).transpose(order)
    result = np.empty(x.shape[: x.ndim - len(axes)], array.dtype)
    for index in np.ndindex(result.shape):
        line = np.asarray(x[index])[np.asarray(kept[index])]
        result[index] = rounded(model(fractions(line)), array.dtype)
    return result


def sample(shape, dtype, seed=0):
    """Values of mixed sizes and signs, so that the order of a sum matters."""
    generator = np.random.default_rng(seed)
    sizes = 2.0 ** generator.integers(-6, 3, shape)
    return np.asarray(generator.standard_normal(shape) * sizes).astype(dtype)


def _unaligned(array):
    raw = np.empty(array.nbytes + 1, np.uint8)
    copy = raw[1:].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


def _sliced(array):
    holder = np.full([3 * size + 1 for size in array.shape], np.nan, array.dtype)
    view = holder[(*(slice(1, None, 3) for _ in array.shape), ...)]
    view[...] = array
    return view


def _swapped(array):
    return array if array.dtype == BFLOAT16 else array.astype(array.dtype.newbyteorder())


LAYOUTS = {
    "c": lambda array: array.copy(),
    "fortran": lambda array: array.copy("F"),
    "sliced": _sliced,
    "reversed": lambda array: np.flip(np.flip(array).copy()),
    "unaligned": _unaligned,
    "byte-swapped": _swapped,
}
