"""Complex arithmetic, by the formulas that samebits.numpy uses: nothing is fused, a quotient is
Smith's, and the functions are those of the drop-in for libm. Sums take each part by itself."""

import functools
import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from .. import _core
from . import arithmetic, matmul, pointwise, random, reductions  # noqa: F401
from ._elementwise import elementwise, laid_out_like
from ._forms import fill
from ._kernels import apply, gemm, reduce
from ._registry import COMPLEX, EXACT, OVERRIDES, WIDE, for_complex, override, require
from ._strict import state
from ._tensors import axis, cast, resolved

_each = functools.partial(elementwise, dtypes=COMPLEX)


def _tensor(value: Tensor | complex, like: Any) -> Tensor:
    return value if isinstance(value, Tensor) else like.new_full((), value).expand_as(like)


def _binary(function: str, a: Tensor | complex, b: Tensor | complex) -> Tensor:
    return apply(function, _tensor(a, b), _tensor(b, a))


_FUNCTIONS = "cos cosh exp exp2 expm1 log log10 log1p log2 reciprocal sin sinh sqrt tan tanh"
_UFUNCS = {name: name for name in _FUNCTIONS.split()} | {"sgn": "sign"}
_UFUNCS |= {f"a{name}": f"arc{name}" for name in ("cos", "cosh", "sin", "sinh", "tan", "tanh")}
for _name, _ufunc in _UFUNCS.items():
    for_complex(_name)(_each()(functools.partial(apply, _ufunc)))

for_complex("mul.Tensor")(_each(operands=2)(functools.partial(_binary, "multiply")))
for_complex("div.Tensor")(_each(operands=2)(functools.partial(_binary, "divide")))
for_complex("pow.Tensor_Tensor", "pow.Tensor_Scalar", "pow.Scalar")(
    _each(operands=2)(functools.partial(_binary, "power"))
)
for_complex("rsqrt")(lambda z: z.sqrt().reciprocal())
for_complex("sigmoid")(lambda z: (1 + (-z).exp()).reciprocal())
for_complex("tanh_backward")(lambda grad, y: grad * (1 - y * y).conj())
for_complex("sigmoid_backward")(lambda grad, y: grad * ((1 - y) * y).conj())
for_complex("abs")(lambda z: laid_out_like(apply("hypot", z.real, z.imag), z))
for_complex("angle")(lambda z: laid_out_like(apply("atan2", z.imag, z.real), z))


def _parts(z: Tensor) -> Tensor:
    return torch.view_as_real(resolved(z))


# Stock's vector loop takes it from 0, which loses the sign of a zero.
for_complex("neg")(lambda z: laid_out_like(torch.complex(-z.real, -z.imag), z))


@_each(operands=2)
def _add_multiple(a: Tensor | complex, b: Tensor | complex, alpha: complex) -> Tensor:
    """Stock multiplies by alpha even if that is 1, which turns an infinity's other part to NaN."""
    first, second = _tensor(a, b), _tensor(b, a)
    second = second if alpha == 1 else -second if alpha == -1 else second * alpha
    return torch.complex(first.real + second.real, first.imag + second.imag)


for_complex("add.Tensor")(lambda a, b, alpha=1: _add_multiple(a, b, alpha))
for_complex("sub.Tensor")(lambda a, b, alpha=1: _add_multiple(a, b, -alpha))
for_complex("rsub.Tensor")(lambda a, b, alpha=1: _add_multiple(b, a, -alpha))
for_complex("addcmul")(lambda z, a, b, value=1: z + a * value * b)
for_complex("addcdiv")(lambda z, a, b, value=1: z + a * value / b)


@override("polar.out", dtypes=WIDE | COMPLEX)
def polar(size: Tensor, angle: Tensor, *, out: Tensor) -> Tensor:
    require(size.dtype is angle.dtype and out.dtype is size.dtype.to_complex())
    fill(out, torch.complex(size * angle.cos(), size * angle.sin()))
    return out


def _joined(parts: Tensor) -> Tensor:
    """A new complex tensor, and not a view."""
    return torch.complex(parts[..., 0], parts[..., 1]).contiguous()


def _by_parts(name: str) -> None:
    real = OVERRIDES[name].function

    @for_complex(name)
    def function(self: Tensor, dim: Any = None, *others: Any, dtype: Any = None) -> Tensor:
        require((dtype or self.dtype) in COMPLEX, "a sum of complex numbers in a real type")
        z = cast(self, dtype or self.dtype)
        dims = axis(dim, z.dim()) if isinstance(dim, int) else reductions.axes(z, dim)
        return z.clone() if z.dim() == 0 else _joined(real(_parts(z), dims, *others))


