"""The function under test, and the layouts in which its inputs are handed to it."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from .._arrays import Array
from .._bits import bits_of
from .._nests import arrays_in, call_with
from ._items import Items
from ._native import NAMED, Framework, framework_of

Layout: TypeAlias = Callable[[Array], Array]  # copies an array to a new place in memory

_ALIGNMENT = 64


def contiguous(array: Array, offset: int = 0) -> Array:
    """A copy that starts `offset` elements past a 64-byte boundary."""
    memory = np.zeros(array.size + offset + _ALIGNMENT, array.dtype)
    start = -memory.ctypes.data % _ALIGNMENT // array.itemsize + offset
    copy = memory[start : start + array.size].reshape(array.shape)
    copy[...] = array
    return copy


def strided(array: Array, step: int) -> Array:
    """A copy with this step along its last axis."""
    return contiguous(np.repeat(array, abs(step), -1)[..., :: 1 if step > 0 else -1])[..., ::step]


def padded(array: Array) -> Array:
    """A copy with a gap after each row."""
    return contiguous(np.concatenate([array, array[..., :1]], -1))[..., :-1]


def transposed(array: Array) -> Array:
    """A copy in Fortran order."""
    return contiguous(array.T).T


@dataclass
class Subject:
    """A function from operands like those of `items` to the bits of its results."""

    function: Callable[..., Any]
    framework: Framework
    items: Items

    def __call__(
        self, operands: Sequence[Array], layout: Layout = contiguous
    ) -> dict[str, tuple[Array, str]]:
        """Each output by its path, with the name of its type."""
        return {path: bits_of(y) for path, y in self.outputs(operands, layout).items()}

    def outputs(self, operands: Sequence[Array], layout: Layout = contiguous) -> dict[str, Any]:
        native = list(map(self.framework.array, map(layout, operands), self.items.types))
        with np.errstate(all="ignore"):
            result = call_with(self.function, self.items.arrange(native))
        if not (outputs := arrays_in(result)):
            raise TypeError(
                "the function must return an array or a tensor, or a tuple or a dictionary with "
                f"some, not {type(result).__name__}"
            )
        return outputs


def detect_framework(
    function: Callable[..., Any], items: Items, own: Framework | None
) -> Framework:
    """The first whose arrays the function takes: the items' own, and then those that are
    loaded. JAX takes NumPy's arrays too, and shows itself by what it returns."""
    loaded = [it for name, it in NAMED.items() if name in sys.modules]
    if own is not None:
        loaded = [own, *(it for it in loaded if it != own)]
    failures: list[Exception] = []
    for framework in loaded:
        try:
            outputs = Subject(function, framework, items).outputs(items.operands)
        except Exception as error:
            failures.append(error)
        else:
            is_jax = NAMED["jax"] in map(framework_of, outputs.values())
            return NAMED["jax"] if is_jax else framework
    if own is not None and own.name != "numpy":
        raise failures[0]
    raise failures[-1] from (failures[0] if len(failures) > 1 else None)
