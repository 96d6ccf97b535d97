"""The element-wise operators that we leave to stock, or compose from those, give an element the
same bits in the vector loop and in the scalar one, which a stride selects.
NaNs may differ in sign and payload."""

import math
from collections.abc import Callable

import pytest
import torch
from invariance import assert_same_bits
from test_operators import values
from torch import Tensor
from torch.nn import functional

aten = torch.ops.aten
SPECIAL = [
    0.0,
    -0.0,
    1,
    -1,
    0.5,
    -2.5,
    3,
    6,
    1e-40,
    -1e-7,
    3e38,
    6e4,
    1e300,
    1e-300,
    math.inf,
    -math.inf,
    math.nan,
]

UNARY = "abs ceil floor frac neg reciprocal relu round sgn sign trunc nan_to_num hardshrink"
BINARY = "add sub mul div copysign floor_divide fmax fmin fmod remainder heaviside maximum minimum"
CALLS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    **{name: lambda a, b, name=name: getattr(torch, name)(a) for name in UNARY.split()},  # type: ignore[misc]
    **{name: getattr(torch, name) for name in BINARY.split()},
    "with numbers": lambda a, b: (a + 0.1) * 0.3 / 0.7 - 0.9,
    "div trunc": lambda a, b: a.div(b, rounding_mode="trunc"),
    "floor_divide by a number": lambda a, b: a // 0.3,
    "round to decimals": lambda a, b: a.round(decimals=2),
    "powers": lambda a, b: torch.stack([a**exponent for exponent in (2, 3, -1, -2)]),
    "clamp": lambda a, b: torch.stack(
        [a.clamp(0, 1), a.clamp(min=0), a.clamp(max=0), a.clamp(-1, 0)]
    ),
    "clamp to tensors": lambda a, b: torch.stack([a.clamp(min=b), a.clamp(max=b), a.clamp(b, b)]),
    "clamp_min and clamp_max": lambda a, b: torch.stack([a.clamp_min(b), a.clamp_max(b)]),
    "hardtanh": lambda a, b: functional.relu6(a),
    "hardtanh_backward": lambda a, b: aten.hardtanh_backward(a, b, -1, 1),
    "threshold_backward": lambda a, b: aten.threshold_backward(a, b, 0),
    "hardshrink_backward": lambda a, b: aten.hardshrink_backward(a, b, 0.5),
    "softshrink_backward": lambda a, b: aten.softshrink_backward(a, b, 0.5),
    "leaky_relu": lambda a, b: functional.leaky_relu(a, 0.3),
    "leaky_relu_backward": lambda a, b: aten.leaky_relu_backward(a, b, 0.3, False),
    "prelu": aten._prelu_kernel,
    "conversions": lambda a, b: torch.stack([a.half().double(), a.bfloat16().double()]),
}


@pytest.mark.parametrize(
    "dtype", [torch.float64, torch.float32, torch.bfloat16, torch.float16], ids=str
)
def test_vector_and_scalar_loops_agree(dtype: torch.dtype, enabled: None) -> None:
    special = torch.tensor(SPECIAL, dtype=torch.float64)
    pairs = torch.cat([torch.cartesian_prod(special, special), values(2000, 2)]).to(dtype)
    failures = []
    for name, call in CALLS.items():
        results = (call(*operands) for operands in (pairs.T.contiguous(), pairs.T))
        vector, scalar = (y.masked_fill(y.isnan(), 7) for y in results)
        try:
            assert_same_bits(vector, scalar, name)
        except AssertionError as failure:
            failures.append(str(failure))
    assert not failures, "\n".join(failures)
