"""Random streams and dropout."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._arrays import Array, delivered, float_type, floats, unsigned64

Shape: TypeAlias = int | Sequence[int]


def _check_order(name: str, shape: Shape, second: float) -> None:
    """NumPy's generators take the shape last."""
    if isinstance(shape, float):
        raise TypeError(f"{name} takes the shape first, and {shape} is none")
    if type(shape) is int and shape == 0 and second != 0:
        warnings.warn(
            f"{name} takes the shape first, so {name}(0, {second}) is empty", stacklevel=3
        )


class Stream:
    """Random numbers in which element i depends on the seed, the name and i alone.

    A draw fills its shape in C order, from element `offset` on. Without an offset it starts at
    `position` and moves that past what it drew, so draws of 8 and 8 equal one of 16. With an
    offset, the stream does not change, and threads may share it.
    """

    def __init__(self, seed: int, name: str = "") -> None:
        self._id = _core.stream_from_seed(unsigned64("the seed", seed), name)
        self.position = 0

    @classmethod
    def _from_id(cls, words: tuple[int, int, int], position: int = 0) -> "Stream":
        stream = cls.__new__(cls)
        stream._id, stream.position = words, position
        return stream

    def child(self, key: str | int) -> "Stream":
        """An independent stream at position 0, by name or number, whatever this one has drawn."""
        if isinstance(key, str):
            return self._from_id(_core.stream_child(self._id, key))
        return self._from_id(_core.stream_child_at(self._id, unsigned64("a child's number", key)))

    def _draw(
        self,
        fill: Callable[..., None],
        shape: Shape,
        dtype: DTypeLike,
        offset: int | None,
        *parameters: object,
    ) -> Any:
        start = unsigned64("the offset", self.position if offset is None else offset)
        result = np.empty(shape, dtype)
        fill(self._id, start, result.reshape(-1), *parameters)
        if offset is None:
            self.position = start + result.size
        return delivered(result)

    def uniform(
        self,
        shape: Shape = (),
        low: float = 0,
        high: float = 1,
        *,
        dtype: DTypeLike = np.float64,
        offset: int | None = None,
    ) -> Any:
        """Uniform on [low, high); never `high`."""
        _check_order("uniform", shape, low)
        return self._draw(_core.uniform, shape, float_type("uniform", dtype), offset, low, high)

    def normal(
        self,
        shape: Shape = (),
        mean: float = 0,
        std: float = 1,
        *,
        dtype: DTypeLike = np.float64,
        offset: int | None = None,
    ) -> Any:
        """Normal, and always finite."""
        _check_order("normal", shape, mean)
        return self._draw(_core.normal, shape, float_type("normal", dtype), offset, mean, std)

    def truncated_normal(
        self,
        shape: Shape = (),
        mean: float = 0,
        std: float = 1,
        *,
        low: float,
        high: float,
        dtype: DTypeLike = np.float64,
        offset: int | None = None,
    ) -> Any:
        """Normal, given that it lies in [low, high]. The bounds are values, and may be infinite."""
        dtype = float_type("truncated_normal", dtype)
        return self._draw(_core.truncated_normal, shape, dtype, offset, mean, std, low, high)

    def bernoulli(self, shape: Shape = (), p: float = 0.5, *, offset: int | None = None) -> Any:
        """Booleans, true with the probability p."""
        return self._draw(_core.bernoulli, shape, np.bool_, offset, p)

    def integers(self, shape: Shape, low: int, high: int, *, offset: int | None = None) -> Any:
        """int64 values in [low, high), all exactly as likely."""
        return self._draw(_core.integers, shape, np.int64, offset, low, high)

    def bits(self, shape: Shape = (), *, offset: int | None = None) -> Any:
        """Philox's uint32 words."""
        return self._draw(_core.bits, shape, np.uint32, offset)

    def permutation(self, n: int, *, offset: int | None = None) -> Array:
        """0 to n - 1 in random order. Unlike the other draws, it depends on n."""
        return self._draw(_core.permutation, (n,), np.int64, offset)

    def shuffle(self, a: Array, *, offset: int | None = None) -> None:
        """Reorders an array along its first axis, in place, by `permutation`."""
        a[...] = a[self.permutation(len(a), offset=offset)]

    def to_bytes(self) -> bytes:
        """The versioned saved form, position included, which C's sb_stream_load reads too."""
        return _core.stream_save(self._id, unsigned64("the position", self.position))

    @classmethod
    def from_bytes(cls, saved: bytes) -> "Stream":
        """Reads a saved form. Raises ValueError if it is truncated or corrupt."""
        return cls._from_id(*_core.stream_load(saved))

    def __reduce__(self) -> tuple[Callable[[bytes], "Stream"], tuple[bytes]]:
        return type(self).from_bytes, (self.to_bytes(),)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stream) and (self._id, self.position) == (
            other._id,
            other.position,
        )

    def __repr__(self) -> str:
        return "<samebits.Stream {:08x}{:08x}{:08x} at {}>".format(*self._id, self.position)


Stream.__module__ = "samebits"  # pickles name the public place


def unpack_mask(packed: Array, count: int) -> Array:
    """Booleans from rows of one bit an element."""
    return np.unpackbits(packed, axis=-1, count=count, bitorder="little").view(np.bool_)


@overload
def dropout(
    x: ArrayLike,
    rate: float,
    stream: Stream,
    *,
    training: bool = ...,
    offset: int | None = ...,
    return_mask: Literal[False] = ...,
) -> Any: ...
@overload
def dropout(
    x: ArrayLike,
    rate: float,
    stream: Stream,
    *,
    training: bool = ...,
    offset: int | None = ...,
    return_mask: Literal[True],
) -> tuple[Any, Array]: ...
def dropout(
    x: ArrayLike,
    rate: float,
    stream: Stream,
    *,
    training: bool = True,
    offset: int | None = None,
    return_mask: bool = False,
) -> Any:
    """Zeroes each element with the probability `rate`, and scales the rest by 1 / (1 - rate).

    In training it draws from the stream as `Stream`'s methods do; otherwise it copies x and leaves
    the stream alone. With `return_mask` it also returns booleans, true where an element was kept.
    """
    if not isinstance(stream, Stream):
        raise TypeError(f"dropout takes a Stream, such as samebits.Stream(seed), not {stream!r}")
    array = floats("dropout", x)
    mask = np.empty((array.size + 7) // 8, np.uint8) if return_mask else None
    start = 0 if offset is None and not training else offset
    result = stream._draw(
        _core.dropout, array.shape, array.dtype, start, array.ravel(), rate, training, mask
    )
    return result if mask is None else (result, unpack_mask(mask, array.size).reshape(array.shape))


def dropout_backward(
    grad: ArrayLike, rate: float, mask: ArrayLike, *, training: bool = True
) -> Any:
    """The gradient of `dropout`'s input, from that of its output and the mask that it returned."""
    array = floats("dropout_backward", grad)
    kept = np.asarray(mask)
    if kept.dtype != np.bool_ or kept.shape != array.shape:
        raise ValueError(
            f"dropout_backward: the mask must be booleans of the shape {array.shape}, "
            f"not {kept.dtype} of {kept.shape}"
        )
    result = np.empty(array.shape, array.dtype)
    _core.dropout_backward(
        result.reshape(-1),
        array.ravel(),
        rate,
        training,
        np.packbits(kept.ravel(), bitorder="little"),
    )
    return delivered(result)
