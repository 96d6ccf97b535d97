"""The checks of a sweep. Each compares calls that differ in one thing only."""

import math
import operator
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from .._arrays import Array
from .._bits import INTEGER_TYPES, changes, parts, show
from .._nests import arrays_in
from .._random import Stream
from ._items import Items, checked_type, default_values, from_batch, from_values, is_batch
from ._native import framework_named, framework_of
from ._report import Check, Example, Report
from ._subject import Layout, Subject, contiguous, detect_framework, padded, strided, transposed

# Lengths are prime, so that every vector loop has a tail.
_NUMBERS = 1031
_POSITIONS = 67
_ROW = 37
LONG = 100_003  # elements: enough for frameworks to use threads
_MOST_RESULTS = 1 << 24  # bytes, from the long call


class _Output(NamedTuple):
    """Where one output lies among the bytes of an item's results."""

    path: str
    type: str
    columns: slice
    words: np.dtype[Any]
    is_complex: bool

    def of(self, results: Array) -> Array:
        return np.ascontiguousarray(results[:, self.columns]).view(self.words)


class _Sweep:
    """Items are named by their indices."""

    def __init__(self, subject: Subject, report: Report, equal_nan: bool) -> None:
        self.subject, self.items = subject, subject.items
        self.report, self.equal_nan = report, equal_nan
        self.everything = np.arange(len(self.items))
        self.outputs: list[_Output] = []

    def call(self, indices: Array, layout: Layout = contiguous) -> Array:
        """The bytes of the results, with a row for each index."""
        rows, outputs, start = [], [], 0
        for path, (result, name) in self.subject(self.items.at(indices), layout).items():
            if indices.shape != result.shape[: indices.ndim] and result.shape != (indices.size,):
                raise ValueError(
                    f"{self.report.name} turned the shape {indices.shape + self.report.shape} into "
                    f"{result.shape}{path and f' in output {path}'}, but must give a result for "
                    "each item along the first axis; for a function of rows, pass the shape of a "
                    "row as `shape`"
                )
            bits, kind = parts(result, name)
            rows.append(bits.reshape(indices.size, -1).view(np.uint8))
            columns = slice(start, start := start + rows[-1].shape[1])
            outputs.append(_Output(path, kind, columns, bits.dtype, kind != name))
        self.expect(outputs, len(indices))
        return np.concatenate(rows, axis=1)

    def expect(self, outputs: list[_Output], length: int) -> None:
        if not self.outputs:
            if not outputs[-1].columns.stop:
                raise ValueError(f"{self.report.name} returns no values to compare")
            self.outputs, self.report.outputs = outputs, [it.path for it in outputs if it.path]
        elif outputs != self.outputs:
            before, now = (
                ", ".join(f"{it.path} {it.type}".lstrip() for it in each)
                for each in (self.outputs, outputs)
            )
            if before != now:
                raise TypeError(f"the function returned {before}, and then {now}")
            raise ValueError(
                f"{self.report.name} gives an item's result another shape in a call of {length}"
            )

    def compare(
        self, name: str, indices: Array, expected: Array, base: str, got: Array, variation: str
    ) -> Array:
        """Counts towards a check, and returns which items changed."""
        check, items = self.report.checks.setdefault(name, Check()), np.zeros(len(got), bool)
        for output in self.outputs:
            before, after = output.of(expected), output.of(got)
            check.compared += after.size
            if np.array_equal(before, after):
                continue
            changed, ulps = changes(before, after, output.type, self.equal_nan)
            check.changed += ulps.size
            items |= changed.any(axis=1)
            if ulps.size and (check.example is None or ulps.max() > check.max_ulp):
                check.max_ulp = int(ulps.max())
                row, column = divmod(int(np.flatnonzero(changed)[ulps.argmax()]), after.shape[1])
                check.example = Example(
                    self.describe(int(indices.flat[row]) % len(self.items), output, column),
                    show(before[row, column], output.type),
                    base,
                    show(after[row, column], output.type),
                    f"{variation}, at position {row} of {len(got)}",
                )
        return items

    def describe(self, item: int, output: _Output, column: int) -> str:
        notes = [f"in {output.path}"] if output.path else []
        if output.is_complex:
            column, part = divmod(column, 2)
            notes.append(("real part", "imaginary part")[part])
        if self.report.shape:
            text = f"output {column} of item {item}"
        else:
            text = ", ".join(map(show, (it[item] for it in self.items.operands), self.items.types))
        return text + (f" ({', '.join(notes)})" if notes else "")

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
        most = min(LONG // math.prod(self.report.shape), _MOST_RESULTS // alone.shape[1])
        against_alone(np.arange(max(1, most)))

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
        steps = self.subject.framework.steps
        strides: dict[str, Layout] = {f"with stride {n}": partial(strided, step=n) for n in steps}
        matrices: dict[str, Layout] = {"in padded rows": padded, "in Fortran order": transposed}
        matrices = matrices if steps else {}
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
            if name not in skip and (steps or name not in ("offset", "stride")):
                check(name)


def sweep(
    f: Callable[..., Any],
    *,
    dtype: Any = None,
    shape: int | Sequence[int] = (),
    inputs: Any = 1,
    values: Any = None,
    high: int = 100,
    max_length: int | None = None,
    trials: int | None = None,
    equal_nan: bool = False,
    skip: Collection[str] = (),
    framework: str | ModuleType | None = None,
    seed: int = 0,
) -> Report:
    """Reports where the bits of f's results change with length, position, offset, stride or batch.

    f takes arrays or tensors whose first axis lists independent items, and returns a result for
    each: in one array, or several within tuples and dictionaries. It may overwrite its arguments.

    Args:
        dtype: a floating-point, complex or integer type. By default that of `values`, or float32.
        shape: of one item: () for an element-wise function, (768,) for a layer or a softmax.
        inputs: how many arguments f takes, all of one shape. Or a batch, as f takes it: an array,
            a tuple of arguments or a dictionary of keyword arguments, of any shapes and types.
        values: your own items, which then give `shape`; with several inputs, an array for each.
        high: integers are drawn from 0 up to this, such as the size of a vocabulary.
        max_length: every length from 1 to this is tried: by default 128, or 16 for rows that come
            as a batch or hold integers, as a whole model's do.
        trials: calls at each length, with other items: by default 64, or 1 for rows.
        equal_nan: counts all NaNs as the same, whatever their signs and payloads.
        skip: names of checks to leave out, such as "stride" if f takes only contiguous arrays.
        framework: "numpy", "torch", "jax" or a module with `from_dlpack`. By default that of your
            items, or else the first whose arrays f takes.
        seed: picks the items.
    """
    chosen = None if framework is None else framework_named(framework)
    if isinstance(values, Mapping) and not is_batch(inputs):
        inputs, values = values, None
    if is_batch(inputs) and values is not None:
        raise ValueError("give your own items as inputs or as values, not both")
    count = 1 if is_batch(inputs) else operator.index(inputs)
    item_shape = tuple(map(operator.index, shape if isinstance(shape, Sequence) else [shape]))
    if min(count, *(1 if it is None else it for it in (max_length, trials)), *item_shape) < 1:
        raise ValueError("inputs, max_length, trials and the sizes in shape must be at least 1")
    name = None if dtype is None else checked_type(dtype)

    def longest(shape: tuple[int, ...], first_type: str) -> int:
        is_model = shape and (is_batch(inputs) or first_type in INTEGER_TYPES)
        return max_length or (16 if is_model else 128)

    if is_batch(inputs):
        items = from_batch(inputs, name)
    elif values is not None:
        items = from_values(values, count, name)
    else:
        stream, name = Stream(seed, "sweep"), name or "float32"
        size = max(longest(item_shape, name), 1 if item_shape else _NUMBERS)
        drawn = [default_values(stream, size, item_shape, name, high) for _ in range(count)]
        items = Items(drawn, [name] * count)

    if chosen is None and str(dtype).startswith("torch."):
        chosen = framework_named("torch")
    given = arrays_in(inputs if is_batch(inputs) else values).values()
    subject = Subject(
        f, chosen or detect_framework(f, items, next(map(framework_of, given), None)), items
    )

    label = getattr(f, "__name__", type(f).__name__)
    grid = np.zeros((longest(items.shape, items.types[0]),) * 2, bool)
    types = ", ".join(dict.fromkeys(items.types))
    report = Report(label, subject.framework.name, types, items.shape, grid)
    trials = trials or (1 if report.shape else 64)
    _Sweep(subject, report, equal_nan).run(trials, [skip] if isinstance(skip, str) else skip)
    return report


def assert_invariant(f: Callable[..., Any], **options: Any) -> None:
    """Raises AssertionError, with the report, if any bits change. The options are `sweep`'s."""
    __tracebackhide__ = True  # pytest then shows the caller's line
    report = sweep(f, **options)
    if not report.invariant:
        raise AssertionError(str(report))
