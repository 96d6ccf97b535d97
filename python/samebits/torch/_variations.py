"""One call of an operator, made again on the same values with one thing varied.

A variation yields the call's outputs, beside the parts of the first outputs that they must equal.
"""

import contextlib
import ctypes
import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import torch
from torch import Tensor

from .._nests import mapped
from . import _compat
from ._strict import short_name
from ._tensors import is_dense
from ._watch import Call

Part: TypeAlias = tuple[slice, ...]
Outputs: TypeAlias = list[tuple[Tensor, Part | None]]  # None for an output not to be compared

_MOST_SAMPLES = 8
_COMBINES = "it combines the samples"
_IRREGULAR = "its arguments do not grow in step with the batch"
# Their indices count rows of the whole batch.
_BY_INDEX = ("index_put", "_index_put_impl", "put", "_embedding_bag", "_embedding_bag_forward_only")


class CannotJudge(Exception):
    """The message says why."""


def _is_plain(x: Tensor) -> bool:
    return x.layout is torch.strided and not x.is_nested and not x.is_quantized


def _placed(x: Tensor, strides: Sequence[int], offset: int = 0) -> Tensor:
    """A copy with these strides, `offset` elements into new memory."""
    span = sum((size - 1) * stride for size, stride in zip(x.shape, strides, strict=True))
    memory = x.new_zeros(offset + span + 1 if x.numel() else offset)
    once = tuple(slice(None) if stride else slice(1) for stride in strides)
    copy = memory.as_strided(x.shape, strides, offset)
    copy[once].copy_(x.detach()[once])
    return copy.requires_grad_(x.requires_grad)  # by which matmul picks its formula


