"""Inductor generates its own kernels, which no override sees. So what `torch.compile` would give
to it runs eagerly, and any other use of it counts as a fallback."""

import contextlib
import importlib.machinery
import sys
from collections.abc import Iterator, Sequence
from types import ModuleType
from typing import Any

from . import _compat
from ._registry import replaced
from ._strict import refuse, say_once

NAME = "Inductor"
_MODULES = {_compat.DYNAMO, *_compat.INDUCTOR_ENTRIES}


def _skipping_inductor(dynamo: ModuleType) -> contextlib.AbstractContextManager[None]:
    """Dynamo asks at each call what to do with a frame, so it does not matter when a function was
    compiled. Its own tracing would change bits too, as of `add_` with `alpha`."""
    original = getattr(dynamo, _compat.CHOOSE_CALLBACK)

    def choose(callback: Any) -> Any:
        if not _compat.leads_to_inductor(callback):
            return original(callback)
        say_once("on samebits, torch.compile runs eagerly, with eager's bits: nothing is fused")
        _compat.count_a_compiled_frame()
        return None

    return replaced(dynamo, _compat.CHOOSE_CALLBACK, choose)


def _refusing(module: ModuleType) -> contextlib.AbstractContextManager[None]:
    owner = getattr(module, _compat.INDUCTOR_ENTRIES[module.__name__])
    original = owner.__call__

    def guarded(*args: Any, **kwargs: Any) -> Any:
        refuse(NAME, "a graph that is compiled by hand or ahead of time")
        return original(*args, **kwargs)

    return replaced(owner, "__call__", guarded)


class _Watcher:
    """Those modules take seconds to import, so it waits for others to."""

    def __init__(self, undo: contextlib.ExitStack) -> None:
        self.undo = undo

    def guard(self, module: ModuleType) -> None:
        change = _skipping_inductor if module.__name__ == _compat.DYNAMO else _refusing
        # A later PyTorch may lack one of the names. The others still stop Inductor.
        with contextlib.suppress(AttributeError):
            self.undo.enter_context(change(module))

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        spec = importlib.machinery.PathFinder.find_spec(name, path) if name in _MODULES else None
        if spec is not None and spec.loader is not None:
            execute = spec.loader.exec_module

            def execute_and_guard(module: ModuleType) -> None:
                execute(module)
                self.guard(module)

            self.undo.enter_context(replaced(spec.loader, "exec_module", execute_and_guard))
        return spec


@contextlib.contextmanager
def eagerly() -> Iterator[None]:
    with contextlib.ExitStack() as undo:
        watcher = _Watcher(undo)
        for name in _MODULES & sys.modules.keys():
            watcher.guard(sys.modules[name])
        sys.meta_path.insert(0, watcher)
        undo.callback(sys.meta_path.remove, watcher)
        yield
