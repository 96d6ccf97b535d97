"""The manual's coverage tables list what the code does."""

import re
from pathlib import Path

import torch
from samebits.torch._exact import EXACT_OPERATORS
from samebits.torch._forms import forms
from samebits.torch._registry import OVERRIDES

MANUAL = Path(__file__).parents[3] / "docs" / "pytorch.md"


def listed(heading: str) -> set[str]:
    """The names in the table under this heading, each with its mark."""
    section = MANUAL.read_text(encoding="utf-8").split(f"### {heading}\n")[1].split("\n#")[0]
    rows = "".join(line for line in section.splitlines() if line.startswith("|"))
    return {name + mark for name, mark in re.findall(r"`(\w+)`(†?)", rows)}


def base(name: str) -> str:
    return name.partition(".")[0].rstrip("_")


def test_the_manual_lists_every_override_and_whether_it_has_float64() -> None:
    narrow = {base(name) for name, it in OVERRIDES.items() if torch.float64 not in it.dtypes}
    assert listed("Replaced") == {name + "†" * (name in narrow) for name in map(base, OVERRIDES)}


def test_the_manual_lists_every_exact_operator() -> None:
    assert listed("Left to PyTorch") == {n for names in EXACT_OPERATORS.values() for n in names}


def test_every_name_is_an_operator_of_this_pytorch() -> None:
    assert [name for name in OVERRIDES if not forms(name)] == []
    known = {base(name) for name in torch._C._dispatch_get_all_op_names()}
    exact = [name for names in EXACT_OPERATORS.values() for name in names]
    assert [name for name in exact if base(f"aten::{name}") not in known] == []
