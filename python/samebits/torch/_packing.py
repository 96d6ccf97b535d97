"""Many tensors in a few long vectors, one for each type in which they are added."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor

Packed: TypeAlias = dict[torch.dtype, Tensor]


class Packing:
    """The places of tensors with these shapes, which are added in these types."""

    def __init__(self, entries: Sequence[tuple[torch.Size, torch.dtype]]) -> None:
        self.lengths: dict[torch.dtype, int] = {}
        self.places = []
        for shape, dtype in entries:
            real = dtype.to_real()
            start = self.lengths.get(real, 0)
            start += start % 2 if dtype.is_complex else 0
            self.lengths[real] = start + shape.numel() * (2 if dtype.is_complex else 1)
            self.places.append((real, slice(start, self.lengths[real]), dtype, shape))

    def empty(self) -> Packed:
        """NumPy asks for huge pages, which are five times quicker to touch for the first time."""
        return {t: torch.from_numpy(np.empty(n, f"f{t.itemsize}")) for t, n in self.lengths.items()}

    def views(self, packed: Packed) -> Iterator[Tensor]:
        for real, span, dtype, shape in self.places:
            yield packed[real][span].view(dtype).view(shape)

    def pack(self, values: Sequence[Tensor | None]) -> Packed:
        """An absent value is -0, the one number whose addition changes nothing."""
        packed = self.empty()
        for target, value in zip(self.views(packed), values, strict=True):
            if value is None:
                _as_real(target).fill_(-0.0)
            else:
                target.copy_(value)
        return packed

    def add(self, packed: Packed, values: Sequence[Tensor | None]) -> None:
        for target, value in zip(self.views(packed), values, strict=True):
            if value is not None:
                _as_real(target).add_(_as_real(value.resolve_conj().to(target.dtype)))


def _as_real(x: Tensor) -> Tensor:
    return torch.view_as_real(x) if x.is_complex() else x
