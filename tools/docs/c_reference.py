"""The reference for C, from the public headers."""

import re
from collections.abc import Iterator
from pathlib import Path

from prose import markdown

INTRODUCTION = """\
# C reference

`./dev reference` writes this page from the public headers. Include `<samebits.h>`, which brings in
all of them but `<samebits/sweep.h>` and `<samebits/mpi.h>`.
[install.md](../install.md) says how to link.
"""
BOILERPLATE = re.compile(
    r"^#if(def __cplusplus| defined\(__GNUC__\)).*?^#endif$|^#(?!define SB_)[^\n]*|SB_API ",
    re.MULTILINE | re.DOTALL,
)
COMMENT = re.compile(r"^(/\*.*?\*/)$", re.MULTILINE | re.DOTALL)
DECLARED = re.compile(
    r"^(?:typedef (?:struct|enum) |#define |enum \{ )(\w+)|^\w[\w *]*?\b(sb_\w+)\(", re.MULTILINE
)


def text_of(comment: str) -> str:
    text = re.sub(r"(?m)^ \*( |$)", "", comment[2:-2].strip())
    return re.sub(r"\s*Include\s<samebits.h>,\snot\sthis\sfile\.", "", text)


def prose(text: str) -> str:
    return re.sub(r"\bdocs/([\w-]+\.md)", r"[\1](../\1)", markdown(text))


def entry(code: str, text: str) -> Iterator[str]:
    first, *others = (a or b for a, b in DECLARED.findall(code))
    rest = ", ".join(f"`{name}`" for name in others) if len(others) < 3 else "..."
    yield f"### `{first}`{', ' * bool(rest)}{rest}"
    yield prose(text)
    yield f"```c\n{code}\n```"


def without_export_mark(source: str) -> str:
    """Lines that continue a prototype move left with its start."""

    def shifted(prototype: re.Match[str]) -> str:
        return prototype[0].replace("\n" + " " * len("SB_API "), "\n")

    return BOILERPLATE.sub("", re.sub(r"(?m)^SB_API [^;]*;", shifted, source))


def parts_of(source: str) -> Iterator[str]:
    """A comment describes the declarations that follow it, up to the next empty line."""
    pieces = COMMENT.split(without_export_mark(source))[1:]
    for comment, following in zip(pieces[::2], pieces[1::2], strict=True):
        text = text_of(comment)
        described, *bare = re.split(r"\n{2,}(?! )", following.rstrip())
        if section := re.match(r"(?s)---- (.*?) ----(.*)", text):
            yield f"**{section[1]}**"
            text = section[2]
        if described:
            yield from entry(described.strip(), text)
        else:
            yield prose(text)
        for code in bare:
            yield from entry(code, "")


def c_reference(root: Path) -> str:
    folders = root / "include", root / "mpi/include"
    headers = {p.relative_to(f).as_posix(): p for f in folders for p in f.rglob("*.h")}
    names = sorted(headers)
    links = (f"[{Path(name).name}](#{re.sub('[/.]', '', name)})" for name in names)
    parts = [INTRODUCTION.rstrip(), ",\n".join(links)]
    for name in names:
        parts += [f"## {name}", *parts_of(headers[name].read_text(encoding="utf-8"))]
    return "\n\n".join(filter(None, parts)) + "\n"
