"""Prints the Fortran module: a template, with the constants and the numerical calls of C headers.

usage: interfaces.py TEMPLATE HEADER...
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Fortran's type for each of C's, with its kind in iso_c_binding.
TYPES = {
    "float": "real(c_float)",
    "double": "real(c_double)",
    "uint16_t": "integer(c_int16_t)",
    "size_t": "integer(c_size_t)",
}
# The other headers give only their constants.
WITH_CALLS = ("elementwise", "elementwise_f64", "reduce", "scalar")


def constants(header: str) -> Iterator[str]:
    for name, value in re.findall(r"\b(SB_\w+) = (\d+)", header):
        yield f"  integer(c_int), parameter, public :: {name} = {value}"


def declaration(parameter: str, on_arrays: bool) -> str:
    *qualifiers, kind, name = parameter.replace("*", "").split()
    if "*" not in parameter:
        return f"{TYPES[kind]}, value :: {name}"
    return f"{TYPES[kind]}, intent({'in' if qualifiers else 'out'}) :: {name}{'(*)' * on_arrays}"


def interfaces(header: str) -> Iterator[str]:
    for result, name, listed in re.findall(r"SB_API (void|float|double) (\w+)\((.*?)\);", header):
        parameters = listed.split(",")
        unit = "subroutine" if result == "void" else "function"
        names = ", ".join(re.findall(r"(\w+)(?:,|$)", listed))
        yield f"  public :: {name}\n  interface"
        yield f"    pure {unit} {name}({names}) bind(c)\n      import"
        for parameter in parameters:
            yield f"      {declaration(parameter, on_arrays='size_t' in listed)}"
        if result != "void":
            yield f"      {TYPES[result]} :: {name}"
        yield f"    end {unit}\n  end interface"


def main() -> None:
    template, *paths = map(Path, sys.argv[1:])
    headers = {p.stem: " ".join(re.sub(r"(?s)/\*.*?\*/", "", p.read_text()).split()) for p in paths}
    values = [line for header in headers.values() for line in constants(header)]
    calls = [line for name in WITH_CALLS for line in interfaces(headers[name])]
    text = template.read_text().replace("@CONSTANTS@", "\n".join(values))
    print(text.replace("@INTERFACES@", "\n".join(calls)), end="")


if __name__ == "__main__":
    main()
