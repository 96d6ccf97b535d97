"""Arrays as bit patterns beside the name of a type, which serves NumPy and PyTorch alike."""

import sys
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._arrays import Array

FLOAT_TYPES = ("float16", "bfloat16", "float32", "float64")


def type_name(dtype: Any) -> str:
    """The name of a type of NumPy or PyTorch."""
    name = str(dtype)
    return (
        name.removeprefix("torch.")
        if "torch." in name or name in FLOAT_TYPES
        else np.dtype(dtype).name
    )


def encode(values: ArrayLike, name: str) -> Array:
    """The values in a floating-point type. bfloat16 is truncated from float32."""
    with np.errstate(over="ignore"):
        array = np.array(values, "float32" if name == "bfloat16" else name)
    bits = array.view(f"u{array.itemsize}")
    return (bits >> 16).astype(np.uint16) if name == "bfloat16" else bits


def decode(bits: Array, name: str) -> Array:
    """The values of bit patterns. bfloat16 is widened to float32."""
    return (
        (bits.astype(np.uint32) << 16).view(np.float32) if name == "bfloat16" else bits.view(name)
    )


def bits_of(result: Any) -> tuple[Array, str]:
    """A copy of an array or a tensor, and the name of its type."""
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(result, torch.Tensor):
        tensor = result.detach().cpu()
        name = type_name(tensor.dtype)
        array = (tensor.view(torch.int16) if name == "bfloat16" else tensor).numpy()
    elif isinstance(result, np.ndarray | np.generic):
        array, name = np.asarray(result, result.dtype.newbyteorder("=")), result.dtype.name
    else:
        raise TypeError(
            f"the function must return one array or tensor, not {type(result).__name__}"
        )
    if name not in FLOAT_TYPES and array.dtype.kind not in "biu":
        raise TypeError(f"cannot compare results of the type {name}")
    return array.view(f"u{array.itemsize}").copy(), name


def distances(a: Array, b: Array, name: str) -> Array:
    """How many values of the type lie from a to b: their distance in ULP."""
    top = a.dtype.type(1 << (8 * a.itemsize - 1))
    if name in FLOAT_TYPES:
        a, b = (np.where(bits & top, ~bits, bits | top) for bits in (a, b))
    elif name.startswith("int"):
        a, b = a ^ top, b ^ top
    return np.maximum(a, b) - np.minimum(a, b)


def show(bits: Array, name: str) -> str:
    """One element, as its value and its bits."""
    return f"{decode(bits.reshape(1), name)[0]!s} (0x{bits.item():0{2 * bits.itemsize}x})"
