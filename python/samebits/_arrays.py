"""From users' arguments to arrays that the extension module takes."""

import operator
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core

Array: TypeAlias = NDArray[Any]
Axes: TypeAlias = int | Sequence[int] | None
Types: TypeAlias = dict[np.dtype[Any], str]

# The C library's name for each type.
ALL_TYPES: Types = {np.dtype(np.float16): "f16"}
try:
    from ml_dtypes import bfloat16
except ImportError:
    pass
else:
    ALL_TYPES[np.dtype(bfloat16)] = "bf16"
UP_TO_FLOAT32: Types = {**ALL_TYPES, np.dtype(np.float32): "f32"}
ALL_TYPES = {**UP_TO_FLOAT32, np.dtype(np.float64): "f64"}


def float_type(function: str, dtype: DTypeLike, types: Types = ALL_TYPES) -> np.dtype[Any]:
    """The type in native byte order. Raises TypeError unless it is one of `types`."""
    found = np.dtype(dtype)
    if not found.isnative:
        found = found.newbyteorder()
    if found not in types:
        names = ", ".join(known.name for known in types)
        raise TypeError(f"samebits has no {function} for {found}; it has {names}")
    return found


def number_type(function: str, dtype: DTypeLike) -> np.dtype[Any]:
    """`float_type`, or else complex64 or complex128."""
    found = np.dtype(dtype)
    return np.dtype(found.char) if found.char in "FD" else float_type(function, found)


def is_integer(dtype: np.dtype[Any]) -> bool:
    """Booleans count too."""
    return dtype.kind in "biu"


def array_of(function: str, value: ArrayLike) -> Array:
    """The value as an array of any type."""
    if type(value) is not np.ndarray and isinstance(value, np.ma.MaskedArray):
        raise TypeError(f"{function} does not take masked arrays; use filled() or compressed()")
    return np.asarray(value)


def floats(function: str, value: ArrayLike, types: Types = ALL_TYPES) -> Array:
    """The value as an aligned, native array of one of `types`; copied only if it is not one.
    Integers become float64, as in NumPy."""
    array = array_of(function, value)
    if array.dtype in types and array.flags.aligned:
        return array
    widens = is_integer(array.dtype) and np.dtype(np.float64) in types
    return array.astype(np.float64 if widens else float_type(function, array.dtype, types))


def numbers(function: str, value: ArrayLike) -> Array:
    """`floats`, or else a complex array."""
    array = array_of(function, value)
    if array.dtype.kind == "c":
        return np.require(array, number_type(function, array.dtype), "A")
    return floats(function, array)


def common_type(function: str, *values: ArrayLike) -> np.dtype[Any]:
    """As NumPy widens them. A Python number takes the others' type, even if that is bfloat16."""
    weak = [v for v in values if type(v) in (int, float, complex)]
    arrays = [array_of(function, v) for v in values if type(v) not in (int, float, complex)]
    dtype = np.result_type(*arrays) if arrays else np.result_type(*weak)
    keeps = dtype in ALL_TYPES and complex not in map(type, weak)
    return dtype if keeps else np.result_type(dtype, *weak)


def common_floats(function: str, *values: ArrayLike, types: Types = ALL_TYPES) -> list[Array]:
    """The values as `floats`, widened to one type."""
    dtype = common_type(function, *values)
    widens = is_integer(dtype) and np.dtype(np.float64) in types
    dtype = float_type(function, np.float64 if widens else dtype, types)
    arrays = (np.float64(v) if type(v) is int else v for v in values)
    return [astype(floats(function, v), dtype, copy=False) for v in arrays]


def joins(array: Array, first: int, end: int) -> bool:
    """Whether the axes from `first` to `end` - 1 reshape into one without a copy."""
    sizes, strides = array.shape[first:end], array.strides[first:end]
    axes = [(size, stride) for size, stride in zip(sizes, strides, strict=True) if size != 1]
    return all(outer == size * stride for (_, outer), (size, stride) in pairwise(axes))


def astype(a: ArrayLike, dtype: DTypeLike, *, copy: bool = True) -> Array:
    """`a` in another floating-point type, rounded once. With `copy` false it may be `a` itself."""
    array = floats("astype", a)
    wanted = float_type("astype", dtype)
    if wanted == array.dtype:
        return array.copy() if copy else array
    result = np.empty(array.shape, wanted)
    kernel = f"{ALL_TYPES[array.dtype]}_to_{ALL_TYPES[wanted]}"
    _core.apply(kernel, array.reshape(-1), None, result.reshape(-1))
    return result


def axes_of(array: Array, axis: Axes) -> tuple[int, ...]:
    """The axes named, in order; all for None. As in NumPy, a 0-d array has axes 0 and -1."""
    if axis is None or (array.ndim == 0 and axis in (0, -1)):
        return tuple(range(array.ndim))
    return tuple(sorted(normalize_axis_tuple(axis, array.ndim)))


def reduced_shape(shape: tuple[int, ...], axes: tuple[int, ...], keepdims: bool) -> tuple[int, ...]:
    """What is left of a shape after a reduction over the axes."""
    if keepdims:
        return tuple(1 if axis in axes else size for axis, size in enumerate(shape))
    return tuple(size for axis, size in enumerate(shape) if axis not in axes)


def check_out(out: object) -> Array:
    """`out`, which must be an array."""
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out must be a NumPy array, not {type(out).__name__}")
    return out


def delivered(result: Array, out: Array | None = None) -> Any:
    """The result as NumPy would return it: in `out` if there is one, and a scalar if it is 0-d."""
    if out is None:
        return result if result.ndim else result[()]
    if check_out(out).shape != result.shape:
        raise ValueError(f"out has the shape {out.shape}, but the result has {result.shape}")
    np.copyto(out, result, casting="safe")
    return out


def unsigned64(name: str, value: int) -> int:
    """The integer, which must fit in 64 bits without a sign."""
    number = operator.index(value)
    if not 0 <= number < 2**64:
        raise ValueError(f"{name} must be from 0 to 2**64 - 1, not {number}")
    return number
