"""Dot products, which are correctly rounded; and matmul and attention, which are recipes."""

from collections.abc import Callable, Iterator
from functools import partial
from math import prod
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import (
    UP_TO_FLOAT32,
    Array,
    astype,
    common_floats,
    common_type,
    delivered,
    floats,
    is_integer,
    joins,
    number_type,
)


def _check_inner(name: str, a: Array, b: Array, a_axis: int, b_axis: int) -> None:
    if a.shape[a_axis] != b.shape[b_axis]:
        raise ValueError(
            f"{name}: the shapes {a.shape} and {b.shape} do not match: "
            f"{a.shape[a_axis]} is not {b.shape[b_axis]}"
        )


def _batches(batch: tuple[int, ...], *operands: tuple[Array | None, int]) -> Iterator[list[Any]]:
    """Views of the operands with one batch axis, which together cover the batch. Beside each
    is how many axes of its own it has. One that is broadcast is never expanded."""
    arrays = [
        x
        if x is None
        else np.broadcast_to(x, batch + x.shape[x.ndim - own :])
        if x.shape[: x.ndim - own] != batch
        else x
        for x, own in operands
    ]
    axes = len(batch)
    if all(x is None or joins(x, 0, axes) for x in arrays):
        yield [x if x is None else x.reshape(prod(batch), *x.shape[axes:]) for x in arrays]
        return
    longest = batch.index(max(batch))
    for index in np.ndindex(*batch[:longest], *batch[longest + 1 :]):
        place = (*index[:longest], slice(None), *index[longest:])
        yield [x if x is None else x[place] for x in arrays]


def _as_reals(
    name: str, real: Callable[[Array, Array], Any], a: ArrayLike, b: ArrayLike, axis: int
) -> Array:
    """A complex product as two real ones, each over both parts of every term. `axis` is b's."""
    dtype = number_type(name, common_type(name, a, b))
    x, y = np.ascontiguousarray(a, dtype), np.asarray(b, dtype)

    def with_parts(*parts: Array) -> Array:
        stacked = np.stack(parts, axis=axis)
        return stacked.reshape(
            *y.shape[: y.ndim + axis], 2 * y.shape[axis], *y.shape[y.ndim + axis + 1 :]
        )

    re = np.asarray(real(x.view(x.real.dtype), with_parts(y.real, -y.imag)))
    result = np.empty(re.shape, dtype)
    result.real, result.imag = re, real(x.view(x.real.dtype), with_parts(y.imag, y.real))
    return result


def dot(a: ArrayLike, b: ArrayLike, out: Array | None = None) -> Any:
    """`numpy.dot`, with each sum of products exact and rounded once.

    For matrices, `matmul` with `product="exact"` has the same bits, and below float64 is faster.
    """
    if out is None and (result := _core.dot_plain(a, b)) is not None:
        return result
    dtype = common_type("dot", a, b)
    if is_integer(dtype):
        return delivered(np.asarray(np.dot(a, b)), out)
    x, y = (
        (np.asarray(v, dtype) for v in (a, b)) if dtype.kind == "c" else common_floats("dot", a, b)
    )
    if x.ndim == 0 or y.ndim == 0:
        return delivered(np.asarray(vecdot(x[..., None].conj(), y[..., None])), out)
    inner = -min(y.ndim, 2)
    _check_inner("dot", x, y, -1, inner)
    if dtype.kind == "c":
        return delivered(_as_reals("dot", dot, x, y, inner), out)

    y = np.moveaxis(y, inner, 0)
    shape = m, k, n = prod(x.shape[:-1]), x.shape[-1], prod(y.shape[1:])
    rows, columns = (
        np.broadcast_to(x.reshape(m, k, 1), shape),
        np.broadcast_to(y.reshape(k, n), shape),
    )
    result = np.empty((m, 1, n), x.dtype)
    _core.reduce(_core.DOT, rows, columns, result, 0)
    return delivered(result.reshape(x.shape[:-1] + y.shape[1:]), out)


def vecdot(a: ArrayLike, b: ArrayLike, *, axis: int = -1) -> Any:
    """`numpy.vecdot`: correctly rounded dot products along an axis, broadcast over the others. A
    complex `a` is conjugated."""
    dtype = common_type("vecdot", a, b)
    if is_integer(dtype):
        return np.vecdot(np.moveaxis(np.asarray(a), axis, -1), np.moveaxis(np.asarray(b), axis, -1))
    arrays = [np.conj(a), np.asarray(b)] if dtype.kind == "c" else common_floats("vecdot", a, b)
    x, y = (np.moveaxis(array, axis, -1) for array in arrays)
    _check_inner("vecdot", x, y, -1, -1)
    if dtype.kind == "c":
        return delivered(_as_reals("vecdot", vecdot, x, y, -1))
    batch = np.broadcast_shapes(x.shape[:-1], y.shape[:-1])
    result = np.empty(batch, x.dtype)
    for left, right, sums in _batches(batch, (x, 1), (y, 1), (result, 0)):
        _core.reduce(_core.DOT, left[..., None], right[..., None], sums[:, None, None], 0)
    return delivered(result)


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
    dtype = common_type("matmul", a, b)
    if is_integer(dtype):
        return delivered(np.asarray(np.matmul(a, b)), out)
    left, right = map(np.asarray, (a, b)) if dtype.kind == "c" else common_floats("matmul", a, b)
    if left.ndim == 0 or right.ndim == 0:
        raise ValueError("matmul: an operand is 0-d, and needs at least one axis")
    inner = -min(right.ndim, 2)
    _check_inner("matmul", left, right, -1, inner)
    if dtype.kind == "c":
        return delivered(
            _as_reals("matmul", partial(matmul, product=product), left, right, inner), out
        )

    x, y = np.atleast_2d(left), right[:, None] if right.ndim == 1 else right
    batch = np.broadcast_shapes(x.shape[:-2], y.shape[:-2]) if y.ndim > 2 else x.shape[:-2]
    result = np.empty((*batch, x.shape[-2], y.shape[-1]), x.dtype)
    for rows, columns, products in _batches(batch, (x, 2), (y, 2), (result, 2)):
        _core.gemm(rows, columns, None, products, 1, 0, _PRODUCTS[product])
    shape = batch + left.shape[-2:-1] + (right.shape[-1:] if right.ndim > 1 else ())
    return delivered(result.reshape(shape), out)


