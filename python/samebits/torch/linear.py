"""Linear layers in the half types.

PyTorch composes `linear` as one `addmm` if the input and the bias are contiguous, and otherwise as
a product and then a sum. In float32 these have the same bits. In a half type the second rounds
twice, and a sample is often contiguous alone but not in a batch.
"""

from typing import Any

from torch import Tensor

from ._registry import adjust
from ._tensors import HALVES


@adjust("linear")
def linear(stock: Any, x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    if bias is not None and x.dtype in HALVES and x.dim() != 2:
        x, bias = x.contiguous(), bias.contiguous()
    return stock(x, weight, bias)
