"""Integers, complex numbers, NaNs, masks and groups in the package's own functions."""

import ctypes
import platform
import tracemalloc

import dask
import dask.array as da
import numpy as np
import pytest
import samebits
import samebits.dask as sd
from exact import (
    BFLOAT16,
    LAYOUTS,
    MODELS,
    TYPES,
    assert_same_bits,
    by_lines,
    fractions,
    rounded,
    sample,
)


@pytest.mark.parametrize("code", "?bBhHilL")
def test_integers_give_numpys_types(code):
    x = np.array([[1, 0, 1], [1, 1, 1]], code)
    for name in (
        "exp",
        "arctan",
        "sum",
        "mean",
        "var",
        "cumsum",
        "max",
        "argmin",
        "nansum",
        "nanstd",
    ):
        got, expected = getattr(samebits, name)(x), getattr(np, name)(x)
        assert got.dtype == expected.dtype, name
        np.testing.assert_allclose(got, expected, rtol=1e-3)
    for name in "power", "maximum", "arctan2", "vecdot":
        assert getattr(samebits, name)(x, x).dtype == getattr(np, name)(x, x).dtype, name
    assert_same_bits(samebits.matmul(x, x.T), x @ x.T)
    lazy = da.from_array(x, 2)
    for name, *more in ("sum",), ("mean",), ("cumsum",), ("dot", x.T), ("vecdot", x):
        assert_same_bits(getattr(sd, name)(lazy, *more).compute(), getattr(np, name)(x, *more))
    assert samebits.dot(x[0], np.ones(3, "f4")).dtype == np.result_type(code, "f4")


def test_python_integers_work_and_sum_exactly():
    assert samebits.exp(1) == 2.718281828459045 and samebits.power(2, 10) == 1024
    assert samebits.sum([2**62, 1, -(2**62)]) == 1
    assert samebits.sum([2**62 + 1, 2**62, 2**62, -3 * 2**61, -3 * 2**61], dtype=float) == 1
    assert samebits.dot(10**30, np.ones(1)) == 1e30
    for add in samebits.sum, samebits.cumsum:
        with pytest.raises(OverflowError, match="int64"):
            add([2**62, 2**62])


@pytest.mark.parametrize("dtype", TYPES.values())
@pytest.mark.parametrize("name", ["sum", "mean", "var", "std"])
def test_masks_and_nans_leave_elements_out(name, dtype):
    for shape, axes in ((4, 5, 6), [None, 0, 2, (0, 2)]), ((2, 3000), [1]):
        x = sample(shape, dtype)
        mask = sample(shape, "f4", 1) > -2
        holed = np.where(mask, x, dtype.type(np.nan))
        for axis in axes:
            expected = by_lines(MODELS[name], x, axis, mask)
            for layout in LAYOUTS.values():
                assert_same_bits(getattr(samebits, name)(layout(x), axis, where=mask), expected)
                assert_same_bits(getattr(samebits, f"nan{name}")(layout(holed), axis), expected)
            for chunks in (2, -1) if x.size < 999 else (700,):
                lazy = getattr(sd, f"nan{name}")(da.from_array(holed, chunks), axis)
                assert_same_bits(lazy.compute(), expected)


def test_a_line_longer_than_the_buffer_has_the_same_result():
    x = sample((2, 3, 100_000), "f8")
    line, mask = x[:, 1].ravel(), x > -1
    for name in "sum", "var":
        function = getattr(samebits, name)
        assert_same_bits(function(x, (0, 2))[1], function(line))
        assert_same_bits(function(x, (0, 2), where=mask)[1], function(line[line > -1]))


def test_extremes_take_a_mask():
    for x in np.array([[1, 5, 3], [9, 2, 0]]), np.array([[1, 5, 3], [np.nan, 2, 0]]):
        assert samebits.max(x, 1, where=[False, True, True]).tolist() == [5, 2]
        assert samebits.min(x, where=x > 2) == 3
        with pytest.raises(ValueError, match="no elements"):
            samebits.min(x, 0, where=x > 4)


def test_bins_are_summed_exactly():
    groups, weights = np.arange(3000) * 7 % 11 * 2, sample(3000, "f8")
    expected = [rounded(sum(fractions([0, *weights[groups == g]])), "f8") for g in range(23)]
    assert_same_bits(samebits.bincount(groups, weights, 23), np.array(expected))
    assert samebits.bincount([1, 1]).tolist() == [0, 2]
    with pytest.raises(ValueError, match="weights"):
        samebits.bincount([1, 1], [1.0])


