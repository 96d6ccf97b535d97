"""Matrix products by the gemm recipe. `linear`, `matmul` and `einsum` are composed from these."""

import functools
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .. import _core
from ._kernels import gemm, reduce
from ._registry import adjust, override, require
from ._tensors import resolved
from .reductions import count

# A dot product with more terms than this, not counting those with a zero factor, is exact.
_LONGEST_DOT_CHAIN = 1 << 18


def _require_product(a: Tensor, b: Tensor, rank: int) -> None:
    require(a.dim() == rank and b.dim() == rank and a.dtype is b.dtype)


@override("mm")
def mm(self: Tensor, mat2: Tensor) -> Tensor:
    _require_product(self, mat2, 2)
    return gemm(self, mat2)


@override("bmm")
def bmm(self: Tensor, mat2: Tensor) -> Tensor:
    _require_product(self, mat2, 3)
    return gemm(self, mat2)


@override("addmm")
def addmm(self: Tensor, mat1: Tensor, mat2: Tensor, *, beta: float = 1, alpha: float = 1) -> Tensor:
    _require_product(mat1, mat2, 2)
    require(self.dtype is mat1.dtype)
    return gemm(mat1, mat2, self, alpha, beta)


@override("baddbmm")
def baddbmm(
    self: Tensor, batch1: Tensor, batch2: Tensor, *, beta: float = 1, alpha: float = 1
) -> Tensor:
    _require_product(batch1, batch2, 3)
    require(self.dtype is batch1.dtype)
    return gemm(batch1, batch2, self, alpha, beta)


@override("addbmm")
def addbmm(
    self: Tensor, batch1: Tensor, batch2: Tensor, *, beta: float = 1, alpha: float = 1
) -> Tensor:
    """One chain runs through the whole batch."""
    _require_product(batch1, batch2, 3)
    require(len(batch1) == len(batch2))
    rows, columns = batch1.transpose(0, 1).flatten(1), batch2.flatten(0, 1)
    return addmm(self, rows, columns, beta=beta, alpha=alpha)


@override("addmv")
def addmv(self: Tensor, mat: Tensor, vec: Tensor, *, beta: float = 1, alpha: float = 1) -> Tensor:
    require(vec.dim() == 1 and self.dim() <= 1)
    return addmm(self.reshape(-1, 1), mat, vec[:, None], beta=beta, alpha=alpha).squeeze_(1)


def _is_long(a: Tensor, b: Tensor) -> Tensor:
    return ((a != 0) & (b != 0)).count_nonzero(-1) > _LONGEST_DOT_CHAIN


@override("dot", "vdot")
def dot(self: Tensor, other: Tensor) -> Tensor:
    """A short one is by the gemm recipe, so that `matmul` gives a vector the bits of its row."""
    _require_product(self, other, 1)
    require(len(self) == len(other))
    if len(self) > _LONGEST_DOT_CHAIN:
        if _is_long(self, other):
            return reduce(_core.DOT, resolved(self), [0], other=resolved(other))
        # The terms that change nothing are dropped, so that no long chain is warned of.
        counted = (self * other).isnan() | ((self != 0) & (other != 0))
        self, other = self[counted], other[counted]
    return gemm(self[None], other[:, None]).squeeze_()


@adjust("linalg_vecdot")
def vecdot(stock: Any, x: Tensor, y: Tensor, *, dim: int = -1) -> Tensor:
    """Stock has `vdot` for one pair of vectors, and for more a sum of rounded products."""
    if x.dtype is not y.dtype or not (x.is_floating_point() or x.is_complex()):
        return stock(x, y, dim=dim)
    x, y = torch.broadcast_tensors(x, y)
    if x.dim() < 2 or x.numel() == 0:
        return stock(x, y, dim=dim)
    x, y = x.movedim(dim, -1), y.movedim(dim, -1)
    shape, x, y = x.shape[:-1], x.flatten(0, -2), y.flatten(0, -2)
    with torch.autocast("cpu", enabled=False):
        if x.size(1) > _LONGEST_DOT_CHAIN:
            return torch.stack([torch.vdot(a, b) for a, b in zip(x, y, strict=True)]).view(shape)
        return torch.bmm(x.conj()[:, None], y[..., None]).view(shape).clone()


def _in_order(x: Tensor, dims: Sequence[int]) -> Tensor:
    """The same tensor, laid out with these dimensions last."""
    last = list(range(-len(dims), 0))
    return x.movedim(tuple(dims), last).contiguous().movedim(last, tuple(dims))


@adjust("tensordot")
def tensordot(
    stock: Any, a: Tensor, b: Tensor, a_dims: Sequence[int], b_dims: Sequence[int]
) -> Tensor:
    """For a result of one element, stock has `dot` only if the terms lie in order."""
    fits = all(-x.dim() <= dim < x.dim() for x, dims in ((a, a_dims), (b, b_dims)) for dim in dims)
    if fits and all(x.numel() == count(x, dims) for x, dims in ((a, a_dims), (b, b_dims))):
        a, b = _in_order(a, a_dims), _in_order(b, b_dims)
    return stock(a, b, a_dims, b_dims)


@adjust("linalg_multi_dot", "chain_matmul")
def from_the_left(stock: Any, matrices: Sequence[Tensor]) -> Tensor:
    """Stock orders the products by their shapes, and so by the batch."""
    if len(matrices) < 3 or any(x.dim() != 2 for x in matrices[1:-1]):
        return stock(matrices)
    return functools.reduce(lambda a, b: stock([a, b]), matrices)


@adjust("linalg_vecdot.out")
def vecdot_into(stock: Any, x: Tensor, y: Tensor, *, dim: int = -1, out: Tensor) -> Tensor:
    return stock(x, y, dim=dim, out=out).copy_(torch.linalg.vecdot(x, y, dim=dim))


@adjust("linalg_multi_dot.out", "chain_matmul.out")
def from_the_left_into(stock: Any, matrices: Sequence[Tensor], *, out: Tensor) -> Tensor:
    if len(matrices) > 2 and all(x.dim() == 2 for x in matrices[1:-1]):
        matrices = [torch.linalg.multi_dot(matrices[:-1]), matrices[-1]]
    return stock(matrices, out=out)
