"""Sliding windows as matrix products, in any number of dimensions and with bounded scratch.

A window's elements enter the gemm chain by kernel position and then by channel, whatever the
layout. Tensors here are (N, C, *places), and weights are (outputs, C / groups, *kernel).
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from .. import _core
from ._kernels import is_finite, product_of
from ._strict import state
from ._tensors import view

# A block of windows has this many elements, or _LEAST_WINDOWS windows if that is more. The blocks
# cut the chain of the weight gradient, so these two numbers are part of its recipe.
_BLOCK_ELEMENTS = 1 << 20
_LEAST_WINDOWS = 512
# With fewer channels than this in a group, copying runs faster along the places.
_FEW_CHANNELS = 8

Block = tuple[slice, ...]


class Axis(NamedTuple):
    """Tap k of window j is at place start + j * stride + k * dilation. Outside the input is 0."""

    start: int
    stride: int
    dilation: int
    taps: int

    def span(self, windows: int) -> int:
        return (windows - 1) * self.stride + (self.taps - 1) * self.dilation + 1


def empty(shape: Sequence[int], dtype: torch.dtype, channels_last: bool) -> Tensor:
    order = (0, *range(2, len(shape)), 1) if channels_last else tuple(range(len(shape)))
    return torch.empty_permuted(shape, order, dtype=dtype, device="cpu")


def _blocks(y: Tensor, window_size: int) -> Iterator[Block]:
    """Cuts y's samples and places into blocks, each as an index into y."""
    sizes = [len(y), *y.shape[2:]]
    room = max(_BLOCK_ELEMENTS // window_size, _LEAST_WINDOWS)
    cuts = []
    for size in reversed(sizes):
        step = max(min(size, room), 1)
        room //= max(size, 1)
        cuts.append([slice(at, min(at + step, size)) for at in range(0, size, step)])
    for samples, *places in itertools.product(*reversed(cuts)):
        yield samples, slice(None), *places


def _padded(x: Tensor, axes: Sequence[Axis], block: Block, channels_last: bool) -> Tensor:
    """The part of x that a block's windows cover, with its padding, in the layout asked for."""
    source, target, spans = list(block[:2]), [slice(None)] * 2, []
    for axis, windows, size in zip(axes, block[2:], x.shape[2:], strict=True):
        first = axis.start + windows.start * axis.stride
        spans.append(axis.span(windows.stop - windows.start))
        low = max(first, 0)
        high = max(min(first + spans[-1], size), low)
        source.append(slice(low, high))
        target.append(slice(low - first, high - first))
    part = x[tuple(source)]
    shape = (*part.shape[:2], *spans)
    if part.shape == shape and (
        part.stride(1 if channels_last else -1) == 1 or all(axis.taps == 1 for axis in axes)
    ):
        return part
    padded = empty(shape, x.dtype, channels_last)
    if part.shape != shape:
        padded.zero_()
    padded[tuple(target)].copy_(part)
    return padded


def _windows(x: Tensor, axes: Sequence[Axis], groups: int, block: Block) -> Tensor:
    """A block's windows, as (groups, windows, elements of a window)."""
    channels = x.size(1) // groups
    channels_last = channels >= _FEW_CHANNELS
    x = _padded(x, axes, block, channels_last)
    sample_step, channel_step, *steps = x.stride()
    counts = [len(x), *(windows.stop - windows.start for windows in block[2:])]
    between = [sample_step, *(a.stride * step for a, step in zip(axes, steps, strict=True))]
    sizes = [*(axis.taps for axis in axes), channels]
    within = [*(a.dilation * step for a, step in zip(axes, steps, strict=True)), channel_step]
    if channels_last:
        rows = x.as_strided((groups, *counts, *sizes), (channels * channel_step, *between, *within))
        return rows.reshape(groups, math.prod(counts), -1)
    columns = x.as_strided((groups, *sizes, *counts), (channels * channel_step, *within, *between))
    return columns.reshape(groups, -1, math.prod(counts)).mT


def _by_group(rows: Tensor, groups: int) -> Tensor:
    """(..., channels) as (groups, rows, channels of a group)."""
    return rows.reshape(-1, groups, rows.size(-1) // groups).transpose(0, 1)


def _product(a: Tensor, b: Tensor, c: Tensor | None, y: Tensor) -> None:
    addend = None if c is None else view(c.expand_as(y))
    _core.gemm(view(a), view(b), addend, view(y), 1, c is not None, product_of(a.size(-1)))


def correlate(
    x: Tensor, weight: Tensor, bias: Tensor | None, axes: Sequence[Axis], groups: int, y: Tensor
) -> None:
    """Sets y, of any strides, to each window's product with the weights, plus the bias."""
    outputs = len(weight)
    matrix = weight.movedim(1, -1).reshape(groups, outputs // groups, -1).mT
    addend = None if bias is None else _by_group(bias, groups)
    for block in _blocks(y, groups * matrix.size(1)):
        windows, target = _windows(x, axes, groups, block), y[block].movedim(1, -1)
        if target.is_contiguous():
            _product(windows, matrix, addend, _by_group(target, groups))
        elif target.stride(-1) == 1 and outputs >= _FEW_CHANNELS * groups:
            rows = target.new_empty(target.shape)
            _product(windows, matrix, addend, _by_group(rows, groups))
            target.copy_(rows)
        else:
            columns = target.new_empty((groups, outputs // groups, windows.size(1)))
            _product(matrix.mT, windows.mT, None if addend is None else addend.mT, columns)
            target.copy_(columns.view(outputs, *target.shape[:-1]).movedim(0, -1))


def weight_gradient(x: Tensor, grad: Tensor, axes: Sequence[Axis], groups: int) -> Tensor:
    """The gradient of `correlate` for its weights: one chain a block, added in block order.
    An exact product takes all windows at once."""
    outputs, window = grad.size(1), (*(axis.taps for axis in axes), x.size(1) // groups)
    total = x.new_zeros((groups, outputs // groups, math.prod(window)))
    whole = (slice(0, len(grad)), slice(None), *(slice(0, n) for n in grad.shape[2:]))
    for block in [whole] if state.exact_products else _blocks(grad, groups * total.size(2)):
        lines = grad[block].transpose(0, 1).reshape(groups, outputs // groups, -1)
        _product(lines, _windows(x, axes, groups, block), total, total)
    return total.view(outputs, *window).movedim(-1, 1)


def _phases(axis: Axis, size: int) -> Iterator[tuple[slice, list[int], Axis]]:
    """The places that the same taps reach, those taps, and the windows that reach them."""
    for phase in range(min(axis.stride, size)):
        distances = {k: phase - axis.start - k * axis.dilation for k in reversed(range(axis.taps))}
        taps = [k for k, distance in distances.items() if distance % axis.stride == 0]
        if taps:
            dilation = axis.dilation // math.gcd(axis.stride, axis.dilation)
            start = distances[taps[0]] // axis.stride
            yield slice(phase, None, axis.stride), taps, Axis(start, 1, dilation, len(taps))


def _unpadded(axis: Axis, size: int, inputs: int) -> Iterator[tuple[slice, list[int], Axis]]:
    """The phases, each cut where a tap enters or leaves the input, so that no window is padded."""
    for places, taps, windows in _phases(axis, size):
        offsets = [windows.start + at * windows.dilation for at in range(len(taps))]
        run = range(size)[places]
        for inside, group in itertools.groupby(
            range(len(run)),
            lambda j: [at for at, o in enumerate(offsets) if 0 <= o + j < inputs],  # noqa: B023
        ):
            first, *others = group
            if inside:
                part = slice(run[first], run[first + len(others)] + 1, axis.stride)
                moved = windows._replace(start=offsets[inside[0]] + first, taps=len(inside))
                yield part, [taps[at] for at in inside], moved


def correlate_transposed(
    x: Tensor, weight: Tensor, bias: Tensor | None, axes: Sequence[Axis], groups: int, y: Tensor
) -> None:
    """The transpose of `correlate`. Each place of y gathers from the windows that cover it, so it
    is still one chain, and nothing is scattered."""
    pads = is_finite(weight)  # else a padding zero, which is no term of the sum, would give NaN
    phases = (
        map(_phases, axes, y.shape[2:]) if pads else map(_unpadded, axes, y.shape[2:], x.shape[2:])
    )
    if not pads or any(axis.stride > 1 for axis in axes):  # there may be places without a window
        y.zero_()
        if bias is not None:
            y.movedim(1, -1).add_(bias)
    kernel = weight.shape[2:]
    by_tap = weight.reshape(groups, len(weight) // groups, -1, math.prod(kernel)).permute(
        3, 0, 1, 2
    )
    by_tap = by_tap.contiguous()
    for phase in itertools.product(*phases):
        places, taps, sources = zip(*phase, strict=True)
        numbers = [0]
        for size, along in zip(kernel, taps, strict=True):
            numbers = [number * size + k for number in numbers for k in along]
        chosen = torch.stack([by_tap[number] for number in numbers], 1)
        chosen = chosen.permute(0, 3, 2, 1).flatten(0, 1).unflatten(2, [len(k) for k in taps])
        correlate(x, chosen, bias, sources, groups, y[(..., *places)])
