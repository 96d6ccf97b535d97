"""The gradients of fused attention, in memory that is linear in the sequence.

A query's gradient is a chain over the keys, and a key's a chain over the queries, and no chain may
be cut. So long sequences take two passes: over blocks of queries, and then over blocks of keys,
with the softmax recipe's maximum and sum of each row as the first pass found them.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from .. import _core
from ._kernels import apply, gemm, is_finite, reduce
from ._registry import UP_TO_FLOAT32, override
from ._tensors import cast, widened
from .attention import FUSED, finite_part, masked, seen_by

# A block has about this many scores, and at least this many queries or keys.
_SCORES_AT_ONCE = 1 << 20
_LEAST_LINES = 16
_ALL = slice(None)


def _blocks(count: int, across: int) -> Iterator[slice]:
    step = max(_SCORES_AT_ONCE // across, _LEAST_LINES)
    return (slice(at, min(at + step, count)) for at in range(0, count, step))


@dataclass
class _Heads:
    """Some heads of one sample, as (heads, tokens, features) in float32."""

    dy: Tensor
    q: Tensor
    k: Tensor
    v: Tensor
    mask: Tensor | None
    is_causal: bool
    scale: float
    careful: bool  # a key or a value is not finite

    def scores(self, queries: slice, keys: slice) -> tuple[Tensor, Tensor]:
        """The masked scores, and the gradient of their weights."""
        mask = None if self.mask is None else widened(self.mask[:, queries, keys])
        scores = gemm(self.q[:, queries], self.k[:, keys].mT, alpha=self.scale)
        if self.is_causal:
            lead = (queries.start or 0) - (keys.start or 0)
            mask = scores.new_ones(scores.shape[1:], dtype=torch.bool).tril_(lead)
        slopes = gemm(self.dy[:, queries], self.v[:, keys].mT)
        if self.careful and mask is not None:
            slopes.masked_fill_(~seen_by(mask), 0)
        return masked(scores, mask), slopes

    def of_queries(self, dscores: Tensor) -> Tensor:
        """From the scores of the first keys."""
        k = self.k[:, : dscores.size(2)]
        return gemm(dscores, finite_part(k) if self.careful else k, alpha=self.scale)

    def of_keys(self, weights: Tensor, dscores: Tensor) -> tuple[Tensor, Tensor]:
        """From the scores of the last queries."""
        q, dy = (x[:, x.size(1) - weights.size(1) :] for x in (self.q, self.dy))
        return gemm(dscores.mT, q, alpha=self.scale), gemm(weights.mT, dy)


def _along_rows(operation: int, x: Tensor, other: Tensor | None = None) -> Tensor:
    return reduce(operation, x, [2], keepdim=True, other=other)


def _in_one_block(heads: _Heads, dq: Tensor, dk: Tensor, dv: Tensor, dmask: Tensor | None) -> None:
    scores, slopes = heads.scores(_ALL, _ALL)
    weights = torch.ops.aten._safe_softmax.default(scores, -1)
    dscores = slopes.sub_(_along_rows(_core.DOT, slopes, weights)).mul_(weights)
    found = heads.of_queries(dscores), *heads.of_keys(weights, dscores), dscores
    for target, gradient in zip((dq, dk, dv, dmask), found, strict=True):
        if target is not None:
            target.copy_(gradient)


def _in_two_passes(heads: _Heads, dq: Tensor, dk: Tensor, dv: Tensor, dmask: Tensor | None) -> None:
    queries, keys = dq.size(1), dk.size(1)
    peak, total, along = (heads.q.new_empty(1, queries, 1) for _ in range(3))
    for rows in _blocks(queries, keys):
        scores, slopes = heads.scores(rows, slice(rows.stop) if heads.is_causal else _ALL)
        peak[:, rows] = _along_rows(_core.MAX, scores)
        blind = peak[:, rows] == -math.inf  # such a query's weights are 0 / 1
        weights = apply("exp", scores.sub_(peak[:, rows].masked_fill_(blind, 0)))
        total[:, rows] = _along_rows(_core.SUM, weights).masked_fill_(blind, 1)
        along[:, rows] = _along_rows(_core.DOT, slopes, weights.div_(total[:, rows]))
        dq[:, rows] = heads.of_queries(slopes.sub_(along[:, rows]).mul_(weights))
        if dmask is not None:
            dmask[:, rows] = slopes
        del scores, slopes, weights
    for columns in _blocks(keys, queries):
        rows = slice(columns.start, None) if heads.is_causal else _ALL
        scores, slopes = heads.scores(rows, columns)
        weights = apply("exp", scores.sub_(peak[:, rows])).div_(total[:, rows])
        slopes.sub_(along[:, rows]).mul_(weights)
        dk[:, columns], dv[:, columns] = heads.of_keys(weights, slopes)
        del scores, slopes, weights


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
    batch, count, queries, _ = q.shape
    keys, group = k.size(2), count // k.size(1)
    dq, dk, dv = torch.empty_like(q), torch.empty_like(k), torch.empty_like(v)
    masks = None if mask is None else mask.expand(batch, count, queries, keys)
    dmask = None if masks is None or not wanted[3] else widened(q).new_empty(masks.shape)
    careful = (is_causal or mask is not None) and not (is_finite(k) and is_finite(v))
    step = _SCORES_AT_ONCE // (queries * keys)
    run, step = (_in_one_block, step) if step else (_in_two_passes, 1)

    for item in range(batch):
        # Each head of a group has gradients of its own, which are then summed: just as if its keys
        # and values had been repeated.
        shared = [x[item] for x in (k, v, dk, dv)]
        if group > 1:
            shared = [x.repeat_interleave(group, 0) for x in shared]
        for own in (slice(at, at + step) for at in range(0, count, step)):
            key, value, dkey, dvalue = (x[own] for x in shared)
            seen, dseen = (None if x is None else x[item, own] for x in (masks, dmask))
            dy, query = widened(grad[item, own]), widened(q[item, own])
            heads = _Heads(dy, query, widened(key), widened(value), seen, is_causal, scale, careful)
            run(heads, dq[item, own], dkey, dvalue, dseen)
        if group > 1:
            dk[item], dv[item] = (
                reduce(_core.SUM, x.unflatten(0, (-1, group)), [1]) for x in shared[2:]
            )
    if mask is not None and dmask is not None:
        dmask = cast(dmask.sum_to_size(mask.shape), mask.dtype)
    return dq, dk, dv, dmask
