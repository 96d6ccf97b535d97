"""The C kernels on tensors. These bypass the dispatcher and autograd, and return new tensors."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .. import _core
from .._arrays import joins
from ._strict import say_once, state
from ._tensors import in_memory_order, resolved, view

_SUFFIXES = {
    torch.float16: "f16",
    torch.bfloat16: "bf16",
    torch.float32: "f32",
    torch.float64: "f64",
}
_CHAIN, _EXACT_PRODUCT = 0, 2
_LONG_CHAIN = 1 << 20
# A reduction copies a smaller tensor, or one with shorter lines, if its axes do not join.
_FEW_TO_COPY, _FEW_TO_GATHER = 1 << 18, 1 << 10


def apply(function: str, x: Tensor, other: Tensor | None = None) -> Tensor:
    """A correctly rounded function, such as "exp", of each element, laid out like x.

    A second operand has x's type, and either its shape or one element. On complex numbers the
    function is a recipe, and has NumPy's name."""
    y = torch.empty_like(x)
    vectors: list[Any] = [it if it is None else in_memory_order(it, y) for it in (x, other, y)]
    if x.dtype in _SUFFIXES:
        _core.apply(f"{function}_{_SUFFIXES[x.dtype]}", *vectors)
    else:
        _core.apply_complex(function, *vectors)
    return y


def formula(name: str, *operands: Tensor, p: float = 0, q: float = 0) -> Tensor:
    """One of kernels/layers/parameters.h, on like tensors; laid out like the first."""
    y = torch.empty_like(operands[0])
    _core.map_step(name, p, q, *(in_memory_order(x, y) for x in (y, *operands)))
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
    # No result depends on the order of its terms, so they are taken as they lie.
    dims = sorted(dims, key=x.stride, reverse=True) if shape else []
    kept = [dim for dim in range(len(shape)) if dim not in dims]
    adjacent = bool(dims) and max(dims) - min(dims) == len(dims) - 1
    split = min(dims) if adjacent else len(kept)
    order = (*kept[:split], *dims, *kept[split:])
    outer, n, inner = (
        math.prod(shape[dim] for dim in part) for part in (kept[:split], dims, kept[split:])
    )
    sizes = [1 if dim in dims else size for dim, size in enumerate(shape) if keepdim or dim in kept]
    result = x.new_empty(sizes, dtype=dtype)
    terms, end = view(x).transpose(order), split + len(dims)
    if terms.size > _FEW_TO_COPY and other is None and operation <= _core.STD and dims:
        groups = (0, split), (split, end), (end, len(order))
        if not all(joins(terms, *group) for group in groups) and n >= _FEW_TO_GATHER:
            lines, y = view(x).transpose(*kept, *dims), view(result).reshape(-1)
            _core.reduce_gathered(operation, lines, len(kept), None, False, y, correction)
            return result
    _core.reduce(
        operation,
        terms.reshape(outer, n, inner),
        None if other is None else view(other).transpose(order).reshape(outer, n, inner),
        view(result).reshape(outer, 1, inner),
        correction,
    )
    return result


def is_finite(x: Tensor) -> bool:
    """Whether every element is. False too if their sum overflows a float64."""
    return math.isfinite(view(reduce(_core.SUM, x, range(x.dim()), dtype=torch.float64)))


def add_rows(
    y: Tensor, places: Tensor, x: Tensor, sources: Tensor, weights: Tensor | None = None
) -> Tensor:
    """y[:, places[j]] += weights[j] * x[:, sources[j]] for each j in turn, unless an index is
    negative. x and y are (outer, rows, inner), in float32 or float64."""
    factors = None if weights is None else weights.contiguous()
    _core.add_rows(y, places.long().contiguous(), x, sources.long().contiguous(), factors)
    return y


def product_of(terms: int) -> int:
    """The sb_product for matrix products with this many terms in each element."""
    if state.exact_products:
        return _EXACT_PRODUCT
    if terms > _LONG_CHAIN:
        say_once(
            "a matrix product adds more than 2^20 terms in one chain, which in float32 may be "
            'off by 1%; samebits.torch.enable(products="exact") rounds it correctly'
        )
    return _CHAIN


def gemm(
    a: Tensor, b: Tensor, c: Tensor | None = None, alpha: float = 1, beta: float = 1
) -> Tensor:
    """alpha a b + beta c, contiguous, for two matrices or two batches of them, with any strides.

    c broadcasts to the result. A batch that shares a matrix passes it expanded."""
    shape = (*a.shape[:-1], b.shape[-1])
    y = a.new_empty(shape)
    batch = ... if len(shape) == 3 else None
    addend, beta = (None, 0) if c is None else (view(c.expand(shape))[batch], beta)
    left, right = view(resolved(a))[batch], view(resolved(b))[batch]
    _core.gemm(left, right, addend, view(y)[batch], alpha, beta, product_of(a.size(-1)))
    return y
