"""Convolution in one to three dimensions, plain and transposed, by the gemm recipe."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .. import _core
from ._layers import per_channel, require_one_type
from ._registry import EXACT, override, require
from ._tensors import memory_format, widened
from ._windows import Axis, correlate, correlate_transposed, empty, weight_gradient

Sizes = Sequence[int]


def _for_each_axis(values: Sizes, weight: Tensor) -> list[int]:
    count = weight.dim() - 2
    require(len(values) in (1, count))
    return list(values) * (count // len(values))


def _geometry(
    x: Tensor,
    weight: Tensor,
    stride: Sizes,
    padding: Sizes,
    dilation: Sizes,
    transposed: bool,
    output_padding: Sizes,
    groups: int,
) -> tuple[list[Axis], list[int], bool]:
    """Checks the arguments. Gives the windows' axes, the result's shape, and whether channels are
    last in the results."""
    require(x.dim() == weight.dim() and 3 <= x.dim() <= 5 and weight.numel() > 0)
    require(groups > 0 and len(weight) % groups == 0)
    outputs, inputs = len(weight), weight.size(1) * groups
    if transposed:
        outputs, inputs = inputs, outputs
    require(x.size(1) == inputs)
    options = (_for_each_axis(v, weight) for v in (stride, padding, dilation, output_padding))
    axes, shape, extra_is_big = [], [len(x), outputs], False
    for size, taps, step, pad, gap, extra in zip(
        x.shape[2:], weight.shape[2:], *options, strict=True
    ):
        require(step > 0 and gap > 0 and pad >= 0 and extra >= 0)
        if transposed and extra >= max(step, gap):
            raise RuntimeError(
                "output padding must be smaller than either stride or dilation, "
                f"but got {extra}, with stride {step} and dilation {gap}"
            )
        axis = Axis(-pad, step, gap, taps)
        axes.append(axis)
        if transposed:
            shape.append(axis.span(size) - 2 * pad + extra)
        else:
            shape.append((size + 2 * pad - axis.span(1)) // step + 1)
        if shape[-1] <= 0:
            raise RuntimeError(f"Output size is too small: {shape[-1]} for an input of {size}")
        extra_is_big |= extra >= step

    # As in stock, either operand can put them last; in three dimensions, only by way of oneDNN.
    operands = [weight.unsqueeze(2)] if x.dim() == 3 else [x, weight]
    channels_last = any(memory_format(t) is not torch.contiguous_format for t in operands)
    if x.dim() == 5 and transposed:
        large = groups > 1 or min(weight.shape[-2:]) > 3 or len(x) > 1 or x.numel() > 20480
        channels_last &= large and not extra_is_big and x.dtype is torch.float32
    elif x.dim() == 5:
        channels_last &= x.dtype is not torch.float64
    return axes, shape, channels_last


@override("_convolution")  # not its caller `convolution`, in which torch.jit.trace is still on
def convolution(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Sizes,
    padding: Sizes,
    dilation: Sizes,
    transposed: bool,
    output_padding: Sizes,
    groups: int,
    *backend_options: Any,
) -> Tensor:
    if x.numel() == 0:
        return EXACT
    require_one_type(x, weight, bias)
    axes, shape, channels_last = _geometry(
        x, weight, stride, padding, dilation, transposed, output_padding, groups
    )
    require(bias is None or bias.shape == (shape[1],))
    wide = widened(x)
    y = empty(shape, wide.dtype, channels_last)
    forward = correlate_transposed if transposed else correlate
    forward(wide, widened(weight), widened(bias), axes, groups, y)
    return y.to(x.dtype)


@override("convolution_backward")
def convolution_backward(
    grad: Tensor,
    x: Tensor,
    weight: Tensor,
    bias_sizes: Sizes | None,
    stride: Sizes,
    padding: Sizes,
    dilation: Sizes,
    transposed: bool,
    output_padding: Sizes,
    groups: int,
    wanted: Sequence[bool],
) -> tuple[Tensor | None, Tensor | None, Tensor | None]:
    if x.numel() == 0:
        return EXACT
    require_one_type(grad, x, weight)
    axes, shape, channels_last = _geometry(
        x, weight, stride, padding, dilation, transposed, output_padding, groups
    )
    require(list(grad.shape) == shape)
    wide = widened(grad)
    grad_x = grad_weight = None
    if wanted[0]:
        grad_x = empty(x.shape, wide.dtype, channels_last)
        backward = correlate if transposed else correlate_transposed
        backward(wide, widened(weight), None, axes, groups, grad_x)
        grad_x = grad_x.to(x.dtype)
    if wanted[1]:
        windowed, other = (wide, widened(x)) if transposed else (widened(x), wide)
        grad_weight = empty(weight.shape, x.dtype, channels_last)
        grad_weight.copy_(weight_gradient(windowed, other, axes, groups))
    return grad_x, grad_weight, per_channel(_core.SUM, grad) if wanted[2] else None
