"""Routes PyTorch's CPU operators to samebits, so that a model's bits do not depend on its batch,
its padding, the thread count or the CPU.

    import samebits.torch

    samebits.torch.enable()          # from here on
    with samebits.torch.enable():    # or for a block
        ...
"""

from .._sessions import Session

# Importing one of these declares its operators.
from . import (  # noqa: F401
    activations,
    arithmetic,
    attention,
    batch_norm,
    collectives,
    complex_numbers,
    convolution,
    counting,
    ctc,
    derivatives,
    distances,
    distributed,
    distributions,
    embedding,
    fft,
    grid_sample,
    indexing,
    interpolation,
    linalg,
    linear,
    losses,
    matmul,
    nested,
    norms,
    optimizers,
    pointwise,
    pooling,
    random,
    recurrent,
    reductions,
    selection,
    softmax,
)
from ._explain import explain
from ._explanation import Explanation
from ._session import disable, enable, is_enabled
from ._strict import NotReproducibleError, NotReproducibleWarning, Report, report
from ._trace import trace
from .random import per_row, scope

__all__ = [
    "Explanation",
    "NotReproducibleError",
    "NotReproducibleWarning",
    "Report",
    "Session",
    "disable",
    "distributed",
    "enable",
    "explain",
    "is_enabled",
    "per_row",
    "report",
    "scope",
    "trace",
]
