"""Operators that round nothing, yet whose vector and scalar loops disagree in stock: on the sign
of a zero, on a NaN, or on a huge quotient."""

import numpy as np
import torch
from torch import Tensor

from ._elementwise import elementwise, laid_out_like, result_type
from ._kernels import formula
from ._registry import override, require
from ._tensors import view


@elementwise("maximum", "clamp_min.Tensor", operands=2, widen=False)
def maximum(a: Tensor, b: Tensor) -> Tensor:
    """-0 is less than +0."""
    return torch.where((a > b) | a.isnan() | ((a == b) & b.signbit()), a, b)


@elementwise("minimum", "clamp_max.Tensor", operands=2, widen=False)
def minimum(a: Tensor, b: Tensor) -> Tensor:
    return maximum(-a, -b).neg_()


@elementwise("fmax", operands=2, widen=False)
def fmax(a: Tensor, b: Tensor) -> Tensor:
    return torch.where((a > b) | b.isnan() | ((a == b) & b.signbit()), a, b)


@elementwise("fmin", operands=2, widen=False)
def fmin(a: Tensor, b: Tensor) -> Tensor:
    return fmax(-a, -b).neg_()


@override("clamp.Tensor", casts_out=True)
def clamp(x: Tensor, low: Tensor | None = None, high: Tensor | None = None) -> Tensor:
    require(low is not None or high is not None)
    y = x.to(result_type(*(operand for operand in (x, low, high) if operand is not None)))
    y = y if low is None else maximum(y, low.to(y.dtype))
    y = y if high is None else minimum(y, high.to(y.dtype))
    return laid_out_like(y, x, low, high)


@elementwise("hardtanh_backward", operands=2)
def hardtanh_backward(grad: Tensor, x: Tensor, low: float, high: float) -> Tensor:
    return formula("HARDTANH_BACKWARD", grad, x, p=low, q=high)


@elementwise("hardshrink_backward", "softshrink_backward", operands=2)
def shrink_backward(grad: Tensor, x: Tensor, lambd: float) -> Tensor:
    return torch.where(x.abs() <= lambd, 0, grad)


def _remainder(function: np.ufunc, a: Tensor | float, b: Tensor | float) -> Tensor:
    """NumPy's rest on the C library's fmod, which is exact."""
    y = torch.empty_like(a if isinstance(a, Tensor) else b)
    with np.errstate(all="ignore"):
        function(*(view(x) if isinstance(x, Tensor) else x for x in (a, b)), out=view(y))
    return y


@elementwise("fmod.Tensor", operands=2)
def fmod(a: Tensor, b: Tensor | float) -> Tensor:
    return _remainder(np.fmod, a, b)


@elementwise("remainder.Tensor", "remainder.Scalar_Tensor", operands=2)
def remainder(a: Tensor | float, b: Tensor | float) -> Tensor:
    return _remainder(np.remainder, a, b)
