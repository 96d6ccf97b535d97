"""Batch norm, and through it instance norm.

A channel's mean and variance are correctly rounded, and r = 1 / sqrt(variance + eps) is worked out
in float64. Then y = (x - mean) * (r * weight) + bias, and each operation rounds.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .. import _core
from ._forms import fill
from ._kernels import apply, reduce
from ._layers import channel_lines, require_one_type
from ._registry import override, require
from ._tensors import cast, memory_format, store, wide_type, with_strides

_FORMATS = torch.contiguous_format, torch.channels_last_3d, torch.channels_last


def _parameter_type(x: Tensor, *parameters: Tensor | None) -> torch.dtype:
    """Checks the vectors over channels. They have x's type, or float32 beside a half type."""
    given = [p for p in parameters if p is not None]
    require(x.dim() >= 2 and all(p.shape == (x.size(1),) for p in given))
    require_one_type(*given)
    dtype = given[0].dtype if given else x.dtype
    require(x.is_floating_point() and dtype in (x.dtype, wide_type(x.dtype)))
    return dtype


def _along_channels(vector: Tensor, x: Tensor) -> Tensor:
    """Ready to broadcast against x, in the type of x's arithmetic."""
    return cast(vector, wide_type(x.dtype)).view(-1, *[1] * (x.dim() - 2))


def _inverse_deviation(variance: Tensor, eps: float) -> Tensor:
    return apply("sqrt", variance.double() + eps).reciprocal_()


def _like(y: Tensor, x: Tensor) -> Tensor:
    dense = (f for f in _FORMATS if x.is_contiguous(memory_format=f))
    layout = next(dense, None) or memory_format(x)
    strides = torch.empty_like(y, memory_format=layout, device="meta").stride()
    return with_strides(cast(y, x.dtype), strides)


def _update(running: Tensor | None, value: Tensor, momentum: float) -> None:
    if running is not None:
        store(running, value * momentum + running.double() * (1 - momentum))


def _statistics(
    x: Tensor, running_mean: Tensor | None, running_var: Tensor | None, momentum: float
) -> tuple[Tensor, Tensor]:
    """The batch's mean and biased variance, in float64. Updates the running ones."""
    require(x.numel() > 0)
    lines = channel_lines(x)
    mean = reduce(_core.MEAN, lines, [1], dtype=torch.float64)
    variance = reduce(_core.VARIANCE, lines, [1], dtype=torch.float64)
    count = lines.size(1)
    _update(running_mean, mean, momentum)
    _update(running_var, variance * count / (count - 1), momentum)
    return mean, variance


@override("native_batch_norm", "_native_batch_norm_legit")
def batch_norm(
    x: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    training: bool,
    momentum: float,
    eps: float,
) -> tuple[Tensor, Tensor, Tensor]:
    dtype = _parameter_type(x, weight, bias, running_mean, running_var)
    require((running_mean is None) == (running_var is None))
    if training:
        mean, variance = _statistics(x, running_mean, running_var, momentum)
    else:
        require(running_mean is not None)
        mean, variance = running_mean, running_var
    inverse = _inverse_deviation(variance, eps)
    y = x - _along_channels(mean, x)
    y.mul_(_along_channels(inverse if weight is None else inverse * weight, x))
    if bias is not None:
        y.add_(_along_channels(bias, x))
    if training:
        return _like(y, x), cast(mean, dtype), cast(inverse, dtype)
    return _like(y, x), x.new_empty(0, dtype=dtype), x.new_empty(0, dtype=dtype)


@override("native_batch_norm_backward")
def batch_norm_backward(
    grad: Tensor,
    x: Tensor,
    weight: Tensor | None,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    saved_mean: Tensor | None,
    saved_inverse: Tensor | None,
    training: bool,
    eps: float,
    wanted: Sequence[bool],
) -> tuple[Tensor | None, Tensor | None, Tensor | None]:
    mean, spread = (saved_mean, saved_inverse) if training else (running_mean, running_var)
    if mean is None or spread is None:
        raise ValueError("the backward pass of batch norm needs the statistics of the forward pass")
    dtype = _parameter_type(x, weight, mean, spread)
    require(grad.shape == x.shape and grad.dtype is x.dtype)
    inverse = spread.double() if training else _inverse_deviation(spread, eps)
    scale = _along_channels(inverse if weight is None else inverse * weight, x)
    if not (training or wanted[1] or wanted[2]):
        return _like(grad * scale, x), None, None

    centred = x - _along_channels(mean, x)
    lines = channel_lines(cast(grad, centred.dtype))
    grad_bias = reduce(_core.SUM, lines, [1])
    grad_weight = reduce(_core.DOT, lines, [1], other=channel_lines(centred)) * inverse
    grad_x = None
    if wanted[0] and training:
        count = lines.size(1)
        centred.mul_(_along_channels(grad_weight * inverse / -count, x)).add_(grad)
        grad_x = _like(centred.sub_(_along_channels(grad_bias / count, x)).mul_(scale), x)
    elif wanted[0]:
        grad_x = _like(grad * scale, x)
    return (
        grad_x,
        cast(grad_weight, dtype) if wanted[1] else None,
        grad_bias.to(dtype) if wanted[2] else None,
    )


# The same under the names that exported programs use. Some also pass cuDNN's workspace.


@override("_native_batch_norm_legit.no_stats")
def without_statistics(
    x: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    training: bool,
    momentum: float,
    eps: float,
) -> tuple[Tensor, ...]:
    return batch_norm(x, weight, bias, None, None, training, momentum, eps)


@override("_native_batch_norm_legit.out")
def batch_norm_into(*args: Any, **outs: Tensor) -> tuple[Tensor, ...]:
    targets = outs["out"], outs["save_mean"], outs["save_invstd"]
    require(targets[0].dtype is args[0].dtype)
    for target, result in zip(targets, batch_norm(*args), strict=True):
        fill(target, result)
    return targets


def _declare_with_workspace(name: str, training: bool) -> None:
    @override(name)
    def function(
        x: Tensor,
        weight: Tensor | None,
        bias: Tensor | None,
        running_mean: Tensor | None,
        running_var: Tensor | None,
        momentum: float,
        eps: float,
    ) -> tuple[Tensor, ...]:
        results = batch_norm(x, weight, bias, running_mean, running_var, training, momentum, eps)
        return *results, x.new_empty(0, dtype=torch.uint8)


_declare_with_workspace("_batch_norm_with_update", training=True)
_declare_with_workspace("_batch_norm_no_update", training=False)


@override("batch_norm_backward")
def backward_with_workspace(*args: Any) -> tuple[Tensor | None, ...]:
    return batch_norm_backward(*args[:-1])
