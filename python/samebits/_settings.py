"""The target and the thread count. They hold for the whole process, and never change a result."""

import itertools

from . import _core


def target() -> str:
    """The instruction set in use: "scalar", "avx2", "avx512", "neon" or "sve"."""
    return _core.target()


def targets() -> list[str]:
    """The targets that this build can run on this CPU, from "scalar" to the best."""
    return list(iter(map(_core.target_at, itertools.count()).__next__, None))


def set_target(name: str | None) -> None:
    """Picks one of `targets`, or the best for None. Any other name raises ValueError."""
    _core.set_target(name)


def threads() -> int:
    """How many threads a large call may use: 1, but for SAMEBITS_THREADS or `set_threads`."""
    return _core.threads()


def set_threads(count: int) -> None:
    """Sets how many threads a large call may use. 0 means one for each CPU."""
    _core.set_threads(count)
