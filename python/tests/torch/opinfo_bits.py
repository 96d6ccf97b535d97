"""Looks for silent differences: runs PyTorch's OpInfo samples in strict mode, forward and backward,
and changes one circumstance at a time. As a script, it prints a digest of each sample as JSON."""

import contextlib
import ctypes
import itertools
import json
import math
import platform
import random
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import opinfo
import samebits.torch
import torch
from invariance import digest, threads
from samebits.torch._forms import forms
from samebits.torch._registry import OVERRIDES
from torch import Tensor
from torch.testing._internal.opinfo.core import BinaryUfuncInfo
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

FLOATS = [torch.float32, torch.bfloat16, torch.float16, torch.float64]
TYPES = [*FLOATS, torch.complex64]
SPECIAL = [0.0, -0.0, 1, -1, 0.5, 1e-40, 6e4, math.inf, -math.inf, math.nan]
# More elements than PyTorch gives to one thread.
MANY = 70_000
UPWARD = {"x86_64": 0x800, "aarch64": 0x400000}[platform.machine()]

_OURS = {form for name in OVERRIDES for form in forms(name)}
# Their results are about memory itself, and not about values.
_OF_MEMORY = re.compile(r"as_strided|view|unfold_copy$|_unsafe_view|is_set_to|resize")
# Stock trusts the shapes given to the first four, and crashes on a batch of another size. A draw
# follows its place in the batch, and a set has no batch. `lstsq` gives no residuals if any matrix
# lacks full rank.
_WITHOUT_BATCH = re.compile(
    r"native_|_(?!upsample)|torch\.ops|.*unpool|.*dropout|bernoulli|multinomial|unique"
    r"|linalg\.lstsq"
)
# Their second argument is a table, however long it is.
_WITH_TABLE = ("bucketize", "searchsorted", "isin", "index_add", "quantile", "nanquantile")


@dataclass(frozen=True)
class Sample:
    op: Any
    label: str
    args: list[Any]
    kwargs: dict[str, Any]

    def map(self, function: Callable[[Tensor], Tensor]) -> "Sample":
        args, kwargs = tree_map_only(Tensor, function, (self.args, self.kwargs))
        return replace(self, args=args, kwargs=kwargs)

    def tensors(self) -> list[Tensor]:
        return [x for x in tree_leaves((self.args, self.kwargs)) if isinstance(x, Tensor)]


def _is_inexact(x: Tensor) -> bool:
    return x.is_floating_point() or x.is_complex()


def _seed_for(y: Tensor) -> Tensor:
    """The same for each sample of a batch, and exact in any type."""
    pattern = (torch.arange(math.prod(y.shape[1:])) * 5 % 7 + 1).to(y.dtype) * 0.375
    return pattern.view(y.shape[1:]).expand(y.shape).contiguous()


def run(sample: Sample, layout: Callable[[Tensor], Tensor] = Tensor.clone) -> list[Tensor] | None:
    """The results, and then the gradients as far as strict mode has them. None for an error."""
    op, dtype = sample.op, sample.tensors()[0].dtype if sample.tensors() else None
    grad = op.supports_autograd and dtype in op.supported_backward_dtypes("cpu")
    given = sample.map(lambda x: layout(x.detach()).requires_grad_(x.requires_grad and grad))
    torch.default_generator.manual_seed(0)
    try:
        results = [y for y in tree_leaves(op(*given.args, **given.kwargs)) if isinstance(y, Tensor)]
        results = [y.to_dense() for y in results]
    except Exception:
        return None
    inputs, outputs = ([x for x in xs if x.requires_grad] for xs in (given.tensors(), results))
    with contextlib.suppress(RuntimeError, ValueError):
        seeds = [layout(_seed_for(y)) for y in outputs]
        found = torch.autograd.grad(outputs, inputs, seeds, materialize_grads=True)
        results += [g.to_dense() for g in found]
    return [y.detach() for y in results]


