"""Writes BLAS's exported functions, from one table. Each only fills an sbi_blas_call.

usage: names.py SOURCE HEADER
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# name | types | body | traits | Fortran's arguments, by the members of sbi_blas_call | result
# In a name, ? is the letter of the type, and % that of its real part.
TABLE = """
?rotg   | sdcz | rotg  |                      | a b x y
?rotmg  | sd   | rotmg |                      | a b x alpha c
?rot    | sd   | rot   |                      | n x incx y incy alpha beta
?%rot   | cz   | rot   | real_alpha real_beta | n x incx y incy alpha beta
?rotm   | sd   | rotm  |                      | n x incx y incy a
?swap   | sdcz | swap  |                      | n x incx y incy
?copy   | sdcz | copy  |                      | n x incx y incy
?scal   | sdcz | scal  |                      | n alpha x incx
?%scal  | cz   | scal  | real_alpha           | n alpha x incx
?axpy   | sdcz | axpy  |                      | n alpha x incx y incy
?dot    | sd   | dot   |                      | n x incx y incy       | real
?dotu   | cz   | dot   |                      | n x incx y incy       | complex
?dotc   | cz   | dot   | conjugates           | n x incx y incy       | complex
dsdot   | s    | dsdot |                      | n x incx y incy       | double
sdsdot  | s    | dsdot |                      | n alpha x incx y incy | real
?nrm2   | sd   | nrm2  |                      | n x incx              | real
%?nrm2  | cz   | nrm2  |                      | n x incx              | real
?asum   | sd   | asum  |                      | n x incx              | real
%?asum  | cz   | asum  |                      | n x incx              | real
%cabs1  | cz   | cabs1 |                      | x                     | real
i?amax  | sdcz | amax  |                      | n x incx              | index

?gemv   | sdcz | mv    |                      | trans m n alpha a lda x incx beta y incy
?gbmv   | sdcz | mv    | banded               | trans m n kl ku alpha a lda x incx beta y incy
?symv   | sd   | mv    | symmetric            | uplo n alpha a lda x incx beta y incy
?hemv   | cz   | mv    | hermitian            | uplo n alpha a lda x incx beta y incy
?sbmv   | sd   | mv    | symmetric banded     | uplo n k alpha a lda x incx beta y incy
?hbmv   | cz   | mv    | hermitian banded     | uplo n k alpha a lda x incx beta y incy
?spmv   | sd   | mv    | symmetric packed     | uplo n alpha a x incx beta y incy
?hpmv   | cz   | mv    | hermitian packed     | uplo n alpha a x incx beta y incy
?trmv   | sdcz | trmv  |                      | uplo trans diag n a lda x incx
?tbmv   | sdcz | trmv  | banded               | uplo trans diag n k a lda x incx
?tpmv   | sdcz | trmv  | packed               | uplo trans diag n a x incx
?trsv   | sdcz | trmv  | solves               | uplo trans diag n a lda x incx
?tbsv   | sdcz | trmv  | solves banded        | uplo trans diag n k a lda x incx
?tpsv   | sdcz | trmv  | solves packed        | uplo trans diag n a x incx
?ger    | sd   | ger   |                      | m n alpha x incx y incy a lda
?geru   | cz   | ger   |                      | m n alpha x incx y incy a lda
?gerc   | cz   | ger   | conjugates           | m n alpha x incx y incy a lda
?syr    | sd   | syr   |                             | uplo n alpha x incx a lda
?her    | cz   | syr   | hermitian real_alpha        | uplo n alpha x incx a lda
?spr    | sd   | syr   | packed                      | uplo n alpha x incx a
?hpr    | cz   | syr   | hermitian real_alpha packed | uplo n alpha x incx a
?syr2   | sd   | syr   | rank_two                    | uplo n alpha x incx y incy a lda
?her2   | cz   | syr   | rank_two hermitian          | uplo n alpha x incx y incy a lda
?spr2   | sd   | syr   | rank_two packed             | uplo n alpha x incx y incy a
?hpr2   | cz   | syr   | rank_two hermitian packed   | uplo n alpha x incx y incy a

