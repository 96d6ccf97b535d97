"""Layer, RMS, group and weight normalisation."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .. import _core
from . import _compat
from ._kernels import reduce
from ._registry import COMPOSED, adjust, override, require
from ._tensors import (
    cast,
    empty,
    memory_format,
    through_float32,
    wide_type,
    widened,
)

Gradients = tuple[Tensor | None, ...]


def _normalize(
    rows: Tensor, centred: bool, weight: Tensor | None, bias: Tensor | None, eps: float
) -> tuple[Tensor, Tensor, Tensor]:
    """The normalised rows, and columns with their means and reciprocal deviations."""
    require(eps >= 0, "a negative eps")
    weight, bias = (None if p is None else p.reshape(-1).contiguous() for p in (weight, bias))
    y, wide = rows.new_empty(rows.shape), wide_type(rows.dtype)
    mean, rstd = (rows.new_empty((len(rows), 1), dtype=wide) for _ in range(2))
    if wide is torch.float64:
        _core.group_norm(1, not centred, eps, rows, weight, bias, mean, rstd, y)
    else:
        _core.normalize(rows, y, centred, weight, bias, eps, mean, rstd)
    return y, mean, rstd


def _gradients(
    grad: Tensor,
    x: Tensor,
    statistics: tuple[Tensor | None, Tensor],
    weight: Tensor | None,
    dx: Tensor | None,
    parameters: Sequence[Tensor | None],
) -> None:
    """Of a batch (N, C, ...) whose statistics are (N, groups). Without a mean, it is uncentred."""
    mean, rstd = statistics
    weight, *flat = (None if p is None else p.reshape(-1) for p in (weight, *parameters))
    _core.group_norm(
        rstd.size(1), mean is None, 0, x, weight, None, mean, rstd, None, grad, dx, *flat
    )


def _parameter_type(x: Tensor, shape: Sequence[int], *parameters: Tensor | None) -> torch.dtype:
    """Parameters have x's type, or are float32 beside a narrower x."""
    given = [p for p in parameters if p is not None]
    dtype = given[0].dtype if given else x.dtype
    require(all(p.dtype is dtype and p.shape == tuple(shape) for p in given))
    require(dtype is x.dtype or dtype is wide_type(x.dtype))
    return dtype


def _require_ending(x: Tensor, shape: Sequence[int]) -> None:
    require(shape and x.shape[-len(shape) :] == tuple(shape))


def _as_rows(x: Tensor, shape: Sequence[int]) -> Tensor:
    _require_ending(x, shape)
    return x.reshape(math.prod(x.shape[: -len(shape)]), math.prod(shape))


def _statistics_shape(x: Tensor, shape: Sequence[int]) -> tuple[int, ...]:
    return (*x.shape[: -len(shape)], *[1] * len(shape))


def _reshaped(x: Tensor, shape: Sequence[int], dtype: torch.dtype) -> Tensor:
    """Not a view, which autograd would not let the caller change in place."""
    return cast(x, dtype).resize_(shape)


@override("native_layer_norm")
def layer_norm(
    x: Tensor, shape: Sequence[int], weight: Tensor | None, bias: Tensor | None, eps: float
) -> tuple[Tensor, Tensor, Tensor]:
    dtype, statistics = _parameter_type(x, shape, weight, bias), _statistics_shape(x, shape)
    y, mean, rstd = _normalize(_as_rows(x, shape), True, weight, bias, eps)
    if x.numel() == 0:
        mean.zero_()
    return (
        y.resize_(x.shape),
        _reshaped(mean, statistics, dtype),
        _reshaped(rstd, statistics, dtype),
    )


@override("native_layer_norm_backward")
def layer_norm_backward(
    grad: Tensor,
    x: Tensor,
    shape: Sequence[int],
    mean: Tensor | None,
    rstd: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    wanted: Sequence[bool],
) -> Gradients:
    """Without a mean, the backward of RMS normalisation."""
    dtype = next(t.dtype for t in (weight, bias, x) if t is not None)
    grad, rows = _as_rows(grad, shape), _as_rows(x, shape)
    dx = x.new_empty(rows.shape) if wanted[0] else None
    parameters = [x.new_empty(shape, dtype=dtype) if it else None for it in wanted[1:]]
    statistics = None if mean is None else mean.reshape(-1, 1), rstd.reshape(-1, 1)
    _gradients(grad, rows, statistics, weight, dx, parameters)
    return None if dx is None else dx.resize_(x.shape), *parameters


