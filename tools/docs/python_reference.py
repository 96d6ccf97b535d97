"""The reference for Python, from the package's source. Nothing is imported, so nothing is built."""

import ast
import re
import textwrap
from collections.abc import Iterator
from functools import cache
from itertools import zip_longest
from pathlib import Path

from prose import markdown

INTRODUCTION = """\
# Python reference

`./dev reference` writes this page from the package's docstrings. [python.md](../python.md) has the
rules that all the functions share, for types, layouts and errors.
"""
UFUNCS = "These are NumPy ufuncs, which [elementwise.md](../elementwise.md) defines:"
MADE_BY_THE_PACKAGE = ("Session",)  # users never call these constructors
Definition = ast.FunctionDef | ast.ClassDef


def source_of(path: Path) -> Path | None:
    """The file of the module or package with this path."""
    return next((p for p in (path / "__init__.py", path.with_suffix(".py")) if p.is_file()), None)


@cache
def parsed(file: Path) -> ast.Module:
    return ast.parse(file.read_text(encoding="utf-8"))


def definition(file: Path, name: str) -> Definition | None:
    """Follows the package's own imports. Of overloads, the last is the function."""
    for node in reversed(parsed(file).body):
        if isinstance(node, Definition) and node.name == name:
            return node
        if isinstance(node, ast.ImportFrom) and node.level and node.module:
            origin = source_of(file.parents[node.level - 1].joinpath(*node.module.split(".")))
            for alias in node.names:
                if origin and name == (alias.asname or alias.name):
                    return definition(origin, alias.name)
    return None


def signature(name: str, function: ast.FunctionDef) -> str:
    if any(ast.unparse(decorator).endswith("property") for decorator in function.decorator_list):
        return name
    for node in ast.walk(function.args):
        if isinstance(node, ast.arg):
            node.annotation = None
    arguments = re.sub(r"^(self|cls)(, |$)", "", ast.unparse(function.args))
    return f"{name}({arguments})"


def call_block(call: str) -> str:
    lines = textwrap.fill(call, 100, subsequent_indent="    ", break_on_hyphens=False)
    return f"```text\n{lines}\n```"


def docstring(name: str, node: Definition | ast.Module) -> str:
    text = ast.get_docstring(node)
    if not text:
        raise SystemExit(f"{name} is public, so it needs a docstring")
    return markdown(text)


def item(code: str, text: str) -> str:
    return f"- {code}{': ' * bool(text)}{textwrap.indent(text, '  ').lstrip()}"


def members(name: str, kind: ast.ClassDef) -> Iterator[str]:
    for field, after in zip_longest(kind.body, kind.body[1:]):
        if isinstance(field, ast.AnnAssign) and not ast.unparse(field).startswith("_"):
            about = ast.get_docstring(ast.Module([after], [])) if after else None
            declared = f"`{ast.unparse(field.target)}: {ast.unparse(field.annotation)}`"
            yield item(declared, markdown(about or ""))
    methods = {node.name: node for node in kind.body if isinstance(node, ast.FunctionDef)}
    for node in (method for method in methods.values() if not method.name.startswith("_")):
        yield item(f"`{signature(node.name, node)}`", docstring(f"{name}.{node.name}", node))


def entry(name: str, node: Definition) -> Iterator[str]:
    yield f"### `{name}`"
    short = name.rpartition(".")[2]
    if isinstance(node, ast.FunctionDef):
        yield from (call_block(signature(short, node)), docstring(name, node))
        return
    for method in node.body:
        if isinstance(method, ast.FunctionDef) and method.name == "__init__":
            yield "" if short in MADE_BY_THE_PACKAGE else call_block(signature(short, method))
    yield from (docstring(name, node), "\n".join(members(name, node)))


def is_ufunc(root: Path, name: str) -> bool:
    listed = re.findall(r"X\((\w+),", (root / "kernels/functions.h").read_text(encoding="utf-8"))
    return re.sub("^arc", "a", name) in (*listed, "power", "sincos")


def section(root: Path, module: str, names: list[str]) -> Iterator[str]:
    file = source_of(root.joinpath("python", *module.split(".")))
    assert file is not None, module
    yield from (f"## {module}", docstring(module, parsed(file)))
    found = {name: definition(file, name) for name in names}
    others = [name for name, node in found.items() if node is None]
    ufuncs = [name for name in others if is_ufunc(root, name)]
    values = [name for name in others if name not in ufuncs]
    for lead, listed in (UFUNCS, ufuncs), ("Constants:", values):
        if listed:
            yield lead + "\n" + textwrap.fill(", ".join(f"`{name}`" for name in listed) + ".", 100)
    for name, node in found.items():
        if node is not None:
            yield from entry(f"{module}.{name}", node)


def python_reference(root: Path) -> str:
    """A test holds public_names.txt to each module's __all__."""
    public = (root / "python/tests/public_names.txt").read_text(encoding="utf-8").split()
    modules = sorted({name.rpartition(".")[0] for name in public})
    links = (f"[{module}](#{module.replace('.', '')})" for module in modules)
    parts = [INTRODUCTION.rstrip(), ",\n".join(links)]
    for module in modules:
        own = (name.rpartition(".") for name in public if name not in modules)
        parts += section(root, module, sorted((n for m, _, n in own if m == module), key=str.lower))
    return "\n\n".join(filter(None, parts)) + "\n"