_CAUSAL = {None: 0, "start": 1, "end": 2}


def _attention_inputs(
    name: str, q: Array, k: Array, v: Array, mask: ArrayLike | None, causal: str | None
) -> tuple[tuple[int, ...], list[Any]]:
    """The batch's shape; and q, k, v, the boolean mask and the bias, as the kernel takes them."""
    if causal not in _CAUSAL:
        raise ValueError(f'{name}: causal must be None, "start" or "end", not {causal!r}')
    if min(q.ndim, k.ndim, v.ndim) < 3 or k.shape[-3:-1] != v.shape[-3:-1]:
        raise ValueError(
            f"{name}: expected (..., heads, tokens, features), alike for key and value "
            f"but for the features; got {q.shape}, {k.shape} and {v.shape}"
        )
    _check_inner(name, q, k, -1, -1)
    batch = np.broadcast_shapes(q.shape[:-3], k.shape[:-3], v.shape[:-3])
    seen = bias = None
    if mask is not None:
        entries = np.asarray(mask)
        if entries.dtype != np.bool_:
            entries = astype(floats(name, entries, UP_TO_FLOAT32), np.float32, copy=False)
        entries = np.broadcast_to(entries, (*batch, *q.shape[-3:-1], k.shape[-2]))
        seen, bias = (entries, None) if entries.dtype == np.bool_ else (None, entries)
    return batch, [*map(_with_dense_features, (q, k, v)), seen, bias]


def _with_dense_features(x: Array) -> Array:
    return x if x.strides[-1] == x.itemsize else x.copy()


def _scale_for(q: Array, scale: float | None) -> float:
    return float(_core.rsqrt(np.float32(q.shape[-1] or 1))) if scale is None else scale


def attention(
    query: ArrayLike,
    key: ArrayLike,
    value: ArrayLike,
    *,
    mask: ArrayLike | None = None,
    causal: Literal["start", "end"] | None = None,
    scale: float | None = None,
    softcap: float | None = None,
) -> Array:
    """softmax(scale * query @ key.T + mask) @ value, on arrays of (..., heads, tokens, features).

    `key` and `value` may have fewer heads, each shared by a group. `mask` broadcasts to
    (..., heads, queries, keys): booleans, true where a key is seen, or floats to add. With
    `causal`, the queries are the first ("start") or the last ("end") tokens of the keys. `scale`
    defaults to 1 / sqrt(features). With `softcap`, each scaled score s becomes
    softcap * tanh(s / softcap), before the mask. What masked keys hold changes nothing, and a fully
    masked query gives zeros.
    """
    q, k, v = common_floats("attention", query, key, value, types=UP_TO_FLOAT32)
    batch, inputs = _attention_inputs("attention", q, k, v, mask, causal)
    result = np.empty((*batch, *q.shape[-3:-1], v.shape[-1]), q.dtype)
    scale = _scale_for(q, scale)
    for qs, ks, vs, seen, bias, y in _batches(batch, *((x, 3) for x in (*inputs, result))):
        _core.attention(qs, ks, vs, y, scale, _CAUSAL[causal], seen, bias, softcap or 0)
    return result


def attention_backward(
    grad: ArrayLike,
    query: ArrayLike,
    key: ArrayLike,
    value: ArrayLike,
    *,
    mask: ArrayLike | None = None,
    causal: Literal["start", "end"] | None = None,
    scale: float | None = None,
    softcap: float | None = None,
    mask_grad: bool = False,
) -> tuple[Array, ...]:
    """The gradients of `attention`'s query, key and value, from `grad`, that of its result.

    With `mask_grad` there is a fourth, for a mask of floats: float32, and of the shape
    (..., heads, queries, keys). No gradient is summed over the axes that were broadcast.
    """
    name = "attention_backward"
    dy, q, k, v = common_floats(name, grad, query, key, value, types=UP_TO_FLOAT32)
    batch, inputs = _attention_inputs(name, q, k, v, mask, causal)
    if dy.shape != (shape := (*batch, *q.shape[-3:-1], v.shape[-1])):
        raise ValueError(f"{name}: grad has the shape {dy.shape}, but must have {shape}")
    results = [np.empty((*batch, *x.shape[-3:]), q.dtype) for x in (q, k, v)]
    dbias = np.empty((*shape[:-1], k.shape[-2]), np.float32) if mask_grad else None
    options = _scale_for(q, scale), _CAUSAL[causal]
    arrays = *inputs, _with_dense_features(dy), *results, dbias
    for qs, ks, vs, seen, bias, dys, *d in _batches(batch, *((x, 3) for x in arrays)):
        _core.attention_backward(qs, ks, vs, dys, *options, seen, bias, softcap or 0, *d)
    return tuple(results) if dbias is None else (*results, dbias)
