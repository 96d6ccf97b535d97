"""Arithmetic that stock fuses on some CPUs, or in some positions. Here each operation rounds."""

import functools
import math
from typing import Any

import torch
from torch import Tensor

from ._elementwise import elementwise, laid_out_like, result_type
from ._forms import fill
from ._kernels import apply, formula
from ._registry import ALL_FLOATS, EXACT, WIDE, override, require
from ._tensors import HALVES, cast, through_float32


@functools.lru_cache(maxsize=256)
def _boxed(number: float, _sign: float) -> Tensor:
    return torch.scalar_tensor(number, dtype=torch.float64, device="cpu")


def _one_operation(a: Any, b: Any) -> tuple[Tensor, Tensor] | None:
    """The usual operands, on which stock's sum, product and quotient are one IEEE operation."""
    if isinstance(a, Tensor) and a.dtype in ALL_FLOATS:
        if isinstance(b, Tensor):
            return (a, b) if a.dtype is b.dtype or (a.dtype in WIDE and b.dtype in WIDE) else None
        # Beside a tensor with dimensions, one without is taken as a number is.
        if a.dim() and (type(b) is float or (type(b) is int and abs(b) < 2**53)):
            return a, _boxed(b, math.copysign(1, b))
    return None


def _in_float32(operation: Any, a: Tensor | float, b: Tensor | float) -> Tensor:
    """In a half type, stock reads a second operand of one element before it is cast, and then works
    in float32. So here a number is never cast, any other operand is, and the work is in float32."""
    dtype = result_type(a, b)
    if dtype not in HALVES:
        return EXACT
    first, second = (x if isinstance(x, Tensor) else _boxed(x, math.copysign(1, x)) for x in (a, b))
    second = cast(second, dtype) if second.dim() else second
    return laid_out_like(operation(cast(first, dtype).float(), second.float()).to(dtype), a, b)


@override("mul.Tensor", every_call=True, casts_out=True, shortcut=_one_operation)
def mul(self: Tensor, other: Tensor) -> Tensor:
    return _in_float32(torch.mul, self, other)


@override("div.Tensor", "div.Tensor_mode", every_call=True, casts_out=True, shortcut=_one_operation)
def div(self: Tensor, other: Tensor, *, rounding_mode: str | None = None) -> Tensor:
    return _in_float32(functools.partial(torch.div, rounding_mode=rounding_mode), self, other)


@override("floor_divide", every_call=True, casts_out=True)
def floor_divide(self: Tensor, other: Tensor) -> Tensor:
    return div(self, other, rounding_mode="floor")


@override(
    "reciprocal",
    "sgn",
    "abs",
    "neg",
    every_call=True,
    casts_out=True,
    shortcut=lambda x: None if x.is_complex() else (x,),
)
def exact_when_real(self: Tensor) -> Tensor:
    return EXACT


@elementwise(operands=2)
def _add_multiple(x: Tensor | float, y: Tensor | float, alpha: float) -> Tensor:
    if isinstance(x, Tensor) and isinstance(y, Tensor):
        return formula("PLUS_MULTIPLE", x, y, p=alpha)
    return x + y * alpha


def _require_subtractable(*operands: Tensor | float) -> None:
    require(all(getattr(x, "dtype", type(x)) not in (torch.bool, bool) for x in operands))


@override("add.Tensor", every_call=True, casts_out=True, shortcut=_one_operation)
def add(self: Tensor, other: Tensor, *, alpha: float = 1) -> Tensor:
    return EXACT if alpha == 1 else _add_multiple(self, other, alpha)


@override("sub.Tensor", every_call=True, casts_out=True, shortcut=_one_operation)
def sub(self: Tensor, other: Tensor, *, alpha: float = 1) -> Tensor:
    if alpha == 1:
        return EXACT
    _require_subtractable(self, other)
    return _add_multiple(self, other, -alpha)


@override("rsub.Tensor", every_call=True, casts_out=True)
def rsub(self: Tensor, other: Tensor, *, alpha: float = 1) -> Tensor:
    return sub(other, self, alpha=alpha)


