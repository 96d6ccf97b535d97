"""Gradients whose formula PyTorch chooses by the other samples of a batch, or by its version.

Ours are those of PyTorch 2.13. Forward mode and function transforms keep PyTorch's own.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from . import _compat
from ._registry import Function, adjust
from ._tensors import widened

Gradients = tuple[Tensor | None, ...]
_MEAN = 1  # of a loss's reductions


class _WithFormula(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, stock: Any, formula: Callable[..., Gradients], *args: Any) -> Tensor:
        result = stock(*args)
        ctx.formula = formula
        ctx.others = [None if isinstance(x, Tensor) else x for x in args]
        tensors = (x if isinstance(x, Tensor) else None for x in args)
        ctx.save_for_backward(result if formula.needs_result else None, *tensors)  # type: ignore[attr-defined]
        return result

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Gradients:
        result, *tensors = ctx.saved_tensors
        args = [other if x is None else x for x, other in zip(tensors, ctx.others, strict=True)]
        found = ctx.formula(grad, *([] if result is None else [result]), *args)
        return None, None, *(*found, *[None] * len(args))[: len(args)]


def derivative(
    *names: str, needs_result: bool = False, since: tuple[int, int] = _compat.OLDEST
) -> Callable[[Function], Function]:
    """Declares a function from the gradient, the result if needed, and the arguments, to the
    gradients of the first arguments. It serves from this version of PyTorch on."""

    def declare(formula: Function) -> Function:
        def recording(in_place: bool, stock: Any, *args: Any, **kwargs: Any) -> Any:
            tensors = [x for x in args if isinstance(x, Tensor)]
            wanted = torch.is_grad_enabled() and any(x.requires_grad for x in tensors)
            plain = _compat.are_real(tensors) and not _compat.is_forward_mode()
            if not (wanted and plain) or any(x.is_complex() for x in tensors):
                return stock(*args, **kwargs)
            first = args[0].clone() if in_place else args[0]

            def run(x: Tensor, *others: Any) -> Tensor:
                return stock(x.clone() if in_place else x, *others, **kwargs)

            result = _WithFormula.apply(run, formula, first, *args[1:])
            return args[0].copy_(result) if in_place else result

        formula.needs_result = needs_result  # type: ignore[attr-defined]
        for name in names if since <= _compat.VERSION else ():
            base, dot, overload = name.partition(".")
            adjust(name, key="AutogradCPU")(functools.partial(recording, False))
            adjust(f"{base}_{dot}{overload}", key="AutogradCPU")(functools.partial(recording, True))
        return formula

    return declare


def _products_before(x: Tensor, dim: int) -> Tensor:
    ones = torch.ones_like(x.narrow(dim, 0, 1))
    return torch.cat([ones, x.narrow(dim, 0, x.size(dim) - 1)], dim).cumprod(dim)


@derivative("prod.dim_int", needs_result=True)
def prod(grad: Tensor, result: Tensor, x: Tensor, dim: int, keepdim: bool = False) -> Gradients:
    """Stock divides the product by each factor, unless a zero lies anywhere in the batch."""
    if x.dim() == 0 or x.numel() == 0:
        return (grad.reshape(()) if x.dim() == 0 else torch.zeros_like(x),)
    x = x.to(grad.dtype)
    if not keepdim:
        grad, result = grad.unsqueeze(dim), result.unsqueeze(dim)
    has_zero = (x == 0).any(dim, keepdim=True)
    others = result / x.masked_fill(has_zero, 1)
    if has_zero.any():
        around = _products_before(x, dim) * _products_before(x.flip(dim), dim).flip(dim)
        others = torch.where(has_zero, around, others)
    return (grad * others,)


@adjust("cumprod_backward")
def cumprod_backward(stock: Any, grad: Tensor, x: Tensor, dim: int, result: Tensor) -> Tensor:
    """Likewise, so the lines with a zero go to stock apart from the others."""
    if x.dim() < 2 or x.numel() == 0 or not _compat.are_real([grad, x]):
        return stock(grad, x, dim, result)
    has_zero = (x == 0).any(dim, keepdim=True)
    if has_zero.all() or not has_zero.any():
        return stock(grad, x, dim, result)
    without = stock(grad, x.masked_fill(has_zero, 1), dim, result)
    return torch.where(has_zero, stock(grad, x, dim, result), without)


_CHANGED = (2, 14)


@derivative("log10", since=_CHANGED)
def log10(grad: Tensor, x: Tensor) -> Gradients:
    return (grad / (x * 2.3025850929940456),)


if _CHANGED <= _compat.VERSION:

    @adjust("norm.ScalarOpt_dim_dtype", key="AutogradCPU")
    def through_float32(stock: Any, x: Tensor, *args: Any, dtype: torch.dtype) -> Tensor:
        """So that its gradient is narrowed from float64 in two steps, as it was before."""
        return stock(widened(x) if dtype is torch.float64 else x, *args, dtype=dtype)


def _where(condition: Tensor, grad: Tensor) -> Tensor:
    return torch.where(condition, grad, 0)


@derivative("clamp", "clamp.Tensor", "clamp_min", "clamp_min.Tensor", since=_CHANGED)
def clamp(grad: Tensor, x: Tensor, low: Any = None, high: Any = None) -> Gradients:
    """At a bound, all of the gradient goes to x."""
    if high is None:
        return _where(x >= low, grad), _where(x < low, grad) if isinstance(low, Tensor) else None
    if low is None:
        inside, above = clamp_max(grad, x, high)
        return inside, None, above
    inside = _where((x >= low) & (x <= high), grad)
    if not isinstance(low, Tensor):
        return (inside,)
    return inside, _where((x < low) & (low < high), grad), _where((x > high) | (high < low), grad)


@derivative("clamp_max", "clamp_max.Tensor", since=_CHANGED)
def clamp_max(grad: Tensor, x: Tensor, high: Any) -> Gradients:
    return _where(x <= high, grad), _where(x > high, grad) if isinstance(high, Tensor) else None


@derivative("fmax", since=_CHANGED)
def fmax(grad: Tensor, a: Tensor, b: Tensor) -> Gradients:
    first = (a >= b) | b.isnan()
    return _where(first, grad), _where(~first, grad)


@derivative("fmin", since=_CHANGED)
def fmin(grad: Tensor, a: Tensor, b: Tensor) -> Gradients:
    return fmax(grad, -a, -b)


@derivative("binary_cross_entropy_with_logits", since=_CHANGED)
def with_logits(
    grad: Tensor,
    x: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    pos_weight: Tensor | None = None,
    reduction: int = _MEAN,
) -> Gradients:
    if pos_weight is None:
        slopes = [x.sigmoid() - target, -x]
    else:
        share = pos_weight * target
        log_sigmoid = torch.nn.functional.logsigmoid
        slopes = [
            (share + 1 - target) * x.sigmoid() - share,
            log_sigmoid(-x) - log_sigmoid(x) * pos_weight,
        ]
    found = [slope * grad if weight is None else slope * grad * weight for slope in slopes]
    return tuple(y / math.prod(x.shape) if reduction == _MEAN else y for y in found)
