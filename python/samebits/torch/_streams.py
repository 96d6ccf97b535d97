"""Which stream a random operator draws from. Each call gets a stream of its own.

Outside a scope, the call takes a number from PyTorch's generator, which so remains the whole state.
Inside one, it takes the scope's count of calls and leaves the generator alone. Those counts are
appended to the state that `torch.get_rng_state` gives. Inside `per_row`, each row of a call gets a
stream, and the block counts its own calls.
"""

import contextlib
import functools
import json
import operator
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, SupportsIndex, TypeVar

import numpy as np
import torch
from torch import Tensor

from .. import _core
from . import _compat
from ._dispatch import stock_kernel
from ._registry import Invalid, while_enabled
from ._session import is_enabled
from ._tensors import view

Stream = tuple[int, int, int]
Path = tuple[str, ...]
Target = TypeVar("Target", bound=Callable[..., Any])

_SAVED_VERSION, _SAVED_WITH_ROWS = 1, 2
_DEFAULT = torch.default_generator
_STOCK_STATE_SIZE = len(_DEFAULT.get_state())


@dataclass
class _Rows:
    keys: tuple[str | int, ...]
    calls: dict[Path, int] = field(default_factory=dict)


class _Active(threading.local):
    path: Path = ()
    rows: _Rows | None = None


_active = _Active()
_lock = threading.Lock()
_calls: dict[Path, int] = {}
_row_seeds: dict[int, int] = {}  # by a seed of `reseeded`, the one that rows go on using


def _descendant(stream: Stream, path: Path, number: int) -> Stream:
    return _core.stream_child_at(functools.reduce(_core.stream_child, path, stream), number)


def next_stream(generator: torch.Generator | None) -> Stream:
    """The stream of one whole call. An explicit generator ignores scopes."""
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
    return _descendant(stream, path, number)


def next_streams(
    generator: torch.Generator | None, shape: Sequence[int], joint_axes: int = 0
) -> list[Stream]:
    """The streams of one call of a random operator: one, or within `per_row` one for each row.

    The last `joint_axes` of the shape make up one sample, so none of them is the batch."""
    rows = _active.rows
    if rows is None:
        return [next_stream(generator)]
    if len(shape) <= joint_axes or shape[0] != len(rows.keys):
        raise Invalid(
            f"per_row has {len(rows.keys)} keys, but the first axis of this random draw, of shape "
            f"{tuple(shape)}, is not the batch. Give a key for each row, put the batch first, or "
            "draw outside per_row"
        )
    source = _DEFAULT if generator is None else generator
    seed = source.initial_seed()
    root = _core.stream_from_seed(_row_seeds.get(seed, seed), "torch rows")
    number = rows.calls.get(_active.path, 0)
    rows.calls[_active.path] = number + 1
    own = (
        _core.stream_child(root, key) if isinstance(key, str) else _core.stream_child_at(root, key)
        for key in rows.keys
    )
    return [_descendant(stream, _active.path, number) for stream in own]


def _key(key: Any) -> str | int:
    if isinstance(key, str):
        if "\0" in key:
            raise ValueError("per_row: a key must not hold a null character")
        return str.__str__(key)
    try:
        number = operator.index(key)
    except TypeError:
        raise TypeError(f"per_row: a key must be a string or an integer, not {key!r}") from None
    if not -(2**63) <= number < 2**64:
        raise ValueError(f"per_row: the key {number} does not fit in 64 bits; pass it as a string")
    return number % 2**64


@contextlib.contextmanager
def per_row(keys: Iterable[str | SupportsIndex]) -> Iterator[None]:
    """Within the block, a random operator draws row i from the stream of `keys[i]`.

        with per_row(request_ids):
            model.generate(**batch, do_sample=True)

    A row's numbers depend on the seed, its key, the open scopes and the count of earlier draws in
    the block. They do not depend on the other rows, or on anything drawn before the block.
    """
    if isinstance(keys, str | bytes) or not isinstance(keys, Iterable):
        raise TypeError(f"per_row takes a key for each row, such as [{keys!r}]")
    if not is_enabled():
        raise RuntimeError("per_row needs the backend: call samebits.torch.enable() first")
    outer, _active.rows = _active.rows, _Rows(tuple(map(_key, keys)))
    try:
        yield
    finally:
        _active.rows = outer


