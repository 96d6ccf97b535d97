"""Gamma, Dirichlet, Poisson and binomial draws, in float64, and the gradients of the first two.

They are drawn by rejection. Round r of element i takes element i of children of the call's stream,
so no element's draw depends on another's parameters or luck. Within `per_row`, the same holds for
each row and its stream.
"""

import itertools
import math
from collections.abc import Callable

import torch
from torch import Tensor

from .. import _core
from ._registry import override, require
from ._streams import Stream, next_streams
from ._tensors import cast, view
from .random import Source

# Gives the pending elements' next uniform numbers on [0, 1), or normal ones.
Draw = Callable[..., Tensor]
# Gives a value for each element of its parameters, and which are accepted.
Trial = Callable[..., tuple[Tensor, Tensor]]
# From this mean on, counts are drawn by rejection and not by inversion.
_LARGE_MEAN = 10


def _drawing(streams: list[Stream], width: int, pending: Tensor) -> Draw:
    """Each stream serves `width` elements."""
    first, end, numbers = int(pending[0]), int(pending[-1]) + 1, itertools.count()

    def draw(distribution: Callable[..., None] = _core.uniform) -> Tensor:
        values, number = pending.new_empty(end - first, dtype=torch.float64), next(numbers)
        for row in range(first // width, (end - 1) // width + 1):
            start = max(first, row * width)
            part = view(values)[start - first : (row + 1) * width - first]
            distribution(_core.stream_child_at(streams[row], number), start % width, part, 0, 1)
        return values[pending - first]

    return draw


def _until_accepted(
    y: Tensor, chosen: Tensor, streams: list[Stream], trial: Trial, *parameters: Tensor
) -> None:
    """Draws the chosen elements of the vector y."""
    pending, rounds = chosen.nonzero()[:, 0], itertools.count()
    while len(pending):
        number = next(rounds)
        children = [_core.stream_child_at(stream, number) for stream in streams]
        draw = _drawing(children, len(y) // len(streams), pending)
        values, accepted = trial(draw, *(p[pending] for p in parameters))
        y[pending[accepted]] = values[accepted]
        pending = pending[~accepted]


def _gamma_trial(draw: Draw, shape: Tensor) -> tuple[Tensor, Tensor]:
    """Marsaglia and Tsang's method. Below 1 it draws for the shape plus 1, and scales that down."""
    d, x = torch.where(shape < 1, shape + 1, shape) - 1 / 3, draw(_core.normal)
    v = (1 + x / (9 * d).sqrt()) ** 3
    accepted = (v > 0) & ((1 - draw()).log() < x * x / 2 + d * (1 - v + v.log()))
    return d * v * torch.where(shape < 1, (1 - draw()) ** shape.reciprocal(), 1), accepted


def _gammas(shape: Tensor, generator: Source, joint_axes: int = 0) -> Tensor:
    flat = shape.double().reshape(-1)
    y = torch.where(flat >= 0, flat, math.nan)
    streams = next_streams(generator, shape.shape, joint_axes)
    _until_accepted(y, (flat > 0) & flat.isfinite(), streams, _gamma_trial, flat)
    return y.resize_(shape.shape)


@override("_standard_gamma")
def gamma(self: Tensor, generator: Source = None) -> Tensor:
    return cast(_gammas(self, generator), self.dtype).clamp_(min=torch.finfo(self.dtype).tiny)


@override("_sample_dirichlet")
def dirichlet(self: Tensor, generator: Source = None) -> Tensor:
    y, limits = _gammas(self, generator, joint_axes=1), torch.finfo(self.dtype)
    y.clamp_(min=torch.finfo(y.dtype).tiny)
    return cast(y / y.sum(-1, keepdim=True), self.dtype).clamp_(limits.tiny, 1 - limits.eps / 2)


def _inverted(u: Tensor, mass: Tensor, ratio: Callable[[int], Tensor]) -> tuple[Tensor, Tensor]:
    """The count at which the masses pass u; each is the last one times a ratio. Rounding may leave
    their sum below u, and then the trial fails."""
    y, going = torch.zeros_like(u), u >= mass
    for count in itertools.count(1):
        if not (going & (mass > 0)).any():
            break
        u, mass = u - mass, mass * ratio(count)
        y += going
        going &= u >= mass
    return y, ~going


def _few_events(draw: Draw, rate: Tensor) -> tuple[Tensor, Tensor]:
    return _inverted(draw(), (-rate).exp(), lambda count: rate / count)


def _hat(draw: Draw, a: Tensor, b: Tensor, centre: Tensor) -> tuple[Tensor, Tensor]:
    """Hormann's transformed rejection: a candidate, and a uniform share of its hat's height."""
    u = draw() - 0.5
    edge = 0.5 - u.abs()
    return ((2 * a / edge + b) * u + centre).floor(), (1 - draw()) / (a / (edge * edge) + b)


def _log_poisson(k: Tensor, mean: Tensor) -> Tensor:
    """The logarithm of the mass at k. By Stirling's series where its terms would cancel."""
    series = (1 / 12 - (1 / 360 - 1 / (1260 * k * k)) / (k * k)) / k + (2 * math.pi * k).log() / 2
    large = (k - mean) - k * ((k - mean) / mean).log1p() - series
    return torch.where(k < 100, k * mean.log() - mean - (k + 1).lgamma(), large)


def _many_events(draw: Draw, rate: Tensor) -> tuple[Tensor, Tensor]:
    b = 0.931 + 2.53 * rate.sqrt()
    k, height = _hat(draw, 0.02483 * b - 0.059, b, rate + 0.43)
    return k, (k >= 0) & ((height * (1.1239 + 1.1328 / (b - 3.4))).log() <= _log_poisson(k, rate))


def _counts(
    mean: Tensor, streams: list[Stream], few: Trial, many: Trial, *parameters: Tensor
) -> Tensor:
    y = mean.clamp(min=0)
    _until_accepted(y, (mean > 0) & (mean < _LARGE_MEAN), streams, few, *parameters)
    _until_accepted(y, (mean >= _LARGE_MEAN) & mean.isfinite(), streams, many, *parameters)
    return y


@override("poisson")
def poisson(self: Tensor, generator: Source = None) -> Tensor:
    require((self >= 0).all())
    rate, streams = self.double().reshape(-1), next_streams(generator, self.shape)
    y = _counts(rate, streams, _few_events, _many_events, rate)
    return cast(y, self.dtype).resize_(self.shape)


def _few_successes(draw: Draw, n: Tensor, p: Tensor) -> tuple[Tensor, Tensor]:
    first = (n * (-p).log1p()).exp()
    return _inverted(draw(), first, lambda k: (n - k + 1).clamp(min=0) / k * (p / (1 - p)))


def _many_successes(draw: Draw, n: Tensor, p: Tensor) -> tuple[Tensor, Tensor]:
    def log_mass(k: Tensor) -> Tensor:
        """Less a constant: a binomial count is a Poisson one, given the total of two."""
        return _log_poisson(k, n * p) + _log_poisson(n - k, n * (1 - p))

    deviation = (n * p * (1 - p)).sqrt()
    b = 1.15 + 2.53 * deviation
    k, height = _hat(draw, 0.0248 * b + 0.01 * p - 0.0873, b, n * p + 0.5)
    below = (height * (2.83 + 5.1 / b) * deviation).log() <= log_mass(k) - log_mass(
        ((n + 1) * p).floor()
    )
    return k, (k >= 0) & (k <= n) & below


@override("binomial")
def binomial(count: Tensor, prob: Tensor, generator: Source = None) -> Tensor:
    require(count.dtype is prob.dtype)
    n, p = (
        count.double().floor().clamp_(min=0).reshape(-1),
        prob.double().expand_as(count).reshape(-1),
    )
    rarer, streams = torch.where(p > 0.5, 1 - p, p), next_streams(generator, count.shape)
    y = _counts(n * rarer, streams, _few_successes, _many_successes, n, rarer)
    return cast(torch.where(p > 0.5, n - y, y), count.dtype).resize_(count.shape)


# A draw's derivative for a parameter is that of its quantile: the integral, over the tail beyond
# it, of the score times the density, over the density at the draw.

_NODES, _NODE_STEP = range(-44, 41), 1 / 12


def _tail(integrand: Callable[[Tensor], Tensor], width: Tensor) -> Tensor:
    """From 0 to the infinity of the width's sign, by Takahasi and Mori's exp-sinh rule."""
    t = width.new_tensor(_NODES) * _NODE_STEP
    places = (t.sinh() * (math.pi / 2)).exp()
    weights = places * t.cosh() * (math.pi / 2 * _NODE_STEP)
    total = torch.zeros_like(width)
    for place, weight in zip(places.tolist(), weights.tolist(), strict=True):
        total += integrand(width * place) * weight
    return total * width


def _width(slope: Tensor, curvature: Tensor) -> Tensor:
    """Of the tail of a log density, on the side where that falls."""
    size = (slope.abs() + curvature.sqrt()).reciprocal()
    return torch.where(slope > 0, -size, size)


@override("_standard_gamma_grad")
def gamma_gradient(self: Tensor, output: Tensor) -> Tensor:
    """The integral runs over the logarithm of the variable."""
    shape, x = self.double(), output.double()
    score = x.log() - shape.digamma()
    integral = _tail(
        lambda u: (score + u) * (shape * u - x * u.expm1()).exp(), _width(shape - x, x)
    )
    return cast((x * integral).masked_fill_(x == 0, 0), self.dtype)


@override("_dirichlet_grad")
def dirichlet_gradient(x: Tensor, alpha: Tensor, total: Tensor) -> Tensor:
    """That of a beta draw over 1 - x. The integral runs over the logit."""
    p, a, both = x.double(), alpha.double(), total.double()
    score, logit = p.log() - a.digamma() + both.digamma(), p.logit()
    near, far = (torch.nn.functional.logsigmoid(z) for z in (logit, -logit))

    def integrand(u: Tensor) -> Tensor:
        up = torch.nn.functional.logsigmoid(logit + u) - near
        down = torch.nn.functional.logsigmoid(-logit - u) - far
        return (score + up) * (a * up + (both - a) * down).exp()

    integral = _tail(integrand, _width(a - both * p, both * p * (1 - p)))
    return cast((p * integral).masked_fill_((p == 0) | (p == 1), 0), x.dtype)
