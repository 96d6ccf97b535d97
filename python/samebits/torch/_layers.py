"""What the layers share: one check, and stock kernels that are exact in wide types."""

from typing import Any

import torch
from torch import Tensor

from ._registry import EXACT, override, require
from ._tensors import HALVES, through_float32


def require_one_type(*tensors: Tensor | None) -> None:
    require(len({x.dtype for x in tensors if x is not None}) <= 1)


def exact_when_wide(*names: str) -> None:
    """Declares operators whose stock kernels are exact in float32 and float64.

    In the half types, stock's vector body and scalar tail round in different places."""
    for name in names:
        override(name)(_widening(getattr(torch.ops.aten, name)))


def _widening(operator: Any) -> Any:
    widened = through_float32(operator)

    def function(*args: Any, **kwargs: Any) -> Any:
        if args[0].dtype not in HALVES:
            return EXACT
        require_one_type(*(x for x in args if isinstance(x, Tensor) and x.is_floating_point()))
        return widened(*args, **kwargs)

    return function
