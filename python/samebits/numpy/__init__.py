"""Makes NumPy's own functions reproducible: its ufuncs, sums, products, FFTs and argsort.

    import samebits.numpy

    samebits.numpy.enable()          # from here on
    with samebits.numpy.enable():    # or for a block
        ...

`samebits run` does this by itself, and also covers BLAS, LAPACK and libm.
"""

from .._sessions import Session
from ._session import (
    NotReproducibleError,
    NotReproducibleWarning,
    Report,
    disable,
    enable,
    is_enabled,
    report,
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
