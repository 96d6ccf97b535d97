"""Scaled dot-product attention, by the attention recipe.

The fused kernel keeps no scores, and its backward recomputes them. Dropout, float64, gradients of
gradients and tracing take the same steps as separate operators, which gives the same bits.
"""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .. import _core
from .._arrays import Array
from . import _compat
from ._kernels import is_finite
from ._registry import UP_TO_FLOAT32, override, require
from ._strict import state
from ._tensors import cast, optional_view, view, widened

# The operator that PyTorch reserves for a backend's own attention. It has a derivative.
FUSED = "_scaled_dot_product_fused_attention_overrideable"


def _masked(scores: Tensor, mask: Tensor | None) -> Tensor:
    if mask is None:
        return scores
    if mask.dtype is torch.bool:
        return torch.where(mask, scores, -math.inf)
    return torch.where(mask == -math.inf, -math.inf, scores + mask)


def _seen_by(mask: Tensor) -> Tensor:
    return mask if mask.dtype is torch.bool else mask != -math.inf


def _finite_part(x: Tensor) -> Tensor:
    return torch.where(x.isfinite(), x, 0)


def _special_terms(weights: Tensor, seen: Tensor, v: Tensor) -> Tensor:
    """What the values that are not finite add to weights @ v, for the queries that see them."""

    def reach(queries: Tensor, values: Tensor) -> Tensor:
        return queries.to(v.dtype) @ values.to(v.dtype) > 0

    counted, zero = weights != 0, (weights == 0) & seen
    up, down = reach(counted, v == math.inf), reach(counted, v == -math.inf)
    invalid = reach(counted, v.isnan()) | reach(zero, ~v.isfinite()) | (up & down)
    terms = torch.zeros_like(up, dtype=v.dtype).masked_fill(up, math.inf)
    return terms.masked_fill(down, -math.inf).masked_fill(invalid, math.nan)


def _stepwise(
    q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None, dropout_p: float, scale: float
) -> Tensor:
    """A masked key may hold anything, so what is not finite stays out of the products. An exported
    graph goes without that care."""
    careful = mask is not None and not torch.compiler.is_exporting()
    careful = careful and not (_compat.are_real([k, v]) and is_finite(k) and is_finite(v))
    scores = q @ k.mT
    if careful:
        scores = torch.where(
            k.isfinite().all(-1)[..., None, :], q @ _finite_part(k).mT, scores.detach()
        )
    weights = torch.ops.aten._safe_softmax.default(_masked(scores * scale, mask), -1)
    weights = torch.dropout(weights, dropout_p, True)
    if mask is None or not careful:
        return weights @ v
    return weights @ _finite_part(v) + _special_terms(weights.detach(), _seen_by(mask), v.detach())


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
        future = mask.new_ones((q.size(-2), k.size(-2)), dtype=torch.bool).triu(1)
        mask = torch.where(future, False if mask.dtype is torch.bool else -math.inf, mask)
        is_causal = False

    # Where stock would give gradients of gradients, so do we.
    needs_grad = torch.is_grad_enabled() and any(
        x is not None and x.requires_grad for x in (q, k, v, mask)
    )
    fused_by_stock = q.dim() == k.dim() == v.dim() == 4 and _compat.is_flash_attention_on()
    stepwise = not fused_by_stock and (needs_grad or _compat.is_forward_mode())
    stepwise = stepwise or state.exact_products or not _compat.are_real([q, k, v, mask])
    if stepwise or dropout_p != 0 or q.dtype is torch.float64 or 0 in (q.numel(), k.numel()):
        if enable_gqa:
            k, v = _for_each_query_head(k, q.size(-3)), _for_each_query_head(v, q.size(-3))
        if is_causal:
            mask = q.new_ones((q.size(-2), k.size(-2)), dtype=torch.bool).tril()
        with torch.autocast("cpu", enabled=False):
            return cast(
                _stepwise(widened(q), widened(k), widened(v), widened(mask), dropout_p, scale),
                q.dtype,
            )

    fused = getattr(torch.ops.aten, FUSED).default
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


def _with_dense_features(x: Tensor) -> Tensor:
    return x if x.stride(-1) == 1 else x.contiguous()


def _masks(mask: Tensor | None, q: Tensor, k: Tensor) -> tuple[Array | None, Array | None]:
    """The kernel's mask and bias."""
    if mask is None:
        return None, None
    entries = view(mask.expand(*q.shape[:3], k.size(2)))
    return (entries, None) if mask.dtype is torch.bool else (None, entries)


@override(FUSED, dtypes=UP_TO_FLOAT32)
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
    q, k, v = map(_with_dense_features, (q, k, v))
    y = torch.empty_like(q) if q.size(3) == v.size(3) else q.new_empty(*q.shape[:3], v.size(3))
    _core.attention(view(q), view(k), view(v), view(y), scale, is_causal, *_masks(mask, q, k))
    return y, None, None, None, q.size(2), k.size(2), None, None, None


@override(f"{FUSED}_backward", dtypes=UP_TO_FLOAT32)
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
    dense = [_with_dense_features(x) for x in (q, k, v, grad)]
    results = [torch.empty_like(x) for x in dense[:3]]
    dmask = None
    if mask is not None and wanted[3]:
        dmask = q.new_empty((*q.shape[:3], k.size(2)), dtype=torch.float32)
    inputs: list[Any] = [*map(view, dense), scale, is_causal, *_masks(mask, q, k), 0]
    outputs: list[Any] = [optional_view(x) for x in (*results, dmask)]
    _core.attention_backward(*inputs, *outputs)
    if mask is not None and dmask is not None:
        dmask = cast(dmask.sum_to_size(mask.shape), mask.dtype)
    dq, dk, dv = (
        d if x.stride(-1) == 1 else torch.empty_like(x).copy_(d)
        for x, d in zip((q, k, v), results, strict=True)
    )
    return dq, dk, dv, dmask
