"""Softmax and its relatives, by the row recipes."""

import functools
import math
from collections.abc import Sequence

import torch
from torch import Tensor

from .. import _core
from ._registry import override, require
from ._tensors import axis, cast, view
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


def _backward(
    logarithmic: bool, grad: Tensor, output: Tensor, dim: int, input_dtype: torch.dtype
) -> Tensor:
    require(grad.shape == output.shape)
    dim = axis(dim, grad.dim())
    if dim < grad.dim() - 1:
        rows = _backward(
            logarithmic, grad.transpose(dim, -1), output.transpose(dim, -1), -1, input_dtype
        )
        return rows.transpose(dim, -1).clone(memory_format=torch.contiguous_format)
    dx = grad.new_empty(grad.shape)
    if dx.numel() > 0:
        n = grad.size(-1) if grad.dim() else 1
        _core.softmax_backward(
            logarithmic, output.reshape(-1, n), grad.reshape(-1, n), dx.view(-1, n)
        )
    return dx


override("_softmax_backward_data")(functools.partial(_backward, False))
override("_log_softmax_backward_data")(functools.partial(_backward, True))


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
