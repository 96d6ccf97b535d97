"""Nested tensors in transformer layers.

Stock takes them only on its fused path, which is off. Here each sequence goes through alone, which
gives it the bits that it has in any padded batch.
"""

import contextlib
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn

from ._registry import while_enabled


def _is_nested(x: object) -> bool:
    return isinstance(x, Tensor) and x.is_nested and x.layout is torch.strided


def _joined(results: list[Any]) -> Any:
    """Attention's weights come back padded with zeros, as stock's do."""
    if isinstance(results[0], Tensor):
        return torch.nested.as_nested_tensor(results)
    outputs, weights = zip(*results, strict=True)
    if weights[0] is None:
        return _joined(list(outputs)), None
    longest = max(w.size(-1) for w in weights)
    padded = [nn.functional.pad(w, [0, longest - w.size(-1)] * 2) for w in weights]
    return _joined(list(outputs)), torch.stack(padded)


def _call(module: nn.Module, *args: Any, **kwargs: Any) -> Any:
    nested = [x for x in (*args, *kwargs.values()) if _is_nested(x)]
    if not nested:
        return nn.Module.__call__(module, *args, **kwargs)

    def alone(at: int) -> Any:
        own = {id(x): x.unbind()[at] for x in nested}
        named = {name: own.get(id(x), x) for name, x in kwargs.items()}
        return module(*(own.get(id(x), x) for x in args), **named)

    return _joined([alone(at) for at in range(nested[0].size(0))])


@while_enabled
def _taking_nested_tensors() -> Iterator[None]:
    """It wraps the call, and not `forward`, whose source TorchScript compiles."""
    with contextlib.ExitStack() as stack:
        for layer in nn.MultiheadAttention, nn.TransformerEncoderLayer, nn.TransformerEncoder:
            layer.__call__ = _call  # type: ignore[assignment]
            stack.callback(delattr, layer, "__call__")
        yield
