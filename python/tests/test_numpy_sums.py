"""samebits.numpy: NumPy's sums against exact arithmetic, and its products across layouts."""

import tracemalloc
import warnings
from fractions import Fraction

import numpy as np
import pytest
import samebits
import samebits.numpy as sn
from exact import LAYOUTS, MODELS, assert_same_bits, by_lines, fractions, rounded, sample

pytestmark = pytest.mark.filterwarnings("ignore::samebits.numpy.NotReproducibleWarning")
AXES = [None, 0, 1, -1, (0, 2), (1, 2), ()]


@pytest.mark.parametrize("code", "efd")
@pytest.mark.parametrize("name", ["sum", "mean", "var", "std"])
def test_functions_methods_and_nan_forms_are_correctly_rounded(name, code):
    x = sample((5, 6, 7), code)
    mask = sample(x.shape, "f4", 1) > -2
    holed = np.where(mask, x, np.nan)
    for axis in AXES:
        whole = by_lines(MODELS[name], x, axis)
        with sn.enable():
            for layout in LAYOUTS.values():
                assert_same_bits(getattr(np, name)(layout(x), axis), whole)
                assert_same_bits(getattr(layout(x), name)(axis, out=np.empty_like(whole)), whole)
                if axis != ():
                    some = by_lines(MODELS[name], x, axis, mask)
                    assert_same_bits(getattr(np, f"nan{name}")(layout(holed), axis), some)
                    assert_same_bits(getattr(np, name)(layout(x), axis, where=mask), some)


def test_running_sums_and_other_forms():
    x = sample((9, 8), "f4")
    running = [[rounded(sum(fractions(x[: i + 1, j])), "f4") for j in range(8)] for i in range(9)]
    cancelling = [1e30, 1.0, -1e30]
    with sn.enable():
        for layout in LAYOUTS.values():
            assert_same_bits(layout(x).cumsum(0), np.array(running))
            assert_same_bits(np.nancumsum(layout(x), 0), np.array(running))
        assert (
            np.sum(cancelling)
            == np.trace(np.diag(cancelling))
            == np.ma.array(cancelling).sum()
            == 1
        )
        assert np.sum(cancelling[1:], initial=1e30) == 1
        assert np.sum(np.multiply(cancelling, 1 - 2j)) == 1 - 2j
        assert np.mean([2**60, 3, -(2**60)]) == 1
        assert_same_bits(x.sum(dtype="f8"), rounded(sum(fractions(x)), "f8"))
        assert_same_bits(x.var(0, ddof=1, mean=x.mean(0, keepdims=True)), x.var(0, ddof=1))
        assert x.astype(object).sum() == sum(map(float, x.flat))
        assert np.array([Fraction(1, 3)] * 3).mean() == Fraction(1, 3)


def observed(call):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = call()
            shown = type(result), np.asarray(result).dtype, repr(result)
        except (TypeError, ValueError) as error:
            shown = repr(error)
    return shown, [str(warning.message) for warning in caught]


@pytest.mark.parametrize(
    "call",
    [
        lambda: np.mean([]),
        lambda: np.ones(1).var(ddof=1),
        lambda: np.nanstd([[np.nan, 1], [2, 4]], 1, ddof=1),
        lambda: np.nanmean([np.nan]),
        lambda: np.array([np.inf, -np.inf]).sum(),
        lambda: np.full(3, 3e38, "f4").cumsum(),
        lambda: np.ones((2, 2)).sum(2),
        lambda: np.ones((2, 2)).mean(out=np.ones(3)),
        lambda: np.ones((2, 2), "i1").sum(0, keepdims=True),
        lambda: np.ones((2, 2), "i1").std(0),
        lambda: np.ones((2, 2)).view(np.recarray).sum(0),
        lambda: np.ma.array([1.0, 2, 4], mask=[0, 1, 0]).std(),
        lambda: np.array([1, 3], "m8[s]").mean(),
        lambda: np.array([1, 3j]).var(),
        lambda: np.full((2, 2), 1e200) @ np.full((2, 2), 1e200),
        lambda: np.full((2, 2), np.inf) @ np.zeros(2),
    ],
)
def test_types_warnings_and_errors_stay_numpys(call):
    expected = observed(call)
    with sn.enable():
        assert observed(call) == expected


def test_a_contiguous_array_is_never_copied():
    x = np.ones((256, 3, 64, 128))
    with sn.enable():
        for array in x, x.T:
            tracemalloc.start()
            array.sum(), array.mean((0, 2, 3)), array.var((0, 2)), array.std(0), array.sum((1, 3))
            assert tracemalloc.get_traced_memory()[1] < x.nbytes / 16
            tracemalloc.stop()


@pytest.mark.parametrize("code", "fd")
def test_the_product_operator_is_the_blocked_product_in_any_layout(code):
    a, b = sample((40, 300), code), sample((300, 35), code, 1)
    expected = samebits.matmul(a, b, product="blocked")
    with sn.enable():
        for layout in LAYOUTS.values():
            x, y = layout(a), layout(b)
            assert_same_bits(x @ y, expected)
            assert_same_bits(np.matmul(x, y, out=layout(0 * expected)).astype(code), expected)
            assert_same_bits(x.T @ x, samebits.matmul(a.T, a, product="blocked"))
            assert_same_bits(y @ y.T, samebits.matmul(b, b.T, product="blocked"))
            assert_same_bits(x[3] @ y, expected[3])
            assert_same_bits((x[:, None] @ y)[:, 0], expected)
            assert_same_bits(np.vecdot(x, y[:, 2]), expected[:, 2])
            assert_same_bits(np.dot(x[None], y[None])[0, :, 0], expected)
