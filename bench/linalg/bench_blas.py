"""BLAS and LAPACK beside OpenBLAS, through the wheels of NumPy and SciPy.

A drop-in takes over a whole process, so each side is a process of its own, and they take turns.
"""

import os
import sys
from collections.abc import Callable
from functools import partial

from benchlib import (
    VERDICT_COLUMNS,
    at_least,
    at_most,
    load_library,
    print_table,
    start_python,
    time_interleaved,
)

OPERANDS = """
import numpy as np, scipy.linalg as sl, scipy.linalg.blas as blas
normal = np.random.default_rng(1).standard_normal
def matrix(m, n=None, kind="d"):
    x = normal((m, n or m))
    return np.asfortranarray(x + 1j * normal(x.shape) if kind in "FD" else x, kind)
def triangle(n, kind="d"):
    return np.asfortranarray(np.tril(matrix(n, n, kind)) / n + np.eye(n))
"""

# Name, operands, the call, how many make a turn, and the target.
Case = tuple[str, str, str, int, float | None]
SQUARES = "a, b, c = (matrix(1000, kind='{}') for _ in range(3))"
PRODUCT = "np.matmul(a, b, out=c)"
TRIANGLE = "a, b = triangle(1000, '{0}'), matrix(1000, kind='{0}')"
VECTOR = "a = matrix({0}, kind='{1}'); x = a[:, 0].copy()"
LEVEL_3: list[Case] = [
    ("sgemm, 1,000 cubed", SQUARES.format("f"), PRODUCT, 1, 1.1),
    ("dgemm, 1,000 cubed", SQUARES.format("d"), PRODUCT, 1, 1.1),
    ("zgemm, 1,000 cubed", SQUARES.format("D"), PRODUCT, 1, 1.2),
    ("dsyrk, 1,000", SQUARES.format("d"), "np.matmul(a.T, a, out=c)", 1, 1.2),
    ("dtrsm, 1,000, left", TRIANGLE.format("d"), "blas.dtrsm(1, a, b, lower=1)", 1, 1.2),
    ("dtrsm, 1,000, right", TRIANGLE.format("d"), "blas.dtrsm(1, a, b, 1, lower=1)", 1, 1.2),
]
OTHERS: list[Case] = [
    ("dgemv, 1,000, by columns", VECTOR.format(1000, "d"), "a @ x", 10, 1.6),
    ("dgemv, 1,000, by rows", VECTOR.format(1000, "d"), "x @ a", 10, 1.6),
    ("sgemv, 1,000, by columns", VECTOR.format(1000, "f"), "a @ x", 10, 1.6),
    ("sgemv, 1,000, by rows", VECTOR.format(1000, "f"), "x @ a", 10, 1.6),
    ("dgemv, 200, by columns", VECTOR.format(200, "d"), "a @ x", 300, 1.6),
    ("dgemv, 200, by rows", VECTOR.format(200, "d"), "x @ a", 300, 1.6),
    ("dgemv, 4,000 x 20, by columns", "a, x = matrix(20, 4000), normal(4000)", "a @ x", 100, 1.6),
    ("dgemv, 4,000 x 20, by rows", "a, x = matrix(20, 4000), normal(20)", "x @ a", 100, 1.6),
    ("ddot of 65,536", "x, y = matrix(65536, 2).T", "x @ y", 100, 4),
    ("sdot of 65,536", "x, y = matrix(65536, 2, 'f').T", "x @ y", 100, 4),
    ("a 4 x 4 product", "a = matrix(4)", "a @ a", 2000, 1.5),
    ("solve, 1,000", "a, b = matrix(1000), normal(1000)", "np.linalg.solve(a, b)", 1, 1.5),
    ("QR, 500", "a = matrix(500)", "np.linalg.qr(a)", 1, 1.5),
    ("SVD, 500", "a = matrix(500)", "np.linalg.svd(a)", 1, 1.5),
    ("eigh, 500", "a = matrix(500)", "np.linalg.eigh(a)", 1, 1.5),
    ("Cholesky, 1,000", "a = triangle(1000)", "np.linalg.cholesky(a)", 1, None),
    ("eig, 300", "a = matrix(300)", "np.linalg.eig(a)", 1, None),
    ("solve, 10", "a, b = matrix(10), normal(10)", "np.linalg.solve(a, b)", 300, None),
    ("dsymm, 1,000", SQUARES.format("d"), "blas.dsymm(1, a, b)", 1, None),
    ("dsyr2k, 1,000", SQUARES.format("d"), "blas.dsyr2k(1, a, b)", 1, None),
    ("dtrmm, 1,000", TRIANGLE.format("d"), "blas.dtrmm(1, a, b, lower=1)", 1, None),
    ("dsymv, 500", VECTOR.format(500, "d"), "blas.dsymv(1, a, x)", 50, None),
    ("dger, 500", VECTOR.format(500, "d"), "blas.dger(1, x, x, a=a, overwrite_a=1)", 50, None),
    ("zherk, 1,000", SQUARES.format("D"), "blas.zherk(1, a)", 1, None),
    ("ztrsm, 1,000", TRIANGLE.format("D"), "blas.ztrsm(1, a, b, lower=1)", 1, None),
    ("zgemv, 500, by columns", VECTOR.format(500, "D"), "a @ x", 10, None),
    ("zgemv, 500, by rows", VECTOR.format(500, "D"), "x @ a", 10, None),
    ("zdotc of 65,536", "x, y = matrix(65536, 2, 'D').T", "np.vdot(x, y)", 20, None),
    ("complex eigh, 500", "a = matrix(500, kind='D')", "np.linalg.eigh(a)", 1, None),
]


def start(on_samebits: bool, threads: int = 1) -> Callable[[str], None]:
    command = os.environ["SAMEBITS_COMMAND"] if on_samebits else None
    run = start_python(os.environ["SAMEBITS_WHEELS_PYTHON"], command, threads)
    run(f"exec({OPERANDS!r})")
    return run


def race(sides: list[Callable[[str], None]], case: Case) -> list[float]:
    """The time of one call on each side, in microseconds."""
    _, operands, call, repeats, _ = case
    for side in sides:
        side(operands)
    turns = [partial(side, f"for _ in range({repeats}): {call}") for side in sides]
    return [ns / repeats / 1e3 for ns in time_interleaved(turns, 2)]


def main(wanted: str = "") -> None:
    ours, theirs, doubled = start(True), start(False), start(True, 2)
    rows = []
    for case in (case for case in LEVEL_3 + OTHERS if wanted in case[0]):
        our_time, their_time = race([ours, theirs], case)
        ratio = our_time / their_time
        verdict = at_most(ratio, case[4]) if case[4] else [f"{ratio:.2f}", "", ""]
        rows.append([case[0], f"{our_time:,.1f}", f"{their_time:,.1f}", *verdict])
    title = f"Microseconds on one thread, {load_library().sb_target().decode()}"
    print_table(title, ("Work", "samebits", "OpenBLAS", *VERDICT_COLUMNS), rows)
    rows = []
    for case in (case for case in LEVEL_3 if wanted in case[0]):
        one, two = race([ours, doubled], case)
        rows.append([case[0], f"{one:,.0f}", f"{two:,.0f}", *at_least(one / two, 1.7)])
    print_table("Threads", ("Work", "one", "two", *VERDICT_COLUMNS), rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
