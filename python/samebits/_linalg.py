"""Dot products, which are correctly rounded; and matmul and attention, which are recipes."""

from math import prod
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import UP_TO_FLOAT32, Array, astype, common_floats, delivered, floats


def _check_inner(name: str, a: Array, b: Array, a_axis: int, b_axis: int) -> None:
    if a.shape[a_axis] != b.shape[b_axis]:
        raise ValueError(
            f"{name}: the shapes {a.shape} and {b.shape} do not match: "
            f"{a.shape[a_axis]} is not {b.shape[b_axis]}"
        )


def _stacked(array: Array, batch: tuple[int, ...], axes: int) -> Array:
    """The array broadcast over the batch, which becomes one axis before its last few."""
    core = array.shape[array.ndim - axes :]
    if array.shape != batch + core:
        array = np.broadcast_to(array, batch + core)
    return array.reshape(prod(batch), *core)


def dot(a: ArrayLike, b: ArrayLike, out: Array | None = None) -> Any:
    """`numpy.dot`, with each sum of products exact and rounded once.

    For matrices, `matmul` with `product="exact"` has the same bits, and below float64 is faster.
    """
    x, y = common_floats("dot", a, b)
    if x.ndim == 1 and x.shape == y.shape:
        result = np.empty((1, 1, 1), x.dtype)
        _core.reduce(_core.DOT, x[None, :, None], y[None, :, None], result, 0)
        return delivered(result.reshape(()), out)
    if x.ndim == 0 or y.ndim == 0:
        return delivered(np.asarray(vecdot(x[..., None], y[..., None])), out)

    _check_inner("dot", x, y, -1, -min(y.ndim, 2))
    y = np.moveaxis(y, -min(y.ndim, 2), 0)
    shape = m, k, n = prod(x.shape[:-1]), x.shape[-1], prod(y.shape[1:])
    rows, columns = (
        np.broadcast_to(x.reshape(m, k, 1), shape),
        np.broadcast_to(y.reshape(k, n), shape),
    )
    result = np.empty((m, 1, n), x.dtype)
    _core.reduce(_core.DOT, rows, columns, result, 0)
    return delivered(result.reshape(x.shape[:-1] + y.shape[1:]), out)


def vecdot(a: ArrayLike, b: ArrayLike, *, axis: int = -1) -> Any:
    """`numpy.vecdot`: correctly rounded dot products along an axis, broadcast over the others."""
    x, y = (np.moveaxis(array, axis, -1) for array in common_floats("vecdot", a, b))
    _check_inner("vecdot", x, y, -1, -1)
    batch = np.broadcast_shapes(x.shape[:-1], y.shape[:-1])
    result = np.empty((prod(batch), 1, 1), x.dtype)
    _core.reduce(
        _core.DOT, _stacked(x, batch, 1)[..., None], _stacked(y, batch, 1)[..., None], result, 0
    )
    return delivered(result.reshape(batch))


_PRODUCTS = {"chain": 0, "blocked": 1, "exact": 2}


def matmul(
    a: ArrayLike,
    b: ArrayLike,
    out: Array | None = None,
    *,
    product: Literal["chain", "blocked", "exact"] = "chain",
) -> Any:
    """`numpy.matmul`, in which a row has the same bits alone or in any batch.

    Each element of the "chain" product is one chain of fused multiply-adds, in order. "blocked" has
    a chain for every 128 terms, and a smaller error on long rows. "exact" is correctly rounded, and
    so has the bits of `dot`.
    """
    if product not in _PRODUCTS:
        raise ValueError(f'matmul: product must be "chain", "blocked" or "exact", not {product!r}')
    left, right = common_floats("matmul", a, b)
    if left.ndim == 0 or right.ndim == 0:
        raise ValueError("matmul: an operand is 0-d, and needs at least one axis")
    _check_inner("matmul", left, right, -1, -min(right.ndim, 2))
    if right.ndim <= 2:  # one matrix for the whole batch: its rows make one product
        shape = left.shape[:-1] + right.shape[1:]
        x = left.reshape(1, prod(left.shape[:-1]), left.shape[-1])
        y = right[None] if right.ndim == 2 else right[None, :, None]
    else:
        batch = np.broadcast_shapes(left.shape[:-2], right.shape[:-2])
        shape = batch + left.shape[-2:-1] + right.shape[-1:]
        x, y = _stacked(np.atleast_2d(left), batch, 2), _stacked(right, batch, 2)
    result = np.empty((*x.shape[:2], y.shape[2]), x.dtype)
    _core.gemm(x, y, None, result, 1, 0, _PRODUCTS[product])
    return delivered(result.reshape(shape), out)


_CAUSAL = {None: 0, "start": 1, "end": 2}


def attention(
    query: ArrayLike,
    key: ArrayLike,
    value: ArrayLike,
    *,
    mask: ArrayLike | None = None,
    causal: Literal["start", "end"] | None = None,
    scale: float | None = None,
) -> Array:
    """softmax(scale * query @ key.T + mask) @ value, on arrays of (..., heads, tokens, features).

    `key` and `value` may have fewer heads, each shared by a group. `mask` broadcasts to
    (..., heads, queries, keys): booleans, true where a key is seen, or floats to add. With
    `causal`, the queries are the first ("start") or the last ("end") tokens of the keys. `scale`
    defaults to 1 / sqrt(features). What masked keys hold changes nothing, and a fully masked query
    gives zeros.
    """
    q, k, v = common_floats("attention", query, key, value, types=UP_TO_FLOAT32)
    if causal not in _CAUSAL:
        raise ValueError(f'attention: causal must be None, "start" or "end", not {causal!r}')
    if min(q.ndim, k.ndim, v.ndim) < 3 or k.shape[-3:-1] != v.shape[-3:-1]:
        raise ValueError(
            f"attention: expected (..., heads, tokens, features), alike for key and value "
            f"but for the features; got {q.shape}, {k.shape} and {v.shape}"
        )
    _check_inner("attention", q, k, -1, -1)
    batch = np.broadcast_shapes(q.shape[:-3], k.shape[:-3], v.shape[:-3])
    q, k, v = (
        _stacked(x if x.strides[-1] == x.itemsize else x.copy(), batch, 3) for x in (q, k, v)
    )

    seen = bias = None
    if mask is not None:
        entries = np.asarray(mask)
        if entries.dtype != np.bool_:
            entries = astype(floats("attention", entries, UP_TO_FLOAT32), np.float32, copy=False)
        entries = _stacked(np.broadcast_to(entries, (*batch, *q.shape[1:3], k.shape[2])), batch, 3)
        seen, bias = (entries, None) if entries.dtype == np.bool_ else (None, entries)
    if scale is None:
        scale = float(_core.rsqrt(np.float32(q.shape[-1] or 1)))
    result = np.empty((*q.shape[:3], v.shape[3]), q.dtype)
    _core.attention(q, k, v, result, scale, _CAUSAL[causal], seen, bias)
    return result.reshape(batch + result.shape[1:])
