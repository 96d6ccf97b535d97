"""Prints the appendix of PyTorch's operators, from the backend's own lists."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

import torch
from samebits.torch._exact import EXACT_OPERATORS
from samebits.torch._registry import OVERRIDES

INTRODUCTION = """\
# PyTorch's operators, by name

`./dev appendix operators` writes this page from the backend's own lists.
[pytorch-operators.md](../pytorch-operators.md) says what each kind of operator computes,
and how to read these lists.
"""


def base(name: str) -> str:
    """The operator, without its overload or the underscore of its in-place form."""
    return name.partition(".")[0].rstrip("_")


def replaced() -> dict[str, set[str]]:
    wide = {torch.float64, torch.complex128}
    narrow = {base(name) for name, it in OVERRIDES.items() if not it.dtypes & wide}
    groups = defaultdict(set)
    for name in map(base, OVERRIDES):
        groups[name.lstrip("_")[0].upper()].add(f"`{name}`" + "†" * (name in narrow))
    return dict(sorted(groups.items()))


def listing(groups: Mapping[str, Iterable[str]]) -> Iterator[str]:
    for title, names in groups.items():
        text = f"- **{title}:** {' '.join(sorted(names, key=lambda name: name.strip('`_†')))}"
        yield textwrap.fill(text, 120, subsequent_indent="  ", break_long_words=False)


def page() -> str:
    exact = {why: [f"`{name}`" for name in names] for why, names in EXACT_OPERATORS.items()}
    return "\n".join(
        [
            INTRODUCTION,
            "## Replaced\n",
            "† marks those that lack float64, in some form or all.\n",
            *listing(replaced()),
            "\n## Left to PyTorch\n",
            "They are grouped by the reason that they are exact.\n",
            *listing(exact),
        ]
    )


if __name__ == "__main__":
    print(page())
