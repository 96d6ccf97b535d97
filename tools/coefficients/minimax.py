"""Best polynomial and rational approximations, by Remez's exchange. Sollya has no rational ones."""

from collections.abc import Callable
from dataclasses import dataclass

from mpmath import mp, mpf

mp.prec = 200

Function = Callable[[mpf], mpf]
Point = tuple[mpf, mpf, mpf]  # x, f(x), and the unit of error there
GRID_POINTS = 600


@dataclass
class Fit:
    """numerator(x) / denominator(x), lowest power first, and its largest relative error."""

    numerator: list[mpf]
    denominator: list[mpf]
    error: mpf


def _value(coefficients: list[mpf], x: mpf) -> mpf:
    return mp.polyval(coefficients[::-1], x)


def _levelled(points: list[Point], m: int, n: int) -> tuple[list[mpf], list[mpf]]:
    """The ratio of degrees m and n whose error alternates, at one size, on the points."""
    q = [mpf(1)]
    for _ in range(8 if n else 1):  # the error term is linear once it takes q from the last pass
        rows = [
            [x**j for j in range(m + 1)]
            + [-y * x**j for j in range(1, n + 1)]
            + [(-1) ** i * unit * _value(q, x)]
            for i, (x, y, unit) in enumerate(points)
        ]
        solution = list(mp.lu_solve(mp.matrix(rows), mp.matrix([y for _, y, _ in points])))
        p, q = solution[: m + 1], [mpf(1), *solution[m + 1 : -1]]
    return p, q


def _peaks(errors: list[mpf]) -> list[int]:
    """The index of the largest error in each run of one sign."""
    peaks = [0]
    for i, error in enumerate(errors):
        if (error > 0) != (errors[peaks[-1]] > 0):
            peaks.append(i)
        elif abs(error) > abs(errors[peaks[-1]]):
            peaks[-1] = i
    return peaks


def minimax(
    f: Function, low: float, high: float, m: int, n: int, unit: Function | None = None
) -> Fit:
    """The best fit to f on [low, high], of degree m over degree n, rounded to doubles.

    The error is relative to f, or to `unit` if that is given.
    The denominator's leading coefficient is 1. f is not called at the very ends.
    """
    angles = [mp.pi * (i + 0.5) / GRID_POINTS for i in range(GRID_POINTS)]
    xs = [low + (mpf(high) - low) * (1 - mp.cos(angle)) / 2 for angle in angles]
    grid = [(x, f(x), (unit or f)(x)) for x in xs]

    def errors_of(p: list[mpf], q: list[mpf]) -> list[mpf]:
        return [(_value(p, x) / _value(q, x) - y) / size for x, y, size in grid]

    count = m + n + 2
    chosen = [(GRID_POINTS - 1) * i // (count - 1) for i in range(count)]
    for _ in range(30):
        p, q = _levelled([grid[i] for i in chosen], m, n)
        peaks = _peaks(errors_of(p, q))
        if len(peaks) != count:
            raise ArithmeticError(f"the error has {len(peaks)} peaks, not {count}")
        if peaks == chosen:
            break
        chosen = peaks

    p, q = ([mpf(float(c / q[-1])) for c in part] for part in (p, q))
    return Fit(p, q, max(abs(error) for error in errors_of(p, q)))