@elementwise("addcmul", operands=3)
def addcmul(self: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: float = 1) -> Tensor:
    return formula("PLUS_PRODUCT", self, tensor1, tensor2, p=value)


@elementwise(operands=3)
def _add_quotient(self: Tensor, tensor1: Tensor, tensor2: Tensor, value: float) -> Tensor:
    return formula("PLUS_QUOTIENT", self, tensor1, tensor2, p=value)


@override("addcdiv", casts_out=True)
def addcdiv(self: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: float = 1) -> Tensor:
    require(tensor1.is_floating_point() or tensor2.is_floating_point())
    return _add_quotient(self, tensor1, tensor2, value)


@elementwise(operands=3)
def _interpolate(start: Tensor, end: Tensor, weight: Tensor | float) -> Tensor:
    """Works from the nearer end, so that a weight of 0 or 1 gives that end."""
    if not isinstance(weight, Tensor):
        return formula("FROM_START", start, end, p=weight)
    span = end - start
    return torch.where(weight.abs() < 0.5, start + span * weight, end + span * (weight - 1))


@override("lerp.Scalar", "lerp.Tensor", casts_out=True)
def lerp(self: Tensor, end: Tensor, weight: Tensor | float) -> Tensor:
    require(self.dtype is end.dtype)
    require(not isinstance(weight, Tensor) or weight.dim() == 0 or weight.dtype is self.dtype)
    return _interpolate(self, end, weight)


@elementwise(operands=3)
def _add_outer(self: Tensor, column: Tensor, row: Tensor, beta: float, alpha: float) -> Tensor:
    product = (column * alpha).mul_(row)
    return product if beta == 0 else product.add_(self * beta)


@override("addr", casts_out=True)
def addr(self: Tensor, vec1: Tensor, vec2: Tensor, *, beta: float = 1, alpha: float = 1) -> Tensor:
    require(vec1.dim() == 1 and vec2.dim() == 1 and bool not in (type(beta), type(alpha)))
    return _add_outer(self.expand(len(vec1), len(vec2)), vec1[:, None], vec2, beta, alpha)


@override("linalg_cross")
@through_float32
def cross(self: Tensor, other: Tensor, *, dim: int = -1) -> Tensor:
    require(self.dim() == other.dim() and self.dtype is other.dtype)
    require(self.size(dim) == other.size(dim) == 3)
    product = self.roll(-1, dim) * other.roll(1, dim) - self.roll(1, dim) * other.roll(-1, dim)
    return product.contiguous()


def _counting(count: int) -> Tensor:
    return torch.arange(count, device="cpu").double()


def _fill_sequence(out: Tensor, values: Tensor) -> Tensor:
    fill(out, values.view(out.shape) if out.numel() == len(values) else values)
    return out


@override("arange.start_out", every_call=True)
def arange(start: float, end: float, step: float = 1, *, out: Tensor) -> Tensor:
    if not out.is_floating_point():
        return EXACT
    require(step != 0 and (end - start) / step >= 0)
    return _fill_sequence(out, _counting(math.ceil((end - start) / step)).mul_(step).add_(start))


def _evenly_spaced(start: float, end: float, steps: int) -> Tensor:
    require(steps >= 0 and complex not in (type(start), type(end)))
    index, step = _counting(steps), (end - start) / max(steps - 1, 1)
    from_end = (index - (steps - 1)).mul_(step).add_(end)
    return torch.where(index < max(steps // 2, 1), index * step + start, from_end)


@override("linspace.out", every_call=True)
def linspace(start: float, end: float, steps: int, *, out: Tensor) -> Tensor:
    require(out.dtype is not torch.bool)
    if out.dtype not in ALL_FLOATS:
        start, end = int(start), int(end)
    return _fill_sequence(out, _evenly_spaced(start, end, steps))


@override("logspace.out")
def logspace(start: float, end: float, steps: int, base: float = 10, *, out: Tensor) -> Tensor:
    exponents = _evenly_spaced(start, end, steps)
    bases = exponents.new_full((), base)
    if out.dtype is torch.float64 or base <= 0:
        return _fill_sequence(out, apply("pow", bases.expand(steps), exponents))
    return _fill_sequence(out, apply("exp", exponents * apply("log", bases)))
