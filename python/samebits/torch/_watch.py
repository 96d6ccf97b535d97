"""Watching the operators that a thread runs, forward and backward, without changing a bit.

    class Printer(Watcher):
        def before(self, call: Call) -> None:    # an operator may overwrite what it reads
            print(call.name, call.place.module, [x.shape for x in call.reads()])

        def after(self, call: Call) -> None:     # not reached if the operator raises
            print([y.shape for y in call.defines()])

    with Printer():
        model(x).sum().backward()

A watcher sees the thread that entered it, and the backward passes which that thread starts.
Watchers nest. What `before` and `after` compute is hidden from watchers, dispatch modes and
autograd. They must keep no `Call`, since it holds the tensors.

An operator that PyTorch composes from others, such as `linear`, appears as those others. Any other
is one call, whatever it runs inside. Under `vmap` and `grad` the calls are those on plain tensors.
Not seen are the kernels that Inductor generates, and the few composed operators that compute by
themselves, such as `fbgemm_linear_fp16_weight` and the backend's `lstm`, nor `detach`. As under a
dispatch mode, a subclass of Tensor cannot be made from sizes alone, as in `Subclass(2, 3)`.

This is no `TorchDispatchMode`, since under one PyTorch takes every tensor for a subclass, and picks
other formulas for `matmul`, `linear` and many gradients. We take a dispatch key that PyTorch leaves
unused, and turn it on in the thread. Nor are there hooks on modules: the stack says which one runs.
"""

import functools
import threading
from typing import Any

import torch
from torch import Tensor

from . import _compat
from ._forms import LEAVES
from ._operands import Operands, Unwritten
from ._places import Place, Places
from ._registry import COMPOSED
from ._strict import short_name

# PyTorch makes a Parameter or other subclass of what these return, if Python has not yet met that.
_UNSEEN = ("aten::detach", "aten::alias", "aten::lift", "profiler::")


