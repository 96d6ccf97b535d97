"""Random operators. Element i, in contiguous order, is element i of the call's stream; within
`per_row`, the same holds for each row.

PyTorch composes `rand`, `randn`, `randint`, dropout and the initialisers from these.
"""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import torch
from torch import Generator, Tensor

from .. import _core
from .._arrays import Array
from ._forms import fill
from ._kernels import apply
from ._registry import EXACT, override, require
from ._streams import Stream, next_streams, per_row, scope
from ._tensors import cast, store, view, wide_type, widened

__all__ = ["per_row", "scope"]

Source: TypeAlias = Generator | None


def _draw(
    distribution: Callable[..., None],
    y: Tensor,
    generator: Source,
    *parameters: float,
    joint_axes: int = 0,
) -> Tensor:
    """Fills y, which is contiguous."""
    streams, values = next_streams(generator, y.shape, joint_axes), view(y.view(-1))
    width = len(values) // max(len(streams), 1)
    for row, stream in enumerate(streams):
        distribution(stream, 0, values[row * width : (row + 1) * width], *parameters)
    return y


def _bits(stream: Stream, offset: int, y: Array) -> None:
    _core.bits(stream, offset, y.view("uint32"))


def _fill(
    self: Tensor,
    dtype: torch.dtype,
    distribution: Callable[..., None],
    generator: Source,
    *parameters: float,
) -> Tensor:
    """Fills any tensor with values that are drawn in `dtype`."""
    if self.dtype is dtype and self.is_contiguous() and not self.is_neg():
        return _draw(distribution, self, generator, *parameters)
    values = _draw(distribution, self.new_empty(self.shape, dtype=dtype), generator, *parameters)
    return self.copy_(values.view(torch.uint8) if dtype is torch.bool else values)


def _unit(like: Tensor, generator: Source, *shape: int, joint_axes: int = 0) -> Tensor:
    """Uniform on [0, 1), in float64."""
    values = like.new_empty(shape or like.shape, dtype=torch.float64)
    return _draw(_core.uniform, values, generator, 0, 1, joint_axes=joint_axes)


def _exponential(like: Tensor, generator: Source, joint_axes: int = 0) -> Tensor:
    """With rate 1, in float64."""
    return apply("log1p", _unit(like, generator, joint_axes=joint_axes).neg_()).neg_()


@override("uniform_")
def uniform(self: Tensor, low: float = 0, high: float = 1, *, generator: Source = None) -> Tensor:
    largest = torch.finfo(self.dtype).max
    require(-largest <= low <= high <= largest and high - low <= largest)
    ends = self.new_tensor([low, high]).tolist()
    if ends[0] == ends[1]:
        next_streams(generator, self.shape)
        return self.fill_(low)
    return _fill(self, self.dtype, _core.uniform, generator, *ends)


@override("normal_")
def normal_(self: Tensor, mean: float = 0, std: float = 1, *, generator: Source = None) -> Tensor:
    require(std >= 0)
    return _fill(self, wide_type(self.dtype), _core.normal, generator, mean, std)


@override("normal.Tensor_Tensor", "normal.Tensor_float", "normal.float_Tensor")
def normal(mean: Any, std: Any = 1, *, generator: Source = None) -> Tensor:
    require((std >= 0).all() if isinstance(std, Tensor) else std >= 0)
    tensors = [x for x in (mean, std) if isinstance(x, Tensor)]
    dtype, shape = tensors[0].dtype, torch.broadcast_tensors(*tensors)[0].shape
    require(dtype.is_floating_point)
    values = _draw(
        _core.normal, tensors[0].new_empty(shape, dtype=wide_type(dtype)), generator, 0, 1
    )
    return cast(values.mul_(widened(std)).add_(widened(mean)), dtype)


@override("normal.Tensor_float_out")
def normal_into(mean: Tensor, std: float = 1, *, generator: Source = None, out: Tensor) -> Tensor:
    """Here alone, stock broadcasts against `out`."""
    fill(out, normal(torch.broadcast_tensors(mean, out)[0], std, generator=generator))
    return out


@override("log_normal_")
def log_normal(
    self: Tensor, mean: float = 1, std: float = 2, *, generator: Source = None
) -> Tensor:
    require(std > 0)
    values = self.new_empty(self.shape, dtype=wide_type(self.dtype))
    return self.copy_(apply("exp", _draw(_core.normal, values, generator, mean, std)))


@override("exponential_")
def exponential(self: Tensor, lambd: float = 1, *, generator: Source = None) -> Tensor:
    require(lambd > 0)
    return store(self, _exponential(self, generator).div_(lambd))


@override("cauchy_")
def cauchy(
    self: Tensor, median: float = 0, sigma: float = 1, *, generator: Source = None
) -> Tensor:
    require(sigma > 0)
    slopes = apply("tan", _unit(self, generator).sub_(0.5).mul_(math.pi))
    return store(self, slopes.mul_(sigma).add_(median))


