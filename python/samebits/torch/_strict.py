"""What happens to a call that is not reproducible, and the record of what ran where."""

import enum
import functools
import inspect
import os
import traceback
import warnings
from collections import Counter
from dataclasses import dataclass, field
from types import FrameType

import torch


class NotReproducibleError(RuntimeError):
    """In strict mode: a floating-point operator is neither ours nor known to be exact."""


class NotReproducibleWarning(UserWarning):
    """A result may not be reproducible, as when an operator that strict mode refuses has run."""


@dataclass
class Report:
    """Calls by operator, ours to each other included. Operators that are always exact are left
    alone, and so are not counted."""

    samebits: Counter[str] = field(default_factory=Counter)
    """Ran on our kernels."""
    exact: Counter[str] = field(default_factory=Counter)
    """Ran on PyTorch's, with arguments for which those are exact."""
    stock: Counter[str] = field(default_factory=Counter)
    """Ran on PyTorch's, and may not be reproducible. In strict mode, only what was allowed."""

    def __str__(self) -> str:
        places = {
            "samebits": self.samebits,
            "PyTorch, exact": self.exact,
            "PyTorch, NOT REPRODUCIBLE": self.stock,
        }
        lines = [
            f"{count:>9}  {name:<44}  {place}"
            for place, calls in places.items()
            for name, count in sorted(calls.items())
        ]
        return "\n".join([f"{'calls':>9}  {'operator':<44}  ran on", *lines])


@dataclass
class _State:
    strict: bool = True
    allowed: frozenset[str] = frozenset()  # as `short_name` gives them
    exact_products: bool = False
    calls: Report = field(default_factory=Report)
    said: set[str] = field(default_factory=set)


state = _State()


def report() -> Report:
    """What has run where since the outermost `enable`. It stays readable after that ends."""
    calls = state.calls
    return Report(calls.samebits.copy(), calls.exact.copy(), calls.stock.copy())


def short_name(name: str) -> str:
    """One name for all forms of an operator: "add" for "aten::add_.Tensor (SparseCPU)"."""
    return name.partition(" ")[0].removeprefix("aten::").partition(".")[0].rstrip("_")


_LIBRARIES = tuple(
    folder + os.sep for folder in (*torch.__path__, os.path.dirname(os.path.dirname(__file__)))
)


class Owner(enum.Enum):
    """Whose code a file is."""

    US = "PyTorch or samebits"
    PACKAGE = "another installed package"
    USER = "the user"


@functools.cache
def owner_of(file: str) -> Owner:
    if file.startswith(_LIBRARIES):
        return Owner.US
    return Owner.PACKAGE if f"-packages{os.sep}" in file else Owner.USER


def _callers() -> list[tuple[int, FrameType]]:
    """The frames outside PyTorch and samebits, innermost first, each with its level for a warning
    that this function's caller gives."""
    frames = enumerate((frame for frame, _ in traceback.walk_stack(inspect.currentframe())), 0)
    return [(n, frame) for n, frame in frames if owner_of(frame.f_code.co_filename) is not Owner.US]


def _whereabouts() -> str:
    """The line that called PyTorch; and if that is in an installed package, the user's own."""
    places = [f"{frame.f_code.co_filename}:{frame.f_lineno}" for _, frame in _callers()]
    own = [place for place in places if owner_of(place) is Owner.USER]
    return "from " + (", from ".join(dict.fromkeys(places[:1] + own[:1])) or "within PyTorch")


def say_once(message: str, category: type[Warning] = UserWarning) -> None:
    """Warns at the line that called PyTorch, once in each outermost session."""
    if message not in state.said:
        state.said.add(message)
        level = _callers()[0][0] if _callers() else 1
        warnings.warn(message, category, stacklevel=level)


def refuse(name: str, detail: str = "") -> None:
    """Raises in strict mode. Otherwise records that stock runs the call, and warns once."""
    message = f"samebits has no reproducible {name}" + (f" for {detail}" if detail else "")
    reason = "the bits of PyTorch's own code may depend on the batch, the threads and the CPU"
    if short_name(name) in state.allowed:
        state.calls.stock[name] += 1
    elif state.strict:
        raise NotReproducibleError(
            f"{message}. It was called {_whereabouts()}, and {reason}. To run that all the same, "
            f'use samebits.torch.enable(allow=["{short_name(name)}"]) or strict=False.'
        ) from None
    else:
        state.calls.stock[name] += 1
        if state.calls.stock[name] == 1:
            say_once(f"{message}: {reason}", NotReproducibleWarning)
