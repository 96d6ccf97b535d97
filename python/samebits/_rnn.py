"""LSTM and GRU: forward passes in float32, with PyTorch's weights, and steps for training."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Array, Types, common_floats, floats, unsigned64
from ._random import Stream, unpack_mask

_FLOAT32: Types = {np.dtype(np.float32): "f32"}
_STEP_TYPES: Types = {**_FLOAT32, np.dtype(np.float64): "f64"}

# For each unit: the gates, and the values that a step keeps.
LSTM_GATES, LSTM_KEPT, GRU_GATES, GRU_KEPT = 4, 6, 3, 5


@dataclass(frozen=True)
class RNNResult:
    """What `lstm` and `gru` return. `width` is the hidden size times the number of directions."""

    output: Array
    """(steps, batch, width), or (batch, steps, width); zeros past a sequence's length."""
    h: Array
    """(layers * directions, batch, hidden): the state after each sequence's last step."""
    c: Array | None
    """Likewise for an LSTM's cell; None for a GRU."""
    masks: Array
    """(layers - 1, steps, batch, width): true where dropout kept a unit."""
    dropped: Array
    """(layers - 1, batch): how many units dropout zeroed."""


def _shaped(function: str, name: str, value: ArrayLike, shape: tuple[int, ...]) -> Array:
    array = floats(function, value, _FLOAT32)
    if array.shape != shape:
        raise ValueError(f"{function}: {name} has the shape {array.shape}, but must have {shape}")
    return np.ascontiguousarray(array)


def _weight_sets(
    function: str, weights: Mapping[str, ArrayLike], inputs: int, suffixes: list[str]
) -> tuple[Any, ...]:
    """(weight_ih, weight_hh, bias_ih, bias_hh) for each layer and direction."""
    if "weight_hh_l0" not in weights:
        raise ValueError(f"{function}: the weights lack weight_hh_l0")
    hidden = np.shape(weights["weight_hh_l0"])[-1]
    rows = hidden * (LSTM_GATES if function == "lstm" else GRU_GATES)
    left = dict(weights)

    def take(name: str, *shape: int) -> Array | None:
        if name in left:
            return _shaped(function, name, left.pop(name), shape)
        if name.startswith("weight"):
            raise ValueError(f"{function}: the weights lack {name}")
        return None

    sets = []
    layer = 0
    while f"weight_hh_l{layer}" in weights:
        for end in (f"l{layer}{suffix}" for suffix in suffixes):
            matrices = (
                take(f"weight_ih_{end}", rows, inputs),
                take(f"weight_hh_{end}", rows, hidden),
            )
            sets.append((*matrices, take(f"bias_ih_{end}", rows), take(f"bias_hh_{end}", rows)))
        inputs = hidden * len(suffixes)
        layer += 1
    if left:
        raise ValueError(f"{function}: these weights have no use: {', '.join(left)}")
    return tuple(sets)


def _per_sequence(
    function: str, name: str, values: Sequence[int] | None, batch: int
) -> Array | None:
    if values is None:
        return None
    if len(values) != batch:
        raise ValueError(f"{function}: there are {len(values)} {name} for {batch} sequences")
    return np.array([unsigned64(name, value) for value in values], np.uint64)


