"""The items that a sweep hands to a function: drawn at random, or the caller's own."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arrays import Array
from .._bits import COMPLEX_TYPES, INTEGER_TYPES, TYPES, bits_of, decode, encode, type_name
from .._nests import arrays_in, is_array, mapped
from .._random import Stream

_SPECIAL = [0.0, -0.0, 1.0, -1.0, math.inf, -math.inf, math.nan, 1e-6, 1e-40, -1e-310, 100, -100]


@dataclass(frozen=True)
class Items:
    """For each operand, an array (item, ...) of bit patterns, and the name of its type."""

    operands: list[Array]
    types: list[str]
    arrange: Callable[[list[Any]], Any] = tuple
    """From the operands to the function's arguments, as `call_with` takes them."""

    def __len__(self) -> int:
        return len(self.operands[0])

    @property
    def shape(self) -> tuple[int, ...]:
        """Of one item, in the operand where that is largest."""
        return max((it.shape[1:] for it in self.operands), key=lambda it: (math.prod(it), len(it)))

    def at(self, indices: Array) -> list[Array]:
        return [operand[indices % len(self)] for operand in self.operands]


def checked_type(dtype: Any) -> str:
    name = type_name(dtype)
    if name not in TYPES:
        raise TypeError(f"cannot sweep {name}; the types are {', '.join(TYPES)}")
    return name


def default_values(
    stream: Stream, count: int, shape: tuple[int, ...], name: str, high: int = 100
) -> Array:
    """Rows are normal. Single numbers are a mix of ordinary, small, large and special ones.
    Integers are from 0 up to `high`."""
    if name in INTEGER_TYPES:
        if name != "bool" and not 0 < high <= min(np.iinfo(name).max + 1, 2**63 - 1):
            raise ValueError(f"high must be at least 1, and within the range of {name}")
        return encode(stream.integers((count, *shape), 0, 2 if name == "bool" else high), name)
    if name in COMPLEX_TYPES:
        pair = [default_values(stream, count, shape, COMPLEX_TYPES[name]) for _ in range(2)]
        return np.stack(pair, -1).view(name)[..., 0]
    if shape:
        return encode(stream.normal((count, *shape)), name)
    exponents = stream.integers(count, -12, 8)
    scales = np.choose(stream.integers(count, 0, 4), [10.0, 10.0, 1.0, np.ldexp(1.0, exponents)])
    values = stream.uniform(count, -1, 1) * scales
    values[stream.permutation(count)[: len(_SPECIAL)]] = _SPECIAL
    return encode(values, name)


def _read(operand: Any, name: str | None) -> tuple[Array, str]:
    """In the named type, or else in its own. Lists of numbers are float32."""
    if not is_array(operand):
        if not hasattr(operand, "dtype"):
            return encode(operand, name or "float32"), name or "float32"
        operand = np.asarray(operand)
    bits, own = bits_of(operand)
    return (bits, own) if name in (None, own) else (encode(decode(bits, own), str(name)), str(name))


def from_values(values: Any, inputs: int, name: str | None) -> Items:
    """Operands of one shape take the first one's type, unless that is an integer type."""
    given = [values] if inputs == 1 else list(values)
    read = [_read(it, name) for it in given]
    if len(read) != inputs or any(
        bits.ndim == 0 or bits.size == 0 or len(bits) != len(read[0][0]) for bits, _ in read
    ):
        raise ValueError(f"values must hold one or more items for each of the {inputs} inputs")
    if len({bits.shape for bits, _ in read}) == 1 and read[0][1] not in INTEGER_TYPES:
        read = [_read(it, read[0][1]) for it in given]
    return Items([bits for bits, _ in read], [own for _, own in read])


def from_batch(batch: Any, name: str | None) -> Items:
    """The operands are the arrays that are as long as the first; the rest of the batch is passed
    on as it is. A named type is for the operands that are not integers."""
    arrays = list(arrays_in(batch).values())
    read = [bits_of(it) for it in arrays]
    count = next((len(bits) for bits, _ in read if bits.ndim), 0)
    if not count:
        raise ValueError(
            "inputs must be a number of arguments, or else an array, a tuple or a dictionary "
            "with one or more items along the first axis"
        )
    places = [n for n, (bits, _) in enumerate(read) if bits.size and bits.shape[:1] == (count,)]
    if not places:
        raise ValueError("the items of inputs are empty")
    read = [read[n] if read[n][1] in INTEGER_TYPES else _read(arrays[n], name) for n in places]

    def arrange(operands: Sequence[Any]) -> Any:
        chosen = iter((dict(enumerate(arrays)) | dict(zip(places, operands, strict=True))).values())
        return mapped(lambda _: next(chosen), batch)

    return Items([bits for bits, _ in read], [own for _, own in read], arrange)


def is_batch(value: object) -> bool:
    """Whether `inputs` holds the arguments themselves, and not their number."""
    return isinstance(value, Mapping | tuple | list) or (
        is_array(value) and getattr(value, "ndim", 1) > 0
    )
