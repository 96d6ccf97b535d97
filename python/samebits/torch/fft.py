"""Fourier transforms, by the FFT recipe. PyTorch composes `torch.fft` and the STFT from these."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .. import fft
from ._registry import COMPLEX, WIDE, override, require
from ._tensors import view

# NumPy's name for no scaling, for 1 / sqrt(n) and for 1 / n, in a forward transform.
_NORMS: tuple[Any, ...] = ("backward", "ortho", "forward")


def _result(x: Tensor, dims: Sequence[int], dtype: torch.dtype, last: int | None = None) -> Tensor:
    """With the transformed dimensions innermost."""
    require(x.numel() > 0)
    shape = [last if last is not None and dim == dims[-1] else n for dim, n in enumerate(x.shape)]
    order = [*(dim for dim in range(x.dim()) if dim not in dims), *dims]
    return torch.empty_permuted(shape, order, dtype=dtype, device="cpu")


@override("_fft_c2c", dtypes=COMPLEX)
def complex_to_complex(self: Tensor, dims: Sequence[int], scaling: int, forward: bool) -> Tensor:
    if not dims:
        return self.clone()
    y = _result(self, dims, self.dtype)
    transform, norm = (fft.fftn, _NORMS[scaling]) if forward else (fft.ifftn, _NORMS[2 - scaling])
    transform(view(self), None, dims, norm, view(y))
    return y


@override("_fft_r2c", dtypes=WIDE | COMPLEX)
def real_to_complex(self: Tensor, dims: Sequence[int], scaling: int, onesided: bool) -> Tensor:
    require(self.is_floating_point())
    last, n = dims[-1], self.size(dims[-1])
    y = _result(self, dims, self.dtype.to_complex(), n // 2 + 1 if onesided else n)
    half = y.narrow(last, 0, n // 2 + 1)
    fft.rfftn(view(self), None, dims, _NORMS[scaling], view(half))
    if not onesided:  # the rest are conjugates, at the opposite frequencies
        mirror = half.narrow(last, 1, (n - 1) // 2).flip(dims)
        mirror = mirror.roll([1] * len(dims[:-1]), dims[:-1]) if dims[:-1] else mirror
        y.narrow(last, n // 2 + 1, (n - 1) // 2).copy_(mirror.conj())
    return y


@override("_fft_c2r", dtypes=WIDE | COMPLEX)
def complex_to_real(self: Tensor, dims: Sequence[int], scaling: int, size: int) -> Tensor:
    require(self.is_complex() and size > 0)
    y = _result(self, dims, self.dtype.to_real(), size)
    fft.irfftn(view(self), [y.size(dim) for dim in dims], dims, _NORMS[2 - scaling], view(y))
    return y
