"""Draws docs/performance.png from the first table of docs/appendix/f32.md. Needs matplotlib."""

from pathlib import Path

import matplotlib.pyplot as plt
from tables import tables_in

DOCS = Path(__file__).resolve().parents[2] / "docs"
FUNCTIONS = ["exp", "log", "sin", "cos", "tanh", "erf", "sigmoid", "silu", "gelu"]
PEERS = ["SLEEF 1 ULP", "SLEEF 3.5 ULP", "libmvec", "Highway", "XNNPACK", "MKL HA", "MKL LA"]
Cell = tuple[float, float]  # ns per element, and the error in ULP


def read_table() -> dict[str, dict[str, Cell]]:
    table = next(tables_in((DOCS / "appendix/f32.md").read_text()))
    return {
        row[0]: {
            column: (float(cell.split()[0]), float(cell.split()[1].strip("()")))
            for column, cell in zip(table.columns[1:], row[1:], strict=True)
            if cell.endswith(")")
        }
        for row in table.rows
    }


def fastest_peer(row: dict[str, Cell]) -> float:
    """NaN, which draws no bar, if none is within 4 ULP."""
    times = [row[peer][0] for peer in PEERS if peer in row and row[peer][1] <= 4]
    return min(times, default=float("nan"))


def main() -> None:
    table = read_table()
    rounded = [table[f"{name}_f32"] for name in FUNCTIONS]
    fast = [table[f"{name}_fast_f32"] for name in FUNCTIONS]
    panels = {
        "Correctly rounded": {
            "samebits": [row["samebits"][0] for row in rounded],
            "SLEEF, 1 ULP": [row["SLEEF 1 ULP"][0] for row in rounded],
            "MKL, high accuracy": [row.get("MKL HA", (float("nan"),))[0] for row in rounded],
        },
        "Fast": {
            "samebits": [row["samebits"][0] for row in fast],
            "fastest peer within 4 ULP, MKL included": [fastest_peer(row) for row in fast],
        },
    }
    figure, axes = plt.subplots(2, 1, figsize=(8, 5.5), layout="constrained")
    for plot, (title, series) in zip(axes, panels.items(), strict=True):
        width = 0.8 / len(series)
        for index, (label, times) in enumerate(series.items()):
            places = [place + (index + 0.5) * width - 0.4 for place in range(len(times))]
            bars = plot.bar(places, times, width, label=label, color=["C0", "0.6", "0.82"][index])
            plot.bar_label(bars, fmt="%.2f", fontsize=6.5)
        plot.set_xticks(range(len(FUNCTIONS)), FUNCTIONS)
        plot.set(title=f"{title}, f32: lower is faster", ylabel="ns per element")
        plot.spines[["top", "right"]].set_visible(False)
        plot.legend(frameon=False, loc="upper left")
    figure.savefig(DOCS / "performance.png", dpi=100)


if __name__ == "__main__":
    main()
