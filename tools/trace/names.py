"""Writes the functions that stand in for libm's, libmvec's and BLAS's, from the drop-ins' tables.

usage: names.py DROPIN_FOLDER LIBM_SOURCE VECTOR_SOURCE BLAS_SOURCE
"""

import re
import runpy
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# A compiler may inline these, which every library computes alike.
EXACT = {"sqrt", "fminimum", "fmaximum"}
COMPLEX = ["exp", "log", "sqrt"]
COMPLEX += [f"{a}{name}{h}" for a in ("", "a") for name in ("sin", "cos", "tan") for h in ("", "h")]
TYPES = {"f": "float", "": "double", "l": "long double"}
SHOWN = {"float": "f32", "double": "f64", "float complex": "c64", "double complex": "c128"}
# For each letter of the vector ABI: the bytes of a register of reals, and of one of addresses.
REGISTERS = {"b": (16, 16), "c": (32, 16), "d": (32, 32), "e": (64, 64), "n": (16, 0)}
# The letters of blas.h, for the arguments whose names are longer.
ROLES = {"layout": "L", "side": "S", "uplo": "U", "trans": "T", "transb": "t", "diag": "D"}
ROLES |= {"kl": "l", "ku": "u", "alpha": "p", "beta": "q"}
ROLES |= {"lda": "A", "ldb": "B", "ldc": "C", "incx": "X", "incy": "Y"}


def stand_in(symbol: str, result: str, parameters: list[str], before: str, after: str) -> str:
    """A function that calls the real one between two statements. It gives `value`."""
    start = f"{result} {symbol}({', '.join(parameters)})"
    passed = ", ".join(re.findall(r"\w+", parameter)[-1] for parameter in parameters)
    call = f"((__typeof__(&{symbol}))site->function)({passed});"
    call, ending = (call, "") if result == "void" else (f"{result} value = {call}", "return value;")
    site = f'const trace_site *site = trace_site_of("{symbol}", CALLER);'
    return f"ABI {start};\nABI {start} {{ {site} {before} {call} {after} {ending} }}\n"


