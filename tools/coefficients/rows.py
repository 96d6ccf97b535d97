"""The constant arrays of kernels/f32/exp_negative.h: checks them, or writes with --write."""

import sys
from collections.abc import Iterator

from f32 import Array, agrees
from minimax import minimax
from mpmath import mp, mpf


def nearest_float(value: mpf) -> mpf:
    with mp.workprec(24):
        return +value


def arrays() -> Iterator[Array]:
    step = mp.ln2 / 8
    yield "TERM_STEP", [float(1 / step), float(step), float(step - nearest_float(step))]
    powers = [mp.exp(j * step) for j in range(8)]
    yield "TERM_POWERS", [float(power) for power in powers]
    yield "TERM_CORRECTIONS", [float(mp.log(power / nearest_float(power))) for power in powers]
    best = minimax(lambda r: (mp.expm1(r) - r) / r**2, -0.0434, 0.0434, 3, 0)
    yield "TERM_POLYNOMIAL", [float(c) for c in best.numerator]


def main() -> int:
    wrong = [name for name, values in arrays() if not agrees(name, values, "--write" in sys.argv)]
    for name in wrong:
        print(f"{name} is missing from the kernels, or differs", file=sys.stderr)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
