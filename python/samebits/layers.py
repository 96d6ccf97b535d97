"""The layers of neural networks and their gradients, with the recipes of samebits/layers.h.

Batches are (samples, channels, places...), with any strides. A result has the type of the first
array. A stride, a padding, a dilation or a kernel is one number, or one for each axis of places.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import ALL_TYPES, Array, array_of, floats

__all__ = [
    "Gradients",
    "Normalised",
    "adam_step",
    "batch_norm",
    "batch_norm_backward",
    "convolve",
    "convolve_transposed",
    "convolve_weight_gradient",
    "embedding_bag",
    "group_norm",
    "group_norm_backward",
    "pool",
    "pool_backward",
    "sgd_step",
    "softmax_backward",
]

_Sizes = int | Sequence[int]
_Pooling = Literal["max", "mean", "mean_of_padded"]
_POOLINGS = ("max", "mean", "mean_of_padded")


class Normalised(NamedTuple):
    """A norm's result, with the mean and the reciprocal deviation that its backward pass needs."""

    y: Array
    mean: Array
    rstd: Array


class Gradients(NamedTuple):
    """The gradients of a norm's input and of its parameters."""

    dx: Array
    dscale: Array
    dshift: Array


def _read(name: str, value: ArrayLike, least: int = 1) -> Array:
    x = floats(name, value)
    if not least <= x.ndim <= 5:
        raise ValueError(f"{name}: an array has the shape {x.shape}, and needs {least} to 5 axes")
    return np.ascontiguousarray(x) if x.ndim == 5 and not np.moveaxis(x, 1, -1).flags.forc else x


def _optional(name: str, value: ArrayLike | None) -> Array | None:
    return None if value is None else _read(name, value)


def _windows(name: str, x: Array, **options: _Sizes) -> list[list[int]]:
    found = []
    for option, value in options.items():
        sizes = np.broadcast_to(value, x.ndim - 2) if np.ndim(value) == 0 else np.asarray(value)
        least = 0 if option == "padding" else 1
        if sizes.shape != (x.ndim - 2,) or sizes.dtype.kind not in "iu" or (sizes < least).any():
            raise ValueError(
                f"{name}: {option} needs {x.ndim - 2} whole numbers of at least {least}, "
                f"not {value!r}"
            )
        found.append(sizes.tolist())
    return found


