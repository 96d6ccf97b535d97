"""Linear layers in the half types.

PyTorch composes `linear` as one `addmm` if the input is contiguous, and otherwise as a product and
then a sum. In float32 these have the same bits. In a half type the second rounds twice, and a
sample is often contiguous alone but not in a batch.
"""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor

from ._registry import while_enabled
from ._tensors import HALVES

_KEYS = ("CPU", "AutogradCPU")


def _kernel(key: torch._C.DispatchKey) -> Callable[..., Tensor]:
    stock = torch._C._dispatch_get_computed_kernel_for_dispatch_key("aten::linear", key)
    keys = torch._C.DispatchKeySet(key)

    def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
        if bias is not None and x.dtype in HALVES and x.dim() != 2 and x.layout is torch.strided:
            x = x.contiguous()
        return stock.call_boxed(keys, x, weight, bias)

    return linear


@while_enabled
def _with_contiguous_halves() -> Iterator[None]:
    """Not an override: PyTorch still composes the layer, and must do so above autograd."""
    kernels = {key: _kernel(getattr(torch._C.DispatchKey, key)) for key in _KEYS}
    with torch.library._scoped_library("aten", "IMPL") as library:
        for key, kernel in kernels.items():
            library.impl("linear", kernel, key)
        yield
