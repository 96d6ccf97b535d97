"""A reduction as a tree of tasks: blocks become exact partial sums, which merge and round once."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import dask.array as da
import numpy as np

from .. import _core
from .._arrays import Array, reduced_shape
from .._lines import reduced

# One or two operands as (outer, n, inner), and the shape of their results, with 1 for reduced axes.
Lines: TypeAlias = tuple[Array, Array | None, tuple[int, ...]]

_SUM, _DOT, _MOMENTS = range(3)  # sb_accumulator_kind
_KINDS = {_core.SUM: _SUM, _core.MEAN: _SUM, _core.DOT: _DOT}

# A task holds all that it merges, so large partial sums are merged a few at a time.
_SPLIT_EVERY_WHOLE = 32
_SPLIT_EVERY_BY_AXIS = 4


# An accumulator costs as much as some hundred additions, so short lines wait for more terms.
_SHORT_LINE_BYTES = 512
_JOINED_BYTES = 1 << 20


@dataclass(frozen=True)
class Partial:
    """For each result of a block: an accumulator, with the saved forms end to end, if there are any
    yet; and the terms that still wait, as lines."""

    shape: tuple[int, ...]
    saved: tuple[bytes, ...]
    waiting: tuple[Array, ...] = ()

    def __sizeof__(self) -> int:  # by which a worker decides what to spill
        return sum(map(len, self.saved)) + sum(lines.nbytes for lines in self.waiting)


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


def _together(nested: Any) -> Partial:
    partials = list(_partials_in(nested))
    saved = tuple(batch for each in partials for batch in each.saved)
    return Partial(partials[0].shape, saved, tuple(x for each in partials for x in each.waiting))


def _joined(waiting: tuple[Array, ...]) -> Iterator[Array]:
    """The lines with all their terms, in order, and few enough at a time to stay in cache."""
    outer, _, inner = waiting[0].shape
    if len(waiting) == 1 or outer * inner == 0:
        yield waiting[0]
        return
    step = max(_JOINED_BYTES // (sum(x[0, :, 0].nbytes for x in waiting) + 1), 1)
    for i in range(0, outer, max(step // inner, 1)):
        for j in range(0, inner, step):
            place = slice(i, i + max(step // inner, 1)), slice(None), slice(j, j + step)
            yield np.concatenate([lines[place] for lines in waiting], axis=1)


@dataclass(frozen=True)
class Reduction:
    """What to compute. `arrange` takes a block of each operand."""

    operation: int
    arrange: Callable[..., Lines]
    dtype: np.dtype[Any]
    ddof: float = 0
    skip_nan: bool = False

    def _reduce(self, x: Array, y: Array | None) -> Array:
        if self.skip_nan:
            return reduced(self.operation, x, (1,), self.dtype, self.ddof, skip_nan=True)
        result = np.empty((x.shape[0], 1, x.shape[2]), self.dtype)
        _core.reduce(self.operation, x, y, result, self.ddof)
        return result

    def _saved(self, x: Array, y: Array | None = None) -> bytes:
        return _core.batch_accumulate(_KINDS.get(self.operation, _MOMENTS), x, y, self.skip_nan)

    def reduce_block(self, *blocks: Array) -> Array:
        """The results, for blocks that hold their whole lines."""
        x, y, shape = self.arrange(*blocks)
        return self._reduce(x, y).reshape(shape)

    def accumulate(self, *blocks: Array) -> Partial:
        """The partial sums of blocks."""
        x, y, shape = self.arrange(*blocks)
        return (
            self.merge(Partial(shape, (), (x,)))
            if y is None
            else Partial(shape, (self._saved(x, y),))
        )

    def merge(self, nested: Any, axis: object = None, keepdims: bool = True) -> Partial:
        """One partial sum from several."""
        partial = _together(nested)
        saved, waiting = partial.saved, partial.waiting
        if sum(x.shape[1] * x.itemsize for x in waiting) > _SHORT_LINE_BYTES:
            saved, waiting = (*saved, b"".join(map(self._saved, _joined(waiting)))), ()
        return Partial(
            partial.shape, (_core.batch_merge(saved),) if len(saved) > 1 else saved, waiting
        )

    def finish(self, nested: Any, axis: tuple[int, ...], keepdims: bool) -> Array:
        """The results, from the last partial sums."""
        partial = _together(nested)
        shape = reduced_shape(partial.shape, axis, keepdims)
        if not partial.saved:
            pieces = [self._reduce(x, None).reshape(-1) for x in _joined(partial.waiting)]
            return np.concatenate(pieces).reshape(shape)
        saved = partial.saved
        if partial.waiting:
            saved += (b"".join(map(self._saved, _joined(partial.waiting))),)
        result = np.empty(shape, self.dtype)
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
            combine=self.merge,
            axis=axes,
            keepdims=keepdims,
            dtype=self.dtype,
            split_every=split_every or (_SPLIT_EVERY_BY_AXIS if kept else _SPLIT_EVERY_WHOLE),
            concatenate=False,
            name="samebits",
            meta=np.empty((0,) * (ndim if keepdims else kept), self.dtype),
        )
