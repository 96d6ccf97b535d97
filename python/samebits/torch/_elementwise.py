"""Declaring an element-wise operator, with stock's broadcasting, type promotion and strides."""

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from ._registry import ALL_FLOATS, EXACT, Function, override, require
from ._tensors import cast, wide_type, with_strides

Layout = tuple[tuple[int, ...], tuple[int, ...]]


def result_type(*operands: Any) -> torch.dtype:
    """Stock's promotion of any number of tensors and numbers."""
    if len(operands) == 1:
        return operands[0].dtype
    # Tensors outrank those with no dimensions, which outrank numbers.
    first, *others = sorted(
        operands, key=lambda x: -min(x.dim(), 1) if isinstance(x, Tensor) else 1
    )
    return functools.reduce(torch.promote_types, (torch.result_type(first, x) for x in others))


def _compare_axes(
    all_strides: list[tuple[int, ...]], shape: tuple[int, ...], a: int, b: int
) -> int:
    """Positive if axis a lies outside b in memory, by the first operand that can tell."""
    for strides in all_strides:
        if strides[a] != 0 and strides[b] != 0:
            if strides[a] != strides[b]:
                return strides[a] - strides[b]
            if shape[a] > shape[b]:
                return 1
    return 0


@functools.lru_cache(maxsize=1024)
def _result_strides(shape: tuple[int, ...], layouts: tuple[Layout, ...]) -> tuple[int, ...]:
    """The strides that PyTorch's TensorIterator gives to the result of operands like these."""
    rank = len(shape)
    all_strides = []
    for sizes, strides in layouts:
        lead = rank - len(sizes)
        stretched = [
            s if n == m else 0 for n, s, m in zip(sizes, strides, shape[lead:], strict=True)
        ]
        all_strides.append((*[0] * lead, *stretched))
    order = list(reversed(range(rank)))
    for start in range(1, rank):
        moving = start
        for place in reversed(range(start)):
            verdict = _compare_axes(all_strides, shape, order[place], order[moving])
            if verdict < 0:
                break
            if verdict > 0:
                order[place], order[moving] = order[moving], order[place]
                moving = place
    result, step = [0] * rank, 1
    for dim in order:
        result[dim] = step
        step *= max(shape[dim], 1)
    return tuple(result)


def laid_out_like(result: Tensor, *operands: Any) -> Tensor:
    """The new result of an element-wise operator, with the strides that stock gives it."""
    tensors = [x for x in operands if isinstance(x, Tensor)]
    if all(x.is_contiguous() for x in tensors):
        return result.contiguous()
    layouts = tuple((tuple(x.shape), x.stride()) for x in tensors)
    return with_strides(result, _result_strides(tuple(result.shape), layouts))


def elementwise(
    *names: str,
    operands: int = 1,
    dtypes: frozenset[torch.dtype] = ALL_FLOATS,
    integers: str = "stock",
    widen: bool = True,
) -> Callable[[Function], Function]:
    """Like `override`, for a function whose first `operands` arguments are element-wise.

    Without names it declares nothing, and only gives that function.

    It gets those in one shape and one type, which with `widen` is at least float32; numbers stay
    numbers. Integer operands are left to "stock", or become the default "float" type.
    """

    def declare(function: Function) -> Function:
        def kernel(*args: Any, **kwargs: Any) -> Any:
            given = args[:operands]
            dtype = result_type(*given)
            require(dtype in dtypes or not dtype.is_complex, "complex numbers")
            if not (dtype.is_floating_point or dtype.is_complex):
                if integers == "stock":
                    return EXACT
                dtype = torch.get_default_dtype()
            inner = wide_type(dtype) if widen else dtype
            values = [cast(cast(x, dtype), inner) if isinstance(x, Tensor) else x for x in given]
            tensors = [x for x in values if isinstance(x, Tensor)]
            if any(x.shape != tensors[0].shape for x in tensors):
                broadcast = iter(torch.broadcast_tensors(*tensors))
                values = [next(broadcast) if isinstance(x, Tensor) else x for x in values]
            result = function(*values, *args[operands:], **kwargs)
            return EXACT if result is EXACT else laid_out_like(cast(result, dtype), *given)

        functools.update_wrapper(kernel, function)
        override(*names, dtypes=dtypes, every_call=True, casts_out=True)(kernel)
        return kernel  # type: ignore[return-value]

    return declare
