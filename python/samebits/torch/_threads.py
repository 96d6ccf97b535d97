"""Our kernels run on as many threads as PyTorch's, and where possible on the very same ones.

OpenMP's workers spin for a while after each operator, so a second pool would fight them for cores.
"""

import ctypes
import functools
from collections.abc import Iterator

import torch

from .. import _core
from ._registry import while_enabled

_MAX_THREADS = 1024
_count = 0


@functools.cache
def _openmp_entry() -> int:
    """The address of GOMP_parallel in the OpenMP library that PyTorch uses, or 0."""
    try:
        entry = ctypes.CDLL(torch._C.__file__).GOMP_parallel
    except (OSError, AttributeError):
        return 0
    return ctypes.cast(entry, ctypes.c_void_p).value or 0


def follow() -> None:
    """Takes over PyTorch's thread count, if that has changed."""
    global _count
    count = torch.get_num_threads()
    if count != _count:
        _count = count
        _core.share_threads(min(count, _MAX_THREADS), _openmp_entry())


@while_enabled
def _following() -> Iterator[None]:
    global _count
    before = _core.threads()
    follow()
    try:
        yield
    finally:
        _count = 0
        _core.set_threads(before)
