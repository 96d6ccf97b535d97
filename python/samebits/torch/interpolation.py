"""Resizing, in every mode. The axes are taken from the last to the first. Along each, an output is
the sum of its taps in order, with weights that are worked out in float64, and nothing fused."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .. import _core
from .._arrays import Array
from ._kernels import add_rows
from ._registry import EXACT, override, require
from ._tensors import cast, memory_format, widened

# Each is (outputs, taps): the inputs, where -1 is none, and their weights.
Taps = tuple[Array, Array]


def cubic(distance: Any, a: float = -0.75) -> Any:
    """Keys's kernel at a distance of at most 2, in an array or a tensor."""
    near = ((a + 2) * distance - (a + 3)) * distance * distance + 1
    far = ((a * distance - 5 * a) * distance + 8 * a) * distance - 4 * a
    return (torch if isinstance(distance, Tensor) else np).where(distance <= 1, near, far)


def _lanczos(distance: Array) -> Array:
    angle = np.maximum(distance, 1e-100) * math.pi
    return _core.sin(angle) / angle * (_core.sin(angle / 3) / (angle / 3))


# Half the width of each filter, and its weight at a distance below that.
_FILTERS: dict[str, tuple[int, Callable[[Array], Array]]] = {
    "linear": (1, lambda distance: 1 - distance),
    "cubic": (2, functools.partial(cubic, a=-0.5)),
    "lanczos": (3, _lanczos),
}


def _nearest(exact: bool, inputs: int, outputs: int, scale: float | None) -> Array:
    index: Array = np.arange(outputs)
    if not exact:  # PyTorch's own formula, which works in float32
        source = index.astype(np.float32) * np.float32(1 / scale if scale else inputs / outputs)
    elif scale:
        source = (index + 0.5) / scale
    else:
        source = (2 * index + 1) * inputs // (2 * outputs)
    return np.minimum(source.astype(np.int64), inputs - 1)


def _smoothing(mode: str, inputs: int, outputs: int, step: float) -> Taps:
    """The filter is stretched when shrinking, cut at the edges, and scaled to a sum of 1."""
    (radius, weight), stretch = _FILTERS[mode], max(step, 1)
    centre = (step * (np.arange(outputs) + 0.5))[:, None]
    first = np.maximum((centre - radius * stretch + 0.5).astype(np.int64), 0)
    end = np.minimum((centre + radius * stretch + 0.5).astype(np.int64), inputs)
    sources = first + np.arange(2 * math.ceil(radius * stretch) + 1)
    distance = np.abs((sources - centre + 0.5) / stretch)
    weights = np.where((sources < end) & (distance < radius), weight(distance), 0)
    totals = np.array([[math.fsum(row) or 1] for row in weights])
    return np.where(sources < end, sources, -1), weights / totals


@functools.lru_cache(maxsize=64)
def _taps(mode: str, inputs: int, outputs: int, corners: bool, scale: float | None) -> Taps:
    index = np.arange(outputs)
    if mode.startswith("nearest"):
        return _nearest(mode != "nearest", inputs, outputs, scale)[:, None], np.ones((outputs, 1))
    if inputs == outputs and mode != "cubic":
        return index[:, None], np.ones((outputs, 1))
    if corners:
        step = (inputs - 1) / (outputs - 1) if outputs > 1 else 0
    else:
        step = 1 / scale if scale else inputs / outputs
    if mode.endswith("_aa"):
        return _smoothing(mode.removesuffix("_aa"), inputs, outputs, step)
    place = step * index if corners else step * (index + 0.5) - 0.5
    place = (np.maximum(place, 0) if mode == "linear" else place)[:, None]
    below = np.minimum(np.floor(place), inputs - 1)
    offsets = np.arange(2) if mode == "linear" else np.arange(-1, 3)
    distance = np.abs(np.minimum(place - below, 1) - offsets)
    sources = np.clip(below.astype(np.int64) + offsets, 0, inputs - 1)
    return sources, 1 - distance if mode == "linear" else cubic(distance)


def _along(x: Tensor, dim: int, size: int, taps: Taps, transposed: bool = False) -> Tensor:
    """x is contiguous, and so is the result, which has this size in that dimension."""
    sources, weights = taps
    places = torch.from_numpy(np.repeat(np.arange(len(sources)), sources.shape[1]))
    indices = places, torch.from_numpy(sources.flatten())
    to, source = reversed(indices) if transposed else indices
    y = x.new_zeros((*x.shape[:dim], size, *x.shape[dim + 1 :]))
    outer, inner = math.prod(x.shape[:dim]), math.prod(x.shape[dim + 1 :])
    factors = cast(torch.from_numpy(weights.flatten()), x.dtype)
    add_rows(y.view(outer, size, inner), to, x.view(outer, x.size(dim), inner), source, factors)
    return y


