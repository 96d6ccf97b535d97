"""The ufuncs by their public names. They come from the C library's kernel table."""

import numpy as np

from . import _core

_ALL = {name: value for name, value in vars(_core).items() if isinstance(value, np.ufunc)}
ROUNDED = {name: ufunc for name, ufunc in _ALL.items() if not name.endswith("_fast")}
FAST = {name.removesuffix("_fast"): ufunc for name, ufunc in _ALL.items() if name not in ROUNDED}
