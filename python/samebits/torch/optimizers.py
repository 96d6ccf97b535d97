"""The fused optimisers, in one pass, with the bits of the plain ones.

The plain and `foreach` forms, and gradient clipping, are composed by PyTorch from other operators.
"""

import functools
from collections.abc import Iterator, Sequence

from torch import Tensor

from .. import _core
from ._registry import override
from ._tensors import in_memory_order, is_dense, widened

Tensors = Sequence[Tensor]


def _vectors(
    lists: Sequence[Tensors], grad_scale: Tensor | None, found_inf: Tensor | None
) -> Iterator[list[Tensor]]:
    """Each parameter, its gradient and its state as vectors, to be updated in place."""
    if found_inf is not None and found_inf.item() == 1:
        return
    for stored in zip(*filter(None, lists), strict=True):
        given = list(stored)
        if grad_scale is not None:
            given[1] = widened(given[1]) / grad_scale.item()
            stored[1].copy_(given[1])
        like = given[0] if is_dense(given[0]) else given[0].contiguous()
        vectors = [in_memory_order(x, like) for x in given]
        yield vectors
        for x, vector in zip(given, vectors, strict=True):
            if x.data_ptr() != vector.data_ptr():
                x.copy_(vector.as_strided(like.shape, like.stride()))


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
    each = _vectors([parameters, grads, means, squares, peaks], grad_scale, found_inf)
    for vectors, count in zip(each, counts, strict=False):
        step, peak = count.item(), vectors[4] if amsgrad else None
        corrections = 1 - beta1**step, (1 - beta2**step) ** 0.5
        numbers = float(lr), beta1, beta2, eps, weight_decay, *corrections
        _core.adam_step(*vectors[:4], peak, *numbers, decoupled, maximize)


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
    for parameter, grad, *state in _vectors([parameters, grads, velocities], grad_scale, found_inf):
        numbers = float(lr), momentum, dampening, weight_decay
        velocity = state[0] if momentum != 0 else None
        _core.sgd_step(parameter, grad, velocity, *numbers, is_first_step, nesterov, maximize)
