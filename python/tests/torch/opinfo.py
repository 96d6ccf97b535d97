"""Runs PyTorch's own OpInfo samples on stock and on us, and lists the disagreements."""

import contextlib
import itertools
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import samebits.torch
import torch
from invariance import threads
from samebits.torch._forms import forms
from samebits.torch._registry import OVERRIDES
from samebits.torch._strict import state
from torch import Tensor
from torch.utils._pytree import tree_leaves, tree_map_only

_LEFT_OUT = r".*empty|resize_|jiterator|sparse"

# Of the largest finite magnitude in the tensor, or of 1. Stock's own error sets these.
TOLERANCES = {torch.float64: 1e-11, torch.float32: 3e-5, torch.float16: 1e-2, torch.bfloat16: 8e-2}

# Cases in which stock is the one at fault, by the start of their labels.
STOCK_FAULTS = {
    (
        "native_layer_norm sample 10",
        torch.float32,
    ): "a gradient that is exactly 0 comes out as 5e-5",
    ("nn.functional.ctc_loss", torch.float32): "its recursions lose 4e-5 in float32",
    **{
        (name, dtype): "it works out places in the half type"
        for name in ("histc", "nn.functional.grid_sample", "grid_sampler_")
        for dtype in (torch.bfloat16, torch.float16)
    },
    ("nn.functional.hardsigmoid", torch.float64): "its backward has 1/6 in float32",
}
_STOCK_LACKS = r"not implemented for|Expected X.is_contiguous"
# The strides of stock's results follow the library that it was built with.
_ANY_STRIDES = r"fft|stft|lstsq"
# The sign of each of their vectors is open, so only magnitudes are compared.
_UP_TO_SIGNS = ("svd", "linalg.svd", "linalg.eigh", "pca_lowrank")


@dataclass
class Case:
    label: str
    run: Callable[[], Any]
    dtype: torch.dtype


def _arguments(sample: Any, layout: Callable[[Tensor], Tensor]) -> tuple[list[Any], dict[str, Any]]:
    return tree_map_only(Tensor, layout, ([sample.input, *sample.args], dict(sample.kwargs)))


def _copy(x: Tensor) -> Tensor:
    return x.detach().clone().requires_grad_(x.requires_grad)


def _permuted(x: Tensor) -> Tensor:
    """The second dimension innermost, which for images is channels last."""
    if x.dim() < 2 or x.layout is not torch.strided:
        return _copy(x)
    moved = x.detach().movedim(1, -1).clone(memory_format=torch.contiguous_format)
    return moved.movedim(-1, 1).requires_grad_(x.requires_grad)


def _settled(op: Any, result: Any) -> Any:
    """Without what the operator leaves open, such as a basis of the null space."""
    if op.name in ("svd", "linalg.svd"):
        u, values, v = result
        rank = values.size(-1)
        result = u[..., :rank], values, (v if op.name == "svd" else v.mT)[..., :rank]
    if re.search(_ANY_STRIDES, op.name):
        result = tree_map_only(Tensor, Tensor.contiguous, result)
    return tree_map_only(Tensor, Tensor.abs, result) if op.name.startswith(_UP_TO_SIGNS) else result


def _with_gradients(op: Any, sample: Any, layout: Callable[[Tensor], Tensor]) -> Any:
    args, kwargs = _arguments(sample, layout)
    result = op(*args, **kwargs)
    result = _settled(op, result)
    inputs, outputs = (
        [x for x in tree_leaves(tree) if isinstance(x, Tensor) and x.requires_grad]
        for tree in ((args, kwargs), result)
    )
    if not inputs or not outputs:
        return result
    seeds = [(torch.arange(y.numel()) % 7 - 2).view(y.shape).to(y.dtype) / 4 for y in outputs]
    gradients = torch.autograd.grad(outputs, inputs, seeds, allow_unused=True)
    return result, [None if g is None else g.contiguous() for g in gradients]


def _in_place(op: Any, sample: Any) -> Any:
    args, kwargs = _arguments(sample, lambda x: x.detach().clone())
    op.inplace_variant(*args, **kwargs)
    return args[0]


def _into(op: Any, sample: Any) -> Any:
    args, kwargs = _arguments(sample, lambda x: x.detach().clone())
    result = op(*args, **kwargs)
    outs = (
        result.new_empty(0) if isinstance(result, Tensor) else tuple(y.new_empty(0) for y in result)
    )
    op(*args, **kwargs, out=outs)
    return tree_map_only(Tensor, Tensor.contiguous, _settled(op, outs))


def _failing(op: Any, sample: Any) -> Any:
    return op(sample.input, *sample.args, **sample.kwargs)


