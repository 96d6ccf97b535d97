"""Accumulating writes by index. Repeated indices add in the order in which they come."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from . import _compat
from ._registry import ALL_FLOATS, COMPLEX, EXACT, override, require
from ._tensors import HALVES, cast, view, widened

_NUMBERS = ALL_FLOATS | COMPLEX
# With so few indices, or so many values for each, it pays to look whether stock can write them.
_FEW_INDICES, _WIDE_ROW = 256, 16


@override("index_add", dtypes=_NUMBERS)
def index_add(self: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: float = 1) -> Tensor:
    """In a half type, stock rounds each sum or only the last, by the index's type and the axes."""
    if alpha != 1:
        return self.index_add(dim, index, source * alpha)
    if self.dtype not in HALVES:
        return EXACT
    require(self.dtype is source.dtype)
    return self.float().index_add(dim, index, source.float()).to(self.dtype)


def _memory(x: Tensor) -> Tensor:
    """All that lies between the first element and the last."""
    span = 1 + sum((n - 1) * step for n, step in zip(x.shape, x.stride(), strict=True))
    return x.as_strided((span if x.numel() else 0,), (1,))


def _put_in_order(self: Tensor, offsets: Tensor, values: Tensor, accumulate: bool) -> Tensor:
    """Stock's threads race for a place that comes twice. A one-dimensional scatter is serial."""
    require(self.dtype is values.dtype)
    require(not _compat.overlaps_itself(self), "a tensor that overlaps itself")
    memory, offsets, values = _memory(self), offsets.reshape(-1), values.reshape(-1)
    if not accumulate:
        memory.scatter_(0, offsets, values)
    elif self.dtype in HALVES:
        touched, places = offsets.unique(return_inverse=True)
        sums = widened(memory[touched]).scatter_add_(0, places, widened(values))
        memory.scatter_(0, touched, cast(sums, self.dtype))
    else:
        memory.scatter_add_(0, offsets, values)
    return self


def _as_numbers(self: Tensor, indices: Sequence[Tensor | None]) -> list[Any]:
    """An index or None for each dimension, with masks as the places that they hold."""
    found: list[Any] = []
    for index in indices:
        if index is not None and index.dtype in (torch.bool, torch.uint8):
            require(index.shape == self.shape[len(found) : len(found) + index.dim()])
            found += index.nonzero().unbind(1)
        else:
            require(index is None or index.dtype in (torch.int32, torch.int64))
            found.append(index)
    require(len(found) <= self.dim())
    return found + [None] * (self.dim() - len(found))


def _offsets(self: Tensor, indices: Sequence[Tensor | None]) -> Tensor:
    """Where in memory each element of self[indices] lies."""
    by_dim = _as_numbers(self, indices)
    indexed = [dim for dim, index in enumerate(by_dim) if index is not None]
    chosen = self.new_zeros((), dtype=torch.int64)
    for dim in indexed:
        index, size = by_dim[dim].long(), self.size(dim)
        require(index.numel() == 0 or -size <= index.min() <= index.max() < size)
        chosen = chosen + torch.where(index < 0, index + size, index) * self.stride(dim)
    whole = [dim for dim in range(self.dim()) if dim not in indexed]
    parts = [torch.arange(self.size(dim), device="cpu") * self.stride(dim) for dim in whole]
    # The indices' axes stand in place of neighbours, and otherwise first.
    parts.insert(indexed[0] if indexed[-1] - indexed[0] == len(indexed) - 1 else 0, chosen)
    offsets = parts[0]
    for part in parts[1:]:
        offsets = offsets.view((*offsets.shape, *[1] * part.dim())) + part
    return offsets


def _are_distinct(self: Tensor, indices: Sequence[Tensor | None]) -> bool:
    """Whether no place comes twice. It looks at the indices, and not at each element."""
    by_dim = _as_numbers(self, indices)
    given = {dim: index for dim, index in enumerate(by_dim) if index is not None}
    arrays = np.broadcast_arrays(*map(view, given.values()))
    places = np.ravel_multi_index(arrays, [max(self.size(dim), 1) for dim in given], "wrap")
    return len(np.unique(places)) == np.size(places)


@override("_index_put_impl_", dtypes=_NUMBERS)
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
    most = max(index.numel() for index in indices if index is not None)
    worth_a_look = most <= _FEW_INDICES or values.numel() >= _WIDE_ROW * most
    if most == 1 or (worth_a_look and _are_distinct(self, indices)):
        return EXACT
    offsets = _offsets(self, indices)
    while values.dim() > offsets.dim() and len(values) == 1:
        values = values[0]
    return _put_in_order(self, offsets, values.expand(offsets.shape), accumulate)


@override("put_", dtypes=_NUMBERS)
def put(self: Tensor, index: Tensor, source: Tensor, accumulate: bool = False) -> Tensor:
    require(index.dtype is torch.int64 and index.numel() == source.numel())
    require(index.numel() == 0 or -self.numel() <= index.min() <= index.max() < self.numel())
    rest, offsets = torch.where(index < 0, index + self.numel(), index), torch.zeros_like(index)
    for size, step in zip(reversed(self.shape), reversed(self.stride()), strict=True):
        offsets += rest % max(size, 1) * step
        rest = rest // max(size, 1)
    return _put_in_order(self, offsets, source, accumulate)
