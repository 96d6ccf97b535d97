"""Training whose bits do not depend on the number of ranks."""

import contextlib
import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from . import _compat, _tree
from ._exchange import Group, combine, place
from ._micro_batches import Findings, Share, bytes_of
from ._packing import Packed
from ._session import is_enabled
from ._streams import next_stream
from ._tensors import cast, store, view

__all__ = ["backward"]

_Batch = TypeVar("_Batch")

_SAMPLED = 16  # of each tensor's elements, to notice ranks that hold different models


@contextlib.contextmanager
def _together(group: Group, where: Callable[[], str] = lambda: "") -> Iterator[list[Any]]:
    """The block puts one value in the list, which afterwards holds every rank's. If the block
    raises on any rank, this raises on all."""

    def gathered(value: Any, failure: str | None) -> list[Any]:
        outcomes = [(value, failure)] * place(group)[1]
        if len(outcomes) > 1:
            dist.all_gather_object(outcomes, (value, failure), group)
        return outcomes

    values: list[Any] = []
    try:
        yield values
    except Exception as error:
        gathered(None, f"{where()}: {type(error).__name__}: {error}")
        raise
    for rank, (value, failure) in enumerate(gathered(values.pop(), None)):
        if failure is not None:
            raise RuntimeError(f"backward failed on rank {rank}{failure}")
        values.append(value)


def _check(model: nn.Module, micro_batches: Sequence[Any]) -> None:
    if not is_enabled():
        raise RuntimeError("backward needs the backend: call samebits.torch.enable() first")
    if not isinstance(model, nn.Module):
        raise TypeError(f"backward: the model must be a Module, not {type(model).__name__}")
    if not (hasattr(micro_batches, "__len__") and hasattr(micro_batches, "__getitem__")):
        kind = type(micro_batches).__name__
        raise TypeError(f"backward: micro_batches must be a sequence, such as a list, not {kind}")
    if len(micro_batches) == 0:
        raise ValueError("backward: micro_batches is empty")
    if not any(p.requires_grad for p in model.parameters()):
        raise ValueError("backward: no parameter of the model requires a gradient")
    for name, x in (*model.named_parameters(), *model.named_buffers()):
        if not x.is_cpu or nn.parameter.is_lazy(x) or _compat.are_traced([x]):
            raise ValueError(f"backward: {name} is not a whole, initialised tensor on the CPU")


def _signature(share: Share) -> int:
    checksum = 0
    for x in share.parameters + [buffer.tensor for buffer in share.floats + share.integers]:
        sample = view(bytes_of(x.detach().flatten()[:_SAMPLED])).tobytes()
        checksum = zlib.crc32(f"{x.dtype}{x.shape}".encode() + sample, checksum)
    return checksum


def _check_agreement(starts: list[dict[str, Any]]) -> None:
    for rank, start in enumerate(starts):
        if start["count"] != starts[0]["count"]:
            raise ValueError(
                f"backward: every rank must pass the same micro-batches, but rank 0 has "
                f"{starts[0]['count']} and rank {rank} has {start['count']}"
            )
        if start["model"] != starts[0]["model"]:
            raise ValueError(
                f"backward: the parameters or buffers on rank {rank} are not those on rank 0. "
                "Build the model from one seed, or load one checkpoint, on every rank"
            )


def _finish(
    group: Group, whole: range, subtrees: list[list[range]], sums: list[Packed], out: Packed
) -> None:
    """Adds the rest of the tree, each rank for a slice of the elements, and divides."""
    spans = [span for own in subtrees for span in own]

    def mean(rows: Tensor) -> Tensor:
        total = _tree.total(whole, dict(zip(spans, rows.unbind(), strict=True)))
        return total.div_(len(whole))

    for dtype, vector in out.items():
        combine(group, [packed[dtype] for packed in sums], [*map(len, subtrees)], mean, vector)


def _commit(share: Share, means: Packed, findings: list[Findings], count: int) -> Tensor:
    given = map(sum, zip(*(found.given for found in findings), strict=True))
    *terms, (loss, _) = zip(share.packing.views(means), given, strict=True)
    if not any(n for _, n in terms[: len(share.parameters)]):
        raise RuntimeError("backward: no loss depends on a parameter of the model")
    for p, (mean, n) in zip(share.parameters, terms, strict=False):
        if n == 0:
            continue
        if p.grad is not None:
            p.grad.add_(cast(mean, p.dtype))
        elif p.dtype is mean.dtype and p.is_contiguous():
            p.grad = mean.data  # with a version counter of its own
        else:
            p.grad = torch.empty_like(p).copy_(mean)
    for buffer, (mean, n) in zip(share.floats, terms[len(share.parameters) :], strict=True):
        if 0 < n < count:
            mean += buffer.before.to(mean.dtype) * ((count - n) / count)
        if n > 0:
            store(buffer.tensor, mean)
    for found in findings:
        for index, value in found.integers.items():
            tensor = share.integers[index].tensor
            tensor.copy_(tensor.new_tensor(value))
    return cast(loss, next(found.loss_type for found in findings if found.loss_type)).clone()


def _step(
    model: nn.Module, loss_of: Callable[[Any], Tensor], micro_batches: Sequence[Any], group: Group
) -> Tensor:
    with _together(group) as starts:
        _check(model, micro_batches)
        share, whole = Share(model, loss_of, micro_batches), range(len(micro_batches))
        randomness = next_stream(None), torch.initial_seed()
        starts.append({"count": len(whole), "model": _signature(share), "random": randomness})
    _check_agreement(starts)
    rank, size = place(group)
    subtrees = [_tree.subtrees(whole, span) for span in _tree.shares(whole, size)]
    with _together(group, lambda: share.where) as findings, share.borrowing_the_model():
        sums = [share.total(span, *starts[0]["random"]) for span in subtrees[rank]]
        means = sums[0] if sums else share.packing.empty()
        findings.append(share.findings)
    _finish(group, whole, subtrees, sums, means)
    return _commit(share, means, findings, len(whole))


def backward(
    model: nn.Module,
    loss_of: Callable[[_Batch], Tensor],
    micro_batches: Sequence[_Batch],
    *,
    group: "dist.ProcessGroup | None" = None,
) -> Tensor:
    """Adds the gradient of the mean of `loss_of(micro_batch)` to each parameter's `.grad`, on
    every rank, and returns that mean.

    Every rank passes the same model and sequence, and computes only its share. The bits are the
    same on any number of ranks, and on one process with no group. If any rank fails, all raise,
    and the gradients, the buffers and the random state are as they were.

    `group` defaults to that of a DistributedDataParallel model, or else to all ranks.
    """
    if group is None and isinstance(model, DistributedDataParallel):
        group = model.process_group
    elif group is None and dist.is_available() and dist.is_initialized():
        group = dist.group.WORLD
    elif group is not None and not isinstance(group, dist.ProcessGroup):
        raise TypeError(f"backward: group must be a group that this rank is in, not {group!r}")
    random_state = torch.get_rng_state()
    try:
        with torch.no_grad():
            return _step(model, loss_of, micro_batches, group)
    except BaseException:
        torch.set_rng_state(random_state)
        raise