def _run(
    function: str,
    x: ArrayLike,
    weights: Mapping[str, ArrayLike],
    states: dict[str, ArrayLike | None],
    lengths: Sequence[int] | None,
    batch_first: bool,
    dropout: float,
    training: bool,
    stream: Stream | None,
    ids: Sequence[int] | None,
    starts: Sequence[int] | None,
    resets_before: bool = False,
) -> RNNResult:
    array = floats(function, x, _FLOAT32)
    if array.ndim != 3:
        raise ValueError(f"{function}: x must have 3 axes, not the shape {array.shape}")
    steps, batch = array.shape[batch_first], array.shape[not batch_first]
    suffixes = ["", "_reverse"] if "weight_hh_l0_reverse" in weights else [""]
    sets = _weight_sets(function, weights, array.shape[2], suffixes)
    layers, hidden = len(sets) // len(suffixes), sets[0][1].shape[1]
    width = hidden * len(suffixes)
    if training and dropout > 0 and layers > 1 and (stream is None or ids is None):
        raise ValueError(f"{function}: dropout needs a stream, and ids: a number for each sequence")

    shape = (len(sets), batch, hidden)
    state = {
        name: np.zeros(shape, np.float32)
        if given is None
        else _shaped(function, name, given, shape).copy()
        for name, given in states.items()
    }
    output = np.empty((*array.shape[:2], width), np.float32)
    masks = np.empty((layers - 1, steps, batch, (width + 7) // 8), np.uint8)
    dropped = np.empty((layers - 1, batch), np.uint64)
    _core.rnn(
        sets,
        len(suffixes) == 2,
        batch_first,
        np.ascontiguousarray(array),
        output,
        state["h0"],
        state.get("c0"),
        _per_sequence(function, "lengths", lengths, batch),
        training,
        dropout,
        (0, 0, 0) if stream is None else stream._id,
        _per_sequence(function, "ids", ids, batch),
        _per_sequence(function, "starts", starts, batch),
        masks,
        dropped,
        resets_before,
    )
    return RNNResult(output, state["h0"], state.get("c0"), unpack_mask(masks, width), dropped)


def lstm(
    x: ArrayLike,
    weights: Mapping[str, ArrayLike],
    h0: ArrayLike | None = None,
    c0: ArrayLike | None = None,
    *,
    lengths: Sequence[int] | None = None,
    batch_first: bool = False,
    dropout: float = 0,
    training: bool = True,
    stream: Stream | None = None,
    ids: Sequence[int] | None = None,
    starts: Sequence[int] | None = None,
) -> RNNResult:
    """An LSTM over x, of (steps, batch, inputs). A sequence has the same bits alone or in a batch.

    `weights` is keyed like the `state_dict` of a `torch.nn.LSTM`, which sets the layers and the
    directions. In training, `dropout` applies between layers, and a mask depends on the `stream`
    (not its position), the sequence's entry in `ids`, the layer, the step and the unit. To feed a
    sequence in pieces, pass the last state, and in `starts` the steps already fed.
    """
    return _run(
        "lstm",
        x,
        weights,
        {"h0": h0, "c0": c0},
        lengths,
        batch_first,
        dropout,
        training,
        stream,
        ids,
        starts,
    )


def gru(
    x: ArrayLike,
    weights: Mapping[str, ArrayLike],
    h0: ArrayLike | None = None,
    *,
    lengths: Sequence[int] | None = None,
    batch_first: bool = False,
    dropout: float = 0,
    training: bool = True,
    stream: Stream | None = None,
    ids: Sequence[int] | None = None,
    starts: Sequence[int] | None = None,
    reset: Literal["after", "before"] = "after",
) -> RNNResult:
    """A GRU, with the arguments of `lstm` and the weights of a `torch.nn.GRU`.

    The reset gate acts "after" the product with h, as in PyTorch, or "before" it, as in ONNX.
    """
    if reset not in ("after", "before"):
        raise ValueError(f'gru: reset must be "after" or "before", not {reset!r}')
    dropping = dropout, training, stream, ids, starts
    return _run("gru", x, weights, {"h0": h0}, lengths, batch_first, *dropping, reset == "before")


def _step_inputs(function: str, **given: tuple[ArrayLike, int]) -> list[Array]:
    """Contiguous matrices of one type, each so many times as wide as the last, which is a state."""
    arrays = common_floats(function, *(x for x, _ in given.values()), types=_STEP_TYPES)
    if arrays[-1].ndim != 2:
        raise ValueError(f"{function}: a state must have 2 axes, not the shape {arrays[-1].shape}")
    batch, units = arrays[-1].shape
    for (name, (_, runs)), x in zip(given.items(), arrays, strict=True):
        if x.shape != (shape := (batch, runs * units)):
            raise ValueError(f"{function}: {name} has the shape {x.shape}, but must have {shape}")
    return [np.ascontiguousarray(x) for x in arrays]


def _wider(state: Array, runs: int) -> Array:
    return np.empty((len(state), runs * state.shape[1]), state.dtype)


def lstm_step(from_x: ArrayLike, from_h: ArrayLike, c: ArrayLike) -> tuple[Array, Array, Array]:
    """The new h and c, of (batch, hidden), and what `lstm_step_backward` needs.

    `from_x` is x @ weight_ih.T + bias_ih, and `from_h` is h @ weight_hh.T + bias_hh.
    """
    a, b, state = _step_inputs(
        "lstm_step", from_x=(from_x, LSTM_GATES), from_h=(from_h, LSTM_GATES), c=(c, 1)
    )
    h, state, kept = _wider(state, 1), state.copy(), _wider(state, LSTM_KEPT)
    _core.rnn_step(a, b, kept, h, state)
    return h, state, kept


def gru_step(from_x: ArrayLike, from_h: ArrayLike, h: ArrayLike) -> tuple[Array, Array]:
    """The new h, and what `gru_step_backward` needs. The arguments are like `lstm_step`'s."""
    a, b, state = _step_inputs(
        "gru_step", from_x=(from_x, GRU_GATES), from_h=(from_h, GRU_GATES), h=(h, 1)
    )
    state, kept = state.copy(), _wider(state, GRU_KEPT)
    _core.rnn_step(a, b, kept, state)
    return state, kept


def lstm_step_backward(kept: ArrayLike, dh: ArrayLike, dc: ArrayLike) -> tuple[Array, Array]:
    """From the gradients of the new h and c: the one that `from_x` and `from_h` share, and that of
    the former c."""
    saved, of_h, of_c = _step_inputs(
        "lstm_step_backward", kept=(kept, LSTM_KEPT), dh=(dh, 1), dc=(dc, 1)
    )
    d_gates, of_c = _wider(of_c, LSTM_GATES), of_c.copy()
    _core.rnn_step_backward(saved, None, d_gates, d_gates, of_h.copy(), of_c)
    return d_gates, of_c


def gru_step_backward(kept: ArrayLike, dh: ArrayLike) -> tuple[Array, Array, Array]:
    """From the gradient of the new h: those of `from_x`, of `from_h`, and of the former h, to which
    the caller adds what comes through `from_h`."""
    saved, of_h = _step_inputs("gru_step_backward", kept=(kept, GRU_KEPT), dh=(dh, 1))
    results = _wider(of_h, GRU_GATES), _wider(of_h, GRU_GATES), of_h.copy()
    _core.rnn_step_backward(saved, None, *results)
    return results