class Call:
    """One call of an operator."""

    __slots__ = ("_operands", "_place", "args", "kwargs", "name", "result")

    def __init__(self, operands: Operands, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self.name = operands.name
        """Such as "aten::add.Tensor"."""
        self.args, self.kwargs = args, kwargs
        """As the schema orders them, less trailing defaults. A number may stand for a tensor."""
        self.result: Any = None
        self._operands = operands
        self._place: Place | None = None

    @property
    def operator(self) -> Any:
        """Such as `torch.ops.aten.add.Tensor`."""
        return self._operands.operator

    @property
    def allocates(self) -> bool:
        """Whether it gives uninitialised memory, as `empty` does."""
        return self._operands.allocates

    @property
    def is_view(self) -> bool:
        """Whether it only gives another view of a tensor. Then it reads and defines nothing."""
        return self._operands.is_view

    @property
    def has_operands(self) -> bool:
        """Whether it may read or define values, as a view or an allocation does not."""
        return self._operands.has_any

    @property
    def arguments(self) -> dict[str, Any]:
        """All of them by name, with their defaults."""
        return self._operands.named(self.args, self.kwargs)

    @property
    def is_random(self) -> bool:
        """Whether it draws random numbers."""
        return self._operands.draws(self.args, self.kwargs)

    @property
    def place(self) -> Place:
        """The module and the line that made the call."""
        if self._place is None:
            self._place = _thread.places.here()
        return self._place

    def reads(self) -> list[Tensor]:
        """The tensors whose values it reads. Ask in `before`.

        Here and in `defines`, memory that may be uninitialised is left out, and so are tensors
        without values of their own: meta tensors, and subclasses that wrap others. The rest may
        be sparse, nested, quantised or conjugated, may require grad, and may be on any device.
        """
        return self._operands.reads(self.args, self.kwargs, _thread.unwritten)

    def defines(self) -> list[Tensor]:
        """The tensors to which it gave values, in place or new. Ask in `after`."""
        return self._operands.defines(self.args, self.kwargs, self.result, _thread.unwritten)

    def overwrites(self) -> list[Tensor]:
        """The arguments to which it writes, initialised or not."""
        return self._operands.overwrites(self.args, self.kwargs)

    def again(self, arguments: dict[str, Any]) -> "Call":
        """Runs the operator on other `arguments`, and gives that call."""
        call = Call(self._operands, *self._operands.split(arguments))
        call.result = self.operator(*call.args, **call.kwargs)
        return call


class Watcher:
    """A subclass overrides `before`, `after` or both."""

    whole: frozenset[str] = frozenset()
    """Composed operators to see as one call, such as "linear". That holds for all its thread's
    watchers while this one is on."""

    def before(self, call: Call) -> None:
        """The operator is about to run."""

    def after(self, call: Call) -> None:
        """It has run, and `call.result` is what it returned."""

    def ended(self) -> None:
        """The call is over, even if it or a watcher has raised."""

    def __enter__(self) -> Any:
        _compat.probe()
        with _lock:
            _install()
            _cover(_compat.all_operators(), self.whole)
        if not _thread.watchers:
            _thread.places, _thread.unwritten = Places(), Unwritten()
        _thread.watchers = (*_thread.watchers, self)
        _compat.set_key_included(_compat.key_named(_compat.SPARE_KEY), True)
        return self

    def __exit__(self, *exception: object) -> None:
        _thread.watchers = tuple(it for it in _thread.watchers if it is not self)
        _compat.set_key_included(_compat.key_named(_compat.SPARE_KEY), bool(_thread.watchers))


class _Thread(threading.local):
    watchers: tuple[Watcher, ...] = ()
    places: Places
    unwritten: Unwritten
    is_reentering = False


_thread = _Thread()
_lock = threading.RLock()
_libraries: dict[str, Any] = {}
_kernels: dict[str, "_Kernel"] = {}


@functools.cache
def _keys(*names: str) -> Any:
    sets = (_compat.KeySet(_compat.key_named(name)) for name in names)
    return functools.reduce(lambda a, b: a | b, sets)


class _Kernel:
    """Stands before one operator, in the threads that are watched."""

    def __init__(self, name: str) -> None:
        self.name, self.short_name = name, short_name(name)

    @functools.cached_property
    def operands(self) -> Operands:
        return Operands(self.name)

    @functools.cached_property
    def is_composed(self) -> bool:
        return _is_composed(self.name)

    def __call__(self, keys: Any, /, *args: Any, **kwargs: Any) -> Any:
        operands, watchers, ours = self.operands, _thread.watchers, _keys(_compat.SPARE_KEY)
        is_split = self.is_composed and not any(self.short_name in it.whole for it in watchers)
        if is_split or _compat.are_transforms_active():
            return self.enter(keys - ours, args, kwargs)
        with _compat.excluding(ours):
            if not watchers or _compat.is_faking():
                return self.run(keys - ours, args, kwargs)
            try:
                return self.watch(keys - ours, Call(operands, args, kwargs), watchers)
            finally:
                for watcher in watchers:
                    watcher.ended()

    def watch(self, keys: Any, call: Call, watchers: tuple[Watcher, ...]) -> Any:
        hidden = _keys("AutogradFunctionality", "Python", "PythonTLSSnapshot")
        with _compat.excluding(hidden), _compat.without_torch_function():
            for watcher in watchers:
                watcher.before(call)
        call.result = self.run(keys, call.args, call.kwargs)
        if _thread.places.has_new_nodes():
            _thread.places.note_nodes(call.place)
        with _compat.excluding(hidden), _compat.without_torch_function():
            self.operands.track(call.args, call.kwargs, call.result, _thread.unwritten)
            for watcher in watchers:
                watcher.after(call)
        return call.result

    def run(self, keys: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """The dispatcher gives us the 2 of `x + 2` as a number, which only a new call takes."""
        if self.operands.has_numbers(args):
            args = self.operands.acceptable(args)
            with _compat.without_torch_function():
                return self.operands.operator(*args, **kwargs)
        return self.operands.operator.redispatch(keys, *args, **kwargs)

    def enter(self, keys: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Runs it so that the calls inside are watched. A new call comes back here, and while
        that lasts the dispatcher takes numbers."""
        if _thread.is_reentering or not self.operands.has_numbers(args):
            _thread.is_reentering = False
            return self.operands.operator.redispatch(keys, *args, **kwargs)
        _thread.is_reentering = True
        try:
            return self.run(keys, args, kwargs)
        finally:
            _thread.is_reentering = False


def _is_composed(name: str) -> bool:
    is_leaf = _compat.has_kernel(name, "CPU") or name.removeprefix("aten::") in LEAVES
    return _compat.has_kernel(name, COMPOSED) and not is_leaf


def _cover(names: list[str], whole: frozenset[str] = frozenset()) -> None:
    """Each operator gets its own kernel, since a fallback in Python fails under a dispatch mode.
    The kernels stay, and cost nothing in a thread that is not watched."""
    for name in names:
        if name in _kernels or name.startswith(_UNSEEN) or not _compat.is_operator(name):
            continue
        space = name.partition("::")[0]
        if space != "aten" or not _is_composed(name) or short_name(name) in whole:
            _kernels[name] = _Kernel(name)
            if space not in _libraries:
                _libraries[space] = torch.library.Library(space, "IMPL")
            _compat.register(_libraries[space], name, _compat.SPARE_KEY, _kernels[name])


@functools.cache
def _install() -> None:
    """Lets other operators pass our key, and covers later ones as `torch.ops` first finds them."""
    _libraries["_"] = torch.library.Library("_", "IMPL")
    _libraries["_"].fallback(torch.library.fallthrough_kernel, _compat.SPARE_KEY)
    _compat.never_compile(_Kernel.__call__.__code__)
    find = getattr(_compat.CORE, _compat.FIND_OPERATOR)

    def finding(name: str) -> Any:
        found = _, overloads = find(name)
        names = [f"{name}.{overload}".rstrip(".") for overload in overloads or ()]
        with _lock:
            for known in filter(None, map(_kernels.get, names)):  # it may have been defined anew
                vars(known).pop("operands", None)
                vars(known).pop("is_composed", None)
            _cover(names)
        return found

    setattr(_compat.CORE, _compat.FIND_OPERATOR, finding)
