"""Pooling.

Stock's maximum only selects. Its average adds each window in index order and divides, with no
product to fuse, and its threads never share a window: the bits are those of the gemm chain with
weights of 1. So only the half types need us. A global average is `mean`, which is ours.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from ._forms import fill
from ._layers import exact_when_wide
from ._registry import override, require

exact_when_wide(
    "avg_pool2d",
    "avg_pool2d_backward",
    "avg_pool3d",
    "avg_pool3d_backward",
    "_adaptive_avg_pool2d",
    "_adaptive_avg_pool2d_backward",
    "_adaptive_avg_pool3d",
    "_adaptive_avg_pool3d_backward",
)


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