@override("rms_norm")
def rms_norm(
    x: Tensor, shape: Sequence[int], weight: Tensor | None = None, eps: float | None = None
) -> Tensor:
    """Stock takes another formula for some layouts and types."""
    _require_ending(x, shape)
    require(weight is None or weight.shape == tuple(shape))
    if _compat.are_traced([x, weight]):  # an exporter needs operators that it knows
        wide, eps = widened(x), torch.finfo(wide_type(x.dtype)).eps if eps is None else eps
        y = wide * (wide.square().mean(list(range(-len(shape), 0)), True) + eps).rsqrt()
        return (y if weight is None else y * weight).to(x.dtype)
    if weight is not None and weight.dtype is not x.dtype:
        dtype = torch.promote_types(wide_type(x.dtype), weight.dtype)
        return torch.ops.aten._fused_rms_norm.default(x.to(dtype), shape, weight.to(dtype), eps)[
            0
        ].to(x.dtype)
    return torch.ops.aten._fused_rms_norm.default(x, shape, weight, eps)[0]


@override("_fused_rms_norm")
def fused_rms_norm(
    x: Tensor, shape: Sequence[int], weight: Tensor | None, eps: float | None
) -> tuple[Tensor, Tensor]:
    _parameter_type(x, shape, weight)
    eps = torch.finfo(wide_type(x.dtype)).eps if eps is None else eps
    y, _, rstd = _normalize(_as_rows(x, shape), False, weight, None, eps)
    y = y.resize_(x.shape).contiguous(memory_format=memory_format(x))
    return y, rstd.resize_(_statistics_shape(x, shape))


@adjust("_fused_rms_norm", key=COMPOSED)
def undecomposed(stock: Any, x: Tensor, shape: Sequence[int], *others: Any) -> Any:
    """A dispatch mode, such as the counter of FLOPs, may ask for PyTorch's decomposition."""
    weight, eps = (*others, None, None)[:2]
    if not _compat.are_real([x, weight]):
        return stock(x, shape, weight, eps)
    return _core.in_default_mode(lambda: fused_rms_norm(x, shape, weight, eps))


@override("_fused_rms_norm_backward")
def rms_norm_backward(
    grad: Tensor,
    x: Tensor,
    shape: Sequence[int],
    rstd: Tensor,
    weight: Tensor | None,
    wanted: Sequence[bool],
) -> Gradients:
    return layer_norm_backward(grad, x, shape, None, rstd, weight, None, [*wanted, False])[:2]


@override("native_group_norm")
def group_norm(
    x: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    batch: int,
    channels: int,
    area: int,
    groups: int,
    eps: float,
) -> tuple[Tensor, Tensor, Tensor]:
    require(groups > 0 and channels % groups == 0 and x.numel() == batch * channels * area)
    dtype = _parameter_type(x, [channels], weight, bias)
    require(eps >= 0, "a negative eps")
    y = empty(x, x.shape, memory_format(x) is not torch.contiguous_format)
    mean, rstd = (x.new_empty((batch, groups), dtype=dtype) for _ in range(2))
    planes = batch, channels, area
    _core.group_norm(
        groups, False, eps, x.reshape(planes), weight, bias, mean, rstd, y.view(planes)
    )
    return y, mean, rstd


@override("native_group_norm_backward")
def group_norm_backward(
    grad: Tensor,
    x: Tensor,
    mean: Tensor,
    rstd: Tensor,
    weight: Tensor | None,
    batch: int,
    channels: int,
    area: int,
    groups: int,
    wanted: Sequence[bool],
) -> Gradients:
    planes, is_last = (batch, channels, area), memory_format(x) is not torch.contiguous_format
    dx = empty(x, x.shape, is_last) if wanted[0] else None
    parameters = [mean.new_empty(channels) if it else None for it in wanted[1:]]
    statistics = mean.reshape(batch, groups), rstd.reshape(batch, groups)
    result = None if dx is None else dx.view(planes)
    _gradients(grad.reshape(planes), x.reshape(planes), statistics, weight, result, parameters)
    return dx, *parameters


def _all_but(dim: int, x: Tensor) -> list[int]:
    return [other for other in range(x.dim()) if other != dim]


@override("_weight_norm_interface")
def weight_norm(v: Tensor, g: Tensor, dim: int = 0) -> tuple[Tensor, Tensor]:
    norm = reduce(_core.NORM, v, _all_but(dim, v), dtype=wide_type(v.dtype)).resize_(g.shape)
    return cast(v * (g / norm), v.dtype).contiguous(), norm


@override("_weight_norm_interface_backward")
@through_float32
def weight_norm_backward(
    grad: Tensor, v: Tensor, g: Tensor, norm: Tensor, dim: int
) -> tuple[Tensor, Tensor]:
    dg = reduce(_core.DOT, grad, _all_but(dim, v), other=v).resize_(g.shape).div_(norm)
    return (grad - v * (dg / norm)).mul_(g / norm), dg
