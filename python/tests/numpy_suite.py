"""Runs NumPy's own tests of ufuncs, reductions, fft and linalg, under `samebits run`."""

import sys

import pytest
import samebits.numpy

MODULES = [
    *(
        f"numpy._core.tests.test_{name}"
        for name in ("ufunc", "umath", "umath_accuracy", "umath_complex")
    ),
    *(f"numpy._core.tests.test_{name}" for name in ("half", "multiarray", "numeric", "scalarmath")),
    *(f"numpy.lib.tests.test_{name}" for name in ("function_base", "nanfunctions")),
    *("numpy.fft", "numpy.linalg", "numpy.ma", "numpy.matrixlib"),
]
EXCEPTIONS = {
    "test_addition_reduce_negative_zero": "a sum that is exactly zero is +0",
    "test_blas64_geqrf_lwork_smoketest": "our LAPACK takes sizes of 32 bits",
    "test_float16_random": "unwrap has a running sum of its own, and is compared with cumsum",
    "test_float_matches_reference_hypo": "the same",
    "test_output_ellipsis_errors": "add.reduce takes out=... by position too",
    "test_ufunc_docstring": "it compares the __dict__ of add, which holds our two methods",
}


class Exceptions:
    def pytest_collection_modifyitems(self, items):
        for item in items:
            if reason := EXCEPTIONS.get(item.originalname):
                item.add_marker(pytest.mark.xfail(reason=reason))


assert samebits.numpy.is_enabled() and not samebits.numpy.report().out_of_reach
options = ["-q", "--tb=short", "--disable-warnings", "-m", "not slow", "-p", "no:cacheprovider"]
sys.exit(pytest.main([*options, *sys.argv[1:], "--pyargs", *MODULES], plugins=[Exceptions()]))
