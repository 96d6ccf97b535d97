"""Turning the backend on and off."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Literal

import torch

from .._sessions import Session, Switch
from . import _compat, _compile, _dispatch, _late_backward
from ._registry import SETTINGS, replaced, while_enabled
from ._strict import Report, short_name, state


def _turn_on(stack: contextlib.ExitStack) -> None:
    state.calls, state.said = Report(), set()
    stack.enter_context(_late_backward.noticed())
    stack.enter_context(_dispatch.registered())
    stack.enter_context(_compile.eagerly())
    for setting in SETTINGS:
        stack.enter_context(setting())


def _follow(strict: bool, allowed: frozenset[str], exact_products: bool) -> None:
    state.strict, state.allowed, state.exact_products = strict, allowed, exact_products


_switch = Switch(_turn_on, _follow)


def _allowed(operators: Iterable[object]) -> frozenset[str]:
    if isinstance(operators, str):
        raise TypeError(f"allow takes a list of operators, such as [{operators!r}]")
    names = frozenset(short_name(str(it).removeprefix("aten.")) for it in operators)
    unknown = names and names - {_compile.NAME, *map(short_name, _compat.all_operators())}
    if unknown:
        raise ValueError(
            f"allow: PyTorch has no operator {', '.join(sorted(unknown))}; use the name that the "
            "refusal gives"
        )
    return names


def enable(
    *,
    strict: bool = True,
    allow: Iterable[object] = (),
    products: Literal["chain", "exact"] = "chain",
) -> Session:
    """Routes PyTorch's CPU operators to samebits, in every thread. Calls may nest, and the latest
    session's options hold.

    With `strict`, a floating-point operator that is neither ours nor known to be exact raises
    NotReproducibleError. Without, PyTorch runs it, after one warning. It runs those in `allow`,
    such as "linalg_eig", with neither. With `products="exact"`, each element of every matrix
    product is correctly rounded.
    """
    if products not in ("chain", "exact"):
        raise ValueError(f'products must be "chain" or "exact", not {products!r}')
    _compat.probe()
    return _switch.open(strict, allowed=_allowed(allow), exact_products=products == "exact")


def disable() -> None:
    """Ends the latest session, if there is one."""
    _switch.close()


def is_enabled() -> bool:
    """Whether a session is open."""
    return bool(_switch.sessions)


@while_enabled
def _without_fused_paths() -> Iterator[None]:
    """These compute whole layers without going through the dispatcher."""
    mha = torch.backends.mha
    switches = [*_compat.FUSED_PATHS, (mha.get_fastpath_enabled, mha.set_fastpath_enabled)]
    with contextlib.ExitStack() as stack:
        for read, write in switches:
            stack.callback(write, read())
            write(False)
        yield


@while_enabled
def _einsum_from_the_left() -> Iterator[None]:
    """opt_einsum orders the products by their shapes, and so by the batch."""
    with replaced(torch.backends.opt_einsum, "enabled", False):
        yield
