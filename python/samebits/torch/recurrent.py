"""LSTM, GRU and plain recurrent layers, and their cells.

Without oneDNN, PyTorch composes these from operators of ours, with the bits of `sb_lstm_f32` and
`sb_gru_f32`. That is slow, so it serves only what is rare: projections, autocast, forward-mode
derivatives and function transforms. The half types stay in float32 through a whole call.
"""

import itertools
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .. import _core
from . import _compat, _strict
from ._cells import Direction, Gru, Lstm
from ._registry import EXACT, override
from ._tensors import HALVES, optional_view, view

Weights = tuple[Tensor | None, ...]  # weight_ih, weight_hh, bias_ih, bias_hh


def _tensors(values: Sequence[Any]) -> list[Tensor]:
    lists = (value if isinstance(value, list | tuple) else [value] for value in values)
    return [x for x in itertools.chain(*lists) if isinstance(x, Tensor)]


def _widened(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_widened(item) for item in value]
    return value.float() if isinstance(value, Tensor) and value.dtype in HALVES else value


def _weights(
    gates: int,
    x: Tensor,
    state: Sequence[Tensor],
    params: Sequence[Tensor],
    has_biases: bool,
    layers: int,
    directions: int,
    batch: int,
) -> list[Weights] | None:
    """Those of each layer and direction, or None unless every shape is the usual one."""
    units, each = state[0].size(-1), 4 if has_biases else 2
    expected = []
    for layer in range(layers):
        inputs, rows = directions * units if layer else x.size(-1), gates * units
        expected += [(rows, inputs), (rows, units), (rows,), (rows,)][:each] * directions
    if [p.shape for p in params] != expected or x.numel() == 0 or units == 0 or layers < 1:
        return None
    if any(part.shape != (layers * directions, batch, units) for part in state):
        return None
    return [(*params[at : at + each], None, None)[:4] for at in range(0, len(params), each)]


def _infer(
    x: Tensor, state: Sequence[Tensor], weights: Sequence[Weights], directions: int
) -> tuple[Tensor, ...]:
    """All layers in one call of the C kernel, for x of shape (steps, batch, features)."""
    h, c, *_ = *(part.clone(memory_format=torch.contiguous_format) for part in state), None
    y = x.new_empty((*x.shape[:2], directions * h.size(2)))
    sets = tuple(tuple(w if w is None else view(w.contiguous()) for w in s) for s in weights)
    arrays = view(x.contiguous()), view(y), view(h), optional_view(c)
    no_dropout = False, 0, (0, 0, 0), None, None, None, None
    _core.rnn(sets, directions == 2, False, *arrays, None, *no_dropout)  # type: ignore[arg-type]
    return (y, h) if c is None else (y, h, c)


def _stack(
    cell: Any,
    x: Tensor,
    sizes: Sequence[int],
    state: Sequence[Tensor],
    weights: Sequence[Weights],
    directions: int,
    dropout: float,
) -> tuple[Tensor, ...]:
    """All layers, for packed x, with `sizes` sequences in each step."""
    ends = itertools.accumulate(sizes)
    steps = [slice(end - size, end) for size, end in zip(sizes, ends, strict=True)]
    last = []
    for first in range(0, len(weights), directions):
        if first > 0 and dropout != 0:
            x = torch.dropout(x, dropout, True)
        outputs = []
        for at, order in zip(range(first, first + directions), (steps, steps[::-1]), strict=False):
            y, *parts = Direction.apply(cell, order, x, *weights[at], *(s[at] for s in state))
            outputs.append(y)
            last.append(parts)
        x = outputs[0] if directions == 1 else torch.cat(outputs, 1)
    return x, *map(torch.stack, zip(*last, strict=True))


def _padded(
    cell: Any,
    x: Tensor,
    state: Any,
    params: Sequence[Tensor],
    has_biases: bool,
    layers: int,
    dropout: float,
    train: bool,
    bidirectional: bool,
    batch_first: bool,
) -> Any:
    if x.dim() != 3:
        return EXACT
    state, directions = _tensors([state]), 1 + bidirectional
    x, dropout = x.transpose(0, 1) if batch_first else x, dropout if train and layers > 1 else 0
    steps, batch = x.shape[:2]
    weights = _weights(cell.GATES, x, state, params, has_biases, layers, directions, batch)
    if weights is None or len(state) != cell.STATES:
        return EXACT
    recording = torch.is_grad_enabled() and any(t.requires_grad for t in (x, *state, *params))
    if recording or dropout != 0 or x.dtype is not torch.float32 or _strict.state.exact_products:
        y, *last = _stack(
            cell, x.flatten(0, 1), [batch] * steps, state, weights, directions, dropout
        )
        y = y.view(steps, batch, -1)
    else:
        y, *last = _infer(x, state, weights, directions)
    return y.transpose(0, 1) if batch_first else y, *last


def _packed(
    cell: Any,
    x: Tensor,
    batch_sizes: Tensor,
    state: Any,
    params: Sequence[Tensor],
    has_biases: bool,
    layers: int,
    dropout: float,
    train: bool,
    bidirectional: bool,
) -> Any:
    if x.dim() != 2 or batch_sizes.dim() != 1 or batch_sizes.dtype is not torch.int64:
        return EXACT
    state, directions, sizes = _tensors([state]), 1 + bidirectional, batch_sizes.tolist()
    if not sizes or sum(sizes) != len(x) or sizes != sorted(sizes, reverse=True) or sizes[-1] < 1:
        return EXACT
    weights = _weights(cell.GATES, x, state, params, has_biases, layers, directions, sizes[0])
    if weights is None or len(state) != cell.STATES:
        return EXACT
    return _stack(cell, x, sizes, state, weights, directions, dropout if train else 0)


def _is_plain(tensors: Sequence[Tensor]) -> bool:
    """Whether we may read the tensors' memory, and need only reverse-mode derivatives."""
    plain = all(type(x) in (Tensor, torch.nn.Parameter) for x in tensors)
    return (
        plain
        and _compat.are_real(tensors)
        and not (_compat.is_forward_mode() or _compat.dispatch_modes())
    )


def _declare(name: str, cell: Any = None) -> None:
    base, _, overload = name.partition(".")
    operator = getattr(getattr(torch.ops.aten, base), overload or "default")
    run = _packed if overload == "data" else _padded

    @override(name)
    def function(*args: Any) -> Any:
        tensors, dtype = [x for x in _tensors(args) if x.is_floating_point()], args[0].dtype
        if torch.is_autocast_enabled("cpu") or any(x.dtype is not dtype for x in tensors):
            return EXACT
        if dtype in HALVES:
            results = operator(*map(_widened, args))
            if isinstance(results, Tensor):
                return results.to(dtype)
            return tuple(y.to(dtype) for y in results)
        return run(cell, *args) if cell is not None and _is_plain(tensors) else EXACT


for _base, _cell in ("lstm", Lstm), ("gru", Gru), ("rnn_tanh", None), ("rnn_relu", None):
    _declare(f"{_base}.input", _cell)
    _declare(f"{_base}.data", _cell)
    _declare(f"{_base}_cell")
