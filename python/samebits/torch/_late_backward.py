"""A backward pass that runs after the session in which its graph was made.

PyTorch's own kernels would compute it. So once a session has recorded a graph, a watch stays on
autograd's entry. It knows a node by its number, which PyTorch counts up in each thread.
"""

import contextlib
import functools
import threading
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import torch

from . import _compat
from ._strict import NotReproducibleWarning

# PyTorch has no CPU kernel for these.
_OURS_ALONE = ("ScaledDotProductFusedAttentionOverrideableBackward0", "FusedRmsNormBackward0")
_MESSAGE = (
    "this backward pass runs after samebits.torch was turned off, and its forward pass ran while "
    "it was on, so {}. Keep the session open until backward has run"
)
_MOST_SPANS = 64


class _Recorded(threading.local):
    def __init__(self) -> None:
        self.spans: list[range] = []


_recorded = _Recorded()
_is_on = False


def _our_nodes(outputs: Sequence[Any]) -> Iterator[Any]:
    spans = _recorded.spans
    waiting: list[Any] = [getattr(y, "grad_fn", None) or getattr(y, "node", None) for y in outputs]
    seen = {None}
    while waiting:
        node = waiting.pop()
        if node not in seen:
            seen.add(node)
            number = _compat.node_number(node)
            if number < spans[-1].stop and any(number in span for span in spans):
                yield node
            waiting += [earlier for earlier, _ in node.next_functions]


@functools.cache
def _watch() -> None:
    run = getattr(torch.autograd, _compat.RUN_BACKWARD)

    @functools.wraps(run)
    def watched(outputs: Sequence[Any], *args: Any, **kwargs: Any) -> Any:
        if not _is_on and _recorded.spans:
            names = {node.name() for node in _our_nodes(outputs)}
            if names.intersection(_OURS_ALONE):
                raise RuntimeError(_MESSAGE.format("nothing can compute some of its gradients"))
            if names:
                message = _MESSAGE.format("its gradients are not reproducible")
                warnings.warn(message, NotReproducibleWarning, stacklevel=3)
        return run(outputs, *args, **kwargs)

    setattr(torch.autograd, _compat.RUN_BACKWARD, watched)


@contextlib.contextmanager
def noticed() -> Iterator[None]:
    global _is_on
    _is_on, first, thread = True, _compat.next_node_number(), threading.get_ident()
    try:
        yield
    finally:
        _is_on, span = False, range(first, _compat.next_node_number())
        if span and thread == threading.get_ident():
            _recorded.spans = [*_recorded.spans[1 - _MOST_SPANS :], span]
            _watch()
