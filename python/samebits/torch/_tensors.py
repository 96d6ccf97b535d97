"""Tensors as arrays, and stock's rules for the types and strides of results."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .. import _core
from .._arrays import Array
from ._registry import Function, require

HALVES = (torch.float16, torch.bfloat16)

_NUMPY_TYPES: dict[torch.dtype, np.dtype[Any]] = {
    torch.float16: np.dtype(np.float16),
    torch.bfloat16: np.dtype(np.uint16),
    torch.float32: np.dtype(np.float32),
    torch.float64: np.dtype(np.float64),
    torch.complex64: np.dtype(np.complex64),
    torch.complex128: np.dtype(np.complex128),
    torch.bool: np.dtype(np.bool_),
    torch.uint8: np.dtype(np.uint8),
    torch.int8: np.dtype(np.int8),
    torch.int16: np.dtype(np.int16),
    torch.int32: np.dtype(np.int32),
    torch.int64: np.dtype(np.int64),
}


def view(x: Tensor) -> Array:
    """The tensor's memory as an array for `_core`, with uint16 for bfloat16.

    Never use Tensor.numpy(), which leaves the tensor's storage unable to grow."""
    return _core.view(x, x.data_ptr(), _NUMPY_TYPES[x.dtype], x.shape, x.stride())


_core.set_array_viewer(view)


def optional_view(x: Tensor | None) -> Array | None:
    return None if x is None else view(x)


def wide_type(dtype: torch.dtype) -> torch.dtype:
    """The type in which arithmetic on this one is done."""
    return torch.float32 if dtype in HALVES else dtype


def cast(x: Tensor, dtype: torch.dtype) -> Tensor:
    """Like Tensor.to, but quicker when there is nothing to do. From float64 to a half type it goes
    by way of float32, as PyTorch does on x86-64 but not on AArch64."""
    if x.dtype is dtype:
        return x
    return (x.float() if x.dtype is torch.float64 and dtype in HALVES else x).to(dtype)


def store(target: Tensor, x: Tensor) -> Tensor:
    """Like Tensor.copy_, with the rounding of `cast`."""
    return target.copy_(x.float() if x.dtype is torch.float64 and target.dtype in HALVES else x)


def resolved(x: Tensor) -> Tensor:
    """With its memory as it reads. Products and solvers get conjugates that are only marked."""
    return x.resolve_conj().resolve_neg() if x.is_conj() or x.is_neg() else x


def widened(x: Any) -> Any:
    """A float16 or bfloat16 tensor in float32; anything else as it is."""
    return x.float() if isinstance(x, Tensor) and x.dtype in HALVES else x


def through_float32(function: Function) -> Function:
    """Widens the tensor arguments, and rounds float32 results to the first argument's type."""

    @functools.wraps(function)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        dtype = args[0].dtype
        if dtype not in HALVES:
            return function(*args, **kwargs)

        def narrowed(y: Any) -> Any:
            return y.to(dtype) if isinstance(y, Tensor) and y.dtype is torch.float32 else y

        results = function(*map(widened, args), **{k: widened(v) for k, v in kwargs.items()})
        return tuple(map(narrowed, results)) if isinstance(results, tuple) else narrowed(results)

    return wrapper  # type: ignore[return-value]


def axis(dim: int, rank: int) -> int:
    """The dimension counted from the front. A 0-d tensor has the dimensions 0 and -1."""
    rank = max(rank, 1)
    require(-rank <= dim < rank)
    return dim % rank


def memory_format(x: Tensor) -> torch.memory_format:
    """The format that stock gives to the result of a layer on x: channels last, or contiguous."""
    if x.dim() in (4, 5) and 0 not in x.shape and x.stride(1) != 0:
        least = x.stride(1)
        for dim in (1, *range(x.dim() - 1, 1, -1), 0):
            if x.stride(dim) < least or (dim == 0 and least == x.stride(1)):
                return torch.contiguous_format
            least = x.stride(dim) * x.size(dim)
        return torch.channels_last if x.dim() == 4 else torch.channels_last_3d
    return torch.contiguous_format


def with_strides(x: Tensor, strides: Sequence[int]) -> Tensor:
    """A new result x in this dense layout; copied only if its elements have to move."""
    if x.stride() == strides:
        return x
    if all(n == 1 or a == b for n, a, b in zip(x.shape, x.stride(), strides, strict=True)):
        return x.as_strided_(x.shape, strides)
    return x.new_empty_strided(x.shape, strides).copy_(x)


def is_dense(x: Tensor) -> bool:
    """Whether its elements fill their memory, in any order."""
    return (
        x.is_contiguous()
        or x.permute(sorted(range(x.dim()), key=x.stride, reverse=True)).is_contiguous()
    )


def in_memory_order(x: Tensor, like: Tensor) -> Tensor:
    """x as a vector, in the order of a dense tensor of its shape; a view if it lies like that."""
    if x.numel() == 1:
        return x.as_strided((like.numel(),), (0,))
    if x.stride() != like.stride():
        x = torch.empty_like(like, dtype=x.dtype).copy_(x)
    return x.as_strided((like.numel(),), (1,))


def for_layers(x: Tensor) -> Tensor:
    """In a layout that samebits/layers.h takes."""
    return x if x.dim() < 5 or is_dense(x) else x.contiguous()


def empty(like: Tensor, shape: Sequence[int], channels_last: bool) -> Tensor:
    if not channels_last:
        return like.new_empty(shape)
    return torch.empty_permuted(
        shape, (0, *range(2, len(shape)), 1), dtype=like.dtype, device="cpu"
    )
