"""Losses: each term by IEEE operations and correctly rounded logarithms, then an exact sum or mean.

PyTorch composes cross entropy, L1 and Kullback-Leibler from other operators of ours.
"""

import numpy as np
import torch
from torch import Tensor

from .. import _core
from ._dispatch import stock_kernel
from ._kernels import apply, reduce
from ._layers import exact_when_wide, require_one_type
from ._registry import WIDE, override, require
from ._tensors import cast, view, widened

_NONE, _MEAN, _SUM = range(3)
_LEAST_LOGARITHM = -100

# Products and quotients, after at most a difference: there is nothing to fuse.
exact_when_wide(
    "nll_loss_backward",
    "nll_loss2d_backward",
    "mse_loss_backward",
    "binary_cross_entropy_backward",
)


def _total(terms: Tensor, operation: int = _core.SUM, dtype: torch.dtype | None = None) -> Tensor:
    return reduce(operation, terms.reshape(-1), [0], dtype=dtype)


def _reduced(terms: Tensor, reduction: int, dtype: torch.dtype) -> Tensor:
    if reduction == _NONE:
        return cast(terms, dtype)
    return _total(terms, _core.MEAN if reduction == _MEAN else _core.SUM, dtype)


def _nll_loss(
    x: Tensor, target: Tensor, weight: Tensor | None, reduction: int, ignore_index: int
) -> tuple[Tensor, Tensor]:
    """For x of shape (N, classes, ...) and a target of shape (N, ...)."""
    require_one_type(x, weight)
    require(target.dtype in (torch.int64, torch.uint8))
    require(target.shape == (len(x), *x.shape[2:]))
    require(weight is None or weight.shape == (x.size(1),))
    target = target.long().contiguous()
    ignored = target == ignore_index
    classes = target.masked_fill(ignored, 0)
    terms = widened(x.gather(1, classes.unsqueeze(1)).squeeze(1)).neg()
    if weight is None:
        weights = (~ignored).to(terms.dtype)
    else:
        weights = widened(weight[classes]).masked_fill_(ignored, 0)
        terms.mul_(weights)
    terms.masked_fill_(ignored, 0)
    if reduction == _NONE:
        return cast(terms, x.dtype), x.new_zeros(())
    total, total_weight = _total(terms), _total(weights)
    loss = total / total_weight if reduction == _MEAN else total
    return cast(loss, x.dtype), cast(total_weight, x.dtype)


@override("nll_loss_forward")
def nll_loss(
    x: Tensor, target: Tensor, weight: Tensor | None, reduction: int, ignore_index: int
) -> tuple[Tensor, Tensor]:
    require(x.dim() in (1, 2) and target.dim() <= 1)
    if x.dim() == 2 and x.dtype in WIDE and weight is None and reduction != _NONE:
        # The usual call, in fewer steps: stock's terms are exact.
        terms = stock_kernel("aten::nll_loss_forward")((x, target, None, _NONE, ignore_index), {})[
            0
        ]
        total, count = (
            terms.sum(),
            x.new_full((), np.count_nonzero(view(target).astype(int) != ignore_index)),
        )
        return total.div_(count) if reduction == _MEAN else total, count
    if x.dim() == 2:
        return _nll_loss(x, target, weight, reduction, ignore_index)
    reduction = _SUM if reduction == _NONE else reduction
    return _nll_loss(x[None], target.reshape(-1), weight, reduction, ignore_index)


@override("nll_loss2d_forward")
def nll_loss2d(
    x: Tensor, target: Tensor, weight: Tensor | None, reduction: int, ignore_index: int
) -> tuple[Tensor, Tensor]:
    require(x.dim() == 4)
    return _nll_loss(x, target, weight, reduction, ignore_index)


def _difference(x: Tensor, target: Tensor) -> tuple[Tensor, torch.dtype]:
    """x - target in the type of the arithmetic, and the type of the loss."""
    dtype = torch.result_type(x, target)
    return widened(cast(x, dtype)) - widened(cast(target, dtype)), dtype


@override("mse_loss", casts_out=True)
def mse_loss(x: Tensor, target: Tensor, reduction: int = _MEAN) -> Tensor:
    difference, dtype = _difference(x, target)
    return _reduced(difference.mul_(difference), reduction, dtype)


@override("smooth_l1_loss", casts_out=True)
def smooth_l1_loss(x: Tensor, target: Tensor, reduction: int = _MEAN, beta: float = 1) -> Tensor:
    require(beta >= 0)
    difference, dtype = _difference(x, target)
    size = difference.abs_()
    terms = torch.where(size < beta, (size * 0.5).mul_(size).div_(beta), size - 0.5 * beta)
    return _reduced(terms, reduction, dtype)


@override("huber_loss", casts_out=True)
def huber_loss(x: Tensor, target: Tensor, reduction: int = _MEAN, delta: float = 1) -> Tensor:
    require(delta > 0)
    difference, dtype = _difference(x, target)
    size = difference.abs_()
    terms = torch.where(size < delta, (size * 0.5).mul_(size), (size - 0.5 * delta).mul_(delta))
    return _reduced(terms, reduction, dtype)


def _chained(slope: Tensor, grad: Tensor, x: Tensor, reduction: int) -> Tensor:
    share = widened(grad) / x.numel() if reduction == _MEAN else widened(grad)
    return cast(slope * share, x.dtype).contiguous()


@override("smooth_l1_loss_backward", casts_out=True)
def smooth_l1_backward(
    grad: Tensor, x: Tensor, target: Tensor, reduction: int, beta: float
) -> Tensor:
    difference = _difference(x, target)[0]
    slope = difference.sign() if beta == 0 else difference.div_(beta).clamp_(-1, 1)
    return _chained(slope, grad, x, reduction)


@override("huber_loss_backward")
def huber_backward(grad: Tensor, x: Tensor, target: Tensor, reduction: int, delta: float) -> Tensor:
    return _chained(_difference(x, target)[0].clamp_(-delta, delta), grad, x, reduction)


def _weighted(terms: Tensor, weight: Tensor | None, reduction: int, dtype: torch.dtype) -> Tensor:
    return _reduced(terms if weight is None else terms.mul_(weight), reduction, dtype)


@override("binary_cross_entropy")
def binary_cross_entropy(
    x: Tensor, target: Tensor, weight: Tensor | None = None, reduction: int = _MEAN
) -> Tensor:
    require_one_type(x, target)
    p, target = widened(x), widened(target).squeeze().expand_as(x.squeeze()).view_as(x)
    require(((p >= 0) & (p <= 1) & (target >= 0) & (target <= 1)).all())
    terms = apply("log1p", -p).clamp_(min=_LEAST_LOGARITHM).mul_(target - 1)
    terms.sub_(apply("log", p).clamp_(min=_LEAST_LOGARITHM).mul_(target))
    return _weighted(terms, weight, reduction, x.dtype)


@override("binary_cross_entropy_with_logits")
def with_logits(
    x: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    pos_weight: Tensor | None = None,
    reduction: int = _MEAN,
) -> Tensor:
    require(x.is_floating_point() and target.is_floating_point())
    logit, share = widened(x), widened(target)
    log_sigmoid = logit.clamp(max=0).sub_(apply("log1p", apply("exp", logit.abs().neg_())))
    if pos_weight is not None:
        log_sigmoid.mul_((widened(pos_weight) - 1) * share + 1)
    return _weighted((1 - share).mul_(logit).sub_(log_sigmoid), weight, reduction, target.dtype)
