"""Sums and cumulative sums beside NumPy's."""

import ctypes
import functools

import numpy as np
import samebits
from benchlib import VERDICT_COLUMNS, at_most, load_library, print_table, time_interleaved


def plain_sums() -> None:
    library = load_library()
    library.sb_sum_f32.argtypes = [ctypes.c_size_t, ctypes.c_void_p]
    library.sb_sum_f32.restype = ctypes.c_float
    rows = []
    for n in (1024, 65536, 1 << 24):
        x = np.random.default_rng(0).standard_normal(n, dtype=np.float32)
        call = functools.partial(library.sb_sum_f32, n, x.ctypes.data)
        ours, theirs = time_interleaved([call, x.sum])
        rows.append([str(n), f"{ours / n:.3f}", f"{theirs / n:.3f}", *at_most(ours / theirs, 1)])
    title = f"f32 sum on {library.sb_target().decode()} and NumPy {np.__version__}, ns an element"
    print_table(title, ["n", "ours", "NumPy", *VERDICT_COLUMNS], rows)


def along_an_axis() -> None:
    samebits.set_threads(1)
    short = [((16384, 4), 1), ((4, 16384), 0), ((64, 4, 256), 1), ((4096, 4, 4), 1)]
    short += [((1 << 20, 4), 1), ((4, 1 << 20), 0)]
    long = [((1024,), 0), ((65536,), 0), ((1 << 22,), 0), ((256, 256), 1), ((256, 256), 0)]
    long += [((16384, 4), 1), ((16384, 4), 0)]
    rows = []
    for name, shapes in ("sum", short), ("cumsum", long):
        for dtype in "float32", "float64":
            for shape, axis in shapes:
                x = np.random.default_rng(0).standard_normal(shape).astype(dtype)
                calls = [functools.partial(getattr(m, name), x, axis) for m in (samebits, np)]
                ours, theirs = (ns / x.size for ns in time_interleaved(calls, 0.05))
                work = [f"{name}, {dtype}", " x ".join(map(str, shape)), str(axis)]
                verdict = at_most(ours / theirs, 1)
                if (name, dtype) == ("sum", "float64"):  # no wider type holds these exactly
                    verdict[1:] = "-", "-"
                rows.append([*work, f"{ours:.3f}", f"{theirs:.3f}", *verdict])
    title = f"Along an axis on {samebits.target()} and NumPy {np.__version__}, ns an element"
    print_table(title, ["work", "shape", "axis", "ours", "NumPy", *VERDICT_COLUMNS], rows)


if __name__ == "__main__":
    plain_sums()
    along_an_axis()
