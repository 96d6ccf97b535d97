"""Random arrays. Each equals the draw of the same name from a Stream, and moves it on alike."""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from dask.array.core import normalize_chunks
from numpy.lib.stride_tricks import as_strided
from numpy.typing import DTypeLike

from .._arrays import Array, unsigned64
from .._random import Shape, Stream

# Up to this many elements, drawing the gaps between a block's rows too is cheaper than more calls.
_SHORT_SPAN = 8192


def _fill(draw: Callable[..., Array], block: Array, first: int, steps: list[int]) -> None:
    """Gives the element at an index the value at first + index . steps."""
    span = 1 + sum((size - 1) * step for size, step in zip(block.shape, steps, strict=True))
    if span <= max(block.size, _SHORT_SPAN):
        values = draw(span, offset=first)
        block[...] = as_strided(values, block.shape, [step * values.itemsize for step in steps])
    elif len(block) == 1:
        _fill(draw, block[0], first, steps[1:])
    else:
        half = len(block) // 2
        _fill(draw, block[:half], first, steps)
        _fill(draw, block[half:], first + half * steps[0], steps)


def _draw_block(draw: Callable[..., Array], offset: int, block_info: Any = None) -> Array:
    place = block_info[None]
    shape = place["shape"]
    steps = [math.prod(map(int, shape[axis + 1 :])) for axis in range(len(shape))]
    corner = [int(start) for start, _ in place["array-location"]]
    block = np.empty(place["chunk-shape"], place["dtype"])
    if block.size:
        _fill(draw, block, offset + sum(map(operator.mul, corner, steps)), steps)
    return block


def _lazy_draw(
    method: str, stream: Stream, shape: Shape, chunks: Any, offset: int | None, **parameters: Any
) -> da.Array:
    sizes = tuple(map(operator.index, np.atleast_1d(shape))) if np.size(shape) else ()
    if min(sizes, default=0) < 0:
        raise ValueError(f"{method}: the shape {sizes} has a negative size")
    start = unsigned64("the offset", stream.position if offset is None else offset)
    end = start + math.prod(sizes)
    if end > 2**64:
        raise ValueError(f"{method}: the array would pass element 2**64 - 1 of the stream")

    draw = partial(getattr(Stream.from_bytes(stream.to_bytes()), method), **parameters)
    dtype = draw(1, offset=start).dtype  # bad parameters fail here, not on a worker
    array = da.map_blocks(
        partial(_draw_block, draw, start),
        chunks=normalize_chunks(chunks, sizes, dtype=dtype),
        dtype=dtype,
        meta=np.empty((0,) * len(sizes), dtype),
    )
    if offset is None:
        stream.position = end
    return array


def uniform(
    stream: Stream,
    shape: Shape,
    low: float = 0,
    high: float = 1,
    *,
    dtype: DTypeLike = np.float64,
    chunks: Any = "auto",
    offset: int | None = None,
) -> da.Array:
    """`Stream.uniform`: uniform on [low, high)."""
    return _lazy_draw("uniform", stream, shape, chunks, offset, low=low, high=high, dtype=dtype)


def normal(
    stream: Stream,
    shape: Shape,
    mean: float = 0,
    std: float = 1,
    *,
    dtype: DTypeLike = np.float64,
    chunks: Any = "auto",
    offset: int | None = None,
) -> da.Array:
    """`Stream.normal`: normal, and always finite."""
    return _lazy_draw("normal", stream, shape, chunks, offset, mean=mean, std=std, dtype=dtype)


def truncated_normal(
    stream: Stream,
    shape: Shape,
    mean: float = 0,
    std: float = 1,
    *,
    low: float,
    high: float,
    dtype: DTypeLike = np.float64,
    chunks: Any = "auto",
    offset: int | None = None,
) -> da.Array:
    """`Stream.truncated_normal`: normal, given that it lies in [low, high]."""
    return _lazy_draw(
        "truncated_normal",
        stream,
        shape,
        chunks,
        offset,
        mean=mean,
        std=std,
        low=low,
        high=high,
        dtype=dtype,
    )


def bernoulli(
    stream: Stream, shape: Shape, p: float = 0.5, *, chunks: Any = "auto", offset: int | None = None
) -> da.Array:
    """`Stream.bernoulli`: booleans, true with the probability p."""
    return _lazy_draw("bernoulli", stream, shape, chunks, offset, p=p)


def integers(
    stream: Stream,
    shape: Shape,
    low: int,
    high: int,
    *,
    chunks: Any = "auto",
    offset: int | None = None,
) -> da.Array:
    """`Stream.integers`: int64 values in [low, high)."""
    return _lazy_draw("integers", stream, shape, chunks, offset, low=low, high=high)


def bits(
    stream: Stream, shape: Shape, *, chunks: Any = "auto", offset: int | None = None
) -> da.Array:
    """`Stream.bits`: Philox's uint32 words."""
    return _lazy_draw("bits", stream, shape, chunks, offset)
