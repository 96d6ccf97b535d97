"""What a folder of public headers declares, and where a later one breaks programs built on it.

As a script, it appends a member to each struct that may grow, in the folder that it is given.
"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

STRUCT = re.compile(r"typedef struct (sb_\w+) \{(.*?)\} \1;", re.DOTALL)
# The library hands these out by pointer, so they may grow without a struct_size.
OWNED_BY_THE_LIBRARY = ("sb_kernel", "sb_sweep_report")


def may_grow(struct: str, members: str | Sequence[str]) -> bool:
    return "struct_size" in members or struct in OWNED_BY_THE_LIBRARY


def _member_names(body: str) -> Iterator[str]:
    for declaration in body.split(";")[:-1]:
        pointers = re.findall(r"\(\*(\w+)\)", declaration)[:1]
        yield from pointers or re.findall(r"(\w+)\s*(?:\[.*?\]\s*)*(?:,|$)", declaration)


class Headers:
    def __init__(self, folder: Path, compiler: Sequence[str]) -> None:
        self._command = [*compiler, "-std=c11", f"-I{folder}"]
        names = sorted(path.relative_to(folder) for path in folder.rglob("*.h"))
        self._includes = "".join(f"#include <{name}>\n" for name in [*names, "stdio.h"])
        text = self._compile("", "-E", "-P", "-dD")
        macros = re.findall(r"^#define (SB_\w+) \d", text, re.MULTILINE)
        text = re.sub(r"^#.*", "", text, flags=re.MULTILINE)
        enums = ",".join(re.findall(r"\benum\b[\w\s]*\{(.*?)\}", text, re.DOTALL))

        self.constants = macros + re.findall(r"(?:^|,)\s*(SB_\w+)", enums)
        self.structs = {name: list(_member_names(body)) for name, body in STRUCT.findall(text)}
        self.functions = re.findall(r'visibility\("default"\)\)\)([^;]*;)', text)
        self.values = self._evaluate(list(self._expressions()))

    def _compile(self, code: str, *options: str) -> str:
        command = [*self._command, *options, "-x", "c", "-"]
        source = self._includes + code
        return subprocess.run(
            command, input=source, capture_output=True, text=True, check=True
        ).stdout

    def _expressions(self) -> Iterator[str]:
        yield from self.constants
        for struct, members in self.structs.items():
            yield f"sizeof({struct})"
            for member in members:
                yield f"offsetof({struct}, {member})"
                yield f"sizeof((({struct} *)0)->{member})"

    def _evaluate(self, expressions: list[str]) -> dict[str, int]:
        prints = "".join(f'printf("%lld\\n", (long long)({e}));\n' for e in expressions)
        with tempfile.TemporaryDirectory() as scratch:
            self._compile(f"int main(void) {{\n{prints}}}\n", "-o", f"{scratch}/values")
            values = subprocess.check_output([f"{scratch}/values"], text=True).split()
        return dict(zip(expressions, map(int, values), strict=True))

    def conflicts(self, declarations: list[str]) -> list[str]:
        """The compiler's errors on seeing these after the headers."""
        try:
            self._compile("\n".join(declarations), "-fsyntax-only")
        except subprocess.CalledProcessError as error:
            return re.findall(r"error: (.*)", error.stderr) or [error.stderr]
        return []


def breaks(old: Headers, new: Headers) -> Iterator[str]:
    """What a program that was compiled against the old headers would get wrong."""
    growing = {f"sizeof({s})" for s, members in old.structs.items() if may_grow(s, members)}
    for expression, value in old.values.items():
        now = new.values.get(expression)
        if now is None:
            yield f"{expression} is gone"
        elif now != value and not (expression in growing and now > value):
            yield f"{expression} was {value}, and is {now}"
    for struct, members in old.structs.items():
        for member in set(new.structs.get(struct, [])) - set(members):
            if new.values[f"offsetof({struct}, {member})"] < old.values[f"sizeof({struct})"]:
                yield f"{struct}.{member} lies within the released size, where callers have junk"
    yield from new.conflicts(old.functions)


def grow(folder: Path) -> None:
    def grown(struct: re.Match[str]) -> str:
        name, body = struct.groups()
        more = "    uint64_t of_a_later_release;\n" if may_grow(name, body) else ""
        return f"typedef struct {name} {{{body}{more}}} {name};"

    for path in folder.rglob("*.h"):
        path.write_text(STRUCT.sub(grown, path.read_text(encoding="utf-8")), encoding="utf-8")


if __name__ == "__main__":
    grow(Path(sys.argv[1]))
