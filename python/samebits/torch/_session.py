"""Turning the backend on and off."""

import contextlib
import threading
from collections.abc import Iterator

import torch

from . import _dispatch, _inductor
from ._registry import SETTINGS, while_enabled
from ._strict import Report, state

_lock = threading.RLock()
_sessions: list["Session"] = []
_undo = contextlib.ExitStack()


class Session:
    """One call of `enable`. It lasts until `close`, or the end of its `with` block."""

    def __init__(self, strict: bool) -> None:
        self.strict = strict

    def close(self) -> None:
        """Ends this session. When none is left, PyTorch is as it was."""
        with _lock:
            if self not in _sessions:
                return
            _sessions.remove(self)
            if _sessions:
                state.strict = _sessions[-1].strict
            else:
                _undo.close()

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def enable(*, strict: bool = True) -> Session:
    """Routes PyTorch's CPU operators to samebits, in every thread. Calls may nest.

    With `strict`, a floating-point operator that is neither ours nor known to be exact raises
    NotReproducibleError. Without, PyTorch runs it, after one warning. The latest session decides.
    """
    with _lock:
        if not _sessions:
            state.calls = Report()
            with contextlib.ExitStack() as stack:
                stack.enter_context(_dispatch.registered())
                stack.enter_context(_inductor.refused())
                for setting in SETTINGS:
                    stack.enter_context(setting())
                _undo.push(stack.pop_all())
        _sessions.append(Session(strict))
        state.strict = strict
        return _sessions[-1]


def disable() -> None:
    """Ends the latest session, if there is one."""
    with _lock:
        if _sessions:
            _sessions[-1].close()


def is_enabled() -> bool:
    """Whether a session is open."""
    return bool(_sessions)


@while_enabled
def _without_fused_paths() -> Iterator[None]:
    """These compute whole layers without going through the dispatcher."""
    core, mha = torch._C, torch.backends.mha
    switches = [
        (core._get_mkldnn_enabled, core._set_mkldnn_enabled),
        (core._get_nnpack_enabled, core._set_nnpack_enabled),
        (core._jit_can_fuse_on_cpu, core._jit_override_can_fuse_on_cpu),
        (mha.get_fastpath_enabled, mha.set_fastpath_enabled),
    ]
    with contextlib.ExitStack() as stack:
        for read, write in switches:
            stack.callback(write, read())
            write(False)
        yield
