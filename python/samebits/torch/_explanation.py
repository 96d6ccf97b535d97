"""What `explain` found, as data, as a table and as a picture."""

import dataclasses
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from .._display import CHANGED_COLOUR, SAME_COLOUR, percentage, require_matplotlib

CAUSES = ("batch", "threads", "layout")
_LAYER_NUMBER = re.compile(r"(?<![^.])\d+(?![^.])")
_UNKNOWN_COLOUR, _RARE_COLOUR = "#d9d9d9", "#f6b9a5"


@dataclass(frozen=True)
class Effect:
    """The outcome of varying one thing. It is counted in values."""

    compared: int = 0
    changed: int = 0
    max_ulp: int = 0

    @property
    def share(self) -> float:
        return self.changed / self.compared if self.compared else 0.0

    def __add__(self, other: "Effect") -> "Effect":
        counts = self.compared + other.compared, self.changed + other.changed
        return Effect(*counts, max(self.max_ulp, other.max_ulp))

    def __str__(self) -> str:
        if not self.changed:
            return "same"
        return f"{percentage(self.share)}, " + (f"{self.max_ulp:,} ULP" if self.max_ulp else "NaN")


@dataclass
class Operator:
    """The calls of one operator from one line of one module."""

    name: str
    module: str
    module_type: str
    file: str
    line: int
    calls: int = 0
    effects: dict[str, Effect] = field(default_factory=lambda: dict.fromkeys(CAUSES, Effect()))
    not_judged: dict[str, str] = field(default_factory=dict)
    """For each cause that could not be tried on some call, the reason."""

    @property
    def changes_with(self) -> list[str]:
        return [cause for cause, effect in self.effects.items() if effect.changed]


def _runs(numbers: list[int]) -> str:
    """Such as "0-2,5"."""
    starts = [n for n in numbers if n - 1 not in numbers]
    ends = [n for n in numbers if n + 1 not in numbers]
    return ",".join(f"{a}-{b}" if a < b else str(a) for a, b in zip(starts, ends, strict=True))


def _folded(operators: Iterable[Operator]) -> list[tuple[str, list[Operator]]]:
    """Labels for rows, in which three or more layers that differ only in their number are one."""
    listed = list(operators)
    groups: dict[Any, list[Operator]] = {}
    for it in listed:
        around = tuple(_LAYER_NUMBER.split(it.module, maxsplit=1))
        is_layer = len(around) == 2 and around[1]
        groups.setdefault(
            (around if is_layer else it.module, it.name, it.file, it.line), []
        ).append(it)
    rows = []
    for (around, *_), group in groups.items():
        if isinstance(around, tuple) and len({it.module for it in group}) > 2:
            numbers = sorted({int(_LAYER_NUMBER.findall(it.module)[0]) for it in group})
            rows.append((f"[{_runs(numbers)}]".join(around), group))
        else:
            rows += [(it.module or it.module_type or "-", [it]) for it in group]
    order = {id(it): n for n, it in enumerate(listed)}
    return sorted(rows, key=lambda row: order[id(row[1][0])])


def _cell(group: list[Operator], cause: str) -> str:
    effect = sum((it.effects[cause] for it in group), Effect())
    return (
        "?" if not effect.changed and any(cause in it.not_judged for it in group) else str(effect)
    )


def _line(operator: Operator) -> str:
    return f"{os.path.basename(operator.file)}:{operator.line}" if operator.file else "-"


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


