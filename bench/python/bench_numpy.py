"""NumPy with samebits.numpy on, beside the same NumPy without, on one thread."""

import os
import subprocess
import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
import samebits
import samebits.numpy
from benchlib import VERDICT_COLUMNS, at_most, print_table, start_python, time_interleaved

SCIENCE = Path(__file__).resolve().parents[2] / "tests/dropin/programs/science.py"
RANDOM = np.random.default_rng(1)
RANGES = {"log log2 log10 log1p power": (0.1, 10), "arcsin arccos arctanh": (-1, 1)}
RANGES |= {"arccosh": (1, 10), "exp exp2 expm1 cbrt sin cos tan arctan sinh cosh tanh": (-10, 10)}
RANGES |= {"arcsinh arctan2 hypot logaddexp": (-10, 10)}


def ratio(call: Callable[[], Any], seconds: float = 0.15) -> float:
    def prepare(index: int) -> None:
        samebits.numpy.disable()
        if index == 0:
            samebits.numpy.enable()

    ours, theirs = time_interleaved([call, call], seconds, prepare)
    return ours / theirs


def print_ufuncs() -> None:
    rows = []
    for names, (low, high) in RANGES.items():
        for ufunc in map(partial(getattr, np), names.split()):
            x = RANDOM.uniform(low, high, (ufunc.nin, 65536))
            cases = [x, x.astype("f4"), x[:, :16], x[:, :16].astype("f4")]
            rows.append((ufunc.__name__, [ratio(partial(ufunc, *case)) for case in cases]))
    columns = list(zip(*(ratios for _, ratios in rows), strict=True))
    print_table(
        "Ufuncs: time over NumPy's",
        ["ufunc", "f64, 65,536", "f32, 65,536", "f64, 16", "f32, 16"],
        [[name, *(f"{r:.2f}" for r in ratios)] for name, ratios in sorted(rows)],
    )
    verdicts = [
        ["f64, geometric mean", *at_most(geometric_mean(columns[0]), 1.0)],
        ["f32, geometric mean", *at_most(geometric_mean(columns[1]), 1.3)],
        ["16 elements, the worst", *at_most(max(columns[2] + columns[3]), 1.5)],
    ]
    print_table("Their targets", ["work", *VERDICT_COLUMNS], verdicts)


# The call, the shape of x, and the target.
CALLS: list[tuple[str, tuple[int, ...], float | None]] = [
    *((f"x.{name}()", (65536,), 1.5) for name in ("sum", "mean", "var", "cumsum")),
    *((f"x.sum({axis})", (1024, 1024), 1.5) for axis in (0, 1)),
    ("x.sum(1)", (16384, 4), 3),
    ("x.sum(0)", (4, 16384), 3),
    ("x.mean((0, 2))", (64, 8, 1024), 1.5),
    ("np.nansum(x)", (65536,), 1.5),
    ("np.nanstd(x, 0)", (1024, 64), 1.5),
    *((call, (16,), 1.5) for call in ("x.sum()", "np.sum(x)", "x.mean()", "x.std()", "x.cumsum()")),
    *((call, (16,), 1.5) for call in ("np.nanmean(x)", "x.max()", "x.clip(0, 1)", "x @ x")),
    *((call, (4, 4), 1.5) for call in ("x.sum(0)", "x.sum((0,))", "x @ x", "np.maximum(x, 0)")),
    *((call, (65536,), None) for call in ("np.maximum(x, 0)", "np.fmax(x, 0)", "x.max()")),
    *((call, (65536,), None) for call in ("x.clip(0, 1)", "z * z", "abs(z)", "np.exp(z)")),
    ("np.convolve(x, x[:40])", (65536,), None),
    ("x.argsort()", (65536,), None),
    ("x @ x", (4096, 3, 3), None),
]


def print_calls() -> None:
    rows = []
    for call, shape, target in CALLS:
        found = []
        for code in "df":
            x = RANDOM.standard_normal(shape).astype(code)
            found.append(ratio(eval(f"lambda: {call}", {"np": np, "x": x, "z": x + 1j * x[::-1]})))
        verdict = at_most(max(found), target)[1:] if target else ["", ""]
        rows.append(
            [f"`{call}`", " x ".join(map(str, shape)), *(f"{r:.2f}" for r in found), *verdict]
        )
    print_table(
        "Other calls: time over NumPy's", ["call", "x", "f64", "f32", "target", "met"], rows
    )


def print_scripts() -> None:
    """Each task is timed inside a process, without the imports. The last row has those too."""
    python = os.environ["SAMEBITS_WHEELS_PYTHON"]
    sides = [start_python(python, str(Path(python).with_name("samebits"))), start_python(python)]
    for side in sides:
        side(f"import runpy; globals().update(runpy.run_path({str(SCIENCE)!r}))")
    whole = [python, "-Wignore", str(SCIENCE)]
    tasks = [line.split()[0] for line in subprocess.check_output(whole, text=True).splitlines()]
    races: dict[str, list[Callable[[], object]]] = {
        task: [partial(side, f"{task}()") for side in sides] for task in tasks
    }
    one = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    commands = [str(Path(python).with_name("samebits")), "run", "--", *whole], whole
    races["all, as a script"] = [partial(subprocess.check_output, c, env=one) for c in commands]
    rows = []
    for name, runs in races.items():
        ours, theirs = time_interleaved(runs, 2)
        rows.append(
            [name, f"{ours / 1e6:.1f}", f"{theirs / 1e6:.1f}", *at_most(ours / theirs, 1.3)]
        )
    print_table("Everyday work: ms", ["task", "samebits run", "plain", *VERDICT_COLUMNS], rows)


def main(*wanted: str) -> None:
    warnings.simplefilter("ignore", samebits.numpy.NotReproducibleWarning)
    samebits.set_threads(1)
    print(f"{samebits.target()}, NumPy {np.__version__}\n")
    for name, table in ("ufuncs", print_ufuncs), ("calls", print_calls), ("scripts", print_scripts):
        if name in wanted or not wanted:
            table()


if __name__ == "__main__":
    main(*sys.argv[1:])
