"""Print a table of the f64 kernels, and check what the kernels assume of it.

python3 tools/coefficients/f64_tables.py NAME > kernels/f64/NAME.h
"""

import struct
import sys
from collections.abc import Sequence

from erf_rows import erf_row, erfcx_row
from minimax import minimax
from mpmath import mp, mpf

mp.prec = 300
ROWS = 256
LOG_RADIUS = mpf(3) / 1024
LOG_START = 0x3FE6A80000000000  # near sqrt(1/2), and such that 1 is in the middle of a row


def double_of_bits(bits: int) -> mpf:
    return mpf(struct.unpack("<d", struct.pack("<Q", bits))[0])


def to_multiple(value: mpf, exponent: int) -> mpf:
    """The nearest multiple of 2^exponent."""
    return mp.ldexp(mp.nint(mp.ldexp(value, -exponent)), exponent)


def print_constant(name: str, value: mpf) -> None:
    print(f"static const double {name} = {float(value).hex()};")


def words(value: mpf, count: int = 2) -> list[mpf]:
    """Doubles that add up to the value, each rounding what the others leave."""
    first = mpf(float(value))
    return [first, *words(value - first, count - 1)] if count > 1 else [first]


def print_array(name: str, values: Sequence[mpf]) -> None:
    cells = ", ".join(float(value).hex() for value in values)
    print(f"static const double {name}[] = {{{cells}}};")


def print_words(name: str, value: mpf, count: int = 2) -> None:
    print_array(name, words(value, count))


def print_rows(name: str, rows: Sequence[Sequence[mpf]]) -> None:
    size = f"{len(rows[0])} * {len(rows)}"
    print(f"\n/* clang-format off */\nstatic const double {name}[{size}] SBI_ALIGNED = {{")
    cells = [f"{float(value).hex():>22}," for row in rows for value in row]
    for start in range(0, len(cells), 4):
        print("    " + " ".join(cells[start : start + 4]))
    print("};\n/* clang-format on */")


def exp_row(j: int) -> tuple[mpf, mpf]:
    exact = 2 ** (mpf(j) / ROWS)
    rounded = mpf(float(exact))
    return rounded, mp.log(exact / rounded)


def print_exp() -> None:
    print_constant("EXP_INV_LN2", 1 / mp.ln2)
    print_constant("EXP_LN2_HIGH", +mp.ln2)
    print_constant("EXP_LN2_LOW", mp.ln2 - float(mp.ln2))
    print("\n/* Row j holds T and tau, with 2^(j/256) = T exp(tau). */", end="")
    print_rows("EXP_TABLE", [exp_row(j) for j in range(ROWS)])


def log_row(j: int) -> tuple[mpf, mpf]:
    first = double_of_bits(LOG_START + (j << 44))
    last = double_of_bits(LOG_START + ((j + 1) << 44) - 1)
    # m c is a multiple of 2^-61, so m c - 1 fits in a double while it is below 2^-8.
    c = to_multiple(2 / (first + last), -9 if first >= 1 else -8)
    if max(1 - first, last - 1) <= LOG_RADIUS:
        c = mpf(1)
    for m in (first, last):
        r = abs(m * c - 1)
        assert r <= LOG_RADIUS
        assert r**3 <= abs(mp.log(m)) * 2**-16.8
        assert c == 1 or abs(mp.log(m)) >= 2**-10
    high = to_multiple(-mp.log(c), -42)
    packed = 512 * c + high
    assert float(packed) == packed
    assert abs(high) < 0.5
    return packed, -mp.log(c) - high


def print_log() -> None:
    ln2_high = to_multiple(mp.ln2, -42)
    print(f"static const uint64_t LOG_START = {LOG_START:#x};")
    print_constant("LOG_LN2", +mp.ln2)
    print_constant("LOG_LN2_HIGH", ln2_high)
    print_constant("LOG_LN2_LOW", mp.ln2 - ln2_high)
    print("\n/* A row holds 512 c + high, and low, with -log(c) = high + low. 512 c is an")
    print(" * integer, and high, like LOG_LN2_HIGH, is a multiple of 2^-42. */", end="")
    print_rows("LOG_TABLE", [log_row(j) for j in range(ROWS)])


def print_constants() -> None:
    print_words("LN2_PAIR", +mp.ln2)
    print_words("LN10_PAIR", +mp.ln10)
    print_words("LOG2_E_PAIR", 1 / mp.ln2)
    print_words("LOG10_E_PAIR", 1 / mp.ln10)
    print_words("HALF_PI_PAIR", mp.pi / 2)
    print_words("ROOT_HALF_PAIR", mp.sqrt(0.5))
    print_words("GELU_LINEAR_PAIR", mp.sqrt(8 / mp.pi))
    print_words("GELU_CUBIC_PAIR", mp.sqrt(8 / mp.pi) * mpf("0.044715"))
    print_constant("TWO_OVER_ROOT_PI", 2 / mp.sqrt(mp.pi))


