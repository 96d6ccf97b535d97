"""The in-place and `.out` forms of an operator, derived from its functional form."""

import functools
import warnings
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from . import _compat
from ._registry import COMPOSED, EXACT, OVERRIDES, Override, Unsupported, require
from ._tensors import is_dense, store

Kernel = Callable[..., Any]

# Composed on the CPU, but with a derivative of its own whose operator we supply.
LEAVES = ("_fused_rms_norm",)


def is_composite(name: str) -> bool:
    """Whether PyTorch composes the operator from others."""
    has_kernel = functools.partial(_compat.has_kernel, f"aten::{name}")
    return has_kernel(COMPOSED) and not has_kernel("CPU") and name not in LEAVES


@functools.cache
def _schemas(base: str) -> dict[str, Any]:
    named = {
        f"{base}.{schema.overload_name}".rstrip("."): schema
        for schema in _compat.schemas_of(f"aten::{base}")
    }
    return {name: s for name, s in named.items() if _compat.is_operator(f"aten::{name}")}


def has_outputs(name: str) -> bool:
    """Whether it is an `.out` form."""
    return any(a.is_out for a in _schemas(name.partition(".")[0])[name].arguments)


def _inputs(schema: Any) -> list[tuple[str, str]]:
    return [(a.name, str(a.type)) for a in schema.arguments if not a.is_out]


def _check_writable(target: Tensor, inputs: tuple[Any, ...]) -> None:
    """Stock refuses a target that overlaps itself, or a part of an input."""
    require(not _compat.overlaps_itself(target))
    start = target.data_ptr()
    for x in inputs:
        if not isinstance(x, Tensor) or x is target:
            continue
        same = x.data_ptr() == start and (
            x.stride() == target.stride() or x.nbytes != target.nbytes
        )
        apart = x.data_ptr() + x.nbytes <= start or start + target.nbytes <= x.data_ptr()
        if not (same or apart) and is_dense(x) and is_dense(target):
            raise Unsupported("an output that overlaps an input")


def _in_place(declared: Override) -> Kernel:
    def kernel(*args: Any, **kwargs: Any) -> Any:
        result = declared.function(*args, **kwargs)
        if result is EXACT:
            return EXACT
        target = args[0]
        require(result.shape == target.shape and torch.can_cast(result.dtype, target.dtype))
        require(result.is_complex() == target.is_complex())
        _check_writable(target, args)
        return store(target, result)

    return kernel


def fill(out: Tensor, result: Tensor) -> None:
    """Writes a result to `out`, which is resized as stock would."""
    if out.shape != result.shape:
        if out.numel() != 0:
            warnings.warn(
                f"An output with one or more elements was resized since it had shape "
                f"{list(out.shape)}, which does not match the required output shape "
                f"{list(result.shape)}.",
                stacklevel=2,
            )
        out.resize_(result.shape).as_strided_(result.shape, result.stride())
    store(out, result)


def _into(declared: Override, names: list[str]) -> Kernel:
    def kernel(*args: Any, **kwargs: Any) -> Any:
        outs = tuple(kwargs.pop(name) for name in names)
        if declared.out_sets_dtype and kwargs.get("dtype") is None:
            kwargs["dtype"] = outs[0].dtype
        results = declared.function(*args, **kwargs)
        if results is EXACT:
            return EXACT
        pairs = zip(outs, results if len(outs) > 1 else [results], strict=True)
        defined = [(out, result) for out, result in pairs if result is not None]
        if len(defined) > 1:
            places = [out.data_ptr() for out, _ in defined if out.numel() > 0]
            require(len(set(places)) == len(places), "outputs that overlap")
        for out, result in defined:
            casts = declared.casts_out and torch.can_cast(result.dtype, out.dtype)
            require(casts or out.dtype == result.dtype)
            require(out.shape == result.shape or not any(out is x for x in args))
            _check_writable(out, args)
        for out, result in defined:
            fill(out, result)
        return outs if len(outs) > 1 else outs[0]

    return kernel


@functools.cache
def forms(name: str) -> dict[str, Kernel]:
    """The function for each operator that a declaration covers. Empty if PyTorch lacks it."""
    declared = OVERRIDES[name]
    base = name.partition(".")[0]
    schemas = _schemas(base)
    if name not in schemas:
        return {}
    found = {name: declared.function}
    if schemas[name].is_mutable:
        return found
    for other, schema in (schemas | _schemas(base + "_")).items():
        if other in OVERRIDES or _inputs(schema) != _inputs(schemas[name]) or is_composite(other):
            continue
        outs = [argument.name for argument in schema.arguments if argument.is_out]
        found[other] = _into(declared, outs) if outs else _in_place(declared)
    return found
