"""Element-wise mathematical functions, each correctly rounded or a few IEEE operations on those."""

import functools
import math

import torch
from torch import Tensor

from ._elementwise import elementwise
from ._kernels import apply
from ._registry import EXACT, override, require
from ._tensors import HALVES, cast

_UNARY = """
    acos acosh asin asinh atan atanh cos cosh digamma erf erfc erfinv exp exp2 expm1 lgamma log
    log10 log1p log2 rsqrt sigmoid sin sinh sqrt tan tanh
"""

for _name in _UNARY.split():
    _declare = elementwise(_name, integers="float", widen=False)
    _declare(functools.partial(apply, _name))

for _name, _integers in ("atan2", "float"), ("hypot", "stock"), ("logaddexp", "stock"):
    _declare = elementwise(_name, operands=2, integers=_integers, widen=False)
    _declare(functools.partial(apply, _name))


def _as_tensor(value: Tensor | float, like: Tensor) -> Tensor:
    return value if isinstance(value, Tensor) else like.new_full((), value)


@elementwise("pow.Tensor_Tensor", operands=2)
def power(base: Tensor | float, exponent: Tensor) -> Tensor:
    return apply("pow", _as_tensor(base, exponent).expand_as(exponent), exponent)


@override("pow.Scalar", every_call=True, casts_out=True)
def number_to_power(base: float, exponent: Tensor) -> Tensor:
    return power(base, exponent.contiguous())


# Stock computes these powers by multiplying and dividing.
_PLAIN_EXPONENTS = (0, 1, 2, 3, -1, -2)


@elementwise(operands=2)
def _power_of_number(base: Tensor, exponent: float) -> Tensor:
    if exponent in _PLAIN_EXPONENTS:
        return base**exponent
    if exponent in (0.5, -0.5):
        return apply("sqrt" if exponent > 0 else "rsqrt", base)
    return apply("pow", base, base.new_full((), exponent))


@override("pow.Tensor_Scalar", every_call=True, casts_out=True)
def power_of_number(self: Tensor, exponent: float) -> Tensor:
    if self.is_floating_point() and self.dtype not in HALVES and exponent in _PLAIN_EXPONENTS:
        return EXACT
    return _power_of_number(self, exponent)


@elementwise("logit", integers="float")
def logit(self: Tensor, eps: float | None = None) -> Tensor:
    if eps is not None and eps >= 0:
        self = torch.where(self < eps, eps, self.clamp(max=1 - eps))
    return apply("logit", self)


@elementwise("logit_backward", operands=2)
def logit_backward(grad: Tensor, self: Tensor, eps: float | None = None) -> Tensor:
    slope = grad / (self * (1 - self))
    if eps is None or eps < 0:
        return slope.masked_fill_((self < 0) | (self > 1), math.nan)
    return slope.masked_fill_((self < eps) | (self > 1 - eps), 0)


def _times_logarithm(logarithm: str, x: Tensor | float, y: Tensor | float) -> Tensor:
    x, y = _as_tensor(x, y), _as_tensor(y, x)
    return (x * apply(logarithm, y)).masked_fill_((x == 0) & ~y.isnan(), 0)


for _name, _logarithm in ("xlogy.Tensor", "log"), ("special_xlog1py", "log1p"):
    elementwise(_name, operands=2, integers="float")(
        functools.partial(_times_logarithm, _logarithm)
    )


@elementwise("special_entr", integers="float")
def entropy(self: Tensor) -> Tensor:
    return _times_logarithm("log", -self, self).masked_fill_(self < 0, -math.inf)


@elementwise("sinc", integers="float")
def sinc(self: Tensor) -> Tensor:
    angle = self * math.pi
    return apply("sin", angle).div_(angle).masked_fill_(self == 0, 1)


@elementwise("angle", integers="float")
def angle(self: Tensor) -> Tensor:
    return torch.where(self.isnan(), self, (self < 0).to(self.dtype) * math.pi)


# B(2k) / (2k)!, for Euler and Maclaurin's formula.
_BERNOULLI = (1 / 12, -1 / 720, 1 / 30240, -1 / 1209600, 1 / 47900160, -691 / 1307674368000)
_DIRECT_TERMS = 24


def _hurwitz_zeta(s: int, x: Tensor) -> Tensor:
    """The sum of (x + k) ** -s over k >= 0, for x > 0 in float64."""
    total = torch.zeros_like(x)
    for k in reversed(range(_DIRECT_TERMS)):
        total += (x + k) ** -s
    far = x + _DIRECT_TERMS
    term = far**-s
    total += term * (far / (s - 1) + 0.5)
    term = term * s / far
    for k, coefficient in enumerate(_BERNOULLI):
        total += term * coefficient
        term *= (s + 2 * k + 1) * (s + 2 * k + 2) / (far * far)
    return total.masked_fill_(x == math.inf, 0)


@elementwise(integers="float")
def _polygamma(self: Tensor, n: int) -> Tensor:
    if n == 0:
        return apply("digamma", self)
    x = self.double()
    y = _hurwitz_zeta(n + 1, torch.where(x < 0, 1 - x, x))
    if (x < 0).any():
        # The sum over every whole k, less the part below 0.
        nearest = x - x.round()
        around = _hurwitz_zeta(n + 1, 1 + nearest) + nearest ** -(n + 1)
        sign = (-1) ** (n + 1)
        y = torch.where(x < 0, around + sign * (_hurwitz_zeta(n + 1, 1 - nearest) - y), y)
    return cast(y * ((-1) ** (n + 1) * float(math.factorial(n))), self.dtype)


@override("polygamma", every_call=True, casts_out=True)
def polygamma(n: int, self: Tensor) -> Tensor:
    require(0 <= n <= 20, "an order above 20")
    return _polygamma(self, n)
