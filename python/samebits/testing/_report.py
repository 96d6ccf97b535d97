"""What a sweep found, as data, as text and as a picture."""

import dataclasses
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._arrays import Array
from .._display import CHANGED_COLOUR, SAME_COLOUR, require_matplotlib

_MAP_LENGTHS = (1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 31, 32, 33, 47, 48, 63, 64, 65)


@dataclass(frozen=True)
class Example:
    """One input with two results. Each number is text: its value, and its bits in hex."""

    input: str
    expected: str
    expected_where: str
    got: str
    got_where: str


@dataclass
class Check:
    """The outcome of varying one thing."""

    compared: int = 0
    changed: int = 0
    max_ulp: int = 0
    """The furthest that two results were apart, leaving out NaNs."""
    example: Example | None = None
    """The first change by `max_ulp`."""

    def __str__(self) -> str:
        if self.example is None:
            return "same"
        size = f"by up to {self.max_ulp:,} ULP" if self.max_ulp else "all to or from a NaN"
        return f"{self.changed:,} of {self.compared:,} results changed, {size}"


@dataclass(repr=False, eq=False)
class Report:
    """The outcome of `sweep`. It is true if nothing changed, and prints as a summary."""

    name: str
    framework: str
    dtype: str
    shape: tuple[int, ...]
    grid: Array
    """grid[n - 1, i]: whether a result at position i of a call of n differed from the one alone."""
    checks: dict[str, Check] = field(default_factory=dict)
    outputs: list[str] = field(default_factory=list)
    """If the function returns several arrays, the paths of those that were compared."""

    @property
    def changes_with(self) -> list[str]:
        """The names of the checks that found a change."""
        return [name for name, check in self.checks.items() if check.changed]

    @property
    def invariant(self) -> bool:
        """Whether every result kept its bits."""
        return not self.changes_with

    def __bool__(self) -> bool:
        return self.invariant

    def __repr__(self) -> str:
        verdict = "bits change with " + ", ".join(self.changes_with)
        title = f"{self.name} ({self.framework}, {self.dtype})"
        lines = [f"{title}: {'same bits everywhere' if self else verdict}"]
        if self.outputs:
            lines.append(f"  {'outputs':9}{', '.join(self.outputs)}")
        for name, check in self.checks.items():
            lines.append(f"  {name:9}{check}")
            if example := check.example:
                lines += [
                    f"{'':11}{example.input} gives",
                    f"{'':13}{example.expected} {example.expected_where}",
                    f"{'':13}{example.got} {example.got_where}",
                ]
        return "\n".join(lines + self._map() + self._advice())

    def _map(self) -> list[str]:
        if not self.grid.any():
            return []
        first = int(self.grid.any(axis=1).argmax()) + 1
        lengths = sorted(n for n in {*_MAP_LENGTHS, first} if n <= len(self.grid))
        return ["  Positions (#) where a result differs from the one alone, by length:"] + [
            f"  {n:5} " + "".join(".#"[int(cell)] for cell in self.grid[n - 1, :n]) for n in lengths
        ]

    def _advice(self) -> list[str]:
        length = self.checks.get("length")
        if length is None or length.changed < length.compared / 2 or length.max_ulp < 1000:
            return []
        return ["  If the function mixes the elements of a row, pass that row's shape as `shape`."]

    def to_dict(self) -> dict[str, Any]:
        """Everything, in types that JSON has. Row n - 1 of "grid" has n entries."""
        return dataclasses.asdict(self) | {
            "shape": list(self.shape),
            "grid": [row[:n].tolist() for n, row in enumerate(self.grid, 1)],
            "invariant": self.invariant,
        }

    def plot(self, ax: Any = None) -> Any:
        """Draws `grid` on Matplotlib axes, or on new ones, and returns them."""
        require_matplotlib()
        from matplotlib.colors import ListedColormap
        from matplotlib.patches import Patch

        if ax is None:
            from matplotlib import pyplot

            _, ax = pyplot.subplots()

        size = len(self.grid)
        colours = {
            "same bits as alone": SAME_COLOUR,
            "other bits for some inputs": CHANGED_COLOUR,
        }
        ax.imshow(
            np.ma.masked_where(~np.tri(size, dtype=bool), self.grid),
            cmap=ListedColormap(list(colours.values())),
            vmin=0,
            vmax=1,
            extent=(-0.5, size - 0.5, size + 0.5, 0.5),
            interpolation="nearest",
        )
        whole = "batch" if self.shape else "array"
        ax.set(title=self.name, xlabel=f"position in the {whole}", ylabel=f"length of the {whole}")
        ax.spines[["top", "right"]].set_visible(False)
        patches = [Patch(color=colour, label=label) for label, colour in colours.items()]
        ax.legend(handles=patches, loc="upper right", frameon=False)
        return ax
