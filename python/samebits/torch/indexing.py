"""Accumulating writes by index. Repeated indices add in the order in which they come."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ._registry import EXACT, override, require


@override("index_add")
def index_add(self: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: float = 1) -> Tensor:
    return EXACT if alpha == 1 else self.index_add(dim, index, source * alpha)


def _put_in_order(self: Tensor, places: Tensor, values: Tensor, accumulate: bool) -> Tensor:
    """Stock's threads race for a place that comes twice. A one-dimensional scatter is serial."""
    require(self.dtype is values.dtype)
    flat = self.contiguous().view(-1)
    scatter = flat.scatter_add_ if accumulate else flat.scatter_
    scatter(0, places.reshape(-1), values.reshape(-1))
    return self if self.is_contiguous() else self.copy_(flat.view(self.shape))


def _places(self: Tensor, indices: Sequence[Tensor | None]) -> Tensor:
    """The position in contiguous order of each element of self[indices]."""
    places, step = self.new_zeros((), dtype=torch.int64), 1
    for dim in reversed(range(self.dim())):
        along = (torch.arange(self.size(dim), device="cpu") * step).view(
            -1, *[1] * (self.dim() - 1 - dim)
        )
        places = places + torch.ops.aten.index(along.expand(self.shape), indices)
        step *= self.size(dim)
    return places


@override("_index_put_impl_")
def index_put(
    self: Tensor,
    indices: Sequence[Tensor | None],
    values: Tensor,
    accumulate: bool = False,
    unsafe: bool = False,
) -> Tensor:
    only_masks = all(index is None or index.dtype is torch.bool for index in indices)
    if only_masks or self.dim() == 0 or (values.numel() == 1 and not accumulate):
        return EXACT
    places = _places(self, indices)
    while values.dim() > places.dim() and len(values) == 1:
        values = values[0]
    require(torch._debug_has_internal_overlap(self) != 1, "a tensor that overlaps itself")
    return _put_in_order(self, places, values.expand(places.shape), accumulate)


@override("put_")
def put(self: Tensor, index: Tensor, source: Tensor, accumulate: bool = False) -> Tensor:
    require(index.dtype is torch.int64 and index.numel() == source.numel())
    return _put_in_order(
        self, torch.where(index < 0, index + self.numel(), index), source, accumulate
    )
