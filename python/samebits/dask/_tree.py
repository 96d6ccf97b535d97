"""A reduction as a tree of tasks: blocks become exact partial sums, which merge and round once."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import dask.array as da
import numpy as np

from .. import _core
from .._arrays import Array, reduced_shape

# One or two operands as (outer, n, inner), and the shape of their results, with 1 for reduced axes.
Lines: TypeAlias = tuple[Array, Array | None, tuple[int, ...]]

_SUM, _DOT, _MOMENTS = range(3)  # sb_accumulator_kind
_KINDS = {_core.SUM: _SUM, _core.MEAN: _SUM, _core.DOT: _DOT}

# A task holds all that it merges, so large partial sums are merged a few at a time.
_SPLIT_EVERY_WHOLE = 32
_SPLIT_EVERY_BY_AXIS = 4


@dataclass(frozen=True)
class Partial:
    """An accumulator for each result of a block, as their saved forms end to end."""

    shape: tuple[int, ...]
    saved: bytes

    def __sizeof__(self) -> int:  # by which a worker decides what to spill
        return len(self.saved)


def _partials_in(nested: Any) -> Iterator[Partial]:
    if isinstance(nested, Partial):
        yield nested
    else:
        for inner in nested:
            yield from _partials_in(inner)


def _broadcastable(array: da.Array) -> da.Array:
    """Dask cannot broadcast an axis of length 1 that has empty chunks too."""
    split = [axis for axis, sizes in enumerate(array.chunks) if sum(sizes) == 1 < len(sizes)]
    return array.rechunk(dict.fromkeys(split, 1)) if split else array


def _unchanged(partial: Partial, axis: object, keepdims: bool) -> Partial:
    return partial


def _merge(nested: Any, axis: object, keepdims: bool) -> Partial:
    partials = list(_partials_in(nested))
    if len(partials) == 1:
        return partials[0]
    return Partial(partials[0].shape, _core.batch_merge(tuple(each.saved for each in partials)))


@dataclass(frozen=True)
class Reduction:
    """What to compute. `arrange` takes a block of each operand."""

    operation: int
    arrange: Callable[..., Lines]
    dtype: np.dtype[Any]
    ddof: float = 0

    def reduce_block(self, *blocks: Array) -> Array:
        """The results, for blocks that hold their whole lines."""
        x, y, shape = self.arrange(*blocks)
        result = np.empty((x.shape[0], 1, x.shape[2]), self.dtype)
        _core.reduce(self.operation, x, y, result, self.ddof)
        return result.reshape(shape)

    def accumulate(self, *blocks: Array) -> Partial:
        """The partial sums of blocks."""
        x, y, shape = self.arrange(*blocks)
        return Partial(shape, _core.batch_accumulate(_KINDS.get(self.operation, _MOMENTS), x, y))

    def finish(self, nested: Any, axis: tuple[int, ...], keepdims: bool) -> Array:
        """The results, from the last partial sums."""
        partials = list(_partials_in(nested))
        result = np.empty(reduced_shape(partials[0].shape, axis, keepdims), self.dtype)
        saved = tuple(each.saved for each in partials)
        _core.batch_results(saved, self.operation, self.ddof, result.reshape(-1))
        return result

    def over(
        self,
        operands: Sequence[tuple[da.Array, Sequence[int]]],
        axes: tuple[int, ...],
        keepdims: bool,
        split_every: int | None,
    ) -> da.Array:
        """The lazy result. Beside each operand are the places of its axes among all the axes."""
        if split_every is not None and split_every < 2:
            raise ValueError(f"split_every must be at least 2, not {split_every}")
        operands = [(_broadcastable(array), places) for array, places in operands]
        ndim = len({place for _, places in operands for place in places})

        def for_each_block(function: Callable[..., object]) -> da.Array:
            return da.blockwise(
                function,
                tuple(range(ndim)),
                *(part for array, places in operands for part in (array, tuple(places))),
                adjust_chunks=dict.fromkeys(axes, 1),
                meta=np.empty((0,) * ndim, self.dtype),
            )

        partials = for_each_block(self.accumulate)
        if all(partials.numblocks[axis] == 1 for axis in axes):
            results = for_each_block(self.reduce_block)
            return results if keepdims else results.squeeze(axes)

        kept = ndim - len(axes)
        return da.reduction(
            partials,
            _unchanged,
            self.finish,
            combine=_merge,
            axis=axes,
            keepdims=keepdims,
            dtype=self.dtype,
            split_every=split_every or (_SPLIT_EVERY_BY_AXIS if kept else _SPLIT_EVERY_WHOLE),
            concatenate=False,
            name="samebits",
            meta=np.empty((0,) * (ndim if keepdims else kept), self.dtype),
        )