?gemm   | sdcz | gemm  |                      | trans transb m n k alpha a lda b ldb beta c ldc
?symm   | sdcz | symm  | symmetric            | side uplo m n alpha a lda b ldb beta c ldc
?hemm   | cz   | symm  | hermitian            | side uplo m n alpha a lda b ldb beta c ldc
?trmm   | sdcz | trmm  |                      | side uplo trans diag m n alpha a lda b ldb
?trsm   | sdcz | trmm  | solves               | side uplo trans diag m n alpha a lda b ldb
?syrk   | sdcz | syrk  |                                | uplo trans n k alpha a lda beta c ldc
?herk   | cz   | syrk  | hermitian real_alpha real_beta | uplo trans n k alpha a lda beta c ldc
?syr2k  | sdcz | syrk  | rank_two                     | uplo trans n k alpha a lda b ldb beta c ldc
?her2k  | cz   | syrk  | rank_two hermitian real_beta | uplo trans n k alpha a lda b ldb beta c ldc
"""

# CBLAS's first number for each option, and the letters from there on.
OPTIONS = {
    "trans": (111, "NTCR"),
    "transb": (111, "NTCR"),
    "uplo": (121, "UL"),
    "diag": (131, "NU"),
    "side": (141, "LR"),
}
INTEGERS = ("m", "n", "k", "kl", "ku", "lda", "ldb", "ldc", "incx", "incy")
WITH_LAYOUT = ("mv", "trmv", "ger", "syr", "gemm", "symm", "trmm", "syrk")

# The ends of the names, for each integer. 64_ is OpenBLAS's, and _64 Netlib's.
FORTRAN_ENDS = {"int32_t": ["_"], "int64_t": ["_64_"]}
CBLAS_ENDS = {"int32_t": [""], "int64_t": ["64_", "_64"]}


@dataclass
class Routine:
    name: str
    real: str
    parts: int
    body: str
    traits: list[str]
    arguments: list[str]
    result: str

    def description(self) -> str:
        traits = " | ".join(f"SBI_{trait.upper()}" for trait in self.traits) or "0"
        places = ", ".join(
            f".{name} = {place}"
            for place, name in enumerate(self.arguments, 1)
            if name in OPTIONS or name in INTEGERS
        )
        kind = f"{'SB_F32' if self.real == 'float' else 'SB_F64'}, {self.parts}, {traits}"
        members = f'"{self.name}", sbi_blas_{self.body}, {kind}, {{{places or 0}}}'
        return f"static const sbi_routine about_{self.name} = {{{members}}};\n"

    def result_type(self, index: str) -> str:
        types = {"": "void", "real": self.real, "complex": f"{self.real} _Complex", "index": index}
        return types.get(self.result, self.result)

    def statements(self, members: list[str], cblas: bool) -> str:
        if self.result:
            members = [*members, ".result = &result"]
        call = f"&(sbi_blas_call){{&about_{self.name}, {', '.join(members)}}}"
        start = f"{self.result_type('int64_t')} result = 0; " if self.result else ""
        return f"{start}sbi_enter_blas({call}, {int(cblas)});"

    def fortran(self, integer: str) -> tuple[str, str, str]:
        """Its type, its parameters and its statements."""
        members = [
            f".{name} = sbi_capital({name})"
            if name in OPTIONS
            else f".{name} = *(const {integer} *){name}"
            if name in INTEGERS
            else f".{name} = (void *){name}"
            for name in self.arguments
        ]
        return (
            self.result_type("int64_t"),  # which a caller of any width reads rightly
            ", ".join(f"const void *{name}" for name in self.arguments),
            self.statements(members, False) + (" return result;" if self.result else ""),
        )

    def cblas(self, integer: str) -> tuple[str, str, str]:
        parameters, members = [], []
        if self.body in WITH_LAYOUT:
            parameters, members = ["int layout"], ['.layout = sbi_letter(layout, 101, "RC")']
        for name in self.arguments:
            kind, value = "const void *", f"(void *){name}"
            if name in OPTIONS:
                kind, value = "int ", 'sbi_letter({}, {}, "{}")'.format(name, *OPTIONS[name])
            elif name in INTEGERS:
                kind, value = f"{integer} ", name
            elif name in ("alpha", "beta") and (self.parts == 1 or f"real_{name}" in self.traits):
                kind, value = f"{self.real} ", f"&{name}"
            parameters.append(kind + name)
            members.append(f".{name} = {value}")
        statements = self.statements(members, True)
        if self.result == "complex":
            parameters.append("void *to")
            return (
                "void",
                ", ".join(parameters),
                f"{statements} memcpy(to, &result, sizeof result);",
            )
        ending = {"": "", "index": " return result - (result > 0);"}
        statements += ending.get(self.result, " return result;")
        return self.result_type("size_t"), ", ".join(parameters), statements


def routines() -> Iterator[Routine]:
    for line in filter(None, TABLE.splitlines()):
        name, types, body, traits, arguments, result = map(str.strip, f"{line}|".split("|")[:6])
        for letter in types:
            single = letter in "sc"
            yield Routine(
                name.replace("?", letter).replace("%", "s" if single else "d"),
                "float" if single else "double",
                2 if letter in "cz" else 1,
                body,
                traits.split(),
                arguments.split(),
                result,
            )


def functions(r: Routine) -> Iterator[tuple[list[str], str, str, str]]:
    """The names of each, and its definition. The wheels of NumPy and SciPy add a prefix."""
    cblas = f"cblas_{r.name}_sub" if r.result == "complex" else f"cblas_{r.name}"
    for stem, ends, define in (r.name, FORTRAN_ENDS, r.fortran), (cblas, CBLAS_ENDS, r.cblas):
        for integer in ends:
            names = [stem + end for end in ends[integer]]
            yield [*names, f"scipy_{names[0]}"], *define(integer)
    if r.result:  # Netlib's library also has each function as a subroutine
        parameters = r.fortran("int32_t")[1]
        call = f"*({r.result_type('int32_t')} *)to = {r.name}_({', '.join(r.arguments)});"
        yield [f"{r.name}sub_"], "void", f"{parameters}, void *to", call


def main(source: Path, header: Path) -> None:
    definitions = [f'#include "{header.name}"\n#include "src/dropin/blas/entry.h"\n']
    declarations = ["#include <stddef.h>\n#include <stdint.h>\n"]
    for routine in routines():
        definitions.append(routine.description())
        for names, kind, parameters, statements in functions(routine):
            definitions.append(f"{kind} {names[0]}({parameters}) {{ {statements} }}\n")
            for name in names:
                start = f"{kind} {name}({parameters})"
                declarations.append(f'__attribute__((visibility("default"))) {start};\n')
                if name != names[0]:
                    definitions.append(f'{start} __attribute__((alias("{names[0]}")));\n')
    source.write_text("".join(definitions))
    header.write_text("".join(declarations))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
