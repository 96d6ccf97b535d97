"""Unmodified scripts under the `samebits run` that pip installs."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).resolve().parents[2] / "tests/dropin/programs"
COMMAND = Path(sys.prefix) / "bin/samebits"

PRODUCTS = """
import numpy as np
for code in "fdFD":
    re, im = np.random.default_rng(1).random((2, 2, 150, 150)) - 0.5
    a, b = (re + 1j * im if code in "FD" else re).astype(code)
    whole = a @ b
    for turn in np.array, np.asfortranarray, lambda v: np.repeat(v[::-1], 2, 1)[::-1, ::2]:
        x, y = turn(a), turn(b)
        others = lambda p, q: np.inner(p, q.T), lambda p, q: np.tensordot(p, q, 1)
        for product in np.matmul, np.dot, *others:
            for rows in ..., slice(1), 3:
                assert np.array_equal(product(x[rows], y), whole[rows])
                assert np.array_equal(product(x[rows], y[:, 5]), whole[rows][..., 5])
        assert np.array_equal(np.vecdot(x.conj(), y[:, 5]), whole[:, 5])
        assert np.array_equal(np.dot(x, x.T)[0], x @ x[0])
"""

WORKERS = """
import concurrent.futures, multiprocessing, joblib

def total(_):
    import numpy
    return float(numpy.sum([1e30, 1, -1e30]))

if __name__ == "__main__":
    with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        print(*pool.map(total, [0]), *joblib.Parallel(2)([joblib.delayed(total)(0)]))
"""


def run(*arguments, options=(), **variables):
    command = [COMMAND, "run", *options, "--", sys.executable, "-Werror::UserWarning", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


def test_decompositions_give_one_output():
    script = PROGRAMS / "decompose.py"
    subprocess.run([COMMAND, "check", sys.executable, script], input=b"", check=True)


def test_every_product_agrees_for_a_row_alone_and_in_a_batch():
    run("-c", PRODUCTS)


@pytest.mark.parametrize("first", ["numpy.linalg", "samebits", "samebits.numpy", "scipy.stats"])
def test_it_is_on_whatever_is_imported_first(first):
    script = f"import {first}, numpy; print(numpy.sum([1e30, 1, -1e30]))"
    assert run("-c", script) == ["1.0"]
    assert run("-c", script, options=["--only", "libm"]) == ["0.0"]


def test_workers_are_covered(tmp_path):
    (tmp_path / "workers.py").write_text(WORKERS)
    assert run(tmp_path / "workers.py") == ["1.0", "1.0"]


@pytest.mark.parametrize("first", ["torch", "samebits.torch"])
def test_the_pytorch_backend_is_on_too(first):
    pytest.importorskip("torch")
    script = f"import {first}, sys; print(sys.modules['samebits.torch'].is_enabled())"
    assert run("-c", script) == ["True"]
