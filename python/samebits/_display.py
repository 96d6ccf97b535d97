"""What the tables and pictures of the sweeps and of `explain` have in common."""

import importlib

SAME_COLOUR, CHANGED_COLOUR = "#c9dcec", "#c62f1e"


def require_matplotlib() -> None:
    try:
        importlib.import_module("matplotlib.colors")
    except ImportError as error:
        raise ImportError("the picture needs Matplotlib: pip install matplotlib") from error


def percentage(share: float) -> str:
    return "<0.1%" if share < 0.001 else f"{share:.1%}"
