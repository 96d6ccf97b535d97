"""Computes the digests of digests.txt. As a script, it prints that file."""

import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import invariance
import pinned_science  # noqa: F401
import samebits.torch
import torch
from invariance import Subject
from pinned_calls import BACKWARDS, CALLS
from pinned_inputs import Call, complex_, index, real
from samebits.torch._forms import forms
from samebits.torch._registry import ALL_FLOATS, OVERRIDES
from torch import Tensor, nn

FILE = Path(__file__).with_name("digests.txt")
HEADER = "samebits-torch-digests 1"
TYPES = {torch.bfloat16: "bf16", torch.float16: "f16", torch.float32: "f32", torch.float64: "f64"}

# The types of each replaced operator. `linear` is not in the registry or the report: the sign of it
# is one `addmm` where PyTorch, for a strided input, has a product and a sum.
REPLACED = {"linear": ALL_FLOATS} | {
    name: {t.to_real() for t in it.dtypes} for name, it in OVERRIDES.items()
}
_REPORTED_AS = {} if "linear" in OVERRIDES else {"linear": "addmm"}

ABSENT = {name for name in OVERRIDES if not forms(name)}  # from this version of PyTorch

Digests = dict[str, str]  # by "NAME TYPE"


def _tensors(value: Any) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _tensors(item)


def _digest(tensors: list[Tensor]) -> str:
    """All NaNs count as one, since PyTorch's exact operators leave their sign to the CPU."""
    plain = (
        torch.view_as_real(x.resolve_conj()) if x.is_complex() else x
        for x in map(Tensor.detach, tensors)
    )
    return invariance.digest(
        x.masked_fill(x.isnan(), math.nan) if x.is_floating_point() else x for x in plain
    )


def _calls_so_far() -> Counter[str]:
    report = samebits.torch.report()
    return Counter(report.samebits) + Counter(report.exact)


def _require_reached(names: list[str], before: Counter[str]) -> None:
    reached = _calls_so_far() - before
    missed = [name for name in names if f"aten::{_REPORTED_AS.get(name, name)}" not in reached]
    assert not missed, f"the backend did not see {missed}, only {sorted(reached)}"


def _run(name: str, call: Call, dtype: torch.dtype, grad: bool) -> tuple[list[Tensor], ...]:
    """The results and the tensor arguments, which the call may have changed."""
    args, kwargs = call.arguments(dtype, grad)
    torch.manual_seed(1)
    before = _calls_so_far()
    results = _operator(name)(*args, **kwargs)
    _require_reached([name], before)
    return list(_tensors(results)), list(_tensors([args, *kwargs.values()]))


def _operator(name: str) -> Any:
    base, _, overload = name.partition(".")
    return getattr(getattr(torch.ops.aten, base), overload or "default")


def _has_gradients(name: str) -> bool:
    """Those of a backward operator would be second derivatives."""
    writes_first = name.partition(".")[0].endswith("_")
    has_out = any(argument.is_out for argument in _operator(name)._schema.arguments)
    return not (writes_first or has_out or name.endswith("_backward"))


def _gradients(results: list[Tensor], arguments: list[Tensor]) -> list[Tensor]:
    outputs = [y for y in results if y.requires_grad]
    if not outputs:
        return []
    makers = ((complex_ if y.is_complex() else real)(*y.shape) for y in outputs)
    seeds = [
        make(f"gradient.{at}", outputs[at].real.dtype, False) for at, make in enumerate(makers)
    ]
    found = torch.autograd.grad(outputs, [x for x in arguments if x.requires_grad], seeds)
    assert all(gradient.isfinite().all() for gradient in found)
    return list(found)


def of_operator(case: str, dtype: torch.dtype) -> Digests:
    """Of the results, with autograd recording and without, and of the gradients."""
    name = case.partition(":")[0]
    forward, backward, start = [], [], _calls_so_far()
    for call in CALLS[case]:
        if call.only is None or dtype in call.only:
            results, arguments = _run(name, call, dtype, grad=False)
            forward += results + arguments
            if _has_gradients(name):
                results, arguments = _run(name, call, dtype, grad=True)
                forward += results
                # A backward operator has no gradient for the statistics that its forward saves.
                backward += _gradients(results[:1] if BACKWARDS[case] else results, arguments)
    assert forward, f"no call of {case} takes {dtype}"
    _require_reached(BACKWARDS[case], start)
    found = {case: _digest(forward)}
    if backward:
        found |= dict.fromkeys(BACKWARDS[case] or [f"{case}/grad"], _digest(backward))
    return {f"{label} {TYPES[dtype]}": digest for label, digest in found.items()}


def of_model(subject: Subject, dtype: torch.dtype) -> Digests:
    """With weights and a batch of ours, since PyTorch may change how it initialises a layer."""

    def build() -> nn.Module:
        model = subject.build().to(dtype)
        for name, weight in model.named_parameters():
            is_gain = weight.dim() == 1 and name.endswith("weight")
            within = (0.5, 1.5) if is_gain else (-0.2, 0.2)
            weight.detach().copy_(real(*weight.shape, within=within)(name, dtype, False))
        return model

    def batch() -> Tensor:
        like = subject.batch()
        torch.manual_seed(1)  # for labels and dropout, however much the initialisers drew
        make = real(*like.shape) if like.is_floating_point() else index(*like.shape, below=101)
        return make("batch", dtype, False)

    found = invariance.digests(Subject(subject.name, build, batch), steps=3)
    return {f"model:{subject.name}/{part} {TYPES[dtype]}": it for part, it in found.items()}


def _is_in_this_pytorch(case: str) -> bool:
    return case.partition(":")[0] not in ABSENT


def computed() -> Digests:
    found: Digests = {}
    with samebits.torch.enable():
        for case in filter(_is_in_this_pytorch, CALLS):
            taken = {dtype for call in CALLS[case] for dtype in call.only or TYPES}
            for dtype in REPLACED[case.partition(":")[0]] & taken:
                try:
                    found |= of_operator(case, dtype)
                except Exception as error:
                    raise RuntimeError(f"{case} in {TYPES[dtype]}: {error}") from error
        for subject in invariance.subjects():
            for dtype in torch.float32, torch.bfloat16:
                found |= of_model(subject, dtype)
    return found


def formatted(digests: Digests) -> str:
    return "\n".join([HEADER, *(f"{digests[name]}  {name}" for name in sorted(digests))]) + "\n"


def parsed(text: str) -> Digests:
    header, *lines = text.splitlines()
    assert header == HEADER, f"not a file of {HEADER}"
    return {name: digest for digest, name in (line.split("  ") for line in lines)}


if __name__ == "__main__":
    print(formatted(computed()), end="")