def _count_windows(name: str, x: Array, kernel: Sequence[int], *windows: list[int]) -> list[int]:
    axes = zip(x.shape[2:], kernel, *windows, strict=True)
    counts = [(n + 2 * pad - (k - 1) * gap - 1) // step + 1 for n, k, step, pad, gap in axes]
    if min(counts) < 1:
        raise ValueError(f"{name}: a kernel of {tuple(kernel)} does not fit in {x.shape[2:]}")
    return counts


def _check_groups(name: str, groups: int) -> None:
    if groups < 1:
        raise ValueError(f"{name}: groups must be at least 1, not {groups}")


def _operands(name: str, x: ArrayLike, other: ArrayLike, groups: int) -> tuple[Array, Array]:
    first, second = _read(name, x, 3), _read(name, other, 3)
    _check_groups(name, groups)
    if first.ndim != second.ndim:
        raise ValueError(f"{name}: the shapes {first.shape} and {second.shape} differ in rank")
    return first, second


def convolve(
    x: ArrayLike,
    weight: ArrayLike,
    bias: ArrayLike | None = None,
    *,
    stride: _Sizes = 1,
    padding: _Sizes = 0,
    dilation: _Sizes = 1,
    groups: int = 1,
    exact: bool = False,
) -> Array:
    """Convolves x with a weight of shape (outputs, channels / groups, taps...). As in PyTorch, the
    kernel is not flipped."""
    x, weight = _operands("convolve", x, weight, groups)
    windows = _windows("convolve", x, stride=stride, padding=padding, dilation=dilation)
    y = np.empty(
        (len(x), len(weight), *_count_windows("convolve", x, weight.shape[2:], *windows)), x.dtype
    )
    _core.convolve("p", x, weight, _optional("convolve", bias), y, *windows, groups, exact)
    return y


def convolve_transposed(
    x: ArrayLike,
    weight: ArrayLike,
    bias: ArrayLike | None = None,
    *,
    size: _Sizes | None = None,
    stride: _Sizes = 1,
    padding: _Sizes = 0,
    dilation: _Sizes = 1,
    groups: int = 1,
    exact: bool = False,
) -> Array:
    """The transposed convolution, which is also the gradient of `convolve` for its input.

    `size` is the result's length along each axis of places. By default it is the least that holds
    as many windows as x has places.
    """
    name = "convolve_transposed"
    x, weight = _operands(name, x, weight, groups)
    windows = _windows(name, x, stride=stride, padding=padding, dilation=dilation)
    axes = zip(x.shape[2:], weight.shape[2:], *windows, strict=True)
    least = [(n - 1) * step + (k - 1) * gap + 1 - 2 * pad for n, k, step, pad, gap in axes]
    (places,) = _windows(name, x, size=least if size is None else size)
    y = np.empty((len(x), weight.shape[1] * groups, *places), x.dtype)
    _core.convolve("t", x, weight, _optional(name, bias), y, *windows, groups, exact)
    return y


def convolve_weight_gradient(
    x: ArrayLike,
    dy: ArrayLike,
    kernel: _Sizes,
    *,
    stride: _Sizes = 1,
    padding: _Sizes = 0,
    dilation: _Sizes = 1,
    groups: int = 1,
    exact: bool = False,
) -> Array:
    """The gradient of `convolve` for its weight, from its input and the gradient of its result."""
    name = "convolve_weight_gradient"
    x, dy = _operands(name, x, dy, groups)
    taps, *windows = _windows(
        name, x, kernel=kernel, stride=stride, padding=padding, dilation=dilation
    )
    weight = np.empty((dy.shape[1], x.shape[1] // groups, *taps), x.dtype)
    _core.convolve("w", x, weight, None, dy, *windows, groups, exact)
    return weight


def _pooling(
    name: str, x: Array, pooling: str, kernel: _Sizes, stride: _Sizes | None, **others: _Sizes
) -> tuple[int, list[list[int]]]:
    if pooling not in _POOLINGS:
        raise ValueError(f"{name}: pooling must be one of {', '.join(_POOLINGS)}, not {pooling!r}")
    return _POOLINGS.index(pooling), _windows(
        name, x, kernel=kernel, stride=kernel if stride is None else stride, **others
    )


def pool(
    x: ArrayLike,
    kernel: _Sizes,
    pooling: _Pooling = "max",
    *,
    stride: _Sizes | None = None,
    padding: _Sizes = 0,
    dilation: _Sizes = 1,
) -> Array:
    """The maximum or the mean of each window. By default the stride is the kernel's size. "mean"
    leaves the padding out of its count."""
    x = _read("pool", x, 3)
    kind, windows = _pooling("pool", x, pooling, kernel, stride, padding=padding, dilation=dilation)
    y = np.empty((*x.shape[:2], *_count_windows("pool", x, *windows)), x.dtype)
    _core.pool(kind, x, y, None, *windows)
    return y


def pool_backward(
    x: ArrayLike,
    dy: ArrayLike,
    kernel: _Sizes,
    pooling: _Pooling = "max",
    *,
    stride: _Sizes | None = None,
    padding: _Sizes = 0,
    dilation: _Sizes = 1,
) -> Array:
    """The gradient of `pool` for x, from dy, the gradient of its result."""
    x, dy = _operands("pool_backward", x, dy, 1)
    kind, windows = _pooling(
        "pool_backward", x, pooling, kernel, stride, padding=padding, dilation=dilation
    )
    dx = np.empty(x.shape, x.dtype)
    _core.pool(kind, x, dy, dx, *windows)
    return dx


def _wide(x: Array, *shape: int) -> Array:
    return np.empty(shape, np.float64 if x.dtype == np.float64 else np.float32)


def _updated(name: str, *arrays: Array | None) -> list[Array | None]:
    for x in arrays:
        if x is not None and not (
            isinstance(x, np.ndarray)
            and x.dtype in ALL_TYPES
            and x.flags.carray
            and x.flags.writeable
        ):
            raise TypeError(
                f"{name}: what it updates must be a writable, contiguous floating-point array"
            )
    return [None if x is None else x.reshape(-1) for x in arrays]


def batch_norm(
    x: ArrayLike,
    scale: ArrayLike | None = None,
    shift: ArrayLike | None = None,
    *,
    running_mean: Array | None = None,
    running_variance: Array | None = None,
    training: bool = True,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Normalised:
    """Normalises each channel over the batch.

    In training it uses the batch's statistics, and updates the running ones in place if they are
    given. Otherwise it uses the running ones, and the result's `mean` and `rstd` are empty.
    """
    name = "batch_norm"
    x = _read(name, x, 2)
    given = running_mean, running_variance
    running = _updated(name, *given) if training else [_optional(name, it) for it in given]
    found = Normalised(
        np.empty(x.shape, x.dtype), *(_wide(x, x.shape[1] * training) for _ in range(2))
    )
    vectors = _optional(name, scale), _optional(name, shift), *running, found.mean, found.rstd
    _core.batch_norm(training, eps, momentum, x, *vectors, found.y)
    return found


def _gradients(x: Array) -> Gradients:
    return Gradients(np.empty(x.shape, x.dtype), _wide(x, x.shape[1]), _wide(x, x.shape[1]))


def batch_norm_backward(
    x: ArrayLike, dy: ArrayLike, mean: ArrayLike, rstd: ArrayLike, scale: ArrayLike | None = None
) -> Gradients:
    """The gradients of `batch_norm` in training, from the `mean` and `rstd` that it returned."""
    name = "batch_norm_backward"
    x = _read(name, x, 2)
    found, saved = _gradients(x), (_read(name, mean), _read(name, rstd))
    _core.batch_norm(
        True,
        0,
        0,
        x,
        _optional(name, scale),
        None,
        None,
        None,
        *saved,
        None,
        _read(name, dy),
        *found,
    )
    return found


def group_norm(
    x: ArrayLike,
    groups: int,
    scale: ArrayLike | None = None,
    shift: ArrayLike | None = None,
    *,
    centred: bool = True,
    eps: float = 1e-5,
) -> Normalised:
    """Normalises each group of channels in each sample.

    The statistics have the shape (samples, groups). For a matrix with one group this is layer norm,
    or RMS norm if `centred` is false.
    """
    name = "group_norm"
    x = _read(name, x, 2)
    _check_groups(name, groups)
    found = Normalised(
        np.empty(x.shape, x.dtype), _wide(x, len(x), groups), _wide(x, len(x), groups)
    )
    vectors = _optional(name, scale), _optional(name, shift)
    _core.group_norm(groups, not centred, eps, x, *vectors, found.mean, found.rstd, found.y)
    return found


def group_norm_backward(
    x: ArrayLike,
    dy: ArrayLike,
    mean: ArrayLike | None,
    rstd: ArrayLike,
    scale: ArrayLike | None = None,
) -> Gradients:
    """The gradients of `group_norm`, from the statistics that it returned. Pass None as the mean if
    it was not centred."""
    name = "group_norm_backward"
    x, rstd = _read(name, x, 2), _read(name, rstd, 2)
    found, vectors = _gradients(x), (_optional(name, scale), None, _optional(name, mean), rstd)
    _core.group_norm(rstd.shape[1], mean is None, 0, x, *vectors, None, _read(name, dy), *found)
    return found


def softmax_backward(
    y: ArrayLike, dy: ArrayLike, *, axis: int = -1, logarithmic: bool = False
) -> Array:
    """The gradient for the input of `softmax` or `log_softmax`, from its result y."""
    rows = [np.moveaxis(floats("softmax_backward", it), axis, -1) for it in (y, dy)]
    if rows[0].shape != rows[1].shape:
        raise ValueError(f"softmax_backward: the shapes {np.shape(y)} and {np.shape(dy)} differ")
    dx: Array = np.empty(rows[0].shape, rows[0].dtype)
    if dx.size:
        _core.softmax_backward(logarithmic, *(it.reshape(-1, dx.shape[-1]) for it in (*rows, dx)))
    return np.moveaxis(dx, -1, axis)


def _whole(value: ArrayLike) -> Array:
    x = array_of("embedding_bag", value)
    if x.ndim != 1 or (x.size and x.dtype.kind not in "iu"):
        raise TypeError("embedding_bag: indices and offsets must be vectors of integers")
    return np.ascontiguousarray(x, np.int64)


def embedding_bag(
    table: ArrayLike,
    indices: ArrayLike,
    offsets: ArrayLike,
    weights: ArrayLike | None = None,
    *,
    mean: bool = False,
    padding: int | None = None,
) -> Array:
    """For each offset, the sum of the rows that the indices name from there to the next offset, or
    to their end. An index that equals `padding` is left out."""
    table, indices = _read("embedding_bag", table, 2), _whole(indices)
    ends = np.append(_whole(offsets), len(indices))
    y, factors = (
        np.empty((len(ends) - 1, table.shape[1]), table.dtype),
        _optional("embedding_bag", weights),
    )
    _core.embedding_bag(
        table, indices, ends, factors, mean, padding is not None, padding or 0, y, None
    )
    return y


def adam_step(
    parameter: Array,
    gradient: ArrayLike,
    mean: Array,
    square: Array,
    step: int,
    *,
    rate: float = 1e-3,
    betas: tuple[float, float] = (0.9, 0.999),
    eps: float = 1e-8,
    weight_decay: float = 0,
    decoupled: bool = False,
    peak: Array | None = None,
    maximise: bool = False,
) -> None:
    """One step of Adam, which updates every array but the gradient in place.

    `step` counts from 1. With `decoupled` it is AdamW. With `peak`, an array for the greatest
    squares so far, it is AMSGrad.
    """
    if step < 1:
        raise ValueError(f"adam_step: step counts from 1, and is {step}")
    first, *state = _updated("adam_step", parameter, mean, square, peak)
    g = floats("adam_step", gradient).reshape(-1)

    def run() -> None:
        left = 1 - _core.pow(np.array(betas, np.float64), step)
        numbers = rate, *betas, eps, weight_decay, left[0], np.sqrt(left[1])
        _core.adam_step(first, g, *state, *numbers, decoupled, maximise)

    _core.in_default_mode(run)


def sgd_step(
    parameter: Array,
    gradient: ArrayLike,
    velocity: Array | None = None,
    *,
    rate: float = 1e-3,
    momentum: float = 0,
    dampening: float = 0,
    weight_decay: float = 0,
    first: bool = False,
    nesterov: bool = False,
    maximise: bool = False,
) -> None:
    """One step of SGD, which updates the parameter and its velocity in place. In the `first` step
    the velocity starts as the gradient."""
    if momentum != 0 and velocity is None:
        raise ValueError("sgd_step: momentum needs a velocity")
    vector, state = _updated("sgd_step", parameter, velocity)
    g, numbers = floats("sgd_step", gradient).reshape(-1), (rate, momentum, dampening, weight_decay)
    _core.sgd_step(vector, g, state, *numbers, first, nesterov, maximise)
