"""Pooling.

Stock's maximum only selects. Its average adds each window in index order and divides, with no
product to fuse, and its threads never share a window: the bits are those of the gemm chain with
weights of 1. So we only widen the half types and fix a layout. A global average is our `mean`.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ._forms import fill
from ._layers import exact_when_wide, require_one_type
from ._registry import EXACT, override, require
from ._tensors import HALVES, memory_format, widened

exact_when_wide(
    "avg_pool2d",
    "avg_pool2d_backward",
    "avg_pool3d",
    "avg_pool3d_backward",
    "_adaptive_avg_pool3d",
    "_adaptive_avg_pool3d_backward",
)


def _in_contiguous_layout(operator: Any, x: Tensor, *args: Any) -> Tensor:
    """Stock divides by a window's height and then its width; with channels last, by its area."""
    layout = memory_format(x)
    if layout is torch.contiguous_format and x.dtype not in HALVES:
        return EXACT
    plain = (
        widened(arg).clone(memory_format=torch.contiguous_format)
        if isinstance(arg, Tensor)
        else arg
        for arg in args
    )
    return operator(*plain).to(x.dtype, memory_format=layout)


@override("_adaptive_avg_pool2d")
def adaptive(self: Tensor, output_size: Sequence[int]) -> Tensor:
    return _in_contiguous_layout(torch.ops.aten._adaptive_avg_pool2d, self, self, output_size)


@override("_adaptive_avg_pool2d_backward")
def adaptive_backward(grad: Tensor, self: Tensor) -> Tensor:
    require_one_type(grad, self)
    return _in_contiguous_layout(torch.ops.aten._adaptive_avg_pool2d_backward, self, grad, self)


def _into(out: Tensor, result: Tensor) -> Tensor:
    require(out.dtype is result.dtype)
    fill(out, result)
    return out


@override("adaptive_avg_pool2d.out")
def adaptive_avg_pool2d(self: Tensor, output_size: Sequence[int], *, out: Tensor) -> Tensor:
    return _into(out, torch.ops.aten.adaptive_avg_pool2d(self, output_size))


@override("adaptive_avg_pool3d.out")
def adaptive_avg_pool3d(self: Tensor, output_size: Sequence[int], *, out: Tensor) -> Tensor:
    return _into(out, torch.ops.aten.adaptive_avg_pool3d(self, output_size))
