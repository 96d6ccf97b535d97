"""Turning the backend on and off."""

import contextlib
from collections.abc import Iterator

import torch

from .._sessions import Session, Switch
from . import _dispatch, _inductor
from ._registry import SETTINGS, while_enabled
from ._strict import Report, state


def _turn_on(stack: contextlib.ExitStack) -> None:
    state.calls = Report()
    stack.enter_context(_dispatch.registered())
    stack.enter_context(_inductor.refused())
    for setting in SETTINGS:
        stack.enter_context(setting())


def _follow(latest: Session) -> None:
    state.strict = latest.strict


_switch = Switch(_turn_on, _follow)


def enable(*, strict: bool = True) -> Session:
    """Routes PyTorch's CPU operators to samebits, in every thread. Calls may nest.

    With `strict`, a floating-point operator that is neither ours nor known to be exact raises
    NotReproducibleError. Without, PyTorch runs it, after one warning. The latest session decides.
    """
    return _switch.open(strict)


def disable() -> None:
    """Ends the latest session, if there is one."""
    _switch.close()


def is_enabled() -> bool:
    """Whether a session is open."""
    return bool(_switch.sessions)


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
