"""Our kernels run on as many threads as PyTorch's, and where possible on the very same ones.

OpenMP's workers spin for a while after each operator, so a second pool would fight them for cores.
`samebits run` holds OpenMP to one thread, though. There we use our own pool, and the count that
PyTorch would have had.
"""

import ctypes
import functools
import os
from collections.abc import Iterator

import torch

from .. import _core
from . import _compat
from ._registry import while_enabled

_MAX_THREADS = 1024
_count = -1
# Under `samebits run`, what was asked for, with 0 for every CPU; else None.
_held: int | None = None
_is_forked = False


@functools.cache
def _openmp_entry() -> int:
    """The address of GOMP_parallel in the OpenMP library that PyTorch uses, or 0."""
    try:
        entry = ctypes.CDLL(_compat.CORE.__file__).GOMP_parallel
    except (OSError, AttributeError):
        return 0
    return ctypes.cast(entry, ctypes.c_void_p).value or 0


def follow() -> None:
    """Takes over PyTorch's thread count, if that has changed."""
    global _count
    count = torch.get_num_threads() if _held is None else _held
    if count != _count:
        _count, shares = count, _held is None and not _is_forked
        _core.share_threads(min(count, _MAX_THREADS), _openmp_entry() if shares else 0)


def _after_fork() -> None:
    """GNU OpenMP would wait for ever for the parent's workers."""
    global _is_forked
    _is_forked = True
    if _count >= 0:
        _core.share_threads(min(_count, _MAX_THREADS), 0)


os.register_at_fork(after_in_child=_after_fork)


def _watch_held_count() -> None:
    """PyTorch's count reads 1 whether that was asked for or not, so its setter tells us."""
    global _held
    asked = os.environ.get("SAMEBITS_OPENMP_HELD", "")
    if _held is not None or not asked.isdecimal():
        return
    _held = torch.get_num_threads() if torch.get_num_threads() > 1 else int(asked)
    set_num_threads = torch.set_num_threads

    @functools.wraps(set_num_threads)
    def noting(count: int) -> None:
        global _held
        set_num_threads(count)
        _held = count

    torch.set_num_threads = noting  # type: ignore[assignment]


@while_enabled
def _following() -> Iterator[None]:
    global _count
    before = _core.threads()
    _watch_held_count()
    follow()
    try:
        yield
    finally:
        _count = -1
        _core.set_threads(before)
