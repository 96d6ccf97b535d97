"""The Markdown tables that benchmarks print."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

TABLE = re.compile(r"^#+ (.*)\n\n((?:\|.*\n)+)", re.MULTILINE)
# A benchmark judges its ratios against the project's own limits, which mean nothing to a user.
VERDICTS = "target", "met"


@dataclass
class Table:
    title: str
    columns: list[str]
    rows: list[list[str]]

    def without_verdicts(self) -> "Table":
        width = len(self.columns)
        while self.columns[width - 1] in VERDICTS:
            width -= 1
        return Table(self.title, self.columns[:width], [row[:width] for row in self.rows])

    def markdown(self) -> str:
        head, *body = ("| " + " | ".join(cells) + " |\n" for cells in (self.columns, *self.rows))
        return head + "|---" * len(self.columns) + "|\n" + "".join(body)


def table_of(found: re.Match[str]) -> Table:
    lines = found[2].splitlines()
    columns, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines)
    return Table(found[1], columns, rows)


def tables_in(text: str) -> Iterator[Table]:
    return map(table_of, TABLE.finditer(text))


def number(cell: str) -> float | None:
    """The one that a cell starts with."""
    found = re.match(r"\d[\d,]*\.?\d*", cell)
    return float(found[0].replace(",", "")) if found else None