@contextlib.contextmanager
def reseeded(seed: int, row_seed: int) -> Iterator[None]:
    """The block draws as if just seeded and in no scope, and `per_row` in it as if the seed were
    `row_seed`. Afterwards all is as it was."""
    if _active.rows is not None:
        raise RuntimeError("each micro-batch has rows of its own: open per_row inside loss_of")
    state, path = torch.get_rng_state(), _active.path
    _active.path, _row_seeds[seed] = (), row_seed
    try:
        torch.random.default_generator.manual_seed(seed)
        yield
    finally:
        torch.set_rng_state(state)
        _active.path = path
        del _row_seeds[seed]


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


def _counts(saved: Any) -> dict[Path, int]:
    calls = {tuple(names): n for names, n in saved}
    if not all(isinstance(name, str) for names in calls for name in names):
        raise ValueError("a name is not a string")
    if not all(type(count) is int and 0 <= count < 2**64 for count in calls.values()):
        raise ValueError("a count is out of range")
    return calls


def _parsed(appendix: Tensor) -> tuple[Path, dict[Path, int], _Rows | None]:
    """The open scopes, the counts of calls and the rows, as saved after PyTorch's own state."""
    rows = None
    try:
        saved = json.loads(view(appendix).tobytes())
        if saved["samebits"] == _SAVED_WITH_ROWS:
            rows = _Rows(tuple(map(_key, saved["keys"])), _counts(saved["row calls"]))
        elif saved["samebits"] != _SAVED_VERSION:
            raise ValueError(f"its version is {saved['samebits']}, not 1 or 2")
        path, calls = tuple(saved["open"]), _counts(saved["calls"])
        if not all(isinstance(name, str) for name in path):
            raise ValueError("a name is not a string")
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise RuntimeError(f"cannot read the scopes in this random state: {error}") from None
    return path, calls, rows


def _start_over() -> None:
    _calls.clear()
    if _active.rows is not None:
        _active.rows.calls.clear()


class _GeneratorWithScopes:
    """What the functions of `torch.random` use in place of the default generator."""

    def __getattr__(self, name: str) -> Any:
        return getattr(_DEFAULT, name)

    def manual_seed(self, seed: int) -> torch.Generator:
        _DEFAULT.manual_seed(seed)
        _start_over()
        return _DEFAULT

    def seed(self) -> int:
        _start_over()
        return _DEFAULT.seed()

    def get_state(self) -> Tensor:
        state, rows = _DEFAULT.get_state(), _active.rows
        if not _calls and not _active.path and rows is None:
            return state
        with _lock:
            saved = {"samebits": _SAVED_VERSION, "open": _active.path, "calls": [*_calls.items()]}
        if rows is not None:
            saved["samebits"] = _SAVED_WITH_ROWS
            saved |= {"keys": rows.keys, "row calls": [*rows.calls.items()]}
        text = np.frombuffer(json.dumps(saved).encode(), np.uint8)
        return torch.cat([state, torch.from_numpy(text.copy())])

    def set_state(self, state: Tensor) -> torch.Generator:
        path: Path = ()
        calls: dict[Path, int] = {}
        rows = None
        is_bytes = isinstance(state, Tensor) and state.dtype is torch.uint8 and state.is_cpu
        if is_bytes and state.dim() == 1 and len(state) > _STOCK_STATE_SIZE:
            path, calls, rows = _parsed(state[_STOCK_STATE_SIZE:])
            state = state[:_STOCK_STATE_SIZE]
        _DEFAULT.set_state(state)
        with _lock:
            _calls.clear()
            _calls.update(calls)
        # A checkpoint runs its function again during the backward pass, when the scopes around
        # it have closed. It sets the state before and after, which opens and closes them again.
        if _compat.graph_task() != -1:
            _active.path, _active.rows = path, rows
        elif _active.rows is not None:
            _active.rows.calls = {} if rows is None else rows.calls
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
