"""Which stream a random operator draws from. Each call gets a stream of its own.

Outside a scope, the call takes a number from PyTorch's generator, which so remains the whole state.
Inside one, it takes the scope's count of calls and leaves the generator alone. Those counts are
appended to the state that `torch.get_rng_state` gives.
"""

import functools
import json
import threading
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor

from .. import _core
from . import _compat
from ._dispatch import stock_kernel
from ._registry import while_enabled
from ._tensors import view

Stream = tuple[int, int, int]
Path = tuple[str, ...]
Target = TypeVar("Target", bound=Callable[..., Any])

_SAVED_VERSION = 1
_DEFAULT = torch.default_generator
_STOCK_STATE_SIZE = len(_DEFAULT.get_state())


class _Active(threading.local):
    path: Path = ()


_active = _Active()
_lock = threading.Lock()
_calls: dict[Path, int] = {}


def next_stream(generator: torch.Generator | None) -> Stream:
    """The stream of one call of a random operator. An explicit generator ignores scopes."""
    source = _DEFAULT if generator is None else generator
    stream = _core.stream_from_seed(source.initial_seed(), "torch")
    path = _active.path if _compat.is_same_generator(source, _DEFAULT) else ()
    if path:
        with _lock:
            number = _calls.get(path, 0)
            _calls[path] = number + 1
    else:
        word = torch.empty((), dtype=torch.int64, device="cpu")
        stock_kernel("aten::random_.from")((word, -(2**63), None), {"generator": source})
        number = word.item() % 2**64
    return _core.stream_child_at(functools.reduce(_core.stream_child, path, stream), number)


def _in_scope(name: str, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    with scope(name):
        return function(*args, **kwargs)


class scope:
    """Gives a block of code, a function or a module a random stream of its own.

        with scope("encoder") as own:   # draws the weights from that stream
            encoder = own(Encoder())    # and the dropout masks of each call

    The stream depends on the seed and on the names of the open scopes, and goes on where it
    stopped. Draws outside it do not move it, and its draws move no other stream.
    """

    def __init__(self, name: str) -> None:
        if not isinstance(name, str):
            raise TypeError(f"the name of a scope must be a str, not {type(name).__name__}")
        if "\0" in name:
            raise ValueError("the name of a scope must not hold a null character")
        self.name = name

    def __enter__(self) -> "scope":
        _active.path += (self.name,)
        return self

    def __exit__(self, *exception: object) -> None:
        _active.path = _active.path[:-1]

    def __call__(self, target: Target) -> Target:
        """Returns the same module, with its `forward` in the scope; or a function that is."""
        if isinstance(target, torch.nn.Module):
            # Unlike a closure, a partial follows the module through deepcopy and pickle.
            forward = functools.partial(_in_scope, self.name, target.forward)
            target.forward = functools.update_wrapper(forward, target.forward, updated=())
            return target

        @functools.wraps(target)
        def function(*args: Any, **kwargs: Any) -> Any:
            return _in_scope(self.name, target, *args, **kwargs)

        return function  # type: ignore[return-value]


def _parsed(appendix: Tensor) -> tuple[Path, dict[Path, int]]:
    """The open scopes and the counts of calls that were saved after PyTorch's own state."""
    try:
        saved = json.loads(view(appendix).tobytes())
        if saved["samebits"] != _SAVED_VERSION:
            raise ValueError(f"its version is {saved['samebits']}, not {_SAVED_VERSION}")
        path, calls = tuple(saved["open"]), {tuple(names): n for names, n in saved["calls"]}
        if not all(isinstance(name, str) for names in (path, *calls) for name in names):
            raise ValueError("a name is not a string")
        if not all(type(count) is int and 0 <= count < 2**64 for count in calls.values()):
            raise ValueError("a count is out of range")
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise RuntimeError(f"cannot read the scopes in this random state: {error}") from None
    return path, calls


class _GeneratorWithScopes:
    """What the functions of `torch.random` use in place of the default generator."""

    def __getattr__(self, name: str) -> Any:
        return getattr(_DEFAULT, name)

    def manual_seed(self, seed: int) -> torch.Generator:
        _DEFAULT.manual_seed(seed)
        _calls.clear()
        return _DEFAULT

    def seed(self) -> int:
        _calls.clear()
        return _DEFAULT.seed()

    def get_state(self) -> Tensor:
        state = _DEFAULT.get_state()
        if not _calls and not _active.path:
            return state
        with _lock:
            saved = {"samebits": _SAVED_VERSION, "open": _active.path, "calls": [*_calls.items()]}
        text = np.frombuffer(json.dumps(saved).encode(), np.uint8)
        return torch.cat([state, torch.from_numpy(text.copy())])

    def set_state(self, state: Tensor) -> torch.Generator:
        path: Path = ()
        calls: dict[Path, int] = {}
        is_bytes = isinstance(state, Tensor) and state.dtype is torch.uint8 and state.is_cpu
        if is_bytes and state.dim() == 1 and len(state) > _STOCK_STATE_SIZE:
            path, calls = _parsed(state[_STOCK_STATE_SIZE:])
            state = state[:_STOCK_STATE_SIZE]
        _DEFAULT.set_state(state)
        with _lock:
            _calls.clear()
            _calls.update(calls)
        # A checkpoint runs its function again during the backward pass, when the scopes around
        # it have closed. It sets the state before and after, which opens and closes them again.
        if _compat.graph_task() != -1:
            _active.path = path
        return _DEFAULT


@while_enabled
def _saving_scopes() -> Iterator[None]:
    """Counts outlast a session, like the generator's state, and seeding must still clear them."""
    torch.random.default_generator = _GeneratorWithScopes()
    try:
        yield
    finally:
        if not _calls:
            torch.random.default_generator = _DEFAULT
