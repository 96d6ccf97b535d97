"""Prints src/base/wide/constants.c."""

from collections.abc import Iterable

from mpmath import mp, mpf

BITS = 256
mp.prec = 4 * BITS


def fraction(value: mpf) -> str:
    """The initializer of a number in [0, 1), truncated to 256 bits."""
    integer = int(mp.ldexp(value, BITS))
    limbs = (f"0x{(integer >> shift) % 2**64:016x}" for shift in range(0, BITS, 64))
    return "{{" + ", ".join(limbs) + "}}"


def print_number(name: str, value: mpf) -> None:
    significand, exponent = mp.frexp(value)
    print(f"\nconst sbi_wide sbi_wide_{name} = {{")
    print(f"    {fraction(significand)},\n    {exponent},\n    false,\n}};")


def print_table(name: str, size: str, values: Iterable[mpf]) -> None:
    print(f"\nconst sbi_fraction sbi_wide_{name}[{size}] = {{")
    for value in values:
        print(f"    {fraction(value)},")
    print("};")


def main() -> None:
    print('/* The output of tools/coefficients/wide.py. */\n#include "src/base/wide/internal.h"')
    head = mp.ldexp(mp.floor(mp.ldexp(2 / mp.pi, 192)), -192)
    print_number("pi_value", +mp.pi)
    print_number("ln2_value", mp.log(2))
    print_number("two_over_sqrt_pi", 2 / mp.sqrt(mp.pi))
    print_number("two_over_pi_head", head)
    print_number("two_over_pi_tail", 2 / mp.pi - head)
    print_table("exp2_steps", "EXP2_STEPS", (2 ** (mpf(i) / 64) / 2 for i in range(64)))
    print_table("inverses", "SERIES_TERMS", (1 / mpf(i + 2) for i in range(56)))
    print_table("inverse_factorials", "SERIES_TERMS", (1 / mp.factorial(i + 2) for i in range(56)))


if __name__ == "__main__":
    main()
