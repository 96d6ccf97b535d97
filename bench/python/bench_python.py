"""The Python package beside NumPy, SciPy and its own C calls, on one core."""

import ctypes
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import samebits
import scipy.special
from benchlib import VERDICT_COLUMNS, at_most, load_library, print_table, time_interleaved


def row(
    work: str, ours: Callable[[], Any], peer: str, theirs: Callable[[], Any], limit: float
) -> list[str]:
    our_ns, their_ns = time_interleaved([ours, theirs], 0.2)
    return [work, f"{our_ns:.0f}", f"{their_ns:.0f} {peer}", *at_most(our_ns / their_ns, limit)]


def c_call(name: str, *arrays: Any) -> Callable[[], Any]:
    addresses = [ctypes.c_void_p(array.ctypes.data) for array in arrays]
    return partial(getattr(load_library(), name), ctypes.c_size_t(arrays[0].size), *addresses)


def main() -> None:
    samebits.set_threads(1)
    x = samebits.Stream(1).uniform(1 << 24, -10, 10, dtype=np.float32)
    short, medium, y = x[:16], x[:65536], np.empty(65536, np.float32)
    rows = []
    for name in "exp", "tanh", "sum", "mean":
        ours, theirs = getattr(samebits, name), getattr(np, name)
        rows.append(row(f"{name}, 16", partial(ours, short), "NumPy", partial(theirs, short), 1.5))
    for name, ufunc in ("exp", samebits.exp), ("sigmoid_fast", samebits.fast.sigmoid):
        peer = c_call(f"sb_{name}_f32", medium, y)
        rows.append(row(f"{name}, 65,536", partial(ufunc, medium, y), "our C", peer, 1.1))
    three = x[:3]
    dots = partial(samebits.dot, three, three), partial(np.dot, three, three)
    rows.append(row("dot, 3", dots[0], "NumPy", dots[1], 1.5))
    total = partial(samebits.sum, medium)
    rows.append(row("sum, 65,536", total, "our C", c_call("sb_sum_f32", medium), 1.1))
    sigmoid, expit = partial(samebits.sigmoid, medium), partial(scipy.special.expit, medium)
    rows.append(row("sigmoid, 65,536", sigmoid, "SciPy's expit", expit, 0.2))
    for part in medium, x:
        rows.append(
            row(
                f"sum, {part.size:,}",
                partial(samebits.sum, part),
                "NumPy",
                partial(np.sum, part),
                1,
            )
        )
    title = f"{samebits.target()}, float32, NumPy {np.__version__}: ns per call"
    print_table(title, ["work", "samebits", "peer", *VERDICT_COLUMNS], rows)


if __name__ == "__main__":
    main()