@override("geometric_", every_call=True)
def geometric(self: Tensor, p: float, *, generator: Source = None) -> Tensor:
    require(0 < p < 1 and self.dtype is not torch.bool)
    rate = -apply("log1p", self.new_full((), -p, dtype=torch.float64))
    return store(self, _exponential(self, generator).div_(rate).ceil_().clamp_(min=1))


@override("bernoulli_.float", every_call=True)
def bernoulli_(self: Tensor, p: float = 0.5, *, generator: Source = None) -> Tensor:
    require(0 <= p <= 1)
    return _fill(self, torch.bool, _core.bernoulli, generator, p)


@override("bernoulli_.Tensor", every_call=True)
def bernoulli_each(self: Tensor, p: Tensor, *, generator: Source = None) -> Tensor:
    require(p.is_floating_point() and ((p >= 0) & (p <= 1)).all())
    return self.copy_(_unit(self, generator) < p.expand_as(self))


@override("bernoulli.out")
def bernoulli(self: Tensor, *, generator: Source = None, out: Tensor) -> Tensor:
    fill(out, bernoulli_each(out.new_empty(self.shape), self, generator=generator))
    return out


@override("native_dropout", "native_dropout_backward")
def dropout(*args: Any) -> Any:
    """Stock's kernels only call `bernoulli_` and multiply."""
    return EXACT


def _whole_numbers(dtype: torch.dtype) -> range:
    """The run of integers that the type holds without a gap."""
    if dtype is torch.bool:
        return range(2)
    if dtype.is_floating_point:
        most = round(2 / torch.finfo(dtype).eps)
        return range(-most, most + 1)
    return range(torch.iinfo(dtype).min, min(torch.iinfo(dtype).max + 1, 2**63))


def _rounded_integers(like: Tensor, low: int, high: int, generator: Source) -> Tensor:
    """From a range in which a floating-point type has gaps. None is rounded out of the range."""
    ends = like.new_tensor([low, high - 1])
    require(low < high and ends.isfinite().all())
    first, last = ends.tolist()
    inward = torch.nextafter(ends, like.new_tensor([math.inf, -math.inf])).tolist()
    first, last = first if first >= low else inward[0], last if last < high else inward[1]
    require(first <= last)
    values = like.new_empty(like.shape, dtype=torch.int64)
    return _draw(_core.integers, values, generator, low, high).to(like.dtype).clamp_(first, last)


@override("random_.from", every_call=True)
def integers(self: Tensor, low: int, high: int | None, *, generator: Source = None) -> Tensor:
    whole = _whole_numbers(self.dtype)
    high = whole.stop if high is None else high
    if self.is_floating_point() and (low < whole.start or high > whole.stop):
        return self.copy_(_rounded_integers(self, low, high, generator))
    require(whole.start <= low < high <= whole.stop)
    if high < 2**63:
        return _fill(self, torch.int64, _core.integers, generator, low, high)
    if low > -(2**63):
        values = self.new_empty(self.shape, dtype=torch.int64)
        return self.copy_(_draw(_core.integers, values, generator, low - 1, high - 1).add_(1))
    return self.copy_(_draw(_bits, self.new_empty(self.shape), generator))


@override("random_", "random_.to", every_call=True)
def naturals(self: Tensor, high: int | None = None, *, generator: Source = None) -> Tensor:
    return integers(self, 0, high, generator=generator)


@override("randperm.generator_out", every_call=True)
def randperm(n: int, *, generator: Source, out: Tensor) -> Tensor:
    require(0 <= n <= _whole_numbers(out.dtype).stop)
    values = out.new_empty(n, dtype=torch.int64)
    _draw(_core.permutation, values, generator, joint_axes=1)
    return out.resize_(n).copy_(values)


@override("multinomial")
def multinomial(
    self: Tensor, num_samples: int, replacement: bool = False, *, generator: Source = None
) -> Tensor:
    require(self.dim() in (1, 2) and 0 < self.size(-1) <= 2**24 and num_samples > 0)
    require(((self >= 0) & (self < math.inf)).all() and (self > 0).any(-1).all())
    if replacement or num_samples == 1:
        # Where a uniform share of the total falls among the correctly rounded running sums.
        sums = self.new_empty(self.shape, dtype=torch.float64)
        lines = (-1, self.size(-1), 1)
        _core.reduce(_core.CUMSUM, view(self).reshape(lines), None, view(sums).reshape(lines), 0)
        require(sums[..., -1].lt(math.inf).all(), "weights whose sum overflows")
        shares = _unit(self, generator, *self.shape[:-1], num_samples, joint_axes=1)
        return torch.searchsorted(sums / sums[..., -1:], shares, right=True)
    # A race between exponential clocks, with the weights as their rates.
    require(num_samples <= self.size(-1))
    times = _exponential(self, generator, joint_axes=1).div_(self)
    return times.topk(num_samples, largest=False).indices
