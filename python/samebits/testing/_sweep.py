"""The checks of a sweep. Each compares calls that differ in one thing only."""

import math
import operator
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._arrays import Array
from .._random import Stream
from ._bits import FLOAT_TYPES, bits_of, decode, distances, encode, show, type_name
from ._report import Check, Example, Report
from ._subject import (
    Framework,
    Layout,
    Subject,
    contiguous,
    default_values,
    detect_framework,
    padded,
    strided,
    transposed,
)

# Lengths are prime, so that every vector loop has a tail.
_NUMBERS = 1031
_POSITIONS = 67
_ROW = 37
LONG = 100_003  # elements: enough for frameworks to use threads


class _Sweep:
    """Items are named by their indices in `items`, which is (operand, item, *shape)."""

    def __init__(self, subject: Subject, items: Array, report: Report, equal_nan: bool) -> None:
        self.subject, self.items, self.report, self.equal_nan = subject, items, report, equal_nan
        self.everything = np.arange(items.shape[1])

    def call(self, indices: Array, layout: Layout = contiguous) -> Array:
        """The results, with a row for each index."""
        result = self.subject(self.items[:, indices % len(self.everything)], layout)
        if indices.shape != result.shape[: indices.ndim] and result.shape != (indices.size,):
            raise ValueError(
                f"{self.report.name} turned the shape {indices.shape + self.report.shape} into "
                f"{result.shape}, but must give a result for each item along the first axis; "
                "for a function of rows, pass the shape of a row as `shape`"
            )
        return result.reshape(indices.size, -1)

    def compare(
        self, name: str, indices: Array, expected: Array, base: str, got: Array, variation: str
    ) -> Array:
        """Counts towards a check, and returns which items changed."""
        if got.shape != expected.shape:
            raise ValueError(f"{self.report.name} gives an item's result another shape {variation}")
        check = self.report.checks.setdefault(name, Check())
        check.compared += got.size
        changed = got != expected
        if not changed.any():
            return changed.any(axis=1)

        kind = self.subject.output_type
        was_nan, is_nan = (np.isnan(decode(bits, kind)) for bits in (expected, got))
        if self.equal_nan:
            changed &= ~(was_nan & is_nan)
        check.changed += int(changed.sum())
        ulps = np.where(was_nan | is_nan, 0, distances(got, expected, kind))
        if changed.any() and (check.example is None or ulps.max() > check.max_ulp):
            check.max_ulp = int(ulps.max())
            at = np.unravel_index((ulps if check.max_ulp else changed).argmax(), got.shape)
            check.example = Example(
                self.describe(int(indices.flat[at[0]]) % len(self.everything), int(at[1])),
                show(expected[at], kind),
                base,
                show(got[at], kind),
                f"{variation}, at position {at[0]} of {len(got)}",
            )
        return changed.any(axis=1)

    def describe(self, item: int, output: int) -> str:
        if self.report.shape:
            return f"output {output} of item {item}"
        return ", ".join(show(operand[item], self.subject.input_type) for operand in self.items)

    def repeat(self, name: str) -> None:
        first, second = self.call(self.everything), self.call(self.everything)
        self.compare(name, self.everything, first, "once", second, "the next time")

    def length(self, trials: int, name: str) -> None:
        alone = np.concatenate([self.call(index) for index in self.everything[:, None]])

        def against_alone(indices: Array) -> Array:
            expected = alone[indices % len(alone)]
            return self.compare(
                name, indices, expected, "alone", self.call(indices), "among others"
            )

        start = 0
        for length, row in enumerate(self.report.grid, 1):
            for _ in range(trials):
                row[:length] |= against_alone(np.arange(start, start + length))
                start += length | 1
        against_alone(np.arange(max(1, LONG // math.prod(self.report.shape))))

    def position(self, trials: int, name: str) -> None:
        """Each item of a call visits each of its positions."""
        length = min(_POSITIONS, len(self.report.grid))
        for start in range(0, min(len(self.everything), trials * length), length):
            indices = np.arange(start, start + length)
            turns = [np.roll(indices, -shift) for shift in range(length)]
            results = [self.call(turn) for turn in turns]
            at_front = np.stack([result[0] for result in results])
            for turn, result in zip(turns, results, strict=True):
                expected = at_front[turn - start]
                self.compare(name, turn, expected, "at position 0", result, "moved")

    def layouts(self, indices: Array, layouts: dict[str, Layout], name: str) -> None:
        expected = self.call(indices.ravel())
        for label, layout in layouts.items():
            got = self.call(indices, layout)
            self.compare(name, indices, expected, "in a contiguous array", got, label)

    def run(self, trials: int, skip: Collection[str]) -> None:
        offsets: dict[str, Layout] = {
            f"with an offset of {n}": partial(contiguous, offset=n) for n in (1, 2, 3, 4, 7, 8, 15)
        }
        steps = (2, 3) if self.subject.framework == "torch" else (2, 3, -1, -2)
        strides: dict[str, Layout] = {f"with stride {n}": partial(strided, step=n) for n in steps}
        matrices: dict[str, Layout] = {"in padded rows": padded, "in Fortran order": transposed}
        checks: dict[str, Callable[[str], None]] = {
            "repeat": self.repeat,
            "length": partial(self.length, trials),
            "position": partial(self.position, trials),
            "offset": partial(self.layouts, self.everything, offsets),
        }
        if self.report.shape:
            checks["stride"] = partial(self.layouts, self.everything, strides | matrices)
            checks["batch"] = checks.pop("length")
        else:
            rows = np.arange((len(self.everything) // _ROW + 2) * _ROW).reshape(-1, _ROW)
            checks["stride"] = partial(self.layouts, self.everything, strides)
            checks["batch"] = partial(self.layouts, rows, {"in a matrix": contiguous} | matrices)

        if unknown := set(skip) - set(checks):
            raise ValueError(f"cannot skip {sorted(unknown)}; the checks are {', '.join(checks)}")
        for name, check in checks.items():
            if name not in skip:
                check(name)


def _given_items(values: ArrayLike, inputs: int, name: str) -> Array:
    def encoded(operand: Any) -> Array:
        return encode(decode(*bits_of(operand)) if hasattr(operand, "dtype") else operand, name)

    operands: Any = [values] if inputs == 1 else values
    items = np.stack([encoded(operand) for operand in operands])
    if len(items) != inputs or items.ndim < 2 or items.size == 0:
        raise ValueError(f"values must hold one or more items for each of the {inputs} inputs")
    return items


def sweep(
    f: Callable[..., Any],
    *,
    dtype: Any = None,
    shape: int | Sequence[int] = (),
    inputs: int = 1,
    values: ArrayLike | None = None,
    max_length: int = 128,
    trials: int | None = None,
    equal_nan: bool = False,
    skip: Collection[str] = (),
    framework: Framework | None = None,
    seed: int = 0,
) -> Report:
    """Reports where the bits of f's results change with length, position, offset, stride or batch.

    f takes arrays or tensors whose first axis lists independent items, and returns a result for
    each. It may overwrite its arguments.

    Args:
        dtype: float16, bfloat16, float32 or float64. By default that of `values`, or float32.
        shape: of one item: () for an element-wise function, (768,) for a layer or a softmax.
        inputs: how many arguments f takes, all of one shape.
        values: your own items, which then give `shape`; with several inputs, an array for each.
        max_length: every length from 1 to this is tried.
        trials: calls at each length, with other items: by default 64, or 1 for rows.
        equal_nan: counts all NaNs as the same, whatever their signs and payloads.
        skip: names of checks to leave out, such as "stride" if f takes only contiguous arrays.
        framework: "numpy" or "torch". By default NumPy, unless f takes only tensors.
        seed: picks the items.
    """
    if framework not in (None, "numpy", "torch"):
        raise ValueError(f'framework must be "numpy" or "torch", not {framework!r}')
    item_shape = tuple(map(operator.index, shape if isinstance(shape, Sequence) else [shape]))
    if min(inputs, max_length, 1 if trials is None else trials, *item_shape) < 1:
        raise ValueError("inputs, max_length, trials and the sizes in shape must be at least 1")
    if dtype is None:
        sample = values[0] if inputs > 1 and isinstance(values, Sequence) else values
        dtype = getattr(sample, "dtype", "float32")
    name = type_name(dtype)
    if name not in FLOAT_TYPES:
        raise TypeError(f"cannot sweep {name}; the types are {', '.join(FLOAT_TYPES)}")

    if values is None:
        stream, count = Stream(seed, "sweep"), max(max_length, 1 if item_shape else _NUMBERS)
        items = np.stack([default_values(stream, count, item_shape, name) for _ in range(inputs)])
    else:
        items = _given_items(values, inputs, name)
    if framework is None and str(dtype).startswith("torch."):
        framework = "torch"
    subject = Subject(f, framework or detect_framework(f, name, items), name)

    label = getattr(f, "__name__", type(f).__name__)
    grid = np.zeros((max_length, max_length), bool)
    report = Report(label, subject.framework, name, items.shape[2:], grid)
    trials = trials or (1 if report.shape else 64)
    _Sweep(subject, items, report, equal_nan).run(trials, [skip] if isinstance(skip, str) else skip)
    return report


def assert_invariant(f: Callable[..., Any], **options: Any) -> None:
    """Raises AssertionError, with the report, if any bits change. The options are `sweep`'s."""
    __tracebackhide__ = True  # pytest then shows the caller's line
    report = sweep(f, **options)
    if not report.invariant:
        raise AssertionError(str(report))
