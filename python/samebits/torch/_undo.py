"""Running a model and leaving no mark on it."""

import contextlib
import random
import types
import weakref
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ._operands import storage_of
from ._watch import Call, Watcher


class _Writes(Watcher):
    """Keeps what is overwritten in tensors that were there before, whoever owns them."""

    def __init__(self) -> None:
        self.new: weakref.WeakSet[Any] = weakref.WeakSet()
        self.saved: list[tuple[Tensor, Tensor]] = []
        self.generators: list[tuple[torch.Generator, Tensor]] = []

    def before(self, call: Call) -> None:
        for x in call.overwrites():
            if storage_of(x) not in self.new:
                self.saved.append((x.data, x.detach().clone()))
        if call.is_random and (generator := call.arguments.get("generator")) is not None:
            self.generators.append((generator, generator.get_state()))

    def after(self, call: Call) -> None:
        made = [call.result] if call.allocates else [] if call.overwrites() else call.defines()
        self.new.update(it for it in map(storage_of, made) if it is not None)

    def undo(self) -> None:
        for x, values in reversed(self.saved):
            with torch.inference_mode(x.is_inference()):
                x.copy_(values)
        for generator, state in reversed(self.generators):
            generator.set_state(state)


def _identities(container: Any) -> list[int]:
    return [
        *map(id, container),
        *map(id, container.values() if isinstance(container, dict) else ()),
    ]


def _contents(container: Any) -> Any:
    return dict(container) if isinstance(container, dict) else list(container)


def _refill(container: Any, contents: Any) -> None:
    """Subclasses may forbid `update`, or any change."""
    if _identities(container) == _identities(contents):
        return
    container.clear()
    if isinstance(container, dict):
        for key, value in contents.items():
            container[key] = value
    else:
        (container.extend if isinstance(container, list) else container.update)(contents)


def _containers(value: Any, seen: set[int]) -> Iterator[Any]:
    """The lists and dictionaries within a value, and those that hold its objects' attributes."""
    if id(value) in seen or isinstance(value, Tensor | types.ModuleType) or callable(value):
        return
    seen.add(id(value))
    if isinstance(value, dict | list):
        yield value
    if isinstance(value, dict | list | tuple):
        parts = value.values() if isinstance(value, dict) else value
    else:
        parts = [vars(value)] if hasattr(value, "__dict__") else []
    for part in parts:
        yield from _containers(part, seen)


@contextlib.contextmanager
def undone(model: object, inputs: Any) -> Iterator[None]:
    """Afterwards these are as before: tensors, random states, and the attributes of the model's
    modules and of objects among the inputs, such as a cache of keys and values."""
    with contextlib.ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        stack.callback(torch.set_rng_state, torch.get_rng_state())
        owner = getattr(model, "__self__", model)
        if isinstance(owner, nn.Module):
            for x in (*owner.parameters(), *owner.buffers()):
                if nn.parameter.is_lazy(x):
                    raise ValueError("the model has lazy modules: run it once first")
                stack.callback(setattr, x, "data", x.data)
            for attributes in map(vars, owner.modules()):
                for it in (attributes, *attributes.values()):
                    if isinstance(it, dict | list | set):
                        stack.callback(_refill, it, _contents(it))
        for it in _containers(inputs, set()):
            stack.callback(_refill, it, _contents(it))
        writes = _Writes()
        stack.callback(writes.undo)
        with writes:
            yield
