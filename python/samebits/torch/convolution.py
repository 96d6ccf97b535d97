"""Convolution in one to three dimensions, plain and transposed, by `sb_convolve` and its kin."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .. import _core
from ._kernels import product_of, reduce
from ._layers import require_one_type
from ._registry import EXACT, override, require
from ._tensors import empty, for_layers, memory_format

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
) -> tuple[list[list[int]], list[int], bool]:
    """Checks the arguments. Gives the stride, padding and dilation of each axis, the result's
    shape, and whether channels are last in the results."""
    require(x.dim() == weight.dim() and 3 <= x.dim() <= 5 and weight.numel() > 0)
    require(groups > 0 and len(weight) % groups == 0)
    outputs, inputs = len(weight), weight.size(1) * groups
    if transposed:
        outputs, inputs = inputs, outputs
    require(x.size(1) == inputs)
    options = [_for_each_axis(v, weight) for v in (stride, padding, dilation, output_padding)]
    shape, extra_is_big = [len(x), outputs], False
    for size, taps, step, pad, gap, extra in zip(
        x.shape[2:], weight.shape[2:], *options, strict=True
    ):
        require(step > 0 and gap > 0 and pad >= 0 and extra >= 0)
        if transposed and extra >= max(step, gap):
            raise RuntimeError(
                "output padding must be smaller than either stride or dilation, "
                f"but got {extra}, with stride {step} and dilation {gap}"
            )
        span = (taps - 1) * gap + 1
        if transposed:
            shape.append((size - 1) * step + span - 2 * pad + extra)
        else:
            shape.append((size + 2 * pad - span) // step + 1)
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
    return options[:3], shape, channels_last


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
    y, exact = empty(x, shape, channels_last), product_of(weight.numel() // len(weight))
    _core.convolve(
        "pt"[transposed], for_layers(x), for_layers(weight), bias, y, *axes, groups, exact
    )
    return y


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
    grad, x, weight = for_layers(grad), for_layers(x), for_layers(weight)
    options = *axes, groups, product_of(0)
    grad_x = grad_weight = grad_bias = None
    if wanted[0]:
        grad_x = empty(x, x.shape, channels_last)
        _core.convolve("tp"[transposed], grad, weight, None, grad_x, *options)
    if wanted[1]:
        windowed, other = (grad, x) if transposed else (x, grad)
        grad_weight = empty(x, weight.shape, channels_last)
        _core.convolve("w", windowed, grad_weight, None, other, *options)
    if wanted[2]:
        grad_bias = reduce(_core.SUM, grad, [0, *range(2, grad.dim())])
    return grad_x, grad_weight, grad_bias