@dataclass(repr=False, eq=False)
class Explanation:
    """The outcome of `explain`. It prints as a table."""

    name: str
    batch: int
    threads: list[int]
    operators: list[Operator]
    """All that compute, in the order of their first calls."""
    outputs: Effect
    """Of the whole model: the first and the last sample alone, against the batch."""

    @property
    def changing(self) -> list[Operator]:
        """The operators whose bits changed."""
        return [it for it in self.operators if it.changes_with]

    @property
    def not_judged(self) -> list[Operator]:
        """The operators for which something could not be varied."""
        return [it for it in self.operators if it.not_judged]

    @property
    def changes_with(self) -> list[str]:
        """Which of "batch", "threads" and "layout" changed any bits."""
        found = {cause for it in self.operators for cause in it.changes_with}
        return [it for it in CAUSES if it in found or (it == "batch" and self.outputs.changed)]

    def __repr__(self) -> str:
        counts = {it: sum(it in op.changes_with for op in self.operators) for it in CAUSES}
        causes = ", ".join(f"{count} with the {it}" for it, count in counts.items() if count)
        return (
            f"{self.name}: bits change in {len(self.changing)} of {len(self.operators)} operators"
            + (f" ({causes})" if causes else "")
            + (f"; {len(self.not_judged)} not fully judged" if self.not_judged else "")
        )

    def __str__(self) -> str:
        return "\n".join([repr(self), *self._table(), *self._gaps(), "", self._verdict()])

    def _table(self) -> list[str]:
        rows = [
            [label, group[0].name, *(_cell(group, cause) for cause in CAUSES), _line(group[0])]
            for label, group in _folded(self.changing)
        ]
        return ["", *_aligned([["module", "operator", *CAUSES, "line"], *rows])] if rows else []

    def _gaps(self) -> list[str]:
        rows = []
        for label, group in _folded(self.not_judged):
            for reason in dict.fromkeys(why for it in group for why in it.not_judged.values()):
                causes = [c for c in CAUSES if any(it.not_judged.get(c) == reason for it in group)]
                rows.append([label, group[0].name, ", ".join(causes), reason])
        return (
            ["", *_aligned([["module", "operator", "not judged for", "reason"], *rows])]
            if rows
            else []
        )

    def _verdict(self) -> str:
        if not self.outputs.compared:
            return "The model's outputs could not be compared for a sample alone."
        verdict = f"The model's outputs, alone against a batch of {self.batch}: {self.outputs}."
        if self.outputs.changed and not any("batch" in it.changes_with for it in self.operators):
            verdict += (
                "\nNo operator that was judged accounts for that. The model combines its samples, "
                "takes another path\nfor one alone, or computes outside PyTorch."
            )
        return verdict

    def to_dict(self) -> dict[str, Any]:
        """Everything, in types that JSON has."""
        return dataclasses.asdict(self) | {"changes_with": self.changes_with}

    def plot(self, ax: Any = None) -> Any:
        """Draws a row for each operator and a column for each cause, on Matplotlib axes or on new
        ones, and returns them. A row of numbered layers has a cell for each, from the left."""
        require_matplotlib()
        from matplotlib.colors import LinearSegmentedColormap
        from matplotlib.patches import Patch, Rectangle

        rows = _folded(self.operators)
        if ax is None:
            from matplotlib import pyplot

            _, ax = pyplot.subplots(figsize=(9, 1.5 + 0.2 * len(rows)), layout="constrained")

        reds = LinearSegmentedColormap.from_list("share", [_RARE_COLOUR, CHANGED_COLOUR])
        for y, (_, group) in enumerate(rows):
            width = 0.94 / len(group)
            for x, cause in enumerate(CAUSES):
                for n, it in enumerate(group):
                    effect = it.effects[cause]
                    colour = _UNKNOWN_COLOUR if cause in it.not_judged else SAME_COLOUR
                    colour = reds(effect.share) if effect.changed else colour
                    corner = x - 0.47 + n * width, y - 0.5
                    ax.add_patch(Rectangle(corner, width, 1, facecolor=colour, edgecolor="white"))

        labels = [f"{label}: {group[0].name}" for label, group in rows]
        ax.set_yticks(range(len(rows)), labels, fontsize="small", parse_math=False)
        ax.set_xticks(range(len(CAUSES)), CAUSES)
        ax.set(xlim=(-0.5, len(CAUSES) - 0.5), ylim=(max(len(rows), 1) - 0.5, -0.5))
        ax.set_title(f"What changes the bits of {self.name}", parse_math=False)
        ax.tick_params(length=0, labeltop=True, labelbottom=False)
        ax.spines[:].set_visible(False)
        colours = {
            "same bits": SAME_COLOUR,
            "a few values change": _RARE_COLOUR,
            "all change": CHANGED_COLOUR,
            "not judged": _UNKNOWN_COLOUR,
        }
        patches = [Patch(color=colour, label=label) for label, colour in colours.items()]
        place = {"loc": "upper right", "bbox_to_anchor": (1, 0), "ncols": len(colours)}
        ax.legend(handles=patches, frameon=False, fontsize="small", **place)
        return ax
