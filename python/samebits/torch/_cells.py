"""One direction of one LSTM or GRU layer, forwards and backwards, with the bits of `sb_lstm_f32`
and `sb_gru_f32`.

The steps work on arrays, since a step is too small to pay for the dispatcher. Sequences are packed:
a step is a range of rows, and the sequences that it holds are the first ones of the state.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .. import _core, _rnn
from . import _compat
from ._kernels import gemm, product_of, reduce
from ._tensors import view


class Lstm:
    GATES, STATES, KEPT = _rnn.LSTM_GATES, 2, _rnn.LSTM_KEPT
    ONE_GRADIENT = True  # the products from x and from h have the same gradient

    @staticmethod
    def composed(x: Tensor, state: Sequence[Tensor], *weights: Tensor | None) -> Sequence[Tensor]:
        return torch.lstm_cell(x, state, *weights)


class Gru:
    GATES, STATES, KEPT = _rnn.GRU_GATES, 1, _rnn.GRU_KEPT
    ONE_GRADIENT = False

    @staticmethod
    def composed(x: Tensor, state: Sequence[Tensor], *weights: Tensor | None) -> Sequence[Tensor]:
        return [torch.gru_cell(x, state[0], *weights)]


def _composed(cell: Any, steps: Sequence[slice], x: Tensor, *rest: Any) -> list[Tensor]:
    """What Direction gives, from operators that autograd can differentiate any number of times."""
    weights, state, outputs = rest[:4], rest[4:], {}
    for rows in steps:
        count = rows.stop - rows.start
        new = cell.composed(x[rows], [part[:count] for part in state], *weights)
        state = tuple(torch.cat([a, b[count:]]) for a, b in zip(new, state, strict=True))
        outputs[rows.start] = new[0]
    return [torch.cat([outputs[start] for start in sorted(outputs)]), *state]


def _composed_gradients(
    cell: Any,
    steps: Sequence[slice],
    inputs: Sequence[Any],
    wanted: Sequence[bool],
    grads: Sequence[Tensor],
) -> list[Tensor | None]:
    """For second derivatives, and for a batch of gradients under vmap."""
    create_graph = torch.is_grad_enabled()
    with torch.enable_grad():
        # Fresh views, so that a tensor given twice gets each of its gradients once.
        inputs = [None if x is None else x.view_as(x) for x in inputs]
        outputs = _composed(cell, steps, *inputs)
    leaves = [x for x, needed in zip(inputs, wanted, strict=True) if needed]
    found = iter(torch.autograd.grad(outputs, leaves, grads, create_graph=create_graph))
    return [next(found) if needed else None for needed in wanted]


def _copies(tensors: Sequence[Tensor]) -> list[Tensor]:
    return [x.clone(memory_format=torch.contiguous_format) for x in tensors]


class Direction(torch.autograd.Function):
    """Gives each row's output, and then the parts of the last state."""

    @staticmethod
    def forward(ctx: Any, cell: Any, steps: Sequence[slice], *inputs: Any) -> tuple[Tensor, ...]:
        x, weight_ih, weight_hh, bias_ih, bias_hh, *first = inputs
        batch, units = first[0].shape
        gates, state = gemm(x, weight_ih.T, bias_ih), _copies(first)
        recipe = product_of(weight_hh.size(1))
        y, former = x.new_empty((len(x), units)), x.new_empty((len(x), units))
        kept = x.new_empty((len(x), cell.KEPT * units))
        ctx.cell, ctx.steps = cell, steps
        ctx.save_for_backward(former, kept, *inputs)

        all_gates, all_y, all_former, all_kept, *parts = map(view, (gates, y, former, kept, *state))
        matrix = view(weight_hh.T.contiguous() if len(steps) > 1 else weight_hh.T)[None]
        product = np.empty((1, batch, len(weight_hh)), matrix.dtype)
        bias = None if bias_hh is None else np.broadcast_to(view(bias_hh), product.shape)
        for rows in steps:
            count = rows.stop - rows.start
            now = [part[:count] for part in parts]
            from_h, addend = product[:, :count], None if bias is None else bias[:, :count]
            all_former[rows] = now[0]
            _core.gemm(now[0][None], matrix, addend, from_h, 1, bias is not None, recipe)
            _core.rnn_step(all_gates[rows], from_h[0], all_kept[rows], *now)
            all_y[rows] = now[0]
        return y, *state

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor | None, ...]:
        former, kept, *inputs = ctx.saved_tensors
        cell, wanted = ctx.cell, ctx.needs_input_grad[2:]
        if torch.is_grad_enabled() or not all(map(_compat.has_storage, grads)):
            return None, None, *_composed_gradients(cell, ctx.steps, inputs, wanted, grads)

        x, weight_ih, weight_hh = inputs[:3]
        recipe = product_of(len(weight_hh))
        d_state, d_from_x = _copies(grads[1:]), x.new_empty((len(x), len(weight_hh)))
        d_from_h = d_from_x if cell.ONE_GRADIENT else torch.empty_like(d_from_x)
        all_kept, dy, by_x, by_h, *parts = map(
            view, (kept, grads[0].resolve_neg().contiguous(), d_from_x, d_from_h, *d_state)
        )
        matrix = view(weight_hh)[None]
        for rows in reversed(ctx.steps):
            now = [part[: rows.stop - rows.start] for part in parts]
            _core.rnn_step_backward(all_kept[rows], dy[rows], by_x[rows], by_h[rows], *now)
            _core.gemm(by_h[None, rows], matrix, now[0][None], now[0][None], 1, 1, recipe)
        d_bias_ih = reduce(_core.SUM, d_from_x, [0]) if wanted[3] else None
        if cell.ONE_GRADIENT and d_bias_ih is not None:
            d_bias_hh = d_bias_ih.clone() if wanted[4] else None
        else:
            d_bias_hh = reduce(_core.SUM, d_from_h, [0]) if wanted[4] else None
        return (
            None,
            None,
            gemm(d_from_x, weight_ih) if wanted[0] else None,
            gemm(d_from_x.T, x) if wanted[1] else None,
            gemm(d_from_h.T, former) if wanted[2] else None,
            d_bias_ih,
            d_bias_hh,
            *d_state,
        )
