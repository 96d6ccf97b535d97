"""The C kernels on tensors. These bypass the dispatcher and autograd, and return new tensors."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from .. import _core
from ._tensors import view

_SUFFIXES = {
    torch.float16: "f16",
    torch.bfloat16: "bf16",
    torch.float32: "f32",
    torch.float64: "f64",
}


def apply(function: str, x: Tensor, other: Tensor | None = None) -> Tensor:
    """A correctly rounded function, such as "exp", of each element, laid out like x.

    A second operand has x's type, and either its shape or one element."""
    y = torch.empty_like(x)

    def in_memory_order(operand: Tensor) -> Tensor:
        if operand.numel() == 1:
            return operand.as_strided((y.numel(),), (0,))
        if operand.stride() != y.stride():
            operand = torch.empty_like(y).copy_(operand)
        return operand.as_strided((y.numel(),), (1,))

    second = None if other is None else view(in_memory_order(other))
    kernel = f"{function}_{_SUFFIXES[x.dtype]}"
    _core.apply(kernel, view(in_memory_order(x)), second, view(in_memory_order(y)))
    return y


def reduce(
    operation: int,
    x: Tensor,
    dims: Sequence[int],
    keepdim: bool = False,
    *,
    other: Tensor | None = None,
    dtype: torch.dtype | None = None,
    correction: float = 0,
) -> Tensor:
    """A correctly rounded reduction, such as _core.SUM, over distinct dimensions counted from the
    front. `other` is for _core.DOT, and has x's shape and type. The result is contiguous."""
    shape = x.shape
    dims = sorted(dims) if shape else []
    kept = [dim for dim in range(len(shape)) if dim not in dims]
    adjacent = bool(dims) and dims[-1] - dims[0] == len(dims) - 1
    split = dims[0] if adjacent else len(kept)
    order = (*kept[:split], *dims, *kept[split:])
    outer, n, inner = (
        math.prod(shape[dim] for dim in part) for part in (kept[:split], dims, kept[split:])
    )
    sizes = [1 if dim in dims else size for dim, size in enumerate(shape) if keepdim or dim in kept]
    result = x.new_empty(sizes, dtype=dtype)
    _core.reduce(
        operation,
        view(x).transpose(order).reshape(outer, n, inner),
        None if other is None else view(other).transpose(order).reshape(outer, n, inner),
        view(result).reshape(outer, 1, inner),
        correction,
    )
    return result


def gemm(
    a: Tensor, b: Tensor, c: Tensor | None = None, alpha: float = 1, beta: float = 1
) -> Tensor:
    """alpha a b + beta c, contiguous, for two matrices or two batches of them, with any strides.

    c broadcasts to the result. A batch that shares a matrix passes it expanded."""
    shape = (*a.shape[:-1], b.shape[-1])
    y = a.new_empty(shape)
    batch = ... if len(shape) == 3 else None
    addend, beta = (None, 0) if c is None else (view(c.expand(shape))[batch], beta)
    _core.gemm(view(a)[batch], view(b)[batch], addend, view(y)[batch], alpha, beta)
    return y
