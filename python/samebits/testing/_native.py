"""Handing arrays to a framework: NumPy, PyTorch, JAX, or any other that takes DLPack."""

import importlib
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arrays import Array
from .._bits import INTEGER_TYPES, type_name


@dataclass(frozen=True)
class Framework:
    name: str
    array: Callable[[Array, str], Any]
    """Its array, from bit patterns and the name of their type."""
    steps: tuple[int, ...]
    """The strides that its arrays can have. With none, they are copies that have no layout."""


def _numpy_array(bits: Array, name: str) -> Array:
    return bits.view(importlib.import_module("ml_dtypes").bfloat16 if name == "bfloat16" else name)


def _tensor(bits: Array, name: str) -> Any:
    import torch

    if name == "bfloat16":
        return torch.from_numpy(bits.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(bits.view(name))


def _jax_array(bits: Array, name: str) -> Any:
    array = importlib.import_module("jax.numpy").array(_numpy_array(bits, name))
    if type_name(array.dtype) != name and name not in INTEGER_TYPES:
        raise TypeError(f'JAX has no {name} without jax.config.update("jax_enable_x64", True)')
    return array


NAMED = {
    "numpy": Framework("numpy", _numpy_array, (2, 3, -1, -2)),
    "torch": Framework("torch", _tensor, (2, 3)),
    "jax": Framework("jax", _jax_array, ()),
}


def _by_dlpack(module: Any) -> Framework:
    """Many take only compact arrays, and none is asked to take negative strides."""

    def array(bits: Array, name: str) -> Any:
        return module.from_dlpack(_numpy_array(bits, name))

    try:
        module.from_dlpack(np.zeros(8, np.float32)[1::2])
    except Exception:
        return Framework(module.__name__, array, ())
    return Framework(module.__name__, array, (2, 3))


def framework_named(framework: Any) -> Framework:
    """From its name, or its module."""
    name = getattr(framework, "__name__", framework)
    if isinstance(name, str) and name.removesuffix(".numpy") in NAMED:
        return NAMED[name.removesuffix(".numpy")]
    if not hasattr(framework, "from_dlpack"):
        raise ValueError(
            'framework must be "numpy", "torch", "jax" or a module with from_dlpack, '
            f"not {framework!r}"
        )
    return _by_dlpack(framework)


def framework_of(array: Any) -> Framework | None:
    """The one that made an array, if it can make more."""
    if hasattr(array, "__array_namespace__"):
        module = array.__array_namespace__()
    else:
        packages = (sys.modules.get(it.__module__.partition(".")[0]) for it in type(array).__mro__)
        module = next((it for it in packages if hasattr(it, "from_dlpack")), None)
    return framework_named(module) if hasattr(module, "from_dlpack") else None
