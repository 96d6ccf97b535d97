"""The ufuncs by their public names. They come from the C library's kernel table."""

from typing import Any

import numpy as np

from . import _core
from ._arrays import astype

_ALL = {name: value for name, value in vars(_core).items() if isinstance(value, np.ufunc)}
ROUNDED = {name: ufunc for name, ufunc in _ALL.items() if not name.endswith("_fast")}
FAST = {name.removesuffix("_fast"): ufunc for name, ufunc in _ALL.items() if name not in ROUNDED}

_NUMPY_SPELLINGS = {
    f"arc{name[1:]}": name for name in ("asin", "acos", "atan", "atan2", "asinh", "acosh", "atanh")
}
for _ufuncs in ROUNDED, FAST:
    _ufuncs |= {
        new: _ufuncs[old]
        for new, old in (_NUMPY_SPELLINGS | {"power": "pow"}).items()
        if old in _ufuncs
    }


def call(ufunc: np.ufunc, *arguments: Any, **options: Any) -> Any:
    """The calls that src/calls.c hands over: on a Dask array with options, and on a Python number
    beside bfloat16."""
    inputs, outputs = list(arguments[: ufunc.nin]), arguments[ufunc.nin :]
    lazy = [x for x in inputs if hasattr(x, "__dask_graph__")]
    if not lazy:
        dtype = options.get("dtype") or next(x.dtype for x in inputs if hasattr(x, "dtype"))
        inputs = [x if hasattr(x, "dtype") else astype(float(x), dtype) for x in inputs]
        return ufunc(*inputs, *outputs, **options)

    dtype, casting = options.pop("dtype", None), options.pop("casting", None)
    if dtype is not None:
        inputs = [x.astype(dtype) if hasattr(x, "astype") else x for x in inputs]
    out = options.pop("out", outputs)
    out = out if isinstance(out, tuple) else () if out is None else (out,)
    if not out and not options:
        return ufunc(*inputs)
    samples = [np.empty(0, x.dtype) if hasattr(x, "dtype") else x for x in inputs]
    if out and dtype is None:  # refuses one that is too narrow
        ufunc(*samples, *(np.empty(0, y.dtype) for y in out), casting=casting or "safe")
    options |= {"out": out} if out else {}
    result = lazy[0].__array_ufunc__(ufunc, "__call__", *inputs, **options)
    return out[0] if len(out) == 1 and result is None else result