def bits(results: list[Tensor]) -> list[str]:
    """A NaN counts as any other."""
    parts = (torch.view_as_real(y.resolve_conj()) if y.is_complex() else y for y in results)
    plain = (torch.where(y.isnan(), math.nan, y) if y.is_floating_point() else y for y in parts)
    return [digest([y]) for y in plain]


def _with_special_values(sample: Sample) -> Sample:
    choose = random.Random(sample.label)

    def sprinkled(x: Tensor) -> Tensor:
        if not x.is_floating_point() or x.numel() == 0:
            return x
        flat = x.detach().flatten().clone()
        for place in choose.sample(range(len(flat)), min(len(flat) // 4 + 1, 50)):
            flat[place] = choose.choice(SPECIAL)
        return flat.view(x.shape).requires_grad_(x.requires_grad)

    return replace(sample.map(sprinkled), label=f"{sample.label}, special values")


def _with_other_types(sample: Sample, dtype: torch.dtype) -> Sample:
    """In all tensors but the first. The integers are more than a half type holds."""
    first = sample.tensors()[0]

    def changed(x: Tensor) -> Tensor:
        if x is first or not x.is_floating_point():
            return x
        y = x.detach().double().nan_to_num(0, 0, 0) * (1.01 if dtype.is_floating_point else 4001)
        return (
            y.clamp(-1e9, 1e9).to(dtype).requires_grad_(x.requires_grad and dtype.is_floating_point)
        )

    return replace(sample.map(changed), label=f"{sample.label}, beside {dtype}")


def samples(op: Any, dtype: torch.dtype, limit: int) -> Iterator[Sample]:
    """At most `limit`, chosen by a seed, each also with special values and other operand types."""
    if dtype not in op.supported_dtypes("cpu"):
        return
    grad = op.supports_autograd and dtype in op.supported_backward_dtypes("cpu")
    made = list(itertools.islice(op.sample_inputs("cpu", dtype, requires_grad=grad), 16 * limit))
    chosen = random.Random(f"{op.full_name} {dtype}").sample(
        range(len(made)), min(limit, len(made))
    )
    given = {at: ([made[at].input, *made[at].args], dict(made[at].kwargs)) for at in chosen}
    if isinstance(op, BinaryUfuncInfo) and chosen:  # alone, each operand has one element
        columns = (torch.arange(3, 10)[:, None] * step for step in (7.3, 0.19))
        given["of columns"] = (
            [x.to(dtype).requires_grad_(grad) for x in columns],
            given[chosen[0]][1],
        )
    for at, (args, kwargs) in given.items():
        sample = Sample(op, f"{op.full_name} {dtype} sample {at}", args, kwargs)
        if any(x.layout is not torch.strided for x in sample.tensors()):
            continue
        yield sample
        yield _with_special_values(sample)
        if sum(x.is_floating_point() for x in sample.tensors()) > 1:
            yield _with_other_types(sample, torch.int64)
            yield _with_other_types(sample, FLOATS[dtype is torch.float32])


def _with_gaps(x: Tensor) -> Tensor:
    """A stride selects the scalar loops."""
    return x.new_zeros((*x.shape, 2))[..., 1].copy_(x).detach()


def _in_order(order: Callable[[int], list[int]]) -> Callable[[Tensor], Tensor]:
    return lambda x: torch.empty_permuted(x.shape, order(x.dim()), dtype=x.dtype).copy_(x)


LAYOUTS = {
    "gaps": _with_gaps,
    "reversed axes": _in_order(lambda rank: list(reversed(range(rank)))),
    "channels last": _in_order(lambda rank: sorted(range(rank), key=lambda dim: dim == 1)),
}


@contextlib.contextmanager
def rounding_upward() -> Iterator[None]:
    libm = ctypes.CDLL("libm.so.6")
    assert libm.fesetround(UPWARD) == 0
    try:
        yield
    finally:
        libm.fesetround(0)


class _EachOperatorUpward(TorchDispatchMode):
    """Runs each of ATen's operators again while rounding upward, and lists those that change.

    Between them, Python and PyTorch's own formulas work out numbers in the caller's mode. That, and
    a conversion by an operator that we leave to PyTorch, is what the backend warns of."""

    def __init__(self) -> None:
        super().__init__()
        self.changed: list[str] = []

    def __torch_dispatch__(self, op, types, args=(), kwargs=None):
        copies = tree_map_only(Tensor, Tensor.clone, (args, kwargs or {}))
        result = op(*args, **kwargs or {})
        leaves = tree_leaves((args, kwargs, result))
        kinds = {x.dtype for x in leaves if isinstance(x, Tensor) and x.dtype is not torch.bool}
        converts = len(kinds) > 1 or any(isinstance(x, float | complex) for x in leaves)
        is_ours = op.name().removeprefix("aten::") in _OURS
        varies = torch.Tag.nondeterministic_seeded in op.tags or "empty" in op.name()
        varies |= any(isinstance(x, Tensor) and x._is_zerotensor() for x in leaves)  # no memory
        if (is_ours or not converts) and not (varies or op.is_view or "resize" in op.name()):
            with rounding_upward():
                other = op(*copies[0], **copies[1])
            pair = (
                [y.to_dense() for y in tree_leaves(it) if isinstance(y, Tensor)]
                for it in (result, other)
            )
            self.changed += [op.name()] * (len({tuple(bits(it)) for it in pair}) > 1)
        return result


def _rows(sample: Sample, batched: list[Tensor], rows: Callable[[Tensor], Tensor]) -> Sample:
    def chosen(x: Tensor) -> Tensor:
        is_batched = any(x is other for other in batched)
        return rows(x.detach()).requires_grad_(x.requires_grad) if is_batched else x

    return sample.map(chosen)


def _by_row(sample: Sample, places: list[int]) -> list[int]:
    """Which results have a first row that is that of the first rows of these tensors alone. Values
    decide, so the arguments are nudged to break ties, and widened against rounding."""

    def nudged(x: Tensor) -> Tensor:
        if not _is_inexact(x):
            return x
        wide = x.detach().to(torch.promote_types(x.dtype, torch.float64))
        noise = torch.rand(x.shape, dtype=torch.float64, generator=noises)
        return (wide * (1 - noise / 1000)).requires_grad_(x.requires_grad)

    noises = torch.Generator().manual_seed(1)
    wide = sample.map(nudged)
    batched = [wide.tensors()[at] for at in places]
    count = len(batched[0])
    alone = run(_rows(wide, batched, lambda x: x[:1]))

    def others(x: Tensor) -> list[Tensor]:
        return [x * 1.01, x[:1], x * 0.7, x * 0.6] if _is_inexact(x) else [x, x[:1], x, x]

    together = run(_rows(wide, batched, lambda x: torch.cat([x[:1], *others(x)])))
    if alone is None or together is None or len(alone) != len(together):
        return []

    def agrees(a: Tensor, b: Tensor) -> bool:
        fits = a.dim() > 0 and len(a) == 1 and b.shape == (3 * count + 2, *a.shape[1:])
        return fits and all(torch.allclose(a[0], b[at], 1e-9, 1e-12) for at in (0, count + 1))

    found = [at for at, (a, b) in enumerate(zip(alone, together, strict=True)) if agrees(a, b)]
    return found if 0 in found else []


def find_batch(sample: Sample) -> tuple[list[int], list[int]]:
    """The places of the tensors that hold a batch, and of the results that follow it, if any."""
    tensors = sample.tensors()
    if (
        not tensors
        or sample.kwargs.get("alpha") == 0  # which hides what the rows share
        or sample.kwargs.get("dropout_p")
        or _WITHOUT_BATCH.match(sample.op.name)
        or tensors[0].dim() == 0
        or tensors[0].numel() == 0
    ):
        return [], []
    alike = [at for at, x in enumerate(tensors) if x.shape[:1] == tensors[0].shape[:1]]
    alike = [at for at in alike if at != 1 or sample.op.name not in _WITH_TABLE]
    for places in dict.fromkeys((tuple(alike), (0,))):
        if results := _by_row(sample, list(places)):
            return list(places), results
    return [], []


def _differences(sample: Sample, batch: tuple[list[int], list[int]]) -> Iterator[tuple[str, bool]]:
    """Each circumstance in which the sample ran, and whether a bit changed."""
    if (results := run(sample)) is None:
        return
    expected = bits(results)

    def differs(other: list[Tensor], wanted: list[str] = expected) -> bool:
        return any(a != b for a, b in zip(bits(other), wanted, strict=False))

    if not _OF_MEMORY.search(sample.op.name):
        for name, layout in LAYOUTS.items():
            if (other := run(sample, layout)) is not None:
                yield name, differs(other)
    indexed = "beside" not in sample.label and any(x.dtype is torch.int64 for x in sample.tensors())
    if indexed and (other := run(sample.map(lambda x: x.int() if x.dtype is torch.int64 else x))):
        pairs = [(a, b) for a, b in zip(results, other, strict=False) if a.dtype is b.dtype]
        yield "int32 indices", any(bits([a]) != bits([b]) for a, b in pairs)
    with _EachOperatorUpward() as upward:
        other = run(sample)
    if other is not None:
        yield " ".join(["rounding upward", *upward.changed[:1]]), bool(upward.changed)

    places, by_row = batch
    if not places:
        return
    batched = [sample.tensors()[at] for at in places]
    count, size = len(batched[0]), max(x.numel() for x in (*batched, *results))
    order = torch.arange(count).repeat(min(MANY // size + 2, 4 * MANY // count))
    large = _rows(sample, batched, lambda x: x[order])
    if (together := run(large)) is None:
        return
    with threads(3):
        yield "three threads", differs(run(large) or [], bits(together))
    for row in {*range(min(count, 7)), count - 1}:
        if alone := run(_rows(sample, batched, lambda x, row=row: x[row : row + 1])):
            kept = [at for at in by_row if at < min(len(alone), len(together))]
            for place in row, row - count:
                found = [together[at][place] for at in kept]
                yield "batch", differs(found, bits([alone[at][0] for at in kept]))


@dataclass
class Findings:
    faults: dict[tuple[str, str], str]  # an example for each OpInfo and circumstance
    compared: dict[str, set[str]]  # the OpInfos of each circumstance


def search(ops: list[Any], dtype: torch.dtype, limit: int) -> Findings:
    findings = Findings({}, {})
    with threads(1), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for group in (ops[at : at + 20] for at in range(0, len(ops), 20)):
            # Stock makes the samples and finds their batches, so no fault of ours can hide one.
            cases, batch = [], ([], [])
            for sample in (s for op in group for s in samples(op, dtype, limit)):
                batch = batch if "," in sample.label else find_batch(sample)
                cases.append((sample, batch))
            with samebits.torch.enable():
                for sample, batch in cases:
                    for circumstance, changed in _differences(sample, batch):
                        findings.compared.setdefault(circumstance, set()).add(sample.op.full_name)
                        if changed:
                            findings.faults.setdefault(
                                (sample.op.full_name, circumstance), sample.label
                            )
    return findings


def digests(types: list[torch.dtype], limit: int) -> dict[str, list[str]]:
    """The backend makes the samples here, since stock's depend on its instruction set."""
    found = {}
    with threads(1), warnings.catch_warnings(), samebits.torch.enable():
        warnings.simplefilter("ignore")
        for op, dtype in itertools.product(opinfo.operators(), types):
            with contextlib.suppress(samebits.torch.NotReproducibleError):
                for sample in samples(op, dtype, limit):
                    if results := run(sample):
                        found[sample.label] = bits(results)
    return found


if __name__ == "__main__":
    print(json.dumps(digests([getattr(torch, name) for name in sys.argv[2:]], int(sys.argv[1]))))
