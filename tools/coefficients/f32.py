"""The arrays of kernels/f32, f32_drafts and f32_fast: checks them, or writes them with --write.

Ratios, weighted fits and doubles are fitted here; the other floats by f32_fast.sollya.
"""

import argparse
import re
import struct
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from minimax import Function, minimax
from mpmath import mp, mpf

HERE = Path(__file__).resolve().parent
KERNELS = HERE.parents[1] / "kernels"
Array = tuple[str, list[float]]


def odd(f: Function) -> Function:
    """g such that f(x) = x g(x^2)."""
    return lambda s: f(mp.sqrt(s)) / mp.sqrt(s)


def log2_of_ratio(s: mpf) -> mpf:
    return 2 * mp.atanh(s) / mp.ln2


def mills(t: mpf) -> mpf:
    return mp.ncdf(-t) * mp.exp(t * t / 2)


SQRT_2PI_F32 = float.fromhex("0x1.40d932p1")
LOG_RANGE = 0.02944  # (3 - 2 sqrt 2)^2, rounded up

# name: function, interval, degree, and the denominator's degree
FITS: dict[str, tuple[Function, float, float, int, int]] = {
    "EXP2": (lambda r: 2**r, -0.5, 0.5, 8, 0),
    "EXP_PAIR": (lambda r: (mp.expm1(r) - r) / r**2, -0.0434, 0.0434, 3, 0),
    "EXP2M1": (lambda r: (2**r - 1) / r, -0.5, 0.5, 7, 0),
    "EXP2_RATIO": (odd(lambda r: mp.tanh(r * mp.ln2 / 2)), 0, 0.25, 1, 2),
    "LOG2": (odd(log2_of_ratio), 0, LOG_RANGE, 4, 0),
    "POW_LOG2": (odd(log2_of_ratio), 0, LOG_RANGE, 6, 0),
    "SOFTPLUS": (odd(lambda s: 2 * mp.atanh(s)), 0, 0.1112, 6, 0),
    "SINPI": (odd(mp.sinpi), 0, 0.2501, 6, 0),
    "ATAN": (odd(mp.atan), 0, 1, 4, 4),
    "ASIN": (odd(mp.asin), 0, 0.25, 8, 0),
    "TANH": (odd(mp.tanh), 0, 9.125**2, 5, 6),
    "ERF": (odd(mp.erf), 0, 3.9375**2, 7, 8),
    "MILLS": (mills, 0, 15, 6, 7),
    "EXP_DRAFT": (lambda r: (mp.expm1(r) - r) / r**2, -0.0436, 0.0436, 2, 0),
    "LOG_DRAFT": (lambda r: (mp.log1p(r) - r) / r**2, -0.0704, 0.0665, 4, 0),
    "ASIN_DRAFT": (lambda z: (odd(mp.asin)(z) - 1 - z / 6) / z**2, 0, 0.25, 5, 0),
    "ERF_DRAFT": (odd(mp.erf), 0, 3.9375**2, 6, 7),
    "ERFC_DRAFT": (lambda t: mp.erfc(t) * mp.exp(t * t), 0, 10.125, 5, 6),
    "CBRT_DRAFT": (lambda h: 1 / mp.cbrt(h), 0.6875, 0.8153, 3, 0),
    "LOG_FAST": (lambda f: (mp.log1p(f) - f) / f**2, -1 / 3, 1 / 3, 6, 0),
    "ERF_FAST": (lambda a: -mp.log(mp.erfc(a)) / a - 1, 0, 4, 7, 0),
    "GELU_FAST_RATIO": (lambda t: (t * SQRT_2PI_F32 + 2 - 1 / mills(t)) / t, 0, 14.5, 3, 4),
}

# Where what counts is not the fit's own relative error: the change in it that is all of the result.
UNITS: dict[str, Function] = {
    "EXP_DRAFT": lambda r: 1 / (r**2 + 1e-5),  # the term is times r^2
    "LOG_FAST": lambda f: 2 ** mp.ceil(mp.log(abs(mp.log1p(f)), 2)) / f**2,  # in ULP
    "ERF_FAST": lambda a: mp.erf(a) / (a * mp.erfc(a)),
    "GELU_FAST_RATIO": lambda t: 1 / (t * mills(t)),
}


def fitted(wanted: Callable[[str], bool]) -> Iterator[Array]:
    for name, fit in FITS.items():
        if not wanted(name):
            continue
        best = minimax(*fit, UNITS.get(name))
        print(f"{name}: relative error 2^{float(mp.log(best.error, 2)):.1f}")
        if len(best.denominator) == 1:
            yield name, [float(c) for c in best.numerator]
        else:
            yield f"{name}_TOP", [float(c) for c in best.numerator]
            yield f"{name}_BOTTOM", [float(c) for c in best.denominator]


