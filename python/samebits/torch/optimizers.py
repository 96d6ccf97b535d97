"""The fused optimisers, by the steps of the plain ones, so that both give the same bits.

The plain and `foreach` forms, and gradient clipping, are composed by PyTorch from other operators.
"""

import functools
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from ._registry import override
from ._tensors import widened

Tensors = Sequence[Tensor]


def _steps(
    lists: Sequence[Tensors], maximize: bool, grad_scale: Tensor | None, found_inf: Tensor | None
) -> Iterator[list[Tensor]]:
    """Each parameter, its gradient and its state, in at least float32, to be updated in place."""
    if found_inf is not None and found_inf.item() == 1:
        return
    for stored in zip(*filter(None, lists), strict=True):
        wide = [widened(x) for x in stored]
        if grad_scale is not None:
            wide[1].div_(grad_scale.item())
        yield [wide[0], -wide[1] if maximize else wide[1], *wide[2:]]
        for narrow, updated in zip(stored, wide, strict=True):
            if narrow is not updated:
                narrow.copy_(updated)


def _adam(
    decoupled: bool,
    parameters: Tensors,
    grads: Tensors,
    means: Tensors,
    squares: Tensors,
    peaks: Tensors,
    counts: Tensors,
    *,
    lr: Tensor | float,
    beta1: float,
    beta2: float,
    weight_decay: float,
    eps: float,
    amsgrad: bool,
    maximize: bool,
    grad_scale: Tensor | None = None,
    found_inf: Tensor | None = None,
) -> None:
    lr = float(lr)
    lists = parameters, grads, counts, means, squares, peaks
    for parameter, grad, count, mean, square, *peak in _steps(
        lists, maximize, grad_scale, found_inf
    ):
        if weight_decay != 0 and decoupled:
            parameter.mul_(1 - lr * weight_decay)
        elif weight_decay != 0:
            grad = grad.add(parameter, alpha=weight_decay)
        mean.lerp_(grad, 1 - beta1)
        square.mul_(beta2).addcmul_(grad, grad, value=1 - beta2)
        if amsgrad:
            square = torch.maximum(peak[0], square, out=peak[0])
        step = count.item()
        deviation = square.sqrt().div_((1 - beta2**step) ** 0.5).add_(eps)
        parameter.addcdiv_(mean, deviation, value=-lr / (1 - beta1**step))


override("_fused_adam_", "_fused_adam_.tensor_lr")(functools.partial(_adam, False))
override("_fused_adamw_", "_fused_adamw_.tensor_lr")(functools.partial(_adam, True))


@override("_fused_sgd_", "_fused_sgd_.tensor_lr")
def sgd(
    parameters: Tensors,
    grads: Tensors,
    velocities: Tensors,
    *,
    weight_decay: float,
    momentum: float,
    lr: Tensor | float,
    dampening: float,
    nesterov: bool,
    maximize: bool,
    is_first_step: bool,
    grad_scale: Tensor | None = None,
    found_inf: Tensor | None = None,
) -> None:
    lists = parameters, grads, velocities
    for parameter, grad, *state in _steps(lists, maximize, grad_scale, found_inf):
        if weight_decay != 0:
            grad = grad.add(parameter, alpha=weight_decay)
        if momentum != 0:
            velocity = state[0]
            if is_first_step:
                velocity.copy_(grad)
            else:
                velocity.mul_(momentum).add_(grad, alpha=1 - dampening)
            grad = grad.add(velocity, alpha=momentum) if nesterov else velocity
        parameter.add_(grad, alpha=-float(lr))
