"""Arrays as bit patterns beside the name of a type, which serves every framework alike.

No integer is as wide as complex128, so complex numbers keep their own types until `parts`.
"""

import sys
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array

FLOAT_TYPES = ("float16", "bfloat16", "float32", "float64")
COMPLEX_TYPES = {"complex64": "float32", "complex128": "float64"}  # and those of their parts
INTEGER_TYPES = ("bool", *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)))
TYPES = (*FLOAT_TYPES, *COMPLEX_TYPES, *INTEGER_TYPES)


def type_name(dtype: Any) -> str:
    """The name of a type of any framework."""
    name = str(dtype).rpartition(".")[2]
    return name if "torch." in str(dtype) or name in TYPES else np.dtype(dtype).name


def _as_bits(array: Array) -> Array:
    return array if array.dtype.kind == "c" else array.view(f"u{array.itemsize}")


def encode(values: ArrayLike, name: str) -> Array:
    """The values in a type. bfloat16 is truncated from float32."""
    with np.errstate(over="ignore"):
        bits = _as_bits(np.array(values, "float32" if name == "bfloat16" else name))
    return (bits >> 16).astype(np.uint16) if name == "bfloat16" else bits


def decode(bits: Array, name: str) -> Array:
    """The values of bit patterns. bfloat16 is widened to float32."""
    return (
        (bits.astype(np.uint32) << 16).view(np.float32) if name == "bfloat16" else bits.view(name)
    )


def _check_type(name: str) -> str:
    if name not in TYPES:
        raise TypeError(f"cannot compare values of the type {name}")
    return name


def bits_of(x: Any) -> tuple[Array, str]:
    """A contiguous copy of an array of any framework, and the name of its type."""
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(x, torch.Tensor):
        name = _check_type(type_name(x.dtype))
        array = (x.detach().view(torch.int16) if name == "bfloat16" else x).numpy(force=True)
    else:
        try:
            array = np.asarray(x) if isinstance(x, np.ndarray | np.generic) else np.from_dlpack(x)
        except (BufferError, RuntimeError, TypeError):  # bfloat16, or another device
            if not hasattr(x, "__array__"):
                raise
            array = np.asarray(x)
        name = _check_type(array.dtype.name)
    return _as_bits(np.array(array, array.dtype.newbyteorder("="), order="C")), name


def parts(bits: Array, name: str) -> tuple[Array, str]:
    """Complex numbers as their real and imaginary parts, along a new last axis."""
    if name not in COMPLEX_TYPES:
        return bits, name
    return _as_bits(np.stack([bits.real, bits.imag], -1)), COMPLEX_TYPES[name]


def distances(a: Array, b: Array, name: str) -> Array:
    """How many values of the type lie from a to b: their distance in ULP."""
    top = a.dtype.type(1 << (8 * a.itemsize - 1))
    if name in FLOAT_TYPES:
        a, b = (np.where(bits & top, ~bits, bits | top) for bits in (a, b))
    elif name.startswith("int"):
        a, b = a ^ top, b ^ top
    return np.maximum(a, b) - np.minimum(a, b)


def changes(expected: Array, got: Array, name: str, equal_nan: bool) -> tuple[Array, Array]:
    """Which real values changed, and for each of those by how many ULP: 0 to or from a NaN."""
    changed = np.asarray(got != expected)
    before, after = expected[changed], got[changed]
    was_nan, is_nan = (np.isnan(decode(bits, name)) for bits in (before, after))
    ulps = np.where(was_nan | is_nan, 0, distances(before, after, name))
    if equal_nan:
        counts = ~(was_nan & is_nan)
        changed[changed.copy()], ulps = counts, ulps[counts]
    return changed, ulps


def show(bits: Array, name: str) -> str:
    """One element, as its value and its bits."""
    words = parts(bits.reshape(1), name)[0].ravel()
    in_hex = ", ".join(f"0x{word:0{2 * words.itemsize}x}" for word in words.tolist())
    return f"{decode(bits.reshape(1), name)[0]!s} ({in_hex})"