class Libm:
    def __init__(self) -> None:
        self.rows: dict[str, str] = {}

    def add(self, name: str, result: str, arguments: list[str], cured: bool) -> None:
        kinds = [*[*arguments, ""][:2], result]
        sizes = [{"": "0", "long double": "LONG_BYTES"}.get(k, f"sizeof({k})") for k in kinds]
        kind = "TRACE_CURED" if cured else "TRACE_UNCURED"
        shown = SHOWN.get(result, result)
        self.rows[name] = f'{{"{name}", "{shown}", {kind}, {{{", ".join(sizes)}}}}},\n'

    def note(self, name: str, lanes: int, b: str = "a", y: str = "&value") -> str:
        return f"trace_scalars(site, {list(self.rows).index(name)}, {lanes}, &a, &{b}, {y});"

    def around(self, symbol: str, result: str, parameters: list[str], notes: str) -> str:
        return stand_in(symbol, result, parameters, "trace_depth++;", f"{notes} trace_depth--;")

    def plain(self, symbol: str, name: str, result: str, arguments: list[str], lanes: int) -> str:
        parameters = [f"{kind} {letter}" for kind, letter in zip(arguments, "ab", strict=False)]
        return self.around(symbol, result, parameters, self.note(name, lanes, parameters[-1][-1]))

    def scalars(self, listed: dict[str, int]) -> Iterator[str]:
        for end, real in TYPES.items():
            shapes = {name: (real, [real] * arity) for name, arity in listed.items()}
            shapes |= {name: (real, [real]) for name in ("j0", "j1", "y0", "y1")}
            shapes |= {name: (real, ["int", real]) for name in ("jn", "yn")}
            if end != "l":
                both = f"{real} complex"
                shapes |= {f"c{name}": (both, [both]) for name in COMPLEX}
                shapes |= {"cpow": (both, [both] * 2), "cabs": (real, [both])}
                shapes |= {"carg": (real, [both])}
            for stem, (result, arguments) in shapes.items():
                self.add(stem + end, result, arguments, end != "l" and stem[0] not in "jy")
                for symbol in [stem + end] + [f"__{stem}{end}_finite"] * (stem in listed):
                    yield self.plain(symbol, stem + end, result, arguments, 1)
            signed = [f"{real} a", "int *sign"]
            yield self.around(f"lgamma{end}_r", real, signed, self.note(f"lgamma{end}", 1))
            notes = self.note(f"sin{end}", 1, y="s") + self.note(f"cos{end}", 1, y="c")
            parameters = [f"{real} a", f"{real} *s", f"{real} *c"]
            yield self.around(f"sincos{end}", "void", parameters, notes)

    def vector_sincos(self, letter: str, end: str, lanes: int) -> str:
        """It takes two vectors of addresses, each in as many registers as it fills."""
        real, width = TYPES[end], REGISTERS[letter][1]
        names = [f"to{i}" for i in range(2 * lanes * 8 // width)]
        parameters = [f"VECTOR({real}, {lanes}) a"]
        parameters += [f"VECTOR(uint64_t, {width // 8}) {name}" for name in names]
        addresses = ", ".join(f"{name}[{i}]" for name in names for i in range(width // 8))
        notes = f"const uint64_t to[] = {{{addresses}}}; {real} y[{2 * lanes}];"
        notes += f"for (int i = 0; i < {2 * lanes}; i++) y[i] = *({real} *)to[i];"
        notes += self.note(f"sin{end}", lanes, y="y")
        notes += self.note(f"cos{end}", lanes, y=f"y + {lanes}")
        return self.around(f"_ZGV{letter}N{lanes}vvv_sincos{end}", "void", parameters, notes)

    def vectors(self, listed: dict[str, int]) -> Iterator[str]:
        for letter, (width, addresses) in REGISTERS.items():
            yield f"#ifdef SBI_ABI_{letter}\n"
            for end, lanes in [("", width // 8), ("f", width // 4)] + [("f", 2)] * (letter == "n"):
                kind = f"VECTOR({TYPES[end]}, {lanes})"
                for stem, arity in listed.items():
                    symbol = f"_ZGV{letter}N{lanes}{'v' * arity}_{stem}{end}"
                    yield self.plain(symbol, stem + end, kind, [kind] * arity, lanes)
                if addresses:
                    yield self.vector_sincos(letter, end, lanes)
            yield "#endif\n"


def blas_function(r: Any, symbol: str, cblas: bool, integer_size: int) -> str:
    """Integers pass as whole registers, in case the library's are wider than its names say."""
    names = ["layout"] * (cblas and ("m" in r.arguments or "uplo" in r.arguments))
    names += r.arguments + ["r"] * (r.result == "complex")
    parameters, addresses = [], []
    for name in names:
        kind = "const void *"
        if cblas and roles_of([name]) in "LSUTtDmnkluABCXY":
            kind = "int64_t "
        elif cblas and name in ("alpha", "beta") and (r.parts == 1 or f"real_{name}" in r.traits):
            kind = f"{r.real} "
        parameters.append(kind + name)
        addresses.append(name if "*" in kind else f"&{name}")
    letters = [name for name in names if roles_of([name]) in "SUTtD" and not cblas]
    parameters += [f"size_t {name}_length" for name in letters]

    result = "void" if r.result == "complex" else r.result_type("int64_t")
    size = {"": "0", "index": "4"}.get(r.result, f"sizeof({r.result_type('')})")
    traits = " | ".join(f"SBI_{trait.upper()}" for trait in r.traits) or "0"
    about = f'"{r.name}", "{r.body}", {traits}, sizeof({r.real}), {r.parts}, {integer_size}, {size}'
    before = f'static const blas_symbol about = {{{about}, {int(cblas)}, "{roles_of(names)}"}};'
    before += f"const void *given[] = {{{', '.join(addresses)}}};"
    before += "blas_call call = {.symbol = &about, .site = site, .arguments = given};"
    found = {"": "NULL", "complex": "r"}.get(r.result, "&value")
    return stand_in(
        symbol, result, parameters, f"{before} blas_before(&call);", f"blas_after(&call, {found});"
    )


def roles_of(names: list[str]) -> str:
    return "".join(ROLES.get(name, name) for name in names)


def blas(table: dict[str, Any]) -> Iterator[str]:
    """Libraries return a complex number to Fortran in different ways, so those are left alone."""
    for r in table["routines"]():
        for symbols, *_ in table["functions"](r):
            for symbol in symbols:
                cblas = "cblas_" in symbol
                is_left = r.body == "cabs1" or symbol == f"{r.name}sub_"
                if not is_left and (cblas or r.result != "complex"):
                    yield blas_function(r, symbol, cblas, 8 if "64" in symbol else 4)


def main(dropins: Path, libm_source: Path, vector_source: Path, blas_source: Path) -> None:
    text = (dropins / "libm/functions.h").read_text()
    rows = re.findall(r"X\((\w+), +\w+, +(\d), \w+, +(YES|NO)", text)
    listed = {name: int(arity) for name, arity, _ in rows if name not in EXACT}
    libm = Libm()
    scalars = "".join(libm.scalars(listed))
    table = f"const trace_function TRACE_FUNCTIONS[] = {{\n{''.join(libm.rows.values())}}};\n"
    count = f"const size_t TRACE_FUNCTION_COUNT = {len(libm.rows)};\n"
    start = '#include "trace/names.h"\n'
    libm_source.write_text(start + table + count + scalars)
    in_libmvec = {name: listed[name] for name, _, vector in rows if vector == "YES"}
    vector_source.write_text(start + "".join(libm.vectors(in_libmvec)))
    blas_source.write_text(start + "".join(blas(runpy.run_path(str(dropins / "blas/names.py")))))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
