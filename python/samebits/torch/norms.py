"""Layer, RMS, group and weight normalisation."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .. import _core
from . import _compat
from ._kernels import apply, reduce
from ._registry import COMPOSED, adjust, override, require
from ._tensors import (
    cast,
    memory_format,
    optional_view,
    through_float32,
    view,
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
    if rows.dtype is torch.float64:
        mean = reduce(_core.MEAN, rows, [1], keepdim=True)
        y = rows - mean if centred else rows
        rstd = apply("rsqrt", reduce(_core.SUM_SQUARES, y, [1], keepdim=True) / y.size(1) + eps)
        y = y * rstd if weight is None else y * rstd * weight
        return (y if bias is None else y + bias).contiguous(), mean, rstd
    y = rows.new_empty(rows.shape)
    mean, rstd = (rows.new_empty((len(rows), 1), dtype=torch.float32) for _ in range(2))
    parameters = optional_view(weight), optional_view(bias)
    _core.normalize(view(rows), view(y), centred, *parameters, eps, view(mean), view(rstd))
    return y, mean, rstd


def _input_gradient(grad: Tensor, unit: Tensor, rstd: Tensor, centred: bool) -> Tensor:
    """For rows whose normalised form, before weight and bias, is `unit` with gradient `grad`."""
    along = reduce(_core.DOT, grad, [1], keepdim=True, other=unit).div_(-grad.size(1))
    result = (unit * along).add_(grad)
    if centred:
        result.sub_(reduce(_core.MEAN, grad, [1], keepdim=True))
    return result.mul_(rstd).contiguous()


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
    grad, rows = widened(_as_rows(grad, shape)), widened(_as_rows(x, shape))
    rstd = widened(rstd).reshape(-1, 1)
    unit = rows * rstd if mean is None else (rows - widened(mean).reshape(-1, 1)).mul_(rstd)
    dx = dweight = dbias = None
    if wanted[0]:
        scaled = grad if weight is None else grad * widened(weight).reshape(-1)
        dx = _reshaped(_input_gradient(scaled, unit, rstd, mean is not None), x.shape, x.dtype)
    if wanted[1]:
        dweight = reduce(_core.DOT, grad, [0], other=unit, dtype=dtype).resize_(shape)
    if wanted[2]:
        dbias = reduce(_core.SUM, grad, [0], dtype=dtype).resize_(shape)
    return dx, dweight, dbias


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
    rows = widened(x).reshape(batch * groups, channels // groups * area)
    y, mean, rstd = _normalize(rows, True, None, None, eps)
    if weight is not None:
        y.view(batch, channels, area).mul_(widened(weight)[:, None])
    if bias is not None:
        y.view(batch, channels, area).add_(widened(bias)[:, None])
    y = _reshaped(y, x.shape, x.dtype).contiguous(memory_format=memory_format(x))
    return y, _reshaped(mean, (batch, groups), dtype), _reshaped(rstd, (batch, groups), dtype)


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
    by_group = batch * groups, channels // groups * area
    dtype, grad = mean.dtype, widened(grad).reshape(batch, channels, area)
    mean, rstd = widened(mean).reshape(-1, 1), widened(rstd).reshape(-1, 1)
    unit = (widened(x).reshape(by_group) - mean).mul_(rstd)
    dx = dweight = dbias = None
    if wanted[0]:
        scaled = grad if weight is None else grad * widened(weight)[:, None]
        dx = _reshaped(
            _input_gradient(scaled.reshape(by_group), unit, rstd, True), x.shape, x.dtype
        )
        dx = dx.contiguous(memory_format=memory_format(x))
    if wanted[1]:
        dweight = reduce(_core.DOT, grad, [0, 2], other=unit.reshape(grad.shape), dtype=dtype)
    if wanted[2]:
        dbias = reduce(_core.SUM, grad, [0, 2], dtype=dtype)
    return dx, dweight, dbias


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
