"""Scaled dot-product attention, by the attention recipe.

The fused kernel keeps no scores, and its backward recomputes them. Dropout, float64 and gradients
of gradients take the same steps as separate operators, which gives the same bits.
"""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .. import _core
from ._kernels import gemm
from ._registry import UP_TO_FLOAT32, override, require
from ._tensors import cast, view, widened
from .softmax import softmax_backward

# The operator that PyTorch reserves for a backend's own attention. It has a derivative.
_FUSED = "_scaled_dot_product_fused_attention_overrideable"

# The backward works on about this many scores at a time.
_SCORES_AT_ONCE = 1 << 21


def _weights(scores: Tensor, mask: Tensor | None, is_causal: bool) -> Tensor:
    """The softmax of scaled scores. A query that sees no key gets zeros."""
    if is_causal:
        mask = scores.new_ones(scores.shape[-2:], dtype=torch.bool).tril_()
    if mask is not None and mask.dtype is torch.bool:
        scores = torch.where(mask, scores, -math.inf)
    elif mask is not None:
        scores = torch.where(mask == -math.inf, -math.inf, scores + mask)
    return torch._safe_softmax(scores, -1)


def _for_each_query_head(x: Tensor, heads: int) -> Tensor:
    return x if x.size(-3) == heads else x.repeat_interleave(heads // x.size(-3), -3)


def _is_plain_pair(x: Tensor, q: Tensor, grouped: bool) -> bool:
    return x.shape[:-2] == q.shape[:-2] or (grouped and x.shape[:-3] == q.shape[:-3])


@override("scaled_dot_product_attention")
def attention(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    mask: Tensor | None = None,
    dropout_p: float = 0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Tensor:
    require(q.dtype is k.dtype is v.dtype and min(q.dim(), k.dim(), v.dim()) >= 2)
    require(mask is None or mask.dtype in (torch.bool, torch.float32, q.dtype))
    if enable_gqa:
        require(q.size(-3) % k.size(-3) == 0 and q.size(-3) % v.size(-3) == 0)
    if scale is None:
        scale = 1 / math.sqrt(q.size(-1) or 1)
    if is_causal and mask is not None:
        require(q.dim() == 4 and dropout_p == 0)
        future = mask.new_ones((q.size(-2), k.size(-2)), dtype=torch.bool).triu_(1)
        mask = torch.where(future, False if mask.dtype is torch.bool else -math.inf, mask)
        is_causal = False

    # Where stock would give gradients of gradients, so do we.
    needs_grad = torch.is_grad_enabled() and any(
        x is not None and x.requires_grad for x in (q, k, v, mask)
    )
    fused_by_stock = q.dim() == k.dim() == v.dim() == 4 and torch._C._get_flash_sdp_enabled()
    stepwise = not fused_by_stock and (needs_grad or torch.autograd.forward_ad._current_level >= 0)
    if stepwise or dropout_p != 0 or q.dtype is torch.float64 or 0 in (q.numel(), k.numel()):
        k, v = widened(k), widened(v)
        if enable_gqa:
            k, v = _for_each_query_head(k, q.size(-3)), _for_each_query_head(v, q.size(-3))
        with torch.autocast("cpu", enabled=False):
            weights = _weights(widened(q) @ k.mT * scale, widened(mask), is_causal)
            return cast(torch.dropout(weights, dropout_p, True) @ v, q.dtype)

    fused = getattr(torch.ops.aten, _FUSED).default
    heads_fit = k.shape[:-2] == v.shape[:-2] and _is_plain_pair(k, q, enable_gqa)
    if q.dim() == 4 and heads_fit:
        return fused(q, k, v, mask, 0.0, is_causal, scale=scale)[0]
    if enable_gqa:
        k, v = _for_each_query_head(k, q.size(-3)), _for_each_query_head(v, q.size(-3))
    lead = torch.broadcast_tensors(*(x[..., :0, :0] for x in (q, k, v)))[0].shape[:-2]

    def batched(x: Tensor) -> Tensor:
        return x.expand(*lead, -1, -1).reshape(math.prod(lead[:-1]), -1, *x.shape[-2:])

    if mask is not None:
        mask = batched(mask.expand(*lead, q.size(-2), k.size(-2)))
    y = fused(batched(q), batched(k), batched(v), mask, 0.0, is_causal, scale=scale)[0]
    return y.reshape(*lead, *y.shape[-2:]).contiguous()


@override(_FUSED, dtypes=UP_TO_FLOAT32)
def fused_attention(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    mask: Tensor | None = None,
    dropout_p: float = 0,
    is_causal: bool = False,
    return_debug_mask: bool = False,
    *,
    scale: float,
) -> tuple[Any, ...]:
    require(dropout_p == 0, "dropout")
    q, k, v = (x if x.stride(-1) == 1 else x.contiguous() for x in (q, k, v))
    y = torch.empty_like(q) if q.size(3) == v.size(3) else q.new_empty(*q.shape[:3], v.size(3))
    allowed = bias = None
    if mask is not None:
        entries = view(mask.expand(*q.shape[:3], k.size(2)))
        allowed, bias = (entries, None) if mask.dtype is torch.bool else (None, entries)
    _core.attention(view(q), view(k), view(v), view(y), scale, is_causal, allowed, bias)
    return y, None, None, None, q.size(2), k.size(2), None, None, None


@override(f"{_FUSED}_backward", dtypes=UP_TO_FLOAT32)
def fused_attention_backward(
    grad: Tensor,
    q: Tensor,
    k: Tensor,
    v: Tensor,
    mask: Tensor | None,
    wanted: Sequence[bool],
    *saved: Any,
    scale: float,
) -> tuple[Tensor | None, ...]:
    *_, is_causal, _seed, _offset = saved
    batch, heads, queries, _ = q.shape
    kv_heads, keys = k.shape[1:3]
    group = heads // kv_heads
    dq, dk, dv = torch.empty_like(q), torch.empty_like(k), torch.empty_like(v)
    masks = None if mask is None else widened(mask).expand(batch, heads, queries, keys)
    dmask = masks.new_empty(masks.shape) if masks is not None and wanted[3] else None

    step = max(1, _SCORES_AT_ONCE // (group * queries * keys))
    for item in range(batch):
        for first in range(0, kv_heads, step):
            shared = item, slice(first, first + step)
            own = item, slice(first * group, (first + step) * group)
            key, value = widened(k[shared]), widened(v[shared])
            # The heads of a group are stacked, as more queries of their one key head.
            query, dy = (widened(x[own]).reshape(len(key), group * queries, -1) for x in (q, grad))
            scores = gemm(query, key.mT, alpha=scale).view(-1, queries, keys)
            weights = _weights(scores, None if masks is None else masks[own], is_causal)
            weights = weights.view(len(key), -1, keys)
            dscores = softmax_backward(gemm(dy, value.mT), weights, -1, weights.dtype)
            dq[own] = gemm(dscores, key, alpha=scale).view(-1, *q.shape[2:])
            dk[shared] = gemm(dscores.mT, query, alpha=scale)
            dv[shared] = gemm(weights.mT, dy)
            if dmask is not None:
                dmask[own] = dscores.view(-1, queries, keys)
    if mask is not None and dmask is not None:
        dmask = cast(dmask.sum_to_size(mask.shape), mask.dtype)
    return dq, dk, dv, dmask
