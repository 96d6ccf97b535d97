"""Reductions, row recipes and products, against exact arithmetic and across layouts."""

from fractions import Fraction

import numpy as np
import pytest
import samebits
import scipy.special
from exact import (
    LAYOUTS,
    MODELS,
    TYPES,
    assert_same_bits,
    bits,
    fractions,
    rounded,
    sample,
    variance,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

seeded = settings(max_examples=120, derandomize=True, deadline=None, database=None)
types = st.sampled_from(list(TYPES.values()))
layouts = st.sampled_from(sorted(LAYOUTS)).map(LAYOUTS.get)
shapes = hnp.array_shapes(min_dims=0, max_dims=4, max_side=4)


@st.composite
def arrays_with_axes(draw, types=types):
    array = sample(draw(shapes), draw(types), draw(st.integers(0, 99)))
    single = [st.integers(-array.ndim, array.ndim - 1)] if array.ndim else []
    return array, draw(st.one_of(st.none(), hnp.valid_tuple_axes(array.ndim), *single))


def lines_of(array, axis):
    """For each result of a reduction, in order, the flat indices of its elements."""
    places = np.arange(array.size).reshape(array.shape)
    firsts = np.broadcast_to(places.min(axis, keepdims=True), array.shape)
    return [places[firsts == first] for first in np.unique(firsts)]


@seeded
@given(arrays_with_axes(), layouts, st.booleans())
def test_reductions_are_the_exact_value_rounded_once(case, layout, keepdims):
    array, axis = case
    shape = np.zeros(array.shape).sum(axis, keepdims=keepdims).shape
    lines = [fractions(array.flat[line]) for line in lines_of(array, axis)]
    for name, model in MODELS.items():
        expected = np.reshape([rounded(model(line), array.dtype) for line in lines], shape)
        got = getattr(samebits, name)(layout(array), axis=axis, keepdims=keepdims)
        assert isinstance(got, np.ndarray) == bool(shape)
        assert_same_bits(got, expected)


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("axis", [0, 1, 3, (0, 2), (1, 2), (0, 3)])
def test_each_sum_lands_in_its_place_when_several_axes_are_left(layout, axis):
    whole_numbers = np.arange(120, dtype=np.float32).reshape(2, 3, 4, 5) ** 2
    assert_same_bits(samebits.sum(layout(whole_numbers), axis), whole_numbers.sum(axis))


def test_dtype_out_and_ddof_round_once_from_the_exact_value():
    x = sample(50, np.float32)
    assert_same_bits(samebits.sum(x, dtype=np.float64), rounded(sum(fractions(x)), "f8"))
    assert_same_bits(samebits.var(x, ddof=1), rounded(variance(fractions(x), 1), "f4"))
    out = np.empty((), np.float16)
    assert samebits.mean(x, out=out) is out
    assert_same_bits(out, rounded(sum(fractions(x)) / 50, "f2"))


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("axis", [None, 0, 1, -1])
def test_cumsum_and_the_indices_of_extremes_follow_numpy(layout, axis):
    x = sample((3, 4, 5), np.float32)
    exact = np.cumsum(np.reshape(fractions(x), x.shape), axis)
    expected = np.reshape([rounded(value, "f4") for value in exact.flat], exact.shape)
    assert_same_bits(samebits.cumsum(layout(x), axis), expected)
    assert_same_bits(samebits.argmax(layout(x), axis), np.argmax(x, axis))
    assert_same_bits(samebits.argmin(layout(x), axis, keepdims=True), x.argmin(axis, keepdims=True))


def test_empty_and_0d_arrays_behave_as_in_numpy():
    empty = np.empty((0, 3), np.float32)
    assert_same_bits(samebits.sum(empty, 0), np.zeros(3, np.float32))
    assert samebits.sum(empty, 1).shape == samebits.cumsum(empty).shape == (0,)
    assert np.isnan(samebits.mean(empty)) and np.isnan(samebits.var(empty))
    assert samebits.logsumexp(empty) == -np.inf
    assert samebits.softmax(empty, 0).shape == samebits.layer_norm(empty).shape == (0, 3)
    assert_same_bits(samebits.matmul(empty.T, empty), np.zeros((3, 3), np.float32))
    assert_same_bits(samebits.dot(empty.T, empty), np.zeros((3, 3), np.float32))
    assert samebits.sum(2.5, 0) == 2.5 and samebits.softmax(2.5) == 1
    assert samebits.cumsum(np.float32(2)).tolist() == [2]
    with pytest.raises(ValueError):
        samebits.max(empty)


@seeded
@given(arrays_with_axes(st.sampled_from([TYPES["f16"], TYPES["bf16"], TYPES["f32"]])), layouts)
def test_a_row_has_the_bits_it_has_alone(case, layout):
    array, axis = case
    lines = lines_of(array, axis)
    for function in samebits.softmax, samebits.log_softmax, samebits.layer_norm, samebits.rms_norm:
        got = np.asarray(function(layout(array), axis=axis))
        assert got.shape == array.shape
        for line in lines:
            assert_same_bits(got.flat[line], function(array.flat[line]))
    alone = [samebits.logsumexp(array.flat[line]) for line in lines]
    assert_same_bits(np.ravel(samebits.logsumexp(layout(array), axis)), alone)


@pytest.mark.parametrize("name", ["softmax", "log_softmax", "logsumexp"])
@pytest.mark.parametrize("axis", [None, 1, (0, 2)])
def test_the_softmax_family_means_what_scipy_s_does(name, axis):
    x = sample((3, 4, 5), np.float64)
    expected = getattr(scipy.special, name)(x, axis=axis)
    np.testing.assert_allclose(getattr(samebits, name)(x, axis), expected, 1e-13, strict=True)


def test_the_norms_apply_weight_bias_and_eps():
    x = np.float32([40000, 40001, 40002, 40003])
    assert bits(samebits.layer_norm(x)).tolist() == [0xBFABBAB6, 0xBEE4F8F2, 0x3EE4F8F2, 0x3FABBAB6]
    weight, bias = np.float32([2, 4]), np.float16([10, 20])
    assert samebits.layer_norm(np.float32([[1, 3]]), weight, bias, eps=3).tolist() == [[9, 22]]
    assert samebits.rms_norm(np.float32([[3], [-3]]), weight, eps=7, axis=0).tolist() == [
        [1.5],
        [-3],
    ]


def chain(row, column, dtype):
    total = Fraction(0)
    for a, b in zip(row, column, strict=True):
        total = Fraction(float(rounded(a * b + total, dtype)))
    return total


@seeded
@given(
    hnp.mutually_broadcastable_shapes(signature=np.matmul.signature, max_side=3),
    types,
    layouts,
    layouts,
)
def test_matmul_is_one_fused_chain_an_element(shapes, dtype, first, second):
    a, b = (sample(shape, dtype, seed) for seed, shape in enumerate(shapes.input_shapes))
    rows = a.reshape(1, -1) if a.ndim == 1 else a
    columns = b.reshape(1, -1) if b.ndim == 1 else b.swapaxes(-1, -2)
    rows, columns = np.broadcast_arrays(rows[..., :, None, :], columns[..., None, :, :])
    working = "f8" if dtype == np.float64 else "f4"
    expected = [
        rounded(chain(fractions(rows[place]), fractions(columns[place]), working), dtype)
        for place in np.ndindex(rows.shape[:-1])
    ]
    assert_same_bits(
        samebits.matmul(first(a), second(b)), np.reshape(expected, shapes.result_shape)
    )


@pytest.mark.parametrize("dtype", TYPES.values(), ids=str)
def test_matmul_has_a_blocked_and_an_exact_product(dtype):
    a, b = sample((2, 300), dtype, 1), sample((300, 3), dtype, 2)
    working = "f8" if dtype == np.float64 else "f4"
    blocked, exact = [], []
    for i, j in np.ndindex(2, 3):
        x, y = fractions(a[i]), fractions(b[:, j])
        stretches = [chain(x[p : p + 128], y[p : p + 128], working) for p in (0, 128, 256)]
        blocked.append(rounded(chain(stretches, [1, 1, 1], working), dtype))
        exact.append(rounded(sum(u * v for u, v in zip(x, y, strict=True)), dtype))
    assert_same_bits(samebits.matmul(a, b, product="blocked"), np.reshape(blocked, (2, 3)))
    assert_same_bits(samebits.matmul(a, b, product="exact"), np.reshape(exact, (2, 3)))
    with pytest.raises(ValueError, match="not 'fast'"):
        samebits.matmul(a, b, product="fast")


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize(
    "shapes", [((9,), (9,)), ((2, 9), (9,)), ((9,), (9, 3)), ((2, 3, 9), (4, 9, 2)), ((), (3,))]
)
def test_dot_is_numpy_s_in_exact_arithmetic(shapes, layout):
    a, b = (sample(shape, np.float32, seed) for seed, shape in enumerate(shapes))
    exact = np.asarray(np.dot(*(np.reshape(fractions(x), x.shape) for x in (a, b))))
    expected = np.reshape([rounded(value, "f4") for value in exact.flat], exact.shape)
    assert_same_bits(samebits.dot(layout(a), layout(b)), expected)


def test_vecdot_broadcasts_and_mixed_types_widen():
    a, b = np.float16([[1, 2], [3, 4], [5, 6]]), np.float32([1, 10, 100])
    assert_same_bits(samebits.vecdot(a, b, axis=0), np.float32([531, 642]))


def test_attention_is_the_recipe_and_a_cached_query_has_its_row_s_bits():
    q = sample((2, 4, 5, 16), np.float32, 1)
    k, v = sample((2, 2, 5, 16), np.float32, 2), sample((2, 2, 5, 3), np.float32, 3)
    seen = np.tri(5, dtype=bool)
    scores = samebits.matmul(q, k.repeat(2, 1).swapaxes(2, 3)) / 4
    expected = samebits.matmul(
        samebits.softmax(np.where(seen, scores, -np.inf), -1), v.repeat(2, 1)
    )
    for layout in LAYOUTS.values():
        assert_same_bits(samebits.attention(*map(layout, (q, k, v)), causal="start"), expected)
    for mask in seen, np.where(seen, 0, -np.inf).astype(np.float32):
        assert_same_bits(samebits.attention(q, k, v, mask=mask), expected)
    assert_same_bits(samebits.attention(q[:, :, 3:], k, v, causal="end"), expected[:, :, 3:])


ONES = np.ones((2, 3), np.float32)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: samebits.sum(["a"]), TypeError, "no sum for <U1; it has float16, bfloat16, "),
        (lambda: samebits.sum(np.ma.ones(2)), TypeError, "masked"),
        (lambda: samebits.layer_norm(np.ones(3)), TypeError, "no layer_norm for float64"),
        (lambda: samebits.matmul(ONES, ONES.T, np.empty((2, 2), "f2")), TypeError, "float16"),
        (lambda: samebits.sum(ONES, 2), np.exceptions.AxisError, "axis 2"),
        (lambda: samebits.sum(ONES, (0, 0)), ValueError, "repeated"),
        (lambda: samebits.sum(ONES, 0, out=np.empty(2)), ValueError, "out has the shape"),
        (lambda: samebits.matmul(ONES, ONES), ValueError, "3 is not 2"),
        (lambda: samebits.matmul(ONES, 2), ValueError, "0-d"),
        (lambda: samebits.layer_norm(ONES, ONES), ValueError, "weight has the shape"),
        (lambda: samebits.rms_norm(ONES, eps=-1), ValueError, "eps"),
        (lambda: samebits.var(ONES, ddof=np.nan), ValueError, "correction"),
        (lambda: samebits.attention(ONES, ONES, ONES), ValueError, "heads, tokens"),
    ],
)
def test_misuse_is_refused_with_its_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()