@pytest.mark.parametrize("code", "fd")
def test_complex_sums_and_products_are_correctly_rounded(code):
    ar, ai, br, bi = sample((4, 3, 50), code)
    a, b = (ar + 1j * ai).astype(code.upper()), (br + 1j * bi).astype(code.upper())

    def exact(*terms):
        pairs = [zip(fractions(x), fractions(y), strict=True) for x, y in terms]
        return rounded(sum(x * y for pair in pairs for x, y in pair), code)

    expected = np.empty((3, 3), a.dtype)
    for i, j in np.ndindex(3, 3):
        expected.real[i, j] = exact((ar[i], br[j]), (-ai[i], bi[j]))
        expected.imag[i, j] = exact((ar[i], bi[j]), (ai[i], br[j]))
    for layout in LAYOUTS.values():
        x, y = layout(a), layout(b)
        assert np.array_equal(samebits.dot(x, y.T), expected)
        assert np.array_equal(samebits.matmul(x, y.T, product="exact"), expected)
        assert np.array_equal(samebits.vecdot(x.conj(), y), expected.diagonal())
        assert samebits.dot(x[0], y[1]) == expected[0, 1]
        assert_same_bits(samebits.sum(x, 1).imag, by_lines(sum, ai, 1))
        assert_same_bits(samebits.mean(x).real, by_lines(MODELS["mean"], ar, None))
        assert_same_bits(samebits.cumsum(x, 1)[:, -1].real, by_lines(sum, ar, 1))
        assert_same_bits(samebits.norm(x), by_lines(MODELS["norm"], np.stack([ar, ai]), None))


def test_a_python_number_is_narrowed_to_nearest_in_any_mode():
    x = sample((8, 50), "f4") * np.float32(1e-3)

    def results():
        heads = x[None] * np.float32(1024)
        return (
            samebits.layer_norm(x),
            samebits.pow(abs(x), 0.1),
            samebits.attention(heads, heads, heads, scale=0.1),
        )

    expected, libm = results(), ctypes.CDLL("libm.so.6")
    for mode in (1, 2):
        assert libm.fesetround(mode << (10 if platform.machine() == "x86_64" else 22)) == 0
        try:
            got = results()
        finally:
            libm.fesetround(0)
        for pair in zip(got, expected, strict=True):
            assert_same_bits(*pair)


def test_a_python_number_takes_bfloat16_too():
    b, two = sample(9, BFLOAT16), BFLOAT16.type(2)
    assert_same_bits(samebits.pow(2.0, b), samebits.pow(two, b))
    assert_same_bits(samebits.dot(2.0, b), two * b)


def test_ufuncs_take_dtype_and_out_on_dask_arrays():
    x = sample(99, "f4")
    lazy, out = da.from_array(x, 10), da.zeros(99, chunks=10, dtype="f4")
    assert_same_bits(samebits.exp(lazy, dtype="f8").compute(), samebits.exp(x, dtype="f8"))
    assert samebits.exp(lazy, out=out) is out
    assert_same_bits(out.compute(), samebits.exp(x))
    with pytest.raises(TypeError, match="float16"):
        samebits.exp(lazy, out=out.astype("f2"))


@pytest.mark.parametrize("dtype", TYPES.values())
def test_a_lazy_running_sum_has_the_single_arrays_bits(dtype):
    x = sample((30, 7), dtype)
    if dtype == np.float64:
        x[:12, 0] = [1e308, 1e308, 1e308, 1e-300, 1e200, 3, -1e308, -1e308, -1e308, -1e200, -3, 0]
        x[4, 1], x[9, 1], x[2, 2] = np.inf, -np.inf, np.nan
    for axis in None, 0, 1:
        for chunks in 1, (4, 3), ((0, 11, 0, 19), (7,)):
            lazy = sd.cumsum(da.from_array(x, chunks), axis)
            assert_same_bits(lazy.compute(scheduler="sync"), samebits.cumsum(x, axis))
    with pytest.warns(UserWarning, match="loads a Dask array whole"):
        samebits.cumsum(da.from_array(x))


@pytest.mark.parametrize("shape", [(3, 30, 20000), (9000, 30, 2), (2, 200, 3000)])
def test_short_chunks_give_the_single_arrays_bits(shape):
    x = sample(shape, "f8")
    lazy = sd.mean(da.from_array(x, (-1, 2, -1)), 1)
    assert_same_bits(lazy.compute(), samebits.mean(x, 1))


def test_no_broadcast_operand_is_expanded():
    a, b = sample((64, 8, 1, 128), "f4"), sample((8, 128, 128), "f4", 1)
    tracemalloc.start()
    products, dots = samebits.matmul(a, b), samebits.vecdot(a, b)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * a.nbytes
    assert_same_bits(products[5, 3], samebits.matmul(a[5, 3], b[3]))
    assert_same_bits(dots[5, 3], samebits.dot(b[3], a[5, 3, 0]))


def test_slips_are_named():
    with pytest.warns(UserWarning, match="shape first"):
        samebits.Stream(1).normal(0, 1)
    with pytest.raises(TypeError, match="shape first"):
        samebits.Stream(1).uniform(0.0, 1.0)
    with pytest.raises(TypeError, match="takes a Stream"):
        samebits.dropout(np.ones(2), 0.5, 1)
    with pytest.raises(TypeError, match="out must be a NumPy array"):
        samebits.sum(np.ones(2), out=[0])
    with (
        dask.config.set({"array.query-planning": True}),
        pytest.raises(NotImplementedError, match="expression"),
    ):
        sd.sum(np.ones(2))
