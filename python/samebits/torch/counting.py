"""Histograms. A bin's weights are summed with correct rounding, as in `samebits.bincount`."""

import math

import torch
from torch import Tensor

from .. import _core
from ._registry import EXACT, override, require
from ._tensors import cast, view


@override("bincount", every_call=True)
def bincount(self: Tensor, weights: Tensor | None = None, minlength: int = 0) -> Tensor:
    if weights is None or self.numel() == 0:
        return EXACT
    require(weights.shape == self.shape)
    sums = self.new_empty(len(torch.bincount(self, minlength=minlength)), dtype=torch.float64)
    _core.group_sums(
        view(self.long().contiguous()), view(weights.double().contiguous()), view(sums)
    )
    return sums.float() if weights.dtype is torch.float32 else sums


@override("histc")
def histc(self: Tensor, bins: int = 100, low: float = 0, high: float = 0) -> Tensor:
    """The bin is floor((x - low) * bins / (high - low)) in float64, with the ends in x's type."""
    if low == high and self.numel() > 0:
        low, high = (end.item() for end in self.aminmax())
    if low == high:
        low, high = low - 1, high + 1
    require(bins > 0 and -math.inf < low < high < math.inf)
    low, high = cast(self.new_tensor([low, high], dtype=torch.float64), self.dtype).tolist()
    x = self[(self >= low) & (self <= high)].double()
    places = x.sub_(low).mul_(bins).div_(high - low or 1).long().clamp_(0, bins - 1)
    return cast(torch.bincount(places, minlength=bins).double(), self.dtype)