def inverse_pi() -> Iterator[Array]:
    """1/pi for each run of 8 float exponents, less the bits whose product with x is even."""
    highs, lows = [], []
    with mp.workprec(400):
        for run in range(32):
            last_place = max(8 * run - 150, 0)
            value = mp.fmod(1 / mp.pi, mpf(2) ** (1 - last_place))
            high = mp.fadd(value, 0, prec=53, rounding="d")
            highs.append(float(high))
            lows.append(float(value - high))
    yield "INVERSE_PI_HIGH", highs
    yield "INVERSE_PI_LOW", lows


def nearest_float(value: mpf) -> mpf:
    with mp.workprec(24):
        return +value


def exp_pair_tables() -> Iterator[Array]:
    step = mp.ln2 / 8
    yield "EXP_PAIR_STEP", [float(1 / step), float(step), float(step - nearest_float(step))]
    powers = [mp.exp(j * step) for j in range(8)]
    yield "EXP_PAIR_POWERS", [float(power) for power in powers]
    yield "EXP_PAIR_CORRECTIONS", [float(mp.log(power / nearest_float(power))) for power in powers]


def pair(value: mpf) -> list[float]:
    return [float(value), float(value - nearest_float(value))]


def exp_draft_tables() -> Iterator[Array]:
    """Floats near 2^(j/8) and 2^(j/8 + 1/2), so nearly sqrt 2 apart that they share a term."""
    step, unit = mp.ln2 / 8, 2**23
    lower, upper, corrections = [], [], []
    for j in range(4):
        middle = int(mp.exp(j * step) * unit)
        near = range(middle - 2048, middle + 2048)
        a = min(near, key=lambda n: abs(n * mp.sqrt(2) - mp.nint(n * mp.sqrt(2))))
        b = int(mp.nint(a * mp.sqrt(2)))
        lower.append(a / unit)
        upper.append(b / unit)
        corrections.append(float((j + 2) * step - mp.log(mpf(a) * b / unit**2) / 2))
    bits = struct.unpack("8I", struct.pack("8f", *lower, *upper))
    lowered = (word - (j << 20) for j, word in enumerate(bits))
    yield "EXP_DRAFT_POWERS", list(struct.unpack("8f", struct.pack("8I", *lowered)))
    yield "EXP_DRAFT_CORRECTIONS", corrections * 2


def draft_tables() -> Iterator[Array]:
    yield from exp_draft_tables()
    yield "LN10_FLOATS", pair(+mp.ln10)
    yield "LOG2_E_FLOATS", pair(1 / mp.ln2)
    yield "LOG10_E_FLOATS", pair(1 / mp.ln10)
    yield "SIXTH_FLOATS", pair(mpf(1) / 6)
    yield "HALF_PI_FLOATS", pair(mp.pi / 2)

    inverses = [n / 32 for n in (42, 40, 36, 34, 32, 28, 26, 23)]
    logs = [-mp.log(v) for v in inverses] + [+mp.ln2]
    highs = [float(mp.nint(log * 2**17) / 2**17) for log in logs]
    lows = [float(log - high) for log, high in zip(logs, highs, strict=True)]
    yield "LOG_DRAFT_INVERSES", inverses
    yield "LOG_DRAFT_HIGH", highs[:-1]
    yield "LOG_DRAFT_LOW", lows[:-1]
    yield "LOG_DRAFT_LN2", [highs[-1], lows[-1]]


def from_sollya() -> Iterator[Array]:
    script = str(HERE / "f32_fast.sollya")
    done = subprocess.run(
        ["sollya", "--nocolor", script], capture_output=True, text=True, check=True
    )
    for name, values in re.findall(r"^(\w+) = (.*)$", done.stdout, re.MULTILINE):
        yield name, [float.fromhex(value) for value in values.split()]


def literal(value: float, c_type: str) -> str:
    if c_type == "float":
        value = float(nearest_float(mpf(value)))
    return re.sub(r"\.?0*p\+?", "p", value.hex()) + ("F" if c_type == "float" else "")


def agrees(name: str, values: list[float], write: bool) -> bool:
    pattern = re.compile(rf"static const (float|double) {name}\[\] = \{{([^}}]*)\}}")
    for path in KERNELS.glob("f32*/*.h"):
        text = path.read_text()
        if found := pattern.search(text):
            literals = [literal(value, found[1]) for value in values]
            if found[2].replace(",", " ").split() == literals:
                return True
            if write:
                path.write_text(text[: found.start(2)] + ", ".join(literals) + text[found.end(2) :])
            return write
    return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true")
    parser.add_argument("fits", nargs="*", help="of the slow fits, only these")
    arguments = parser.parse_args()
    fits = fitted(lambda name: not arguments.fits or name in arguments.fits)
    arrays = [*fits, *inverse_pi(), *exp_pair_tables(), *draft_tables(), *from_sollya()]
    wrong = [name for name, values in arrays if not agrees(name, values, arguments.write)]
    for name in wrong:
        print(f"{name} is missing from the kernels, or differs", file=sys.stderr)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
