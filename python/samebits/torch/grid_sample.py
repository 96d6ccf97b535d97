"""Sampling at a grid's places. An output is the sum of its taps in the input's order, and a tap's
weight the product of its weights along each axis. Nothing is fused."""

import functools
import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from .. import _core
from ._kernels import add_rows, reduce
from ._registry import override, require
from ._tensors import through_float32
from .interpolation import cubic

_LINEAR, _NEAREST, _CUBIC = range(3)
_ZEROS, _BORDER, _REFLECTION = range(3)


class _Tap(NamedTuple):
    """Along one axis, for each place of the grid."""

    index: Tensor  # -1 outside
    weight: Tensor
    slope: Tensor  # of the weight, for the grid's coordinate


def _padded(place: Tensor, size: int, padding: int, corners: bool) -> tuple[Tensor, Tensor]:
    """The place that stands for this one, and its derivative."""
    slope = torch.ones_like(place)
    if padding == _REFLECTION:
        low, span = (0, size - 1) if corners else (-0.5, size)
        distance = (place - low).abs().fmod(2 * span) if span else torch.zeros_like(place)
        slope.masked_fill_((place < low) != (distance > span), -1)
        place = torch.where(distance > span, 2 * span - distance, distance) + low
    if padding != _ZEROS:
        slope.masked_fill_((place <= 0) | (place >= size - 1), 0)
        place = torch.where(place > 0, place.clamp(max=size - 1), 0)
    return place, slope


def _cubic_slope(distance: Tensor, a: float = -0.75) -> Tensor:
    near = (3 * (a + 2) * distance - 2 * (a + 3)) * distance
    return torch.where(distance <= 1, near, (3 * a * distance - 10 * a) * distance + 8 * a)


def _axis(coordinate: Tensor, size: int, mode: int, padding: int, corners: bool) -> list[_Tap]:
    def index(place: Tensor) -> Tensor:
        return torch.where((place >= 0) & (place <= size - 1), place, -1).long()

    scale = (size - corners) / 2
    place = (coordinate + 1) * scale - (0 if corners else 0.5)
    if mode == _CUBIC:
        below, taps = place.floor(), []
        for offset in range(-1, 3):
            distance = (place - below - offset).abs()
            slope = _cubic_slope(distance) * (scale if offset <= 0 else -scale)
            inside = _padded(below + offset, size, padding, corners)[0]
            taps.append(_Tap(index(inside), cubic(distance), slope))
        return taps
    place, slope = _padded(place, size, padding, corners)
    if mode == _NEAREST:
        return [_Tap(index(place.round()), torch.ones_like(place), torch.zeros_like(place))]
    below, slope = place.floor(), slope * scale
    return [
        _Tap(index(below), 1 - (place - below), -slope),
        _Tap(index(below + 1), place - below, slope),
    ]


class _Sampler:
    def __init__(self, x: Tensor, grid: Tensor, mode: int, padding: int, corners: bool) -> None:
        require(x.dim() == grid.dim() == grid.size(-1) + 2 and len(x) == len(grid))
        require(x.dtype is grid.dtype and 0 not in x.shape[2:] and (mode != _CUBIC or x.dim() == 4))
        self.x, self.grid = x.flatten(2), grid.flatten(1, -2)
        sizes, coordinates = x.shape[2:], reversed(self.grid.unbind(-1))
        axes = [
            _axis(c, n, mode, padding, corners) for c, n in zip(coordinates, sizes, strict=True)
        ]
        self.taps = list(itertools.product(*axes))

        def source(taps: Sequence[_Tap]) -> Tensor:
            flat = taps[0].index
            for tap, size in zip(taps[1:], sizes[1:], strict=True):
                flat = torch.where((flat < 0) | (tap.index < 0), -1, flat * size + tap.index)
            return flat

        self.sources = torch.stack([source(taps) for taps in self.taps], -1).flatten(1)
        self.places = torch.arange(self.grid.size(1), device="cpu").repeat_interleave(
            len(self.taps)
        )

    def weights(self, differentiated: int | None = None) -> Tensor:
        def product(taps: Sequence[_Tap]) -> Tensor:
            factors = (t.slope if at == differentiated else t.weight for at, t in enumerate(taps))
            return functools.reduce(torch.mul, factors)

        return torch.stack([product(taps) for taps in self.taps], -1).flatten(1)

    def gather(self, weights: Tensor, shape: Sequence[int]) -> Tensor:
        y = self.x.new_zeros(shape)
        for rows, x, sources, factors in zip(
            y.flatten(2), self.x, self.sources, weights, strict=True
        ):
            add_rows(rows[..., None], self.places, x[..., None], sources, factors)
        return y

    def scatter(self, grad: Tensor, shape: Sequence[int]) -> Tensor:
        dx = self.x.new_zeros(shape)
        for rows, dy, sources, factors in zip(
            dx.flatten(2), grad, self.sources, self.weights(), strict=True
        ):
            add_rows(rows[..., None], sources, dy[..., None], self.places, factors)
        return dx


@override("grid_sampler_2d", "grid_sampler_3d")
@through_float32
def sample(x: Tensor, grid: Tensor, mode: int, padding: int, corners: bool) -> Tensor:
    """A place that is NaN gives NaN."""
    sampler = _Sampler(x, grid, mode, padding, corners)
    y = sampler.gather(sampler.weights(), (*x.shape[:2], *grid.shape[1:-1]))
    return y.masked_fill_(grid.isnan().any(-1)[:, None], math.nan)


@override("grid_sampler_2d_backward", "grid_sampler_3d_backward")
@through_float32
def sample_backward(
    grad: Tensor,
    x: Tensor,
    grid: Tensor,
    mode: int,
    padding: int,
    corners: bool,
    wanted: Sequence[bool],
) -> tuple[Tensor | None, Tensor]:
    sampler = _Sampler(x, grid, mode, padding, corners)
    slopes = (
        sampler.gather(sampler.weights(at), grad.shape) for at in reversed(range(x.dim() - 2))
    )
    dgrid = torch.stack([reduce(_core.DOT, slope, [1], other=grad) for slope in slopes], -1)
    return sampler.scatter(grad.flatten(2), x.shape) if wanted[0] else None, dgrid
