"""samebits.fft beside pocketfft, as NumPy and SciPy each build it, on one core.

Arguments choose tables: alone, batches, columns, first.
"""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import samebits
import scipy.fft
from benchlib import at_most, print_table, time_interleaved
from samebits import _fourier

LENGTHS = 16, 64, 113, 400, 729, 1000, 1009, 1024, 3003, 4096, 19683, 65536, 65537, 1 << 20
KINDS = [(name, real) for real in (np.float32, np.float64) for name in ("fft", "rfft", "irfft")]
BATCH_ELEMENTS = 1 << 17
LIMIT = 2


def input_of(name: str, real: Any, n: int, lines: int, axis: int) -> Any:
    length = n // 2 + 1 if name == "irfft" else n
    shape = (lines, length) if axis else (length, lines)
    x = samebits.Stream(1).normal((*shape, 2), dtype=real)
    return x[..., 0].copy() if name == "rfft" else x.view(np.result_type(real, 1j))[..., 0]


def with_new_plan(call: Callable[[], Any]) -> None:
    _fourier._short_plan.cache_clear()
    _fourier._long_plan.cache_clear()
    call()


def row(n: int, lines: int, axis: int, first: bool) -> list[str]:
    cells, worst = [str(n), str(lines)], 0.0
    for name, real in KINDS:
        x = input_of(name, real, n, lines, axis)
        ours, *peers = (
            partial(getattr(module, name), x, n, axis)
            for module in (samebits.fft, np.fft, scipy.fft)
        )
        # NumPy makes its plan anew in every call, and SciPy keeps it.
        cases = [partial(with_new_plan, ours), peers[0]] if first else [ours, *peers]
        our_ns, *their_ns = time_interleaved(cases, 0.05)
        ratios = [our_ns / ns for ns in their_ns]
        worst = max(worst, *ratios)
        cells.append(f"{our_ns / 1000:.1f} ({', '.join(f'{r:.2f}' for r in ratios)})")
    return [*cells, *at_most(worst, LIMIT)[1:]]


def main() -> None:
    samebits.set_threads(1)
    batches = [(n, max(8, BATCH_ELEMENTS // n)) for n in LENGTHS[:-1]]
    tables = {
        "alone": ("One transform", [(n, 1) for n in LENGTHS], 1),
        "batches": ("The rows of a matrix", batches, 1),
        "columns": ("The columns of a matrix", batches, 0),
        "first": ("A first call, with its plan", [(n, 1) for n in LENGTHS], 1),
    }
    print(f"Microseconds on {samebits.target()}, and our time over NumPy's and SciPy's.\n")
    columns = ["n", "lines", *(f"{name} f{np.finfo(real).bits}" for name, real in KINDS)]
    columns += "target", "met"
    for table in sys.argv[1:] or tables:
        title, cases, axis = tables[table]
        print_table(title, columns, [row(n, lines, axis, table == "first") for n, lines in cases])


if __name__ == "__main__":
    main()
