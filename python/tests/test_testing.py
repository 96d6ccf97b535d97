"""The sweep finds each planted fault under the right name, and none where there is none."""

import itertools
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import samebits
from exact import TYPES
from matplotlib.figure import Figure
from samebits.testing import assert_invariant, sweep

QUICK: dict[str, Any] = {"max_length": 43, "trials": 2}


def nudged(where: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """The identity, but for the last bit where the condition holds."""
    return lambda x: (x.view(np.uint32) ^ np.asarray(where(x), np.uint32)).view(np.float32)


def in_the_tail(x: Any) -> Any:
    return np.arange(x.size).reshape(x.shape) >= x.size - x.size % 8


@pytest.mark.parametrize("dtype", TYPES.values(), ids=TYPES)
def test_our_functions_are_invariant(dtype: Any) -> None:
    assert_invariant(samebits.exp, dtype=dtype, **QUICK)


def test_rows_two_inputs_in_place_work_and_integer_results() -> None:
    weights = samebits.Stream(0).normal((50, 7), dtype=np.float32)
    assert_invariant(lambda x: samebits.matmul(x, weights), shape=50, **QUICK)
    assert_invariant(samebits.vecdot, shape=(3, 50), inputs=2, **QUICK)
    assert_invariant(lambda x: samebits.tanh(x, out=x), **QUICK)
    assert_invariant(lambda x: samebits.argmax(x, axis=1), shape=9, **QUICK)


@pytest.mark.parametrize(
    ("where", "checks"),
    [
        (in_the_tail, ["length", "position"]),
        (lambda x: x.size > 50_000, ["length"]),
        (lambda x: x.size == 23, ["length"]),
        (lambda x: x.ctypes.data % 16 == 8 and x.flags.c_contiguous, ["offset"]),
        (lambda x: x.strides[-1] < 0, ["stride"]),
        (lambda x: x.ndim == 2, ["batch"]),
    ],
)
def test_a_fault_is_reported_under_what_causes_it(where: Any, checks: list[str]) -> None:
    report = sweep(nudged(where), **QUICK)
    assert report.changes_with == checks
    assert not report
    assert sweep(nudged(where), skip=checks, **QUICK)
    assert report.checks[checks[0]].max_ulp == 1


def test_a_function_with_state_fails_to_repeat() -> None:
    calls = itertools.count()
    assert "repeat" in sweep(nudged(lambda x: next(calls) % 2), **QUICK).changes_with


def test_a_layer_that_depends_on_its_batch() -> None:
    assert sweep(nudged(lambda x: len(x) > 4), shape=6, **QUICK).changes_with == ["batch"]


def test_the_data_text_and_picture_show_where(tmp_path: Path) -> None:
    report = sweep(nudged(in_the_tail), values=np.float32([1]), **QUICK)
    body = [[i < n - n % 8 for i in range(n)] for n in range(1, 44)]
    assert json.loads(json.dumps(report.to_dict()))["grid"] == body
    assert "1.0 (0x3f800000) gives" in str(report)
    assert "1.0000001 (0x3f800001) alone" in str(report)
    assert "   17 ################.\n" in str(report)

    figure = Figure()
    drawn = report.plot(figure.subplots()).images[0].get_array()
    assert [row.compressed().tolist() for row in drawn] == body
    figure.savefig(tmp_path / "sweep.png")


def test_the_picture_names_its_package_if_that_is_missing(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setitem(sys.modules, "matplotlib.colors", None)
    with pytest.raises(ImportError, match="pip install matplotlib"):
        sweep(np.negative, **QUICK).plot()


def test_the_assertion_carries_the_report() -> None:
    with pytest.raises(AssertionError, match=r"bits change with stride\n(.|\n)*with stride -1"):
        assert_invariant(nudged(lambda x: x.strides[-1] < 0), **QUICK)


def test_nans_and_zeros_are_compared_by_their_bits() -> None:
    def flips_when_long(x: Any) -> Any:
        return -x if len(x) > 8 else x

    assert not sweep(flips_when_long, values=[np.nan], **QUICK)
    assert sweep(flips_when_long, values=[np.nan], equal_nan=True, **QUICK)
    assert not sweep(flips_when_long, values=[0.0], equal_nan=True, **QUICK)


def test_a_function_of_rows_without_a_shape_gets_advice() -> None:
    with pytest.raises(ValueError, match="pass the shape of a row"):
        sweep(np.sum)
    assert "pass that row's shape" in str(sweep(np.cumsum, **QUICK))


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"dtype": "datetime64"}, TypeError, "cannot sweep datetime64"),
        ({"dtype": "int8", "high": 129}, ValueError, "range of int8"),
        ({"inputs": {"x": 1}}, ValueError, "one or more items"),
        ({"inputs": np.ones(3), "values": [1]}, ValueError, "not both"),
        ({"inputs": 2, "values": ([1], [1, 2])}, ValueError, "each of the 2 inputs"),
        ({"max_length": 0}, ValueError, "at least 1"),
        ({"values": []}, ValueError, "one or more items"),
        ({"skip": "strides"}, ValueError, "the checks are repeat, length"),
        ({"framework": "matlab"}, ValueError, "matlab"),
    ],
)
def test_bad_options_are_named(options: Any, error: type[Exception], message: str) -> None:
    with pytest.raises(error, match=message):
        sweep(np.negative, **options)
