"""What the Python benchmarks share. The timer and the tables behave like those of bench.h."""

import ctypes
import math
import os
import time
from collections.abc import Callable, Sequence

SLICE_NS = 200_000
MIN_ROUNDS = 5
VERDICT_COLUMNS = ("ratio", "target", "met")


def load_library() -> ctypes.CDLL:
    """The build that `./dev bench` names in SAMEBITS_LIBRARY."""
    library = ctypes.CDLL(os.environ["SAMEBITS_LIBRARY"])
    library.sb_target.restype = ctypes.c_char_p
    return library


def time_interleaved(cases: Sequence[Callable[[], object]], seconds: float = 0.5) -> list[float]:
    """Runs the cases in turn, and returns the best time of one call of each, in ns."""
    best = [math.inf] * len(cases)
    end = time.perf_counter() + seconds
    rounds = 0
    while rounds < MIN_ROUNDS or time.perf_counter() < end:
        for index, case in enumerate(cases):
            calls = 1 + int(SLICE_NS / best[index])
            if calls > 1:
                case()  # takes the caches back from the previous case
            start = time.perf_counter_ns()
            for _ in range(calls):
                case()
            best[index] = min(best[index], (time.perf_counter_ns() - start) / calls)
        rounds += 1
    return best


def at_most(ratio: float, limit: float) -> list[str]:
    """The cells of VERDICT_COLUMNS."""
    return [f"{ratio:.2f}", f"<= {limit:g}", "yes" if ratio <= limit else "NO"]


def at_least(ratio: float, limit: float) -> list[str]:
    """The cells of VERDICT_COLUMNS."""
    return [f"{ratio:.2f}", f">= {limit:g}", "yes" if ratio >= limit else "NO"]


def print_table(title: str, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Prints a Markdown table."""
    widths = [max(map(len, column)) for column in zip(columns, *rows, strict=True)]

    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(map(str.ljust, cells, widths)) + " |"

    rule = "|" + "|".join("-" * (width + 2) for width in widths) + "|"
    print(f"### {title}\n", line(columns), rule, *map(line, rows), "", sep="\n", flush=True)
