"""Print a table of the f64 kernels, and check what the kernels assume of it.

python3 tools/coefficients/f64_tables.py exp > kernels/f64/exp_table.h
python3 tools/coefficients/f64_tables.py log > kernels/f64/log_table.h
"""

import struct
import sys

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


def print_rows(name: str, rows: list[tuple[mpf, mpf]]) -> None:
    print(f"\n/* clang-format off */\nstatic const double {name}[2 * {ROWS}] SBI_ALIGNED = {{")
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


def main() -> None:
    name = sys.argv[1]
    guard = f"SBI_F64_{name.upper()}_TABLE_H"
    print(f"/* The output of tools/coefficients/f64_tables.py {name}. */")
    print(f'#ifndef {guard}\n#define {guard}\n\n#include "src/base/lanes/lanes.h"\n')
    {"exp": print_exp, "log": print_log}[name]()
    print("\n#endif")


if __name__ == "__main__":
    main()