def _in_bytes(x: Tensor, dim: int, size: int, taps: Taps) -> Tensor:
    """As in stock, weights are rounded to 16 bits, and each pass to bytes. The sums are exact."""
    sources, weights = taps[0], taps[1].copy()
    for tap in reversed(range(1, sources.shape[1])):  # taps that an edge has moved together
        same = sources[:, tap] == sources[:, tap - 1]
        weights[same, tap - 1] += weights[same, tap]
        weights[same, tap] = 0
    unit = 2.0 ** next((n for n in range(22) if 0.5 + weights.max() * 2 ** (n + 1) >= 2**15), 22)
    whole = np.trunc(weights * unit + np.copysign(0.5, weights))
    return _along(x, dim, size, (sources, whole)).div_(unit).add_(0.5).floor_().clamp_(0, 255)


def _axes(
    mode: str, inputs: Sequence[int], outputs: Sequence[int], options: Sequence[Any]
) -> list[Taps]:
    """The options are align_corners, unless the mode is a nearest one, and each axis's scale."""
    require(len(inputs) == len(outputs) and min(*inputs, *outputs) > 0)
    corners, *given = (False, *options) if mode.startswith("nearest") else options
    scales = [s if s is not None and s > 0 else None for s in (*given, *[None] * len(inputs))]
    return [_taps(mode, n, m, corners, s) for n, m, s in zip(inputs, outputs, scales, strict=False)]


def _only_repeats(inputs: Sequence[int], outputs: Sequence[int], scales: Sequence[Any]) -> bool:
    """Growth by powers of two, in which no formula for the nearest input rounds."""
    factors = [m / n for n, m in zip(inputs, outputs, strict=True)]
    stated = all(scale in (None, factor) for scale, factor in zip(scales, factors, strict=False))
    return stated and all(factor in (1, 2, 4, 8, 16, 32) for factor in factors)


def _resize(mode: str, self: Tensor, size: Sequence[int], *options: Any) -> Tensor:
    require(self.dim() == len(size) + 2 and self.size(1) > 0)
    in_bytes, layout = self.dtype is torch.uint8, memory_format(self)
    require(
        self.is_floating_point() or (in_bytes and (len(size) == 2 or mode.startswith("nearest")))
    )
    axes = list(enumerate(_axes(mode, self.shape[2:], size, options), 2))
    if mode.startswith("nearest"):
        if _only_repeats(self.shape[2:], size, options):
            return EXACT
        for dim, (sources, _) in reversed(axes):
            self = self.index_select(dim, torch.from_numpy(sources.flatten()))
        return self.contiguous(memory_format=layout)
    last = layout is not torch.contiguous_format
    y = (self.double() if in_bytes else widened(self)).movedim(1, -1 if last else 1).contiguous()
    for dim, taps in reversed(axes):
        if not (in_bytes and size[dim - 2] == self.size(dim)):
            y = (_in_bytes if in_bytes else _along)(y, dim - last, size[dim - 2], taps)
    return (
        y.movedim(-1 if last else 1, 1)
        .to(self.dtype, copy=last or y is self)
        .contiguous(memory_format=layout)
    )


def _resize_backward(
    mode: str, grad: Tensor, size: Sequence[int], input_size: Sequence[int], *options: Any
) -> Tensor:
    require(grad.shape == (*input_size[:2], *size))
    axes, dx = _axes(mode, input_size[2:], size, options), widened(grad).contiguous()
    if mode.startswith("nearest"):
        # One sum over all axes, in the order of the outputs.
        places = np.ravel_multi_index(np.ix_(*(taps[0][:, 0] for taps in axes)), input_size[2:])
        every = places.reshape(-1, 1), np.ones((places.size, 1))
        dx = _along(dx.flatten(2), 2, math.prod(input_size[2:]), every, True).resize_(input_size)
    else:
        for dim, taps in enumerate(axes, 2):
            dx = _along(dx, dim, input_size[dim], taps, transposed=True)
    return cast(dx, grad.dtype).contiguous(memory_format=memory_format(grad))


_MODES = {
    **{f"upsample_nearest{rank}d": "nearest" for rank in (1, 2, 3)},
    **{f"_upsample_nearest_exact{rank}d": "nearest_exact" for rank in (1, 2, 3)},
    **{f"upsample_{name}": "linear" for name in ("linear1d", "bilinear2d", "trilinear3d")},
    "upsample_bicubic2d": "cubic",
    "_upsample_bilinear2d_aa": "linear_aa",
    "_upsample_bicubic2d_aa": "cubic_aa",
    "_upsample_lanczos2d_aa": "lanczos_aa",
}
for _name, _mode in _MODES.items():
    override(_name, every_call=True)(functools.partial(_resize, _mode))
    override(f"{_name}_backward")(functools.partial(_resize_backward, _mode))
