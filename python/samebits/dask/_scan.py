"""Running sums. Each block starts from the exact sum of those before it, held as a few float64."""

from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph

from .._arrays import Array, astype
from .._reductions import cumsum, mean, sum

_LARGEST = np.finfo(np.float64).max


def _joined(axis: int, *blocks: Array) -> Array:
    return np.concatenate([astype(block, np.float64, copy=False) for block in blocks], axis)


def _total(axis: int, *blocks: Array) -> Array:
    """A few terms along the axis whose exact sum is the blocks'. Each is what is left, rounded."""
    terms = [sum(whole := _joined(axis, *blocks), axis, keepdims=True)]
    if whole.shape[axis] == 0:
        return terms[0]
    finite = np.isfinite(mean(whole, axis, keepdims=True))  # a finite sum may overflow
    while True:
        terms[-1] = np.where(finite, np.clip(terms[-1], -_LARGEST, _LARGEST), terms[-1])
        left = sum(_joined(axis, whole, *(-term for term in terms)), axis, keepdims=True)
        left = np.where(finite, left, 0)
        if not left.any():
            return _joined(axis, *terms)
        terms.append(left)


def _running(axis: int, dtype: np.dtype[Any], block: Array, *before: Array) -> Array:
    sums = cumsum(_joined(axis, *before, block), axis, dtype)
    return np.split(sums, [sums.shape[axis] - block.shape[axis]], axis)[1]


def running_sums(array: da.Array, axis: int, dtype: np.dtype[Any]) -> da.Array:
    """The lazy result, with the array's chunks."""
    name = f"samebits-cumsum-{tokenize(array, axis, dtype)}"
    own, carried = f"{name}-own", f"{name}-carried"
    total, running = partial(_total, axis), partial(_running, axis, dtype)
    tasks: dict[Any, Any] = {}
    for index in np.ndindex(*array.numblocks):
        previous = (*index[:axis], index[axis] - 1, *index[axis + 1 :])
        before = [(carried, *previous)] if index[axis] > 0 else []
        tasks[(own, *index)] = (total, (array.name, *index))
        tasks[(carried, *index)] = (total, *before, (own, *index))
        tasks[(name, *index)] = (running, (array.name, *index), *before)
    graph = HighLevelGraph.from_collections(name, tasks, [array])
    return da.Array(graph, name, array.chunks, meta=np.empty((0,) * array.ndim, dtype))
