"""Sums and their relatives. They are correctly rounded, so no order of the elements matters."""

import functools
import math
import warnings
from collections.abc import Sequence

import torch
from torch import Tensor

from .. import _core
from ._kernels import reduce
from ._registry import ALL_FLOATS, EXACT, override, require
from ._tensors import axis, cast, view, widened

Dims = Sequence[int] | None


def axes(x: Tensor, dims: Dims) -> list[int]:
    """The dimensions in order, counted from the front. None, or none, means all."""
    if not dims:
        return list(range(x.dim()))
    found = sorted({axis(dim, x.dim()) for dim in dims})
    require(len(found) == len(dims))
    return found if x.dim() else []


def count(x: Tensor, dims: Sequence[int]) -> int:
    return math.prod(x.size(dim) for dim in dims)


def _is_integral(x: Tensor, dtype: torch.dtype | None) -> bool:
    """Whether stock accumulates in integers."""
    dtype = dtype or x.dtype
    require(not dtype.is_complex, "complex numbers")
    return dtype not in ALL_FLOATS


def _accumulate(
    operation: int,
    self: Tensor,
    dim: Dims = None,
    keepdim: bool = False,
    *,
    dtype: torch.dtype | None = None,
) -> Tensor:
    if _is_integral(self, dtype):
        return EXACT
    return reduce(operation, cast(self, dtype or self.dtype), axes(self, dim), keepdim)


accumulating = functools.partial(override, every_call=True, out_sets_dtype=True)
accumulating("sum.dim_IntList")(functools.partial(_accumulate, _core.SUM))
accumulating("mean.dim")(functools.partial(_accumulate, _core.MEAN))


@accumulating("nansum")
def nansum(
    self: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: torch.dtype | None = None
) -> Tensor:
    return _accumulate(_core.SUM, self.masked_fill(self.isnan(), 0), dim, keepdim, dtype=dtype)


@override("trace")
def trace(self: Tensor) -> Tensor:
    require(self.dim() == 2)
    return reduce(_core.SUM, self.diagonal(), [0])


@accumulating("cumsum")
def cumsum(self: Tensor, dim: int, *, dtype: torch.dtype | None = None) -> Tensor:
    if _is_integral(self, dtype):
        return EXACT
    x, dim = cast(self, dtype or self.dtype), axis(dim, self.dim())
    y = x.new_empty(x.shape)
    lines = (
        math.prod(x.shape[:dim]),
        math.prod(x.shape[dim : dim + 1]),
        math.prod(x.shape[dim + 1 :]),
    )
    _core.reduce(_core.CUMSUM, view(x).reshape(lines), None, view(y).reshape(lines), 0)
    return y


@accumulating("prod", "prod.dim_int")
def prod(
    self: Tensor, dim: int | None = None, keepdim: bool = False, *, dtype: torch.dtype | None = None
) -> Tensor:
    """The last of stock's running products, which go in index order."""
    if _is_integral(self, dtype):
        return EXACT
    x = cast(self, dtype or self.dtype)
    if dim is None or x.dim() == 0:
        x, dim, keepdim = x.flatten(), axis(dim or 0, 0), False
    if x.size(dim) == 0:
        return reduce(_core.SUM, x, axes(x, [dim]), keepdim).fill_(1)
    last = x.cumprod(dim).narrow(dim, -1, 1)
    return (last if keepdim else last.squeeze(dim)).clone(memory_format=torch.contiguous_format)


def _extreme(operation: int, self: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
    """Stock's sign for the extreme of -0 and +0 depends on their positions."""
    dims = axes(self, dim)
    require(count(self, dims) > 0)
    return reduce(operation, self, dims, keepdim)


override("amax", "max")(functools.partial(_extreme, _core.MAX))
override("amin", "min")(functools.partial(_extreme, _core.MIN))


@override("aminmax")
def aminmax(
    self: Tensor, *, dim: int | None = None, keepdim: bool = False
) -> tuple[Tensor, Tensor]:
    dims = None if dim is None else [dim]
    return _extreme(_core.MIN, self, dims, keepdim), _extreme(_core.MAX, self, dims, keepdim)


def _spread(
    operation: int,
    with_mean: bool,
    self: Tensor,
    dim: Dims = None,
    *,
    correction: float | None = None,
    keepdim: bool = False,
) -> Tensor | tuple[Tensor, Tensor]:
    dims, correction = axes(self, dim), 1 if correction is None else correction
    if count(self, dims) <= correction:
        warnings.warn("var() or std(): degrees of freedom is <= 0", stacklevel=2)
    spread = reduce(operation, self, dims, keepdim, correction=correction)
    return (spread, reduce(_core.MEAN, self, dims, keepdim)) if with_mean else spread


for _name, _operation in ("var", _core.VARIANCE), ("std", _core.STD):
    override(f"{_name}.correction", casts_out=True)(functools.partial(_spread, _operation, False))
    override(f"{_name}_mean.correction")(functools.partial(_spread, _operation, True))


@override("linalg_vector_norm", "norm.ScalarOpt_dim", "norm.ScalarOpt_dim_dtype")
def vector_norm(
    self: Tensor,
    order: float | None = 2,
    dim: Dims = None,
    keepdim: bool = False,
    *,
    dtype: torch.dtype | None = None,
) -> Tensor:
    dtype, dims = dtype or self.dtype, axes(self, dim)
    require(dtype in ALL_FLOATS and torch.promote_types(self.dtype, dtype) is dtype)
    if order is None or order == 2:
        return reduce(_core.NORM, self, dims, keepdim, dtype=dtype)
    require(count(self, dims) > 0 or 0 <= order < math.inf)
    size = cast(self, dtype).abs()
    if math.isinf(order):
        return reduce(_core.MAX if order > 0 else _core.MIN, size, dims, keepdim)
    if order in (0, 1):
        return reduce(_core.SUM, size if order else (size != 0).to(dtype), dims, keepdim)
    return cast(reduce(_core.SUM, widened(size) ** order, dims, keepdim) ** (1 / order), dtype)


@override("renorm")
def renorm(self: Tensor, p: float, dim: int, maxnorm: float) -> Tensor:
    require(p > 0 and maxnorm >= 0 and self.dim() > 1)
    others = [other for other in range(self.dim()) if other != axis(dim, self.dim())]
    norm = vector_norm(widened(self), p, others, keepdim=True)
    factor = torch.where(norm > maxnorm, maxnorm / (norm + 1e-7), 1)
    return cast(self * factor, self.dtype).contiguous()
