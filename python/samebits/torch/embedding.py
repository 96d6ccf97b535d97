"""Embeddings and bags of them. Rows that meet in one place are added in the order of their indices,
which is also what stock's `scatter_add` and `index_add` do in float32 and float64."""

from typing import Any

import torch
from torch import Tensor

from .. import _core
from ._kernels import reduce
from ._layers import exact_when_wide, require_one_type
from ._registry import EXACT, for_complex, override, require
from ._tensors import HALVES, cast, widened

_SUM, _MEAN, _MAX = range(3)
_INDEX_TYPES = (torch.int32, torch.int64)

exact_when_wide("scatter_add")
for_complex("scatter_add")(lambda *args: EXACT)


@override("embedding_renorm_", "_embedding_bag_backward")
def composed_from_others(*args: Any) -> Any:
    """These kernels leave their arithmetic on tensors to the dispatcher."""
    return EXACT


def _occurrences(indices: Tensor, count: int) -> Tensor:
    """How often each number below `count` comes."""
    indices = indices.long()
    return indices.new_zeros(count).scatter_add_(0, indices, torch.ones_like(indices))


@override("embedding_dense_backward")
def embedding_backward(
    grad: Tensor, indices: Tensor, num_weights: int, padding_idx: int, scale_grad_by_freq: bool
) -> Tensor:
    if grad.dtype not in HALVES and not scale_grad_by_freq:
        return EXACT
    total = torch.ops.aten.embedding_dense_backward(
        widened(grad), indices, num_weights, padding_idx, False
    )
    if scale_grad_by_freq:
        total.div_(_occurrences(indices.flatten(), num_weights).clamp_(min=1)[:, None])
    return cast(total, grad.dtype)


def _bag_of_each(indices: Tensor, offsets: Tensor) -> Tensor:
    starts = offsets[1:].long().clamp(0, len(indices))
    return _occurrences(starts, len(indices) + 1)[:-1].cumsum(0)


@override("_embedding_bag", "_embedding_bag_forward_only")
def embedding_bag(
    weight: Tensor,
    indices: Tensor,
    offsets: Tensor,
    scale_grad_by_freq: bool = False,
    mode: int = _SUM,
    sparse: bool = False,
    per_sample_weights: Tensor | None = None,
    include_last_offset: bool = False,
    padding_idx: int = -1,
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    if mode == _MAX:
        return EXACT
    require(mode in (_SUM, _MEAN) and weight.dim() == 2 and indices.dim() == offsets.dim() == 1)
    require(indices.dtype in _INDEX_TYPES and offsets.dtype in _INDEX_TYPES)
    count = len(offsets) - include_last_offset
    require(count >= 0 and (len(offsets) == 0 or (offsets[0] == 0 and offsets[-1] <= len(indices))))
    require((offsets[:-1] <= offsets[1:]).all(), "offsets that decrease")

    if per_sample_weights is not None:
        require_one_type(weight, per_sample_weights)
        require(mode == _SUM and per_sample_weights.shape == indices.shape)
    ends = torch.cat([offsets.long(), offsets.new_full([1], len(indices), dtype=torch.int64)])
    y, sizes = weight.new_empty(count, weight.size(1)), ends.new_empty(count)
    lists = indices.long().contiguous(), ends[: count + 1], per_sample_weights
    _core.embedding_bag(weight, *lists, mode == _MEAN, padding_idx >= 0, padding_idx, y, sizes)
    index_type = torch.promote_types(indices.dtype, offsets.dtype)
    bags, sizes = _bag_of_each(indices, offsets).to(index_type), sizes.to(index_type)
    return y, bags, sizes, torch.zeros_like(sizes)


@override("_embedding_bag_dense_backward")
def embedding_bag_backward(
    grad: Tensor,
    indices: Tensor,
    bags: Tensor,
    sizes: Tensor,
    maximum_indices: Tensor,
    num_weights: int,
    scale_grad_by_freq: bool,
    mode: int,
    per_sample_weights: Tensor | None,
    padding_idx: int = -1,
) -> Tensor:
    if mode == _MAX:
        return EXACT
    rows = widened(grad)
    if mode == _MEAN:
        rows = rows / sizes[: len(rows), None].clamp(min=1)
    kept = bags < len(grad)
    rows = rows.index_select(0, bags[kept])
    if per_sample_weights is not None:
        rows.mul_(per_sample_weights[kept][:, None])
    total = torch.ops.aten.embedding_dense_backward(
        rows, indices[kept], num_weights, padding_idx, scale_grad_by_freq
    )
    return cast(total, grad.dtype)


@override("_embedding_bag_per_sample_weights_backward")
def sample_weights_backward(
    grad: Tensor,
    weight: Tensor,
    indices: Tensor,
    offsets: Tensor,
    bags: Tensor,
    mode: int,
    padding_idx: int = -1,
) -> Tensor:
    require(mode == _SUM and grad.dim() == weight.dim() == 2 and grad.size(1) == weight.size(1))
    bags = _bag_of_each(indices, offsets)
    kept = (indices != padding_idx) & (bags < len(grad))
    rows = weight.index_select(0, indices[kept])
    products = reduce(_core.DOT, rows, [1], other=grad.index_select(0, bags[kept]))
    return grad.new_zeros(len(indices)).masked_scatter_(kept, products)
