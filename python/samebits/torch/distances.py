"""Distances between points: the norm of each difference, whatever the number of points."""

import math
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from .. import _core
from ._kernels import reduce
from ._registry import WIDE, adjust, override, require
from .reductions import vector_norm

_DIFFERENCES_AT_ONCE = 1 << 19
_DIRECT = 2  # a compute_mode of cdist


@adjust("cdist")
def cdist(stock: Any, x1: Tensor, x2: Tensor, p: float = 2, mode: int | None = None) -> Tensor:
    """Above 25 points stock would expand the squares, which cancels; here only if that is asked."""
    if x1.dtype not in WIDE and x1.is_floating_point() and x1.dtype is x2.dtype:
        return torch.ops.aten.cdist(x1.float(), x2.float(), p, mode).to(x1.dtype)
    return stock(x1, x2, p, _DIRECT if mode in (None, 0) else mode)


def _differences(x1: Tensor, x2: Tensor) -> Iterator[tuple[slice, Tensor]]:
    """Of some of x1's points with all of x2's, for batches of one shape."""
    step = max(_DIFFERENCES_AT_ONCE // max(x2.numel(), 1), 1)
    for at in range(0, x1.size(-2), step):
        rows = slice(at, at + step)
        yield rows, x1[..., rows, None, :] - x2[..., None, :, :]


def _broadcast(x1: Tensor, x2: Tensor) -> list[Tensor]:
    require(min(x1.dim(), x2.dim()) >= 2 and x1.size(-1) == x2.size(-1) and x1.dtype is x2.dtype)
    batch = torch.broadcast_tensors(x1[..., :0, :0], x2[..., :0, :0])[0].shape[:-2]
    return [x.expand(*batch, -1, -1) for x in (x1, x2)]


@override("_cdist_forward", dtypes=WIDE)
def distances(x1: Tensor, x2: Tensor, p: float, mode: int | None) -> Tensor:
    require(p >= 0)
    x1, x2 = _broadcast(x1, x2)
    y = x1.new_zeros((*x1.shape[:-1], x2.size(-2)))
    for rows, differences in _differences(x1, x2) if x1.size(-1) else ():
        y[..., rows, :] = vector_norm(differences, p, [-1])
    return y


def _slopes(differences: Tensor, norms: Tensor, p: float) -> Tensor:
    if p == 2:
        return (differences / norms).masked_fill_(norms == 0, 0)
    if p in (0, 1):
        return differences.sign() * p
    if p == math.inf:
        return differences.sign() * (differences.abs() == norms)
    slopes = differences.sign() * (differences.abs() / norms) ** (p - 1)
    return slopes.masked_fill_(differences == 0, 0)


@override("_cdist_backward", dtypes=WIDE)
def distances_backward(grad: Tensor, x1: Tensor, x2: Tensor, p: float, norms: Tensor) -> Tensor:
    x1, x2 = _broadcast(x1, x2)
    dx = x1.new_empty(x1.shape)
    for rows, differences in _differences(x1, x2):
        slopes = _slopes(differences, norms[..., rows, :, None], p)
        factors = grad[..., rows, :, None].expand_as(slopes)
        dx[..., rows, :] = reduce(_core.DOT, slopes, [slopes.dim() - 2], other=factors)
    return dx


def _pairs(count: int) -> tuple[Tensor, ...]:
    return torch.triu_indices(count, count, 1, device="cpu").unbind()


@override("_pdist_forward", dtypes=WIDE)
def within(self: Tensor, p: float = 2) -> Tensor:
    require(self.dim() == 2)
    return distances(self, self, p, _DIRECT)[_pairs(len(self))]


@override("_pdist_backward", dtypes=WIDE)
def within_backward(grad: Tensor, self: Tensor, p: float, norms: Tensor) -> Tensor:
    def square(values: Tensor) -> Tensor:
        upper = values.new_zeros(len(self), len(self)).index_put_(_pairs(len(self)), values)
        return upper + upper.T

    return distances_backward(square(grad), self, self, p, square(norms))
