"""Arguments for the pinned calls. Their values come from SHAKE-128 and IEEE arithmetic, so that no
version of PyTorch, NumPy or samebits, and no CPU, can change them."""

import hashlib
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

# Makes an argument from a seed, the float type under test, and whether gradients are wanted.
Maker = Callable[[str, torch.dtype, bool], Any]


def _unit(seed: str, shape: tuple[int, ...]) -> np.ndarray:
    data = hashlib.shake_128(seed.encode()).digest(8 * math.prod(shape))
    return np.asarray(((np.frombuffer(data, "<u8") >> np.uint64(11)) * 2.0**-53).reshape(shape))


def _narrowed(values: np.ndarray, dtype: torch.dtype) -> Tensor:
    """By way of float32, since CPUs differ in how they round float64 to a half type."""
    wide = np.float64 if dtype is torch.float64 else np.float32
    return torch.tensor(np.asarray(values, wide)).to(dtype)


def real(
    *shape: int,
    within: tuple[float, float] = (-2, 2),
    grad: bool = True,
    dtype: torch.dtype | None = None,
    view: Callable[[Tensor], Tensor] = lambda x: x,
) -> Maker:
    """Uniform numbers, in the type under test unless `dtype` is given."""

    def make(seed: str, tested: torch.dtype, wanted: bool) -> Tensor:
        low, high = within
        values = _narrowed(_unit(seed, shape) * (high - low) + low, dtype or tested)
        return view(values).requires_grad_(grad and wanted)

    return make


def complex_(*shape: int, grad: bool = True) -> Maker:
    """Numbers whose parts have the type under test."""
    parts = real(*shape, 2, grad=False)
    return lambda seed, tested, wanted: (
        torch.view_as_complex(parts(seed, tested, False)).clone().requires_grad_(grad and wanted)
    )


def given(*values: Any) -> Maker:
    """These numbers, in the type under test."""
    return lambda seed, tested, wanted: _narrowed(np.array(values), tested)


def index(*shape: int, below: int) -> Maker:
    return lambda seed, *_: torch.tensor((_unit(seed, shape) * below).astype(np.int64))


def mask(*shape: int) -> Maker:
    return lambda seed, *_: torch.tensor(_unit(seed, shape) < 0.7)


def _made(value: Any, seed: str, dtype: torch.dtype, grad: bool) -> Any:
    if isinstance(value, list):
        return [_made(item, f"{seed}.{at}", dtype, grad) for at, item in enumerate(value)]
    return value(seed, dtype, grad) if callable(value) else value


@dataclass(init=False)
class Call:
    """An operator's arguments, with makers for its tensors. `only` limits the float types."""

    args: list[Any]
    kwargs: dict[str, Any]
    only: tuple[torch.dtype, ...] | None

    def __init__(self, *args: Any, only: tuple[torch.dtype, ...] | None = None, **kwargs: Any):
        self.args, self.kwargs, self.only = list(args), kwargs, only

    def arguments(self, dtype: torch.dtype, grad: bool) -> tuple[list[Any], dict[str, Any]]:
        """Each is seeded by its place alone, so a new call changes no other."""
        kwargs = {name: _made(value, name, dtype, grad) for name, value in self.kwargs.items()}
        return _made(self.args, "argument", dtype, grad), kwargs
