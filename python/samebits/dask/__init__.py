"""Reductions and random arrays for Dask, with the bits that samebits gives for a single array.

Chunks, the shape of the tree, the number of workers and their CPUs change nothing. Every function
returns a lazy Dask array, and every worker needs samebits.
"""

try:
    import dask.array  # noqa: F401
except ImportError as error:
    raise ImportError("samebits.dask needs Dask: pip install 'dask[array]'") from error

from ._random import bernoulli, bits, integers, normal, truncated_normal, uniform
from ._reductions import (
    cumsum,
    dot,
    mean,
    nanmean,
    nanstd,
    nansum,
    nanvar,
    norm,
    std,
    sum,
    var,
    vecdot,
)

__all__ = [
    "bernoulli",
    "bits",
    "cumsum",
    "dot",
    "integers",
    "mean",
    "nanmean",
    "nanstd",
    "nansum",
    "nanvar",
    "norm",
    "normal",
    "std",
    "sum",
    "truncated_normal",
    "uniform",
    "var",
    "vecdot",
]