def cases(op: Any, dtype: torch.dtype, limit: int) -> Iterator[Case]:
    """At most `limit` samples, spread over all, in each form; and in float32 the bad inputs."""
    if dtype not in op.supported_dtypes("cpu"):
        return
    grad = op.supports_autograd and dtype in op.supported_backward_dtypes("cpu")
    grad = grad and dtype.is_floating_point
    samples = list(itertools.islice(op.sample_inputs("cpu", dtype, requires_grad=grad), 8 * limit))
    for index in range(0, len(samples), -(-len(samples) // limit) or 1):
        sample, label = samples[index], f"{op.full_name} sample {index}"
        yield Case(label, partial(_with_gradients, op, sample, _copy), dtype)
        yield Case(f"{label} permuted", partial(_with_gradients, op, sample, _permuted), dtype)
        # These two resize their target, or not, by whether C++ sees one object or two.
        resizes = op.name in ("addr", "addbmm") and sample.broadcasts_input
        if op.inplace_variant is not None and not resizes:
            yield Case(f"{label} in place", partial(_in_place, op, sample), dtype)
        if op.supports_out:
            yield Case(f"{label} out", partial(_into, op, sample), dtype)
    if op.error_inputs_func is not None and dtype is torch.float32:
        for index, bad in enumerate(op.error_inputs("cpu")):
            run = partial(_failing, op, bad.sample_input)
            yield Case(f"{op.full_name} bad input {index}", run, dtype)


def _outcome(case: Case) -> Any:
    torch.default_generator.manual_seed(0)
    try:
        return case.run()
    except Exception as error:
        return error.with_traceback(None)


def _strides(x: Tensor) -> list[int]:
    """Those that say where an element is."""
    return [step for n, step in zip(x.shape, x.stride(), strict=True) if n > 1 and x.numel()]


def _tensor_fault(ours: Tensor, stock: Tensor, dtype: torch.dtype, random: bool) -> str | None:
    if (ours.shape, ours.dtype, ours.layout) != (stock.shape, stock.dtype, stock.layout):
        return f"{ours.dtype} {ours.shape}, not {stock.dtype} {stock.shape}"
    if stock.layout is torch.strided and _strides(ours) != _strides(stock):
        return f"strides {ours.stride()}, not {stock.stride()}, for {stock.shape}"
    if random or stock.numel() == 0:
        return None
    if stock.dtype.is_complex:
        parts = (torch.view_as_real(y.detach().to_dense().resolve_conj()) for y in (ours, stock))
        return _tensor_fault(*parts, dtype.to_real(), random)
    tolerance = max(TOLERANCES.get(dtype.to_real(), 0), TOLERANCES.get(stock.dtype, 0))
    a, b = (x.detach().to_dense().double() for x in (ours, stock))
    scale = b.nan_to_num(0, 0, 0).abs().max().clamp(min=1).item()
    far = ~torch.isclose(a, b, rtol=0, atol=tolerance * scale, equal_nan=True)
    return f"{a[far][0].item()}, not {b[far][0].item()}" if far.any() else None


def _fault(case: Case, ours: Any, stock: Any, random: bool) -> str | None:
    if any(case.label.startswith(start) and case.dtype is dtype for start, dtype in STOCK_FAULTS):
        return None
    if isinstance(stock, Exception):
        # Where stock merely lacks a type or a layout, we may have it.
        if isinstance(stock, NotImplementedError) or re.search(_STOCK_LACKS, str(stock)):
            return None
        same = type(ours) is type(stock) and str(ours)[:60] == str(stock)[:60]
        return None if same else f"{ours!r:.150}, not {stock!r:.150}"
    if isinstance(ours, Exception):
        return f"{ours!r:.200}"
    for index, (a, b) in enumerate(zip(tree_leaves(ours), tree_leaves(stock), strict=True)):
        if isinstance(a, Tensor) and isinstance(b, Tensor):
            if fault := _tensor_fault(a, b, case.dtype, random):
                return f"result {index}: {fault}"
        elif type(a) is not type(b):
            return f"result {index}: {type(a)}, not {type(b)}"
    return None


def _random_operators() -> set[str]:
    def is_random(name: str) -> bool:
        base, _, overload = name.partition(".")
        tags = getattr(getattr(torch.ops.aten, base), overload or "default").tags
        return torch.Tag.nondeterministic_seeded in tags and "dot_product" not in name

    return {f"aten::{form}" for name in OVERRIDES for form in forms(name) if is_random(form)}


@dataclass
class Findings:
    faults: list[str]
    compared: set[str]  # our operators that took part in a comparison
    refused: set[str]  # the OpInfos with a sample that strict mode refuses


def compare(ops: Sequence[Any], dtype: torch.dtype, limit: int) -> Findings:
    """A sample counts if it reaches an override."""
    findings, random, kept = Findings([], set(), set()), _random_operators(), []
    with threads(1), warnings.catch_warnings(), contextlib.ExitStack() as stack:
        warnings.simplefilter("ignore")
        by_op = {op.full_name: list(cases(op, dtype, limit)) for op in ops}
        stack.enter_context(samebits.torch.enable())
        for name, its_cases in by_op.items():
            for case in its_cases:
                state.calls = samebits.torch.Report()
                ours = _outcome(case)
                refused = isinstance(ours, samebits.torch.NotReproducibleError)
                if refused and "for these arguments" not in str(ours):
                    findings.refused.add(name)
                elif state.calls.samebits or state.calls.exact or isinstance(ours, Exception):
                    kept.append((case, ours, {*state.calls.samebits, *state.calls.exact}))
        stack.close()
        for case, ours, reached in kept:
            findings.compared |= reached
            if fault := _fault(case, ours, _outcome(case), bool(reached & random)):
                findings.faults.append(f"{case.label}: {fault}")
    return findings


def operators() -> list[Any]:
    """PyTorch's OpInfos, less those of uninitialised memory, sparse tensors or GPUs."""
    from torch.testing._internal.common_methods_invocations import op_db

    return [op for op in op_db if not re.match(_LEFT_OUT, op.full_name)]
