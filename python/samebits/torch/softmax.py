"""Softmax and its relatives, by the row recipes."""

import functools
import math
from collections.abc import Sequence

import torch
from torch import Tensor

from .. import _core
from ._kernels import apply, reduce
from ._registry import override, require
from ._tensors import axis, cast, through_float32, view
from .reductions import axes, count


def _normalized(logarithmic: bool, self: Tensor, dim: int, half_to_float: bool) -> Tensor:
    require(not half_to_float)
    dim = axis(dim, self.dim())
    if dim < self.dim() - 1:
        rows = _normalized(logarithmic, self.transpose(dim, -1), -1, False)
        return rows.transpose(dim, -1).clone(memory_format=torch.contiguous_format)
    y = self.new_empty(self.shape)
    if y.numel() > 0:
        n = self.size(-1) if self.dim() else 1
        _core.softmax(view(self).reshape(-1, n), view(y).reshape(-1, n), logarithmic)
    return y


override("_softmax")(functools.partial(_normalized, False))
override("_log_softmax")(functools.partial(_normalized, True))


@override("_softmax_backward_data")
@through_float32
def softmax_backward(grad: Tensor, output: Tensor, dim: int, input_dtype: torch.dtype) -> Tensor:
    require(grad.shape == output.shape)
    along = reduce(_core.DOT, grad, axes(grad, [dim]), keepdim=True, other=output)
    return (grad - along).mul_(output).contiguous()


@override("_log_softmax_backward_data")
@through_float32
def log_softmax_backward(
    grad: Tensor, output: Tensor, dim: int, input_dtype: torch.dtype
) -> Tensor:
    require(grad.shape == output.shape)
    total = reduce(_core.SUM, grad, axes(grad, [dim]), keepdim=True)
    return apply("exp", output).mul_(total.neg_()).add_(grad).contiguous()


@override("logsumexp", every_call=True, casts_out=True)
def logsumexp(self: Tensor, dim: Sequence[int], keepdim: bool = False) -> Tensor:
    require(dim or keepdim or self.dim() == 0)
    x = self if self.is_floating_point() else cast(self, torch.get_default_dtype())
    dims = axes(x, dim)
    kept = [other for other in range(x.dim()) if other not in dims]
    y = x.new_empty([1 if d in dims else n for d, n in enumerate(x.shape) if keepdim or d in kept])
    rows = view(x).transpose(*kept, *dims).reshape(math.prod(y.shape), count(x, dims))
    _core.logsumexp(rows, view(y).reshape(-1))
    return y
