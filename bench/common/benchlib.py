"""What the Python benchmarks share: the timer of bench.h, and tables like its own."""

import ctypes
import os
import subprocess
from collections.abc import Callable, Sequence
from ctypes import c_bool, c_double, c_size_t, c_void_p

# A slice pays once for the way from C into Python and back, which takes about a microsecond.
SLICE_SECONDS = 500e-6
VERDICT_COLUMNS = ("ratio", "target", "met")


def load_library() -> ctypes.CDLL:
    """The build that `./dev bench` names in SAMEBITS_LIBRARY."""
    library = ctypes.CDLL(os.environ["SAMEBITS_LIBRARY"])
    library.sb_target.restype = ctypes.c_char_p
    return library


def time_interleaved(
    cases: Sequence[Callable[[], object]],
    seconds: float = 0.5,
    prepare: Callable[[int], object] = lambda _index: None,
) -> list[float]:
    """Runs the cases in turn, and returns the best time of one call of each, in ns.

    `prepare` gets the index of the case before each of its turns, and is not timed.
    """
    errors: list[BaseException] = []

    def run(_context: None, index: int, calls: int) -> bool:
        if errors:
            return False
        try:
            if calls == 0:
                prepare(index)
            case = cases[index]
            for _ in range(calls):
                case()
        except BaseException as error:  # ctypes would print it and carry on
            errors.append(error)
        return not errors

    race_calls = ctypes.CFUNCTYPE(c_bool, c_void_p, c_size_t, c_size_t)
    race = ctypes.PyDLL(os.environ["SAMEBITS_TIMER"]).bench_race
    race.argtypes = race_calls, c_void_p, c_size_t, c_double, c_double, c_void_p
    race.restype = None
    ns = (c_double * len(cases))()
    race(race_calls(run), None, len(cases), SLICE_SECONDS, seconds, ns)
    if errors:
        raise errors[0]
    return list(ns)


def start_python(
    python: str, samebits: str | None = None, threads: int = 1, way: Sequence[str] = ("run",)
) -> Callable[[str], None]:
    """Starts a Python, under `samebits run` or another way if that command is given. Returns a
    function that has it run a line."""
    serve = "import sys\nfor line in sys.stdin:\n    exec(line)\n    print(flush=True)"
    names = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "SAMEBITS_THREADS"
    worker = subprocess.Popen(
        [*([samebits, *way, "--"] if samebits else []), python, "-Wignore", "-c", serve],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | dict.fromkeys(names, str(threads)),
        text=True,
    )

    def run(line: str) -> None:
        assert worker.stdin and worker.stdout
        print(line, file=worker.stdin, flush=True)
        if not worker.stdout.readline():
            raise RuntimeError(f"this failed: {line}")

    return run


def at_most(ratio: float, limit: float) -> list[str]:
    """The cells of VERDICT_COLUMNS."""
    return [f"{ratio:.2f}", f"<= {limit:.3g}", "yes" if ratio <= limit else "NO"]


def at_least(speed_up: float, limit: float) -> list[str]:
    """The same for a speed-up, which is inverted: every ratio is our time over the peer's."""
    return at_most(1 / speed_up, 1 / limit)


def print_table(title: str, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Prints a Markdown table."""
    widths = [max(map(len, column)) for column in zip(columns, *rows, strict=True)]

    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(map(str.ljust, cells, widths)) + " |"

    rule = "|" + "|".join("-" * (width + 2) for width in widths) + "|"
    print(f"### {title}\n", line(columns), rule, *map(line, rows), "", sep="\n", flush=True)