def _offset(x: Tensor) -> int:
    return int(x.data_ptr() % 64 // x.itemsize)


def _copy(x: Tensor) -> Tensor:
    return _placed(x, x.stride(), _offset(x)) if _is_plain(x) else x.clone()


def _dense_strides(shape: Sequence[int], fastest_first: Sequence[int], step: int = 1) -> list[int]:
    strides = [0] * len(shape)
    for axis in fastest_first:
        strides[axis], step = step, step * max(shape[axis], 1)
    return strides


def again(call: Call, arguments: dict[str, Any] | None = None) -> list[Tensor]:
    """What the call defines. It writes to no tensor of the program's."""
    written = set(map(id, call.overwrites()))
    arguments = call.arguments if arguments is None else arguments
    return call.again(mapped(lambda x: _copy(x) if id(x) in written else x, arguments)).defines()


def _whole(outputs: list[Tensor]) -> Outputs:
    return [(y, ()) for y in outputs]


# Threads


@functools.cache
def _mkl_dynamic() -> tuple[Any, Any]:
    """MKL's getter and setter, or None. PyPI's PyTorch exports only the getter's inner name."""
    library = ctypes.CDLL(_compat.CORE.__file__)
    inner = getattr(library, "mkl_serv_get_dynamic", None)
    return getattr(library, "MKL_Get_Dynamic", inner), getattr(library, "MKL_Set_Dynamic", None)


@contextlib.contextmanager
def _on_threads(count: int) -> Iterator[None]:
    """Setting a count also forbids MKL to take fewer threads, and PyTorch never lifts that."""
    with contextlib.ExitStack() as stack:
        get_dynamic, set_dynamic = _mkl_dynamic()
        if get_dynamic and set_dynamic:
            stack.callback(set_dynamic, get_dynamic())
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(count)
        yield


def threads(call: Call, counts: Sequence[int]) -> Iterator[Outputs]:
    for count in counts:
        if count != torch.get_num_threads():
            with _on_threads(count):
                outputs = again(call)
            yield _whole(outputs)


# Layout


def _ordered(order: Callable[[list[int]], list[int]], step: int = 1) -> Callable[[Tensor], Tensor]:
    return lambda x: _placed(x, _dense_strides(x.shape, order([*range(x.dim())]), step))


_LAYOUTS = (
    _ordered(lambda axes: axes[::-1]),  # contiguous
    _ordered(lambda axes: axes),  # Fortran order
    _ordered(lambda axes: axes[1:2] + axes[:1:-1] + axes[:1]),  # channels last
    _ordered(lambda axes: axes[::-1], step=2),
    lambda x: _placed(x, x.stride(), _offset(x) + 1),
)


def layouts(call: Call, weights: set[int]) -> Iterator[Outputs]:
    """`weights` are the addresses of storages that stay as they are. A layout that the operator
    refuses is passed over."""
    if not all(map(_is_plain, call.reads())):
        raise CannotJudge("it takes a nested, sparse or quantised tensor")
    varied = {
        id(x): x
        for x in call.reads()
        if x.dim() and x.untyped_storage().data_ptr() not in weights
        if not isinstance(x, torch.nn.Parameter)
    }
    tried = [[(x.stride(), _offset(x)) for x in varied.values()]]
    refusals = []
    for layout in _LAYOUTS:
        copies = {key: layout(x) for key, x in varied.items()}
        if (places := [(x.stride(), _offset(x)) for x in copies.values()]) not in tried:
            tried.append(places)
            try:
                outputs = again(call, mapped(lambda x: copies.get(id(x), x), call.arguments))  # noqa: B023
            except Exception as error:
                refusals.append(str(error))
            else:
                yield _whole(outputs)
    if refusals and len(refusals) == len(tried) - 1:
        raise CannotJudge(f"it takes no other layout: {refusals[0]}")


# Batch


@dataclass(frozen=True)
class _Shape:
    sizes: tuple[int, ...] | None  # None unless the tensor is plain


def outline(value: Any) -> Any:
    """Arguments or outputs without the values of their tensors."""
    if isinstance(value, Tensor):
        return _Shape(tuple(value.shape) if _is_plain(value) else None)
    if isinstance(value, tuple | list):
        return [outline(it) for it in value]
    return value if isinstance(value, int | float | complex) else None


def _batch_axes(x: Tensor, doubled: Any) -> list[int]:
    """Those that are twice as long in a batch of twice the size."""
    if not _is_plain(x):
        raise CannotJudge("it takes a nested, sparse or quantised tensor")
    if not isinstance(doubled, _Shape) or doubled.sizes is None or len(doubled.sizes) != x.dim():
        raise CannotJudge(_IRREGULAR)
    if any(
        large not in (size, 2 * size) for size, large in zip(x.shape, doubled.sizes, strict=True)
    ):
        raise CannotJudge(_IRREGULAR)
    return [axis for axis, size in enumerate(x.shape) if doubled.sizes[axis] != size]


@dataclass(frozen=True)
class _Share:
    """Some samples of a batch. Where the batch is merged with another axis, the rows may belong
    to other samples, which makes no difference to an operator that keeps rows apart."""

    samples: range
    batch: int

    def of_axis(self, size: int) -> slice:
        start = size * self.samples.start // self.batch
        return slice(start, max(start + 1, size * self.samples.stop // self.batch))

    def part(self, x: Tensor, doubled: Any) -> Part:
        axes = _batch_axes(x, doubled)
        return tuple(self.of_axis(n) if a in axes else slice(None) for a, n in enumerate(x.shape))

    def of(self, value: Any, doubled: Any) -> Any:
        """An argument, as it would be for these samples: dense if it was, in the same order."""
        if isinstance(value, Tensor):
            if not _batch_axes(value, doubled):
                return value
            x, strides = value[self.part(value, doubled)], value.stride()
            if is_dense(value):
                order = sorted(range(x.dim()), key=lambda axis: (strides[axis], -axis))
                strides = _dense_strides(x.shape, order)
            return _placed(x, strides, _offset(value))
        if isinstance(value, tuple | list):
            if not isinstance(doubled, list) or len(doubled) != len(value):
                raise CannotJudge(_IRREGULAR)
            return [self.of(*pair) for pair in zip(value, doubled, strict=True)]
        if repr(outline(value)) == repr(doubled):
            return value
        if type(value) is int and doubled == 2 * value:
            rows = self.of_axis(value)
            return rows.stop - rows.start
        raise CannotJudge(_IRREGULAR)


def _works_along_batch(call: Call, doubled: list[Any]) -> bool:
    arguments = call.arguments
    x, dims = next(iter(arguments.values())), arguments.get("dim")
    if short_name(call.name) in _BY_INDEX:
        return True
    if not isinstance(x, Tensor) or dims is None or x.dim() == 0:
        return False
    axes = _batch_axes(x, doubled[0])
    return any(dim % x.dim() in axes for dim in (dims if isinstance(dims, list) else [dims]))


def batches(call: Call, outputs: list[Tensor], doubled: Any, batch: int) -> Iterator[Outputs]:
    """Samples alone, and half of the batch. `doubled` outlines the arguments and the outputs of
    the same call in a batch of twice the size."""
    (large_arguments, large_outputs), arguments = doubled, call.arguments
    if outline([*arguments.values()]) == large_arguments and all(map(_is_plain, call.reads())):
        return  # as for a table of positions, which is the same in any batch
    if len(outputs) != len(large_outputs):
        raise CannotJudge(_IRREGULAR)
    pairs = list(zip(outputs, large_outputs, strict=True))
    kept = [bool(_batch_axes(*pair)) for pair in pairs]
    if not any(kept) or _works_along_batch(call, large_arguments):
        raise CannotJudge(_COMBINES)
    alone = sorted({n * (batch - 1) // (_MOST_SAMPLES - 1) for n in range(_MOST_SAMPLES)})
    for samples in [range(n, n + 1) for n in alone] + [range(batch // 2)] * (batch > 3):
        share = _Share(samples, batch)
        values = share.of([*arguments.values()], large_arguments)
        got = again(call, dict(zip(arguments, values, strict=True)))
        yield [
            (y, share.part(*pair) if is_kept else None)
            for y, pair, is_kept in zip(got, pairs, kept, strict=True)
        ]
