"""The f32 sum of a plain array beside numpy.sum."""

import ctypes
import functools

import numpy as np
from benchlib import VERDICT_COLUMNS, at_most, load_library, print_table, time_interleaved


def main() -> None:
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


if __name__ == "__main__":
    main()