def print_sin() -> None:
    print_constant("SIN_STEPS_PER_RADIAN", ROWS / mp.pi)
    print_words("SIN_STEP", mp.pi / ROWS, 3)
    count = 21  # a word of zeros, 971 bits for the largest double, and the window
    with mp.workprec(64 * count + 64):
        bits = int(mp.ldexp(1 / (2 * mp.pi), 64 * (count - 1)))
    cells = ", ".join(f"{bits >> 64 * i & 2**64 - 1:#018x}" for i in reversed(range(count)))
    print("\n/* 1 / (2 pi), with the point after the first word. */")
    print(f"static const uint64_t TURNS_PER_RADIAN[] = {{{cells}}};")
    print("\n/* Row j holds sin(j pi / 256) in two words; the cosine is 128 rows on. */", end="")
    print_rows("SIN_TABLE", [words(mp.sinpi(mpf(j) / ROWS)) for j in range(ROWS * 3 // 2)])


def print_atan() -> None:
    print("/* Row j holds atan(j / 64) in two words. */", end="")
    print_rows("ATAN_TABLE", [words(mp.atan(mpf(j) / 64)) for j in range(65)])


def print_asin() -> None:
    print("/* Row j holds asin(j / 128) and its cosine, in two words each. */", end="")
    angles = [mp.asin(mpf(j) / 128) for j in range(92)]
    print_rows("ASIN_TABLE", [words(angle) + words(mp.cos(angle)) for angle in angles])


def in_words(c: list[mpf]) -> list[mpf]:
    return [*words(c[0]), *words(c[1]), *words(c[2]), *c[3:]]


def print_erf() -> None:
    print("/* A row holds 11 coefficients from degree 0 up, the first three in two words. */\n")
    print("/* Row j is erf about j / 16. */", end="")
    print_rows("ERF_TABLE", [in_words(erf_row(j)) for j in range(96)])
    print("\n/* Row 32 i + j is exp(x^2) erfc(x) about 2^i (2 + j / 16) - 2. */", end="")
    print_rows("ERFCX_TABLE", [in_words(erfcx_row(j)) for j in range(124)])


def print_series(name: str, c: list[mpf]) -> None:
    """For |t| <= 1/2: 25 terms, 9 of them in two words, and the others' error over |t|."""
    sizes = [abs(value) * mpf(2) ** (1 - k) for k, value in enumerate(c)]
    error = 4 * mpf(2) ** -53 * sum(sizes[9:25]) + sum(sizes[25:])
    print_array(name, c[:25])
    print_array(f"{name}_LOW", [words(value)[1] for value in c[:9]])
    print_constant(f"{name}_ERROR", mp.ldexp(mp.ceil(mp.ldexp(error, 75)), -75))


def print_gamma() -> None:
    c = mp.taylor(mp.rgamma, 1, 40)
    print("/* Taylor's series of 1 / Gamma(1 + t), and of its slope. */")
    print_series("RGAMMA", c)
    print_series("RGAMMA_SLOPE", [k * value for k, value in enumerate(c)][1:])
    print_words("HALF_LOG_TWO_PI", mp.log(2 * mp.pi) / 2)


def print_erfinv() -> None:
    def ratio(s: mpf) -> mpf:
        y = mp.sqrt(-mp.expm1(-s * s))
        return mp.erfinv(y) / y

    fit = minimax(ratio, 0, 6.01, 7, 7)
    assert fit.error < 2**-24
    print("/* erfinv(y) / y, as a ratio in sqrt(-log(1 - y^2)). */")
    print_array("ERFINV_TOP", fit.numerator)
    print_array("ERFINV_BOTTOM", fit.denominator)


PRINTERS = {
    "constants": print_constants,
    "exp_table": print_exp,
    "log_table": print_log,
    "sin_table": print_sin,
    "asin_table": print_asin,
    "atan_table": print_atan,
    "erf_table": print_erf,
    "erfinv_table": print_erfinv,
    "gamma_table": print_gamma,
}


def main() -> None:
    name = sys.argv[1]
    guard = f"SBI_F64_{name.upper()}_H"
    print(f"/* The output of tools/coefficients/f64_tables.py {name}. */")
    print(f'#ifndef {guard}\n#define {guard}\n\n#include "src/base/lanes/lanes.h"\n')
    PRINTERS[name]()
    print("\n#endif")


if __name__ == "__main__":
    main()