for _name in "sum.dim_IntList", "mean.dim", "cumsum":
    _by_parts(_name)
for_complex("trace")(lambda z: z.diagonal().sum() if z.dim() == 2 else EXACT)


@for_complex("var.correction")
def variance(self: Tensor, dim: Any = None, **options: Any) -> Tensor:
    return self.real.var(dim, **options) + self.imag.var(dim, **options)


for_complex("std.correction")(lambda *args, **options: variance(*args, **options).sqrt())


@for_complex("uniform_")
def uniform(self: Tensor, *ends: float, **options: Any) -> Tensor:
    torch.view_as_real(self).uniform_(*ends, **options)
    return self


@for_complex("normal_")
def normal(self: Tensor, mean: float = 0, std: float = 1, **options: Any) -> Tensor:
    torch.view_as_real(self).normal_(mean, std * math.sqrt(0.5), **options)
    return self


@for_complex("prod", "prod.dim_int")
def prod(
    self: Tensor, dim: int | None = None, keepdim: bool = False, *, dtype: Any = None
) -> Tensor:
    z = cast(self, dtype or self.dtype)
    if dim is None or z.dim() == 0:
        z, dim, keepdim = z.flatten(), 0, False
    ones = z.new_ones([n for at, n in enumerate(z.shape) if at != axis(dim, z.dim())])
    first, *others = z.unbind(dim) or [ones]
    product = functools.reduce(torch.mul, others, first.clone())
    return (product.unsqueeze(dim) if keepdim else product).contiguous()


@for_complex("linalg_vector_norm", "norm.ScalarOpt_dim", "norm.ScalarOpt_dim_dtype")
def vector_norm(
    self: Tensor, order: Any = 2, dim: Any = None, keepdim: bool = False, *, dtype: Any = None
) -> Tensor:
    require(self.is_complex() and (dtype is None or dtype in COMPLEX))
    z = cast(self, torch.promote_types(self.dtype, dtype or self.dtype))
    if order is not None and order != 2:
        return reductions.vector_norm(z.abs(), order, dim, keepdim)
    norm = reduce(_core.NORM, _parts(z), [*reductions.axes(z, dim), z.dim()], keepdim)
    return norm.squeeze_(-1) if keepdim else norm


def _product(real: Callable[[Tensor, Tensor], Tensor], a: Tensor, b: Tensor, dim: int) -> Tensor:
    """Four real products, so that the transposes of b and a give the transpose of the result. To be
    correctly rounded it takes two, each over both parts of every term."""
    require(a.dtype is b.dtype)
    a, b = resolved(a), resolved(b)
    if not state.exact_products:
        re = real(a.real, b.real) - real(a.imag, b.imag)
        return torch.complex(re, real(a.real, b.imag) + real(a.imag, b.real))
    left, pairs = _parts(a).flatten(-2), ((b.real, -b.imag), (b.imag, b.real))
    return torch.complex(*(real(left, torch.stack(p, dim).flatten(dim - 1, dim)) for p in pairs))


def _matrices(rank: int, a: Tensor, b: Tensor) -> Tensor:
    require(a.dim() == b.dim() == rank)
    return _product(gemm, a, b, -2)


def _added(y: Tensor, z: Tensor, beta: complex, alpha: complex) -> Tensor:
    require(z.dtype is y.dtype)
    y, z = y if alpha == 1 else y * alpha, z.expand_as(y)
    return y if beta == 0 else y.add_(z, alpha=beta)


for_complex("mm")(functools.partial(_matrices, 2))
for_complex("bmm")(functools.partial(_matrices, 3))
for_complex("addmm")(lambda z, a, b, beta=1, alpha=1: _added(_matrices(2, a, b), z, beta, alpha))
for_complex("baddbmm")(lambda z, a, b, beta=1, alpha=1: _added(_matrices(3, a, b), z, beta, alpha))


@for_complex("addmv")
def addmv(
    self: Tensor, mat: Tensor, vec: Tensor, *, beta: complex = 1, alpha: complex = 1
) -> Tensor:
    return _added(_matrices(2, mat, vec[:, None]).squeeze_(1), self, beta, alpha)


@for_complex("dot")
def dot(self: Tensor, other: Tensor) -> Tensor:
    require(self.dim() == other.dim() == 1)
    return _product(matmul.dot, self, other, -1)


for_complex("vdot")(lambda a, b: dot(a.conj(), b))
