"""The manual lists the operators that the code covers. `./dev appendix operators` rewrites it."""

import re
from pathlib import Path

import samebits.torch
import torch
from samebits.torch._exact import EXACT_OPERATORS
from samebits.torch._forms import forms
from samebits.torch._registry import OVERRIDES

MANUAL = Path(__file__).parents[3] / "docs" / "appendix" / "operators.md"


def listed(heading: str) -> set[str]:
    """The names under this heading, each with its mark."""
    section = MANUAL.read_text(encoding="utf-8").split(f"## {heading}\n")[1].split("\n#")[0]
    return {name + mark for name, mark in re.findall(r"`(\w+)`(†?)", section)}


def base(name: str) -> str:
    return name.partition(".")[0].rstrip("_")


def test_the_manual_lists_every_override_and_whether_it_has_float64() -> None:
    narrow = {
        base(name)
        for name, it in OVERRIDES.items()
        if not it.dtypes & {torch.float64, torch.complex128}
    }
    assert listed("Replaced") == {name + "†" * (name in narrow) for name in map(base, OVERRIDES)}


def test_the_manual_lists_every_exact_operator() -> None:
    assert listed("Left to PyTorch") == {n for names in EXACT_OPERATORS.values() for n in names}


def test_every_name_is_an_operator_of_this_pytorch() -> None:
    absent = {name.removesuffix("_backward") for name in OVERRIDES if not forms(name)}
    assert absent <= {"_upsample_lanczos2d_aa", "cholesky"}  # 2.9 lacks one, and 2.16 the other
    known = {base(name) for name in torch._C._dispatch_get_all_op_names()}
    exact = [name for names in EXACT_OPERATORS.values() for name in names]
    assert [name for name in exact if base(f"aten::{name}") not in known] == []


def test_only_the_compatibility_module_has_private_names() -> None:
    """ATen's operators aside."""
    private = re.compile(r"\btorch(?!\.ops\.aten)(\.\w+)*\._[a-zA-Z]|\b(?!self|aten)\w+\._[a-zA-Z]")
    files = Path(samebits.torch.__file__).parent.glob("*.py")
    sources = {file.name: file.read_text(encoding="utf-8") for file in files}
    assert [name for name, source in sources.items() if private.search(source)] == ["_compat.py"]
