"""Calling our LAPACK and BLAS on each matrix of a batch."""

import ctypes
import functools
import os
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .. import _core
from .._installed import dropin
from ._registry import require
from ._tensors import resolved, view

_PREFIXES = {torch.float32: "s", torch.float64: "d", torch.complex64: "c", torch.complex128: "z"}
# In place of a routine's arguments: an array of workspace and its length, and its status.
WORK, INFO = object(), object()


@functools.cache
def _library() -> ctypes.CDLL | None:
    """Bound to its own BLAS first, since PyTorch's may be loaded under the same names."""
    path = dropin("libsamebits-lapack.so.0")
    return None if path is None else ctypes.CDLL(str(path), os.RTLD_LOCAL | os.RTLD_DEEPBIND)


def columns(x: Tensor) -> Tensor:
    """A copy in which each matrix lies by columns."""
    return x.new_empty(x.mT.shape).transpose_(-2, -1).copy_(resolved(x))


def empty_columns(like: Tensor, rows: int, count: int) -> Tensor:
    return like.new_zeros((*like.shape[:-2], count, rows)).transpose_(-2, -1)


def _argument(value: Any) -> Any:
    if isinstance(value, str):
        return ctypes.c_char_p(value.encode())
    return ctypes.byref(ctypes.c_int(value)) if isinstance(value, int) else value


def _address(array: Any) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.ctypes.data)


def for_each(routine: str, like: Tensor, *arguments: Any) -> Tensor:
    """Runs a routine, named without its type, for each matrix of `like`, and gives the statuses.

    A tensor is dense, with like's batch; an array is the same for each call. WORK is as long as the
    routine asks, which the shapes alone decide."""
    library, batch = _library(), like.shape[:-2]
    require(library is not None, "this build of samebits, which was made without liblapack-dev")
    require(all(abs(x) < 2**31 for x in arguments if isinstance(x, int)), "2^31 rows or more")
    assert library is not None
    library.samebits_blas_follow_target(_core.target().encode())
    library.samebits_blas_follow_threads(ctypes.c_size_t(_core.threads()), None, None)
    function = getattr(library, f"{_PREFIXES[like.dtype]}{routine}_")
    statuses = like.new_zeros(batch, dtype=torch.int32)
    arguments = tuple(statuses if x is INFO else x for x in arguments)
    lengths = [ctypes.c_size_t(1) for x in arguments if isinstance(x, str)]

    def call(at: int, work: Any, length: int) -> None:
        passed = []
        for x in arguments:
            if isinstance(x, Tensor):
                passed.append(ctypes.c_void_p(x.data_ptr() + at * x.nbytes // batch.numel()))
            elif x is WORK:
                passed += [_address(work), _argument(length)]
            else:
                passed.append(_address(x) if isinstance(x, np.ndarray) else _argument(x))
        function(*passed, *lengths)

    if like.numel() > 0:
        work = np.zeros(1, view(like).dtype)
        if any(x is WORK for x in arguments):
            call(0, work, -1)
            work = np.zeros(
                int(float(work[0].real) * 1.000001) + 1, work.dtype
            )  # a float32 may round it down
        for at in range(batch.numel()):
            call(at, work, len(work))
    return statuses
