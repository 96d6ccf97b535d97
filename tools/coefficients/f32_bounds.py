"""Holds each error constant of kernels/f32 against the errors that it must cover.

Sollya bounds each fit's error rigorously, from the coefficients as they stand in the kernel. The
budgets add those up as the kernels' comments do. Enumeration proves the functions of one argument
in any case; for pow, atan2 and logaddexp this is the proof.
"""

import math
import re
import subprocess
import sys
from collections.abc import Iterator
from itertools import pairwise

from f32 import FITS, KERNELS
from mpmath import mp, mpf

SOURCE = "".join(path.read_text() for path in sorted(KERNELS.glob("f32/*.h")))

# What each array approximates, and in which terms: x P(x^2), x P(x) or P(x).
ODD, TIMES_X, PLAIN = "odd", "times x", "plain"
LOG2_OF_RATIO = "2 * atanh(x) / log(2)"
APPROXIMATES = {
    "EXP2": (PLAIN, "exp(x * log(2))"),
    "EXP2M1": (TIMES_X, "expm1(x * log(2))"),
    "EXP2_RATIO": (ODD, "tanh(x * log(2) / 2)"),
    "LOG2": (ODD, LOG2_OF_RATIO),
    "POW_LOG2": (ODD, LOG2_OF_RATIO),
    "SOFTPLUS": (ODD, "2 * atanh(x)"),
    "SINPI": (ODD, "sin(pi * x)"),
    "ATAN": (ODD, "atan(x)"),
    "ASIN": (ODD, "asin(x)"),
    "TANH": (ODD, "tanh(x)"),
    "ERF": (ODD, "erf(x)"),
    "MILLS": (PLAIN, "erfc(x / sqrt(2)) * exp(x^2 / 2) / 2"),
}

PIECES = 64
ROUNDING = 2.0**-53
ROUNDINGS = 32 * ROUNDING  # more than any kernel has after its argument is reduced
LN2 = math.log(2)
LEAST_R = 2.0**-31  # of sin and cos


def budgets(fit: dict[str, float]) -> dict[str, float]:
    scale = 256 * ROUNDING * LN2  # of 2^(x * scale), for an exponent below 256
    exp2 = fit["EXP2"] + scale
    tanh_r = math.tanh(LN2 / 4)  # 2^r = (1 + T) / (1 - T), and this is the largest T
    ratio = fit["EXP2_RATIO"] * 2 * tanh_r / (1 - tanh_r**2) + scale
    return {
        "EXP2_ERROR": exp2,
        # 2^k (2^r - 1) is largest beside the result at k = 1 and r = -1/2.
        "EXP2M1_ERROR": math.sqrt(2) * fit["EXP2M1"] + scale,
        "EXP2_RATIO_ERROR": ratio,
        "LOG2_ERROR": fit["LOG2"] + 2.0**-42,  # acosh's argument
        "CBRT_ERROR": (fit["LOG2"] / 2 + 256 * ROUNDING) * LN2 / 3 + exp2,
        "POW_ERROR": 150 * LN2 * (fit["POW_LOG2"] + 8 * ROUNDING) + fit["EXP2"],
        "SOFTPLUS_ERROR": fit["SOFTPLUS"] + ratio + 120 * ROUNDING,  # a - b is at most 120
        "TRIGONOMETRIC_ERROR": 2 * (2.0**-72 / LEAST_R + fit["SINPI"]),
        "ATAN_ERROR": fit["ATAN"],
        "ASIN_ERROR": 2 * fit["ASIN"],
        "TANH_ERROR": fit["TANH"],
        "ERF_ERROR": fit["ERF"],
        # t^2 is rounded, and so is erfc's argument.
        "NORMAL_CDF_ERROR": fit["MILLS"] + ratio + scale + 2.0**-44,
    }


def polynomial(array: str, variable: str) -> str:
    found = re.search(rf"double {array}\[\] = \{{([^}}]*)\}}", SOURCE)
    terms = found[1].split(",") if found else []
    return " + ".join(f"({c.strip()}) * ({variable})^{i}" for i, c in enumerate(terms))


def fit_error(name: str) -> float:
    """An upper bound of the relative error, over the whole interval of the fit."""
    form, function = APPROXIMATES[name]
    _, low, high, _, _ = FITS[name]
    variable = "x^2" if form == ODD else "x"
    top = polynomial(name, variable) or polynomial(f"{name}_TOP", variable)
    bottom = polynomial(f"{name}_BOTTOM", variable) or "1"
    ends = (0.0, math.nextafter(math.sqrt(high), math.inf)) if form == ODD else (low, high)
    # Sollya is slow to find by itself that a wide interval needs cutting up.
    cuts = [ends[0] + (ends[1] - ends[0]) * i / PIECES for i in range(PIECES)] + [ends[1]]
    bounds = ", ".join(
        f"sup(supnorm(p, f, [{float(a).hex()}; {float(b).hex()}], relative, 2^-10))"
        for a, b in pairwise(cuts)
    )
    script = f"""prec = 300!; verbosity = 0!;
        p = horner(({top}) * {"1" if form == PLAIN else "x"});
        f = ({function}) * horner({bottom});
        print(max({bounds})); quit;"""
    done = subprocess.run(["sollya"], input=script, capture_output=True, text=True, check=True)
    return float(done.stdout)


def stated_error(name: str) -> float:
    """The figure in the comment above the array."""
    found = re.search(rf"within 2\^(\S+)\. \*/\nstatic const double {name}(_TOP)?\[", SOURCE)
    return 2.0 ** float(found[1]) if found else math.nan


def least_reduced_argument() -> float:
    """The least |x / pi - k| over all floats x, and all k > 0 that are multiples of 1/2.

    Of the multiples m a with m < 2^24, the nearest to an integer has for m the last denominator
    below 2^24 in the continued fraction of a.
    """
    least = mpf(1)
    with mp.workprec(600):
        for last_place in range(-23, 105):  # smaller floats are below 1, and so below pi / 2
            a = rest = mp.ldexp(2 / mp.pi, last_place)
            before, m = 0, 1
            while (rest := 1 / mp.frac(rest)) and (after := int(rest) * m + before) < 2**24:
                before, m = m, after
            least = min(least, abs(m * a - mp.nint(m * a)) / 2)
    return float(least)


def comparisons() -> Iterator[tuple[str, float, float]]:
    """A name, a figure, and another that may not be less."""
    fits = {name: fit_error(name) for name in APPROXIMATES}
    for name, error in fits.items():
        yield f"the comment on {name}", error, stated_error(name)
    budget = budgets(fits)
    constants = dict(re.findall(r"static const double (\w+_ERROR) = (\S+);", SOURCE))
    for name in sorted(budget.keys() | constants.keys()):
        constant = float.fromhex(constants.get(name, "nan"))
        yield name, budget.get(name, math.nan) + ROUNDINGS, constant
    yield "the least reduced argument of sin and cos", LEAST_R, least_reduced_argument()


def main() -> int:
    failures = 0
    for name, low, high in comparisons():
        holds = low <= high  # false for NaN, which stands for what is missing
        failures += not holds
        verdict = "ok  " if holds else "FAIL"
        print(f"{verdict} {name}: 2^{math.log2(low):.2f} <= 2^{math.log2(high):.2f}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
