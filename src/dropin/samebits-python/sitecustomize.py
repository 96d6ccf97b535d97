"""`samebits run` and `samebits trace` put this first on every Python's path. As NumPy and PyTorch
are imported, it starts their tracers, and the backends that SAMEBITS_PYTHON names. It also runs the
Python's own sitecustomize.
"""

from __future__ import annotations

import _thread
import os
import sys

TYPE_CHECKING = False  # importing typing would slow every start
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

_WHAT_VARIES = {"numpy": "NumPy's own loops and sums", "torch": "PyTorch's operators"}
_IS_TRACED = bool(os.environ.get("SAMEBITS_TRACE"))
_WANTED = os.environ.get("SAMEBITS_PYTHON", "").split(",")


def _enable(library: str) -> None:
    try:
        backend = __import__(f"samebits.{library}", fromlist=["enable"])
        if _IS_TRACED:
            __import__(f"samebits.{library}._trace", fromlist=["start"]).start()
    except ImportError as error:
        missing = error.name in ("samebits", f"samebits.{library}")
        cause = "lacks the samebits package" if missing else f"cannot import samebits ({error})"
        effects = ["are not traced"] * _IS_TRACED + ["may vary"] * (library in _WANTED)
        effect = f"{_WHAT_VARIES[library]} {' and '.join(effects)}"
        print(f"samebits: {sys.executable} {cause}, so {effect}", file=sys.stderr)
        return
    if library == "torch" and "SAMEBITS_TORCH" in os.environ:  # from `python -m samebits run`
        runner = __import__("samebits.torch.run", fromlist=["_enable_in_child"])
        runner._enable_in_child(os.environ["SAMEBITS_TORCH"].split(","))
    elif library in _WANTED:
        backend.enable(strict=False)


class _Watcher:
    """The libraries and the backends import each other, so it acts when the outermost is done."""

    def __init__(self, libraries: list[str]) -> None:
        self.waiting = libraries
        self.importing: list[int] = []  # threads, once for each import under way

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if not self.waiting or name not in (
            "numpy",
            "torch",
            "samebits",
            "samebits.numpy",
            "samebits.torch",
        ):
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                if hasattr(spec.loader, "exec_module"):
                    spec.loader = _Loader(self, spec.loader)  # type: ignore[assignment]
                return spec
        return None

    def run(self, loader: Any, module: ModuleType) -> None:
        thread = _thread.get_ident()
        self.importing.append(thread)
        try:
            loader.exec_module(module)
        finally:
            self.importing.remove(thread)
        while thread not in self.importing:
            ready = [library for library in self.waiting if library in sys.modules]
            if not ready:
                break
            self.waiting.remove(ready[0])
            _enable(ready[0])


class _Loader:
    """Stands for a module's own loader until the module runs."""

    def __init__(self, watcher: _Watcher, loader: Any) -> None:
        self._watcher, self._loader = watcher, loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._watcher.run(self._loader, module)


def _start() -> None:
    libraries = [library for library in _WHAT_VARIES if library in _WANTED or _IS_TRACED]
    for library in [library for library in libraries if library in sys.modules]:  # by a .pth file
        libraries.remove(library)
        _enable(library)
    sys.meta_path.insert(0, _Watcher(libraries))

    here = os.path.basename(os.path.dirname(__file__))
    sys.path[:] = [folder for folder in sys.path if os.path.basename(folder) != here]
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, ours)


_start()
