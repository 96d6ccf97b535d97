"""Ufuncs within 3.5 ULP, with the same bits everywhere. Those change only with ``revision``."""

from typing import TYPE_CHECKING

from . import _core, _ufuncs

revision: int = _core.FAST_REVISION
__all__ = ["revision"]

globals().update(_ufuncs.FAST)
__all__ += list(_ufuncs.FAST)

if TYPE_CHECKING:
    import numpy

    def __getattr__(name: str) -> numpy.ufunc: ...
