"""Writes a C file with a hash of the source that each element-wise kernel's proof rests on.

That is the file that defines the kernel, that of its draft, the files of kernels/ that they
include, and the scalar stages under them. Comments, white space and #include lines do not count.
Nor do the lane vocabulary and the loop drivers, which have tests of their own.
"""

import functools
import hashlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FORMATS = "kernels/formats.h"
HALVES = "src/elementwise/halves.h"

# The headers outside kernels/ that count, each with the files behind it.
SCALAR_STAGES = {
    "src/base/refine.h": "src/base/refine.c",
    "src/base/wide/wide.h": "src/base/wide/*.[ch]",
}

COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
INCLUDE = re.compile(r'^#include ["<](.*)[">]', re.MULTILINE)
KERNEL = re.compile(r"\bvf(32|64)\s+(\w+)_f\1\s*\(")
DRAFT = re.compile(r"\bvf32\s+(\w+)_draft\s*\(")


@functools.cache
def without_comments(text: str) -> str:
    return COMMENT.sub(" ", text)


def code_of(path: Path) -> str:
    return without_comments(path.read_text(encoding="utf-8"))


@functools.cache
def tokens_of(code: str) -> str:
    return " ".join(re.findall(r"\w+|[^\s\\]", INCLUDE.sub("", code)))


def gather(root: Path, name: str, found: set[Path]) -> None:
    """Adds this file, and all that counts below it."""
    if root / name in found:
        return
    found.add(root / name)
    if name in SCALAR_STAGES:
        found.update(root.glob(SCALAR_STAGES[name]))
    for included in INCLUDE.findall(code_of(root / name)):
        if included.startswith("kernels/") or included in SCALAR_STAGES:
            gather(root, included, found)


def hash_of(root: Path, *names: str) -> str:
    found: set[Path] = set()
    for name in names:
        gather(root, name, found)
    text = "\n".join(sorted(tokens_of(code_of(path)) for path in found))
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def source_hashes(root: Path) -> Iterator[tuple[str, str]]:
    """By kernel name, and "convert" for all conversions. Helpers named like kernels come too."""
    yield "convert", hash_of(root, FORMATS)
    drafts = {
        function: [path.relative_to(root).as_posix()]
        for path in root.glob("kernels/f32_drafts/*.h")
        for function in DRAFT.findall(code_of(path))
    }
    for path in sorted(root.glob("kernels/f[36]*/*.h")):
        is_rounded_f32 = path.parent.name == "f32"
        for bits, function in KERNEL.findall(code_of(path)):
            names = [path.relative_to(root).as_posix()]
            names += drafts.get(function, []) if is_rounded_f32 else []
            yield f"{function}_f{bits}", hash_of(root, *names)
            if is_rounded_f32:
                for half in "f16", "bf16":
                    yield f"{function}_{half}", hash_of(root, *names, HALVES, FORMATS)


def main() -> None:
    rows = "".join(f'    {{"{name}", 0x{value}}},\n' for name, value in source_hashes(ROOT))
    table = f"const source_hash SOURCE_HASHES[] = {{\n{rows}    {{0, 0}}}};\n"
    text = f'#include "records.h"\n\n{table}'
    output = Path(sys.argv[1])
    if not output.exists() or output.read_text() != text:  # which spares a rebuild
        output.write_text(text)


if __name__ == "__main__":
    main()
