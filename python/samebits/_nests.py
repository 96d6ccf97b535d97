"""Arrays within tuples, lists and dictionaries, as models take and return them."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np


def is_array(value: object) -> bool:
    return isinstance(value, np.generic) or hasattr(type(value), "__dlpack__")


def arrays_in(nest: Any, path: str = "") -> dict[str, Any]:
    """Each array under its path, such as "hidden_states.2". Other values are passed over."""
    if is_array(nest):
        return {path: nest}
    if isinstance(nest, Mapping):
        parts = list(nest.items())
    elif isinstance(nest, tuple | list):
        parts = list(zip(getattr(nest, "_fields", range(len(nest))), nest, strict=True))
    elif dataclasses.is_dataclass(nest):
        parts = [(field.name, getattr(nest, field.name)) for field in dataclasses.fields(nest)]
    else:
        return {}
    found: dict[str, Any] = {}
    for key, part in parts:
        for name, array in arrays_in(part, f"{path}.{key}" if path else str(key)).items():
            while name in found:  # as with the keys 1 and "1"
                name += "'"
            found[name] = array
    return found


def mapped(function: Callable[[Any], Any], nest: Any) -> Any:
    """The nest with each array put through the function, in the order of `arrays_in`."""
    if is_array(nest):
        return function(nest)
    if not arrays_in(nest):
        return nest
    if isinstance(nest, Mapping):
        parts = {key: mapped(function, part) for key, part in nest.items()}
        return type(nest)(**parts) if dataclasses.is_dataclass(nest) else parts  # a ModelOutput
    if isinstance(nest, tuple | list):
        return getattr(nest, "_make", type(nest))([mapped(function, part) for part in nest])
    names = [field.name for field in dataclasses.fields(nest)]
    return dataclasses.replace(nest, **{it: mapped(function, getattr(nest, it)) for it in names})


def call_with(function: Callable[..., Any], inputs: Any) -> Any:
    """A dictionary gives keyword arguments, and a tuple or a list positional ones."""
    if isinstance(inputs, Mapping):
        return function(**inputs)
    return function(*inputs) if isinstance(inputs, tuple | list) else function(inputs)
