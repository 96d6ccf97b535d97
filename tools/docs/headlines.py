"""The README's table of speed, worked out from the appendix so that the two cannot disagree."""

import re
from collections.abc import Mapping
from statistics import geometric_mean
from typing import NamedTuple

from tables import Table, number, tables_in

PLACE = re.compile(r"(?m)^(<!-- \./dev appendix writes this table -->\n)(?:\|.*\n)*")


class Headline(NamedTuple):
    """`title` and `row` are patterns. Several rows give their geometric mean."""

    work: str
    peer: str
    page: str
    title: str
    row: str
    column: str = "ratio"
    holds_the_peers_time: bool = False


# The gamma functions and erfinv are not tuned, and minimum and maximum do not round.
ROUNDED = r"^(?!\w*(fast|gamma|erfinv|imum))"
F32, F64 = (f"correctly rounded {name} functions" for name in ("f32", "f64"))
SLEEF, MKL, TORCH = "SLEEF, 1-ULP functions", "MKL, high accuracy", "stock PyTorch"
HEADLINES = [
    Headline("fast f32 functions", "glibc's libmvec", "f32", "ULP", "_fast_", "libmvec", True),
    Headline(F32, SLEEF, "f32", "ULP", ROUNDED, "SLEEF 1 ULP", True),
    Headline(F32, MKL, "f32", "ULP", ROUNDED, "MKL HA", True),
    Headline(F32, "glibc's libmvec", "f32", "ULP", ROUNDED, "libmvec", True),
    Headline(F64, SLEEF, "f64", "elements", ROUNDED, "SLEEF 1 ULP", True),
    Headline(F64, MKL, "f64", "elements", ROUNDED, "MKL HA", True),
    Headline("scalar libm calls, in double", "glibc", "libm", "f64, 1 a call", "geometric mean"),
    Headline("NumPy's f64 ufuncs", "stock NumPy", "numpy", "Ufuncs", "", "f64, 65,536"),
    Headline("exact f32 sum of 65,536", "stock NumPy", "python", "", r"sum, 65,536 .*NumPy"),
    Headline("exact f64 column sums", "stock NumPy", "numpy", "calls", r"sum\(0\)` . 1024", "f64"),
    Headline("f32 matrix product, 1,024 cubed", "OpenBLAS", "gemm", "Square", "f32 . 1024 x"),
    Headline("f32 matrix product, 4 x 4 x 4", "OpenBLAS", "gemm", "shapes", "f32 . 4 x 4 x 4 "),
    Headline("SVD of 500 x 500", "OpenBLAS", "blas", "one thread", "SVD"),
    Headline("distilgpt2, inference", TORCH, "torch", "Time", "prefill"),
    Headline("distilgpt2, a training step", TORCH, "torch", "Time", "AdamW"),
    Headline("ResNet-18, a training step", TORCH, "layers", "SGD", "ResNet"),
    Headline("operators on 4 x 4 tensors", TORCH, "small", "Time.* 2 threads", "on 4 x 4"),
    Headline("`grid_sample`", TORCH, "torch", "Microseconds", "grid_sample"),
]


def ratio_in(headline: Headline, cells: Mapping[str, str]) -> float | None:
    value = number(cells.get(headline.column, ""))
    if value and headline.holds_the_peers_time:
        ours = number(cells.get("samebits", ""))
        return ours and ours / value
    return value


def ratio_of(headline: Headline, page: str) -> float:
    ratios = [
        ratio
        for table in tables_in(page)
        if re.search(headline.title, table.title)
        for row in table.rows
        if re.search(headline.row, " | ".join(row))
        and (ratio := ratio_in(headline, dict(zip(table.columns, row, strict=True))))
    ]
    if not ratios:
        raise SystemExit(f"the tables lack a figure for the README: {headline}, in {__file__}")
    return geometric_mean(ratios)


def with_headlines(readme: str, pages: Mapping[str, str]) -> str:
    """The README with its table brought up to date, from the greatest win to the worst loss."""
    rows = [
        [f"[{it.work}](docs/appendix/{it.page}.md)", it.peer, f"{ratio:.{2 if ratio < 2 else 1}f}"]
        for ratio, it in sorted((ratio_of(it, pages[it.page]), it) for it in HEADLINES)
    ]
    table = Table("", ["Work", "Peer", "Ratio"], rows).markdown()
    text, count = PLACE.subn(lambda place: place[1] + table, readme)
    if count != 1:
        raise SystemExit("README.md has lost the comment that marks its table of speed")
    return text
