"""Turning it on and off, and the record of what ran and what is out of reach."""

import warnings
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field

import numpy as np

from .. import _core
from .._sessions import Session, Switch
from .._trace import hidden
from . import _fft, _loops, _sorts, _sums, _trace


class NotReproducibleError(RuntimeError):
    """In strict mode: part of NumPy is out of reach in this process."""


class NotReproducibleWarning(UserWarning):
    """Without strict mode: part of NumPy is out of reach in this process."""


@dataclass
class Report:
    """What has run since the outermost `enable`. What is exact in NumPy itself is not counted."""

    samebits: Counter[str] = field(default_factory=Counter)
    """Calls of our loops, sums and Fourier transforms."""
    stock: Counter[str] = field(default_factory=Counter)
    """Sums and FFTs that NumPy ran in a type that we lack, and that may not be reproducible."""
    out_of_reach: list[str] = field(default_factory=list)
    """What this process or this NumPy keeps from us."""

    def __str__(self) -> str:
        places = {"samebits": self.samebits, "NumPy, NOT REPRODUCIBLE": self.stock}
        lines = [
            f"{count:>9}  {name:<44}  {place}"
            for place, calls in places.items()
            for name, count in sorted(calls.items())
        ]
        gaps = [f"out of reach: {gap}" for gap in self.out_of_reach]
        return "\n".join([f"{'calls':>9}  {'function':<44}  ran on", *lines, *gaps])


_NEED_PRELOAD = {
    "exp": "scalars and random distributions, which call libm",
    "cblas_dgemm": "dot, inner and tensordot, which call BLAS",
    "dgesv_": "linalg, which calls LAPACK",
}
_hooks_lacking: list[str] = []
_calls_before: Counter[str] = Counter()


def _turn_on(stack: ExitStack) -> None:
    global _calls_before
    stack.callback(_trace.facts.forget)
    _trace.facts.forget()
    with hidden():
        _hooks_lacking[:] = _loops.install(stack) + _sums.install(stack) + _fft.install(stack)
    _sorts.install(stack)
    _calls_before = _loops.calls()


_switch = Switch(_turn_on)


def _out_of_reach() -> list[str]:
    unloaded = [
        what
        for name, what in _NEED_PRELOAD.items()
        if "libsamebits" not in _core.file_of_symbol(name)
    ]
    gaps = [f"{'; '.join(unloaded)}. `samebits run -- python ...` covers those"] * bool(unloaded)
    if _hooks_lacking:
        gaps.append(f"{', '.join(_hooks_lacking)}, for which NumPy {np.__version__} has no hook")
    return gaps


def enable(*, strict: bool = False) -> Session:
    """Gives NumPy our loops, sums and Fourier transforms, in every thread. Calls may nest.

    If part of NumPy is out of reach, a NotReproducibleWarning says which. With `strict` that is a
    NotReproducibleError, and nothing changes.
    """
    is_first = not is_enabled()
    session = _switch.open(strict)
    try:
        for gap in _out_of_reach():
            if strict:
                raise NotReproducibleError(f"samebits cannot reach NumPy's {gap}")
            if is_first:
                warnings.warn(
                    f"samebits cannot reach NumPy's {gap}", NotReproducibleWarning, stacklevel=2
                )
    except BaseException:
        session.close()
        raise
    return session


def disable() -> None:
    """Ends the latest session, if there is one."""
    _switch.close()


def is_enabled() -> bool:
    """Whether a session is open."""
    return bool(_switch.sessions)


def report() -> Report:
    """What has run where since the outermost `enable`. It stays readable after that ends."""
    ours = _loops.calls() - _calls_before + Counter(_sums.calls) + _fft.calls
    return Report(ours, _sums.stock_calls + _fft.stock_calls, _out_of_reach())
