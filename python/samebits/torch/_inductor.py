"""Inductor generates its own kernels, which no override sees, so using it counts as a fallback."""

import contextlib
import importlib.machinery
import sys
from collections.abc import Iterator, Sequence
from types import ModuleType
from typing import Any

from ._registry import replaced
from ._strict import refuse

# Where a graph is compiled, and where one that was compiled earlier is run.
_ENTRIES = {
    "torch": ("_TorchCompileInductorWrapper", "__call__"),
    "torch._inductor.output_code": ("CompiledFxGraph", "__call__"),
    "torch.export.pt2_archive._package": ("AOTICompiledModel", "__call__"),
}


class _Watcher:
    """Guards those entries. Their modules take seconds to import, so it waits for others to."""

    def __init__(self, undo: contextlib.ExitStack) -> None:
        self.undo = undo

    def guard(self, module: ModuleType) -> None:
        class_name, method = _ENTRIES[module.__name__]
        owner = getattr(module, class_name)
        original = getattr(owner, method)

        def guarded(*args: Any, **kwargs: Any) -> Any:
            refuse("Inductor (torch.compile)")
            return original(*args, **kwargs)

        self.undo.enter_context(replaced(owner, method, guarded))

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        spec = importlib.machinery.PathFinder.find_spec(name, path) if name in _ENTRIES else None
        if spec is not None and spec.loader is not None:
            execute = spec.loader.exec_module

            def execute_and_guard(module: ModuleType) -> None:
                execute(module)
                self.guard(module)

            self.undo.enter_context(replaced(spec.loader, "exec_module", execute_and_guard))
        return spec


@contextlib.contextmanager
def refused() -> Iterator[None]:
    with contextlib.ExitStack() as undo:
        watcher = _Watcher(undo)
        for name in _ENTRIES.keys() & sys.modules.keys():
            watcher.guard(sys.modules[name])
        sys.meta_path.insert(0, watcher)
        undo.callback(sys.meta_path.remove, watcher)
        yield
