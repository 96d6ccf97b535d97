"""Math kernels whose bits do not depend on length, layout, chunking, batch, threads or CPU.

The element-wise functions (``exp``, ``sigmoid``, ``gelu``, ...) are correctly rounded NumPy ufuncs,
and ``samebits.fast`` has quicker ones within 3.5 ULP. The array functions follow NumPy's and
SciPy's conventions. Import ``samebits.numpy``, ``.torch``, ``.dask`` and ``.testing`` by name.
"""

from typing import TYPE_CHECKING

from . import _core, _ufuncs, fast, fft, layers
from ._accumulator import Accumulator
from ._arrays import astype
from ._linalg import attention, attention_backward, dot, matmul, vecdot
from ._random import Stream, dropout, dropout_backward
from ._reductions import (
    argmax,
    argmin,
    bincount,
    cumsum,
    max,
    mean,
    min,
    nanmean,
    nanstd,
    nansum,
    nanvar,
    norm,
    std,
    sum,
    var,
)
from ._rnn import RNNResult, gru, gru_step, gru_step_backward, lstm, lstm_step, lstm_step_backward
from ._rows import layer_norm, log_softmax, logsumexp, rms_norm, softmax
from ._settings import set_target, set_threads, target, targets, threads

__version__: str = _core.VERSION
__all__ = [
    "Accumulator",
    "RNNResult",
    "Stream",
    "argmax",
    "argmin",
    "astype",
    "attention",
    "attention_backward",
    "bincount",
    "cumsum",
    "dot",
    "dropout",
    "dropout_backward",
    "fast",
    "fft",
    "gru",
    "gru_step",
    "gru_step_backward",
    "layer_norm",
    "layers",
    "log_softmax",
    "logsumexp",
    "lstm",
    "lstm_step",
    "lstm_step_backward",
    "matmul",
    "max",
    "mean",
    "min",
    "nanmean",
    "nanstd",
    "nansum",
    "nanvar",
    "norm",
    "rms_norm",
    "set_target",
    "set_threads",
    "softmax",
    "std",
    "sum",
    "target",
    "targets",
    "threads",
    "var",
    "vecdot",
]

globals().update(_ufuncs.ROUNDED)
__all__ += list(_ufuncs.ROUNDED)

if TYPE_CHECKING:
    import numpy as np

    def __getattr__(name: str) -> np.ufunc: ...
