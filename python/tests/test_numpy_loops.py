"""samebits.numpy: its sessions, and the loops of NumPy's ufuncs."""

import itertools
import json
import os
import pickle
import platform
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import samebits
import samebits.numpy as sn
from exact import LAYOUTS, assert_same_bits, sample
from samebits import _core

pytestmark = pytest.mark.filterwarnings("ignore::samebits.numpy.NotReproducibleWarning")
ROUNDED = [name for name in samebits.__all__ if isinstance(getattr(np, name, None), np.ufunc)]
ROUNDED = [name for name in ROUNDED if isinstance(getattr(samebits, name), np.ufunc)]


def varying(*arguments):
    """The loops with more than one hash, over layouts and each of NumPy's dispatch targets."""
    cpu = np._core._multiarray_umath
    targets = [name for name in cpu.__cpu_dispatch__ if cpu.__cpu_features__[name]]
    settings = [
        {"NPY_DISABLE_CPU_FEATURES": " ".join(targets[i:])} for i in range(len(targets) + 1)
    ]
    settings.append({"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA", "SAMEBITS_TARGET": "scalar"})
    command = [sys.executable, "-Wignore", Path(__file__).with_name("every_ufunc.py"), *arguments]
    runs = [json.loads(subprocess.check_output(command, env=os.environ | s)) for s in settings]
    assert len(runs[0]) > 500
    return {name for name in runs[0] if len({h for run in runs for h in run[name]}) > 1}


def test_no_loop_depends_on_the_cpu_the_length_or_the_stride():
    assert varying("enabled") == set()


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the control is for x86-64")
def test_numpys_own_loops_do():
    assert {"exp f->f", "multiply DD->D", "absolute D->d"} <= varying()


@pytest.mark.parametrize("code", "efd")
def test_real_loops_are_the_correctly_rounded_ones_in_place_too(code):
    assert len(ROUNDED) > 30
    for name in ROUNDED:
        ufunc = getattr(np, name)
        x = [sample(3000, code, seed) for seed in range(ufunc.nin)]
        expected = getattr(samebits, name)(*x)
        with sn.enable(), np.errstate(all="ignore"):
            results = [ufunc(*map(layout, x)) for layout in LAYOUTS.values()]
            results.append(ufunc(*x, out=x[-1]))
        for result in results:
            assert_same_bits(np.nan_to_num(result, nan=7), np.nan_to_num(expected, nan=7))


def outcome(ufunc, x):
    errors = set()
    with np.errstate(all="call", under="ignore", call=lambda kind, _: errors.add(kind)):
        return ufunc(*x), errors


@pytest.mark.parametrize("code", "efd")
def test_warnings_and_special_values_stay_numpys(code):
    big = np.finfo(code).max
    values = np.array([0, 1, -1, 0.5, -2, 3, big, -big, np.inf, -np.inf, np.nan], code)
    for name in sorted({*ROUNDED} - {"logaddexp"}):
        ufunc = getattr(np, name)
        for x in itertools.product(values, repeat=ufunc.nin):
            operands = [np.full(2, v) for v in x]
            expected, errors = outcome(ufunc, operands)
            with sn.enable():
                got, ours = outcome(ufunc, operands)
            # C lets pow(0, -inf) raise a flag, and only NumPy's AVX-512 code does.
            assert ours == errors or (name.startswith("pow") and np.isinf(x[1])), (name, x)
            np.testing.assert_allclose(got, expected, rtol=4 * np.finfo(code).eps)
    with sn.enable(), np.errstate(under="raise"), pytest.raises(FloatingPointError):
        np.exp(np.array([-1000], code))


@pytest.mark.parametrize("code", "FD")
def test_complex_arithmetic_rounds_each_operation(code):
    ar, ai, br, bi = sample((4, 500), np.dtype(code).type(0).real.dtype)
    a, b = (ar + 1j * ai).astype(code), (br + 1j * bi).astype(code)
    stock = {u: u(*[a, b][: u.nin]) for u, dtype, _ in loops() if dtype == code and not u.signature}
    with sn.enable():
        assert_same_bits((a * b).real, ar * br - ai * bi)
        assert_same_bits((a * b).imag, ar * bi + ai * br)
        assert_same_bits(np.abs(a), samebits.hypot(ar, ai))
        assert len(stock) > 20
        for ufunc, expected in stock.items():
            np.testing.assert_allclose(
                ufunc(*[a, b][: ufunc.nin]), expected, 500 * np.finfo(code).eps
            )


def loops():
    sn.enable().close()
    return _core.loop_calls()


def test_negative_zero_is_the_lesser():
    zeros = np.array([0.0, -0.0] * 40)
    with sn.enable():
        for least, most in (np.minimum, np.maximum), (np.fmin, np.fmax):
            assert np.signbit([*least(zeros, zeros[::-1]), least.reduce(zeros)]).all()
            assert not np.signbit([*most(zeros, zeros[::-1]), *most.accumulate(zeros)]).any()
        assert np.fmax([np.nan, 1], [-1, np.nan]).tolist() == [-1, 1]
        assert np.minimum.accumulate([3, -1, 2, -5.0]).tolist() == [3, -1, -1, -5]


def test_argsort_keeps_equal_keys_in_order():
    for code in "ildf":
        keys = (np.arange(2000) * 7 % 5).astype(code)
        with sn.enable():
            assert keys.argsort().tolist() == sorted(range(2000), key=keys.__getitem__)


def test_sessions_nest_and_the_last_restores_numpy():
    x, z = np.array([1e30, 1, -1e30]), sample(999, "f4")
    functions = np.add.reduce, np.nanmean.__wrapped__.__code__, np._core._methods._var.__code__
    before = [x.sum(), x.mean(), x.cumsum(), np.exp(z), z @ z, z.argsort()]
    with sn.enable():
        sn.enable()
        sn.disable()
        assert sn.is_enabled() and x.sum() == 1
        np.exp(z), np.ones(2, "g").sum()
    assert not sn.is_enabled() and "reduce" not in vars(np.add)
    assert functions == (
        np.add.reduce,
        np.nanmean.__wrapped__.__code__,
        np._core._methods._var.__code__,
    )
    after = [x.sum(), x.mean(), x.cumsum(), np.exp(z), z @ z, z.argsort()]
    for pair in zip(after, before, strict=True):
        assert_same_bits(*pair)
    assert sn.report().samebits == {"sum": 1, "exp, float32": 1}
    assert "NOT REPRODUCIBLE" in str(sn.report())


def test_our_stand_ins_pickle_and_keep_their_names():
    with sn.enable():
        for method in np.add.reduce, np.add.accumulate, np.ndarray.argsort:
            assert pickle.loads(pickle.dumps(method)) is method
        assert (np.add.reduce.__name__, np.add.reduce.__self__) == ("reduce", np.add)


def test_it_says_what_it_cannot_reach(monkeypatch):
    with pytest.warns(sn.NotReproducibleWarning, match="dot.*linalg.*samebits run"):
        sn.enable().close()
    with pytest.raises(sn.NotReproducibleError):
        sn.enable(strict=True)
    assert not sn.is_enabled()
    monkeypatch.setattr(_core, "use_loops", lambda ours: None)
    monkeypatch.setattr(np, "nanstd", lambda x: 0)
    with pytest.warns(sn.NotReproducibleWarning) as caught:
        sn.enable().close()
    assert "exp, " in str(caught[-1].message) and "nanstd, for which NumPy" in str(
        caught[-1].message
    )
