"""Every override agrees with stock on PyTorch's own samples: values and gradients within a
tolerance, and shapes, types, strides and errors exactly."""

import json
import random
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import invariance
import opinfo
import opinfo_bits
import pytest
import torch
from samebits.torch._forms import forms
from samebits.torch._registry import OVERRIDES

# No OpInfo reaches these. Each has a test of its own.
WITHOUT_OPINFO = (
    "_fused_adam",
    "_fused_sgd",
    "_weight_norm",
    "norm.ScalarOpt_dim_dtype",
    "remainder.Scalar_Tensor",
    "adaptive_avg_pool",
    "_batch_norm_no_update",
    "embedding_renorm_",
    "_embedding_bag_backward",
    "_embedding_bag_forward_only",
    "lstm",
    "gru",
    "rnn_",
    "normal.",
    "native_dropout",
    "random_",
    "randperm",
)


def on_a_short_stack(function: Callable[..., Any], *arguments: Any) -> Any:
    """PyTorch inspects the whole stack for each sample, and pytest's is deep."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


def assert_agreement(dtype: torch.dtype, limit: int) -> opinfo.Findings:
    findings = on_a_short_stack(opinfo.compare, opinfo.operators(), dtype, limit)
    assert not findings.faults, "\n".join(findings.faults)
    assert findings.compared
    return findings


def test_a_few_samples_of_each_operator_agree_with_stock() -> None:
    assert_agreement(torch.float32, limit=2)


@pytest.mark.long
def test_samples_agree_with_stock_and_reach_every_override() -> None:
    compared = assert_agreement(torch.float32, limit=50).compared
    unreached = [
        name
        for name in OVERRIDES
        if not name.startswith(WITHOUT_OPINFO)
        and not compared & {f"aten::{f}" for f in forms(name)}
    ]
    assert not unreached


@pytest.mark.long
@pytest.mark.parametrize(
    "dtype",
    [torch.float64, torch.bfloat16, torch.float16, torch.complex128, torch.int64, torch.uint8],
    ids=str,
)
def test_samples_of_other_types_agree_with_stock(dtype: torch.dtype) -> None:
    assert_agreement(dtype, limit=6)


def assert_no_silent_difference(dtype: torch.dtype, limit: int, share: int = 1) -> None:
    """`share` takes one operator in so many, by a seed."""
    ops = opinfo.operators()
    ops = random.Random(str(dtype)).sample(ops, len(ops) // share)
    findings = on_a_short_stack(opinfo_bits.search, ops, dtype, limit)
    faults = [f"{label}: {circumstance}" for (_, circumstance), label in findings.faults.items()]
    assert not faults, "\n".join(faults)
    assert len(findings.compared["batch"]) > len(ops) // 5 and len(findings.compared) == 7


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
def test_a_seeded_slice_has_no_silent_difference(dtype: torch.dtype) -> None:
    assert_no_silent_difference(dtype, limit=1, share=2)


@pytest.mark.long
@pytest.mark.parametrize("dtype", opinfo_bits.TYPES, ids=str)
def test_no_operator_has_a_silent_difference(dtype: torch.dtype) -> None:
    assert_no_silent_difference(dtype, limit=10)


@pytest.mark.parametrize(
    ("limit", "types"),
    [
        (1, ["float32"]),
        pytest.param(10, [str(t)[6:] for t in opinfo_bits.TYPES], marks=pytest.mark.long),
    ],
)
@pytest.mark.parametrize("capability", invariance.other_capabilities() or ["default"])
def test_all_that_strict_mode_allows_ignores_pytorchs_instruction_set(capability, limit, types):
    def digests(capability):
        script = opinfo_bits.__file__, str(limit), *types
        printed = invariance.run_with_capability(capability, *script)
        return json.loads(re.findall(r"(?m)^{.*", printed)[0])  # MKL prints errors there too

    with ThreadPoolExecutor(2) as pool:
        ours, theirs = pool.map(
            digests, [torch.backends.cpu.get_cpu_capability().lower(), capability]
        )
    assert len(ours) > 1000
    different = [label for label in ours if ours[label] != theirs[label]]
    assert not different, "\n".join(different)
