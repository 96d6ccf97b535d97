"""Routes PyTorch's CPU operators to samebits, so that a model's bits do not depend on its batch,
its padding, the thread count or the CPU.

    import samebits.torch

    samebits.torch.enable()          # from here on
    with samebits.torch.enable():    # or for a block
        ...
"""

import importlib
import importlib.util

from ._session import Session, disable, enable, is_enabled
from ._strict import NotReproducibleError, NotReproducibleWarning, Report, report

# Importing one of these declares its operators.
_OPERATOR_MODULES = (
    "pointwise",
    "activations",
    "arithmetic",
    "selection",
    "reductions",
    "matmul",
    "softmax",
    "norms",
    "attention",
    "indexing",
    "optimizers",
    "linear",
    "convolution",
    "pooling",
    "batch_norm",
    "embedding",
    "recurrent",
    "losses",
    "random",
)

__all__ = [
    "NotReproducibleError",
    "NotReproducibleWarning",
    "Report",
    "Session",
    "disable",
    "enable",
    "is_enabled",
    "report",
]

for _name in _OPERATOR_MODULES:
    if importlib.util.find_spec(f"{__name__}.{_name}") is not None:
        _module = importlib.import_module(f"{__name__}.{_name}")
        if _name == "random":
            scope = _module.scope
            __all__ += ["scope"]
