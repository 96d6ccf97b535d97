"""What the audit knows of each framework: its functions, and how to change its instruction set."""

import platform
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np

import samebits

from .._bits import decode, encode
from ._sweep import LONG

Environment: TypeAlias = dict[str, str]

_WIDTH = 1000
_OUTPUTS = 64
_ON_X86 = platform.machine() == "x86_64"
# glibc picks its exp, log, sin and others by the CPU, and the frameworks call them.
_OLDER_LIBM = {
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX512F,-AVX512DQ,-AVX2,-FMA,-FMA4,-AVX,"
    "-AVX2_Usable,-FMA_Usable,-FMA4_Usable,-AVX_Usable"  # their names before glibc 2.33
}


@dataclass(frozen=True)
class Case:
    """A function to audit, with `sweep`'s options for it."""

    function: Callable[..., Any]
    shape: tuple[int, ...] = ()
    inputs: int = 1


@dataclass(frozen=True)
class Suite:
    """A framework, as this process has loaded it."""

    framework: str
    version: str
    instruction_set: str
    lower_sets: list[Environment]  # each makes a new process use older instructions
    cases: dict[str, Case]


def _element_wise(module: Any, names: str, inputs: int = 1) -> dict[str, Case]:
    return {name: Case(getattr(module, name), inputs=inputs) for name in names.split()}


def _by_rows(module: Any, names: str, **axis: int) -> dict[str, Case]:
    return {n: Case(partial(getattr(module, n), **axis), (_WIDTH,)) for n in names.split()}


def _weights(dtype: str) -> Any:
    values = samebits.Stream(0, "weights").normal((_WIDTH, _OUTPUTS))
    return decode(encode(values, dtype), dtype)


def _like_numpy(module: Any, dtype: str) -> dict[str, Case]:
    weights = _weights(dtype).astype(dtype)
    return _by_rows(module, "sum mean var cumsum", axis=-1) | {
        "long_sum": Case(partial(module.sum, axis=-1), (LONG,)),
        "long_dot": Case(module.vecdot, (LONG,), inputs=2),
        "matmul": Case(lambda x: module.matmul(x, weights), (_WIDTH,)),
    }


def _numpy(dtype: str) -> Suite:
    if dtype == "bfloat16":
        raise ValueError("NumPy has no bfloat16 of its own")
    extensions = np.show_config(mode="dicts")["SIMD Extensions"]
    found = extensions.get("found", [])
    widest = [name for name in found if name.startswith(("AVX512", "X86_V4", "SVE"))]
    lower_sets = [
        {"NPY_DISABLE_CPU_FEATURES": " ".join(disabled)}
        | ({"OPENBLAS_CORETYPE": openblas, "MKL_ENABLE_INSTRUCTIONS": mkl} if _ON_X86 else {})
        | libm
        for disabled, openblas, mkl, libm in [
            (widest, "Haswell", "AVX2", {}),
            (found, "Nehalem", "SSE4_2", _OLDER_LIBM),
        ]
        if disabled
    ]
    cases = (
        _element_wise(np, "exp exp2 expm1 log log2 log10 log1p sqrt cbrt reciprocal")
        | _element_wise(np, "sin cos tan arcsin arccos arctan sinh cosh tanh")
        | _element_wise(np, "arcsinh arccosh arctanh")
        | _element_wise(np, "power arctan2 hypot", inputs=2)
        | _like_numpy(np, dtype)
    )
    best = (extensions.get("baseline", []) + found or ["baseline"])[-1]
    return Suite("numpy", f"NumPy {np.__version__}", best, lower_sets, cases)


def _torch(dtype: str) -> Suite:
    import torch
    from torch.nn import functional

    capability = torch.backends.cpu.get_cpu_capability()
    lower = {"AVX512": ["avx2", "default"], "DEFAULT": []}.get(capability, ["default"])
    libraries = {"avx2": ("AVX2", "AVX2"), "default": ("SSE4_2", "SSE41")}
    lower_sets = [
        {
            "ATEN_CPU_CAPABILITY": name,
            "MKL_ENABLE_INSTRUCTIONS": libraries[name][0],
            "ONEDNN_MAX_CPU_ISA": libraries[name][1],
        }
        | (_OLDER_LIBM if name == "default" else {})
        for name in lower
    ]
    weights = torch.from_numpy(_weights(dtype)).to(getattr(torch, dtype))
    cases = (
        _element_wise(torch, "exp exp2 expm1 log log2 log1p sqrt rsqrt sin cos tan atan")
        | _element_wise(torch, "sinh cosh tanh erf erfc sigmoid")
        | _element_wise(functional, "silu gelu mish softplus logsigmoid elu")
        | {"gelu_tanh": Case(partial(functional.gelu, approximate="tanh"))}
        | _element_wise(torch, "pow atan2", inputs=2)
        | _by_rows(torch, "sum mean var cumsum softmax log_softmax logsumexp", dim=-1)
        | {
            "layer_norm": Case(lambda x: functional.layer_norm(x, (_WIDTH,)), (_WIDTH,)),
            "long_sum": Case(partial(torch.sum, dim=-1), (LONG,)),
            "matmul": Case(lambda x: x @ weights, (_WIDTH,)),
        }
    )
    return Suite("torch", f"PyTorch {torch.__version__}", capability, lower_sets, cases)


def _samebits(dtype: str) -> Suite:
    cases = _element_wise(samebits, "exp log sqrt tanh") | _like_numpy(samebits, dtype)
    if dtype != "float64":
        cases |= _element_wise(samebits, "sin cos erf sigmoid silu gelu")
        cases |= _by_rows(samebits, "softmax log_softmax logsumexp", axis=-1)
    lower_sets = [
        {"SAMEBITS_TARGET": target} | (_OLDER_LIBM if target == "scalar" else {})
        for target in samebits.targets()
        if target != samebits.target()
    ]
    return Suite("numpy", f"samebits {samebits.__version__}", samebits.target(), lower_sets, cases)


SUITES = {"numpy": _numpy, "torch": _torch, "samebits": _samebits}
