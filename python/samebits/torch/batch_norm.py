"""Batch norm, and through it instance norm, by `sb_batch_norm`."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .. import _core
from ._forms import fill
from ._layers import require_one_type
from ._registry import override, require
from ._tensors import empty, for_layers, memory_format, wide_type

_FORMATS = torch.contiguous_format, torch.channels_last_3d, torch.channels_last


def _parameter_type(x: Tensor, *parameters: Tensor | None) -> torch.dtype:
    """Checks the vectors over channels. They have x's type, or float32 beside a half type."""
    given = [p for p in parameters if p is not None]
    require(x.dim() >= 2 and all(p.shape == (x.size(1),) for p in given))
    require_one_type(*given)
    dtype = given[0].dtype if given else x.dtype
    require(x.is_floating_point() and dtype in (x.dtype, wide_type(x.dtype)))
    return dtype


def _planned(x: Tensor) -> Tensor:
    """In a rank and a layout that the library takes."""
    return x.flatten(2) if x.dim() > 5 else for_layers(x)


def _result_like(x: Tensor) -> Tensor:
    dense = (f for f in _FORMATS if x.is_contiguous(memory_format=f))
    layout = next(dense, None) or memory_format(x)
    return empty(x, x.shape, layout is not torch.contiguous_format)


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
    require(x.numel() > 0 if training else running_mean is not None)
    y, count = _result_like(x), x.size(1) if training else 0
    saved = x.new_empty(count, dtype=dtype), x.new_empty(count, dtype=dtype)
    vectors = weight, bias, running_mean, running_var, *saved
    _core.batch_norm(training, eps, momentum, _planned(x), *vectors, _planned(y))
    return y, *saved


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
    dx = _result_like(x) if wanted[0] else None
    dweight, dbias = (x.new_empty(x.size(1), dtype=dtype) if it else None for it in wanted[1:])
    vectors = weight, None, running_mean, running_var, saved_mean, saved_inverse
    gradients = _planned(grad), None if dx is None else _planned(dx), dweight, dbias
    _core.batch_norm(training, eps, 0, _planned(x), *vectors, None, *gradients)
    return dx, dweight, dbias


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
