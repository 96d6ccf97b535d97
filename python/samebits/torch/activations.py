"""Activations and their backwards. Each is correctly rounded where the library has the function."""

import functools
import math

import torch
from torch import Tensor

from ._elementwise import elementwise
from ._kernels import apply, formula
from ._registry import override, require
from ._tensors import axis, through_float32

_GELU_KERNELS = {"none": "gelu", "tanh": "gelu_tanh"}
_GELU_CUBIC = 0.044715

for _name in "silu", "mish":
    elementwise(_name, widen=False)(functools.partial(apply, _name))


@elementwise("sigmoid_backward", operands=2)
def sigmoid_backward(grad: Tensor, output: Tensor) -> Tensor:
    return formula("SIGMOID_BACKWARD", grad, output)


@elementwise("tanh_backward", operands=2)
def tanh_backward(grad: Tensor, output: Tensor) -> Tensor:
    return formula("TANH_BACKWARD", grad, output)


@elementwise("silu_backward", operands=2)
def silu_backward(grad: Tensor, x: Tensor) -> Tensor:
    sigmoid = apply("sigmoid", x)
    return (1 - sigmoid).mul_(x).add_(1).mul_(sigmoid).mul_(grad)


@elementwise("mish_backward", operands=2)
def mish_backward(grad: Tensor, x: Tensor) -> Tensor:
    tanh = apply("tanh", apply("softplus", x))
    return tanh_backward(apply("sigmoid", x).mul_(x), tanh).add_(tanh).mul_(grad)


@elementwise("gelu", widen=False)
def gelu(x: Tensor, *, approximate: str = "none") -> Tensor:
    return apply(_GELU_KERNELS[approximate], x)


@elementwise("gelu_backward", operands=2)
def gelu_backward(grad: Tensor, x: Tensor, *, approximate: str = "none") -> Tensor:
    require(approximate in _GELU_KERNELS)
    square = x * x
    if approximate == "none":
        density = apply("exp", square.mul_(-0.5)).mul_(1 / math.sqrt(2 * math.pi))
        below = apply("erfc", x * -math.sqrt(0.5)).mul_(0.5)
        return density.mul_(x).add_(below).mul_(grad)
    # The function is x sigmoid(u), with u = k (x + c x^3).
    k = 2 * math.sqrt(2 / math.pi)
    sigmoid = apply("sigmoid", (square * (k * _GELU_CUBIC)).add_(k).mul_(x))
    slope = square.mul_(3 * k * _GELU_CUBIC).add_(k).mul_(x)
    return sigmoid_backward(slope, sigmoid).add_(sigmoid).mul_(grad)


@elementwise("softplus")
def softplus(x: Tensor, beta: float = 1, threshold: float = 20) -> Tensor:
    scaled = x * beta
    return torch.where(scaled > threshold, x, apply("softplus", scaled).div_(beta))


@elementwise("softplus_backward", operands=2)
def softplus_backward(grad: Tensor, x: Tensor, beta: float, threshold: float) -> Tensor:
    scaled = x * beta
    return torch.where(scaled > threshold, grad, apply("sigmoid", scaled).mul_(grad))


@elementwise("elu")
def elu(x: Tensor, alpha: float = 1, scale: float = 1, input_scale: float = 1) -> Tensor:
    return torch.where(x > 0, x * scale, apply("expm1", x * input_scale).mul_(alpha * scale))


@override("elu_backward")
@through_float32
def elu_backward(
    grad: Tensor, alpha: float, scale: float, input_scale: float, is_result: bool, x: Tensor
) -> Tensor:
    require(not (is_result and alpha < 0))
    slope = x + alpha * scale if is_result else apply("exp", x * input_scale).mul_(alpha * scale)
    return grad * torch.where(x <= 0, slope.mul_(input_scale), scale)


@override("log_sigmoid_forward")
def log_sigmoid(x: Tensor) -> tuple[Tensor, Tensor]:
    """Stock's backward needs the second result, should it run after we are disabled."""
    x = x.contiguous()
    return apply("logsigmoid", x), apply("exp", x.abs().neg_())


@elementwise("log_sigmoid_backward", operands=2)
def log_sigmoid_backward(grad: Tensor, x: Tensor, buffer: Tensor) -> Tensor:
    return apply("sigmoid", -x).mul_(grad)


def _halves(x: Tensor, dim: int) -> tuple[Tensor, Tensor]:
    require(x.dim() > 0 and x.size(axis(dim, x.dim())) % 2 == 0)
    half = x.size(dim) // 2
    return x.narrow(dim, 0, half), x.narrow(dim, half, half)


@override("glu")
@through_float32
def glu(x: Tensor, dim: int = -1) -> Tensor:
    value, gate = _halves(x, dim)
    return value * apply("sigmoid", gate)


@override("glu_backward")
@through_float32
def glu_backward(grad: Tensor, x: Tensor, dim: int) -> Tensor:
    value, gate = _halves(x, dim)
    sigmoid = apply("sigmoid", gate)
    return torch.cat([grad * sigmoid, sigmoid_backward(grad * value, sigmoid)], dim).contiguous()


@elementwise("hardsigmoid")
def hardsigmoid(x: Tensor) -> Tensor:
    return (x + 3).clamp_(0, 6).div_(6)


@elementwise("hardsigmoid_backward", operands=2)
def hardsigmoid_backward(grad: Tensor, x: Tensor) -> Tensor:
    return torch.where((x > -3) & (x < 3), grad / 6, 0)


@elementwise("hardswish")
def hardswish(x: Tensor) -> Tensor:
    return (x + 3).clamp_(0, 6).mul_(x).div_(6)


@elementwise("hardswish_backward", operands=2)
def hardswish_backward(grad: Tensor, x: Tensor) -> Tensor:
    return torch.where(x <= -3, 0, torch.where(x < 3, (x / 3).add_(0.5).mul_(grad), grad))


@elementwise("softshrink")
def softshrink(x: Tensor, lambd: float = 0.5) -> Tensor:
    require(0 <= lambd <= torch.finfo(x.dtype).max)
    return x - x.clamp(-lambd, lambd)
