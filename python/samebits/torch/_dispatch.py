"""The kernels that we register with PyTorch's dispatcher: overrides, and guards on the rest."""

import contextlib
import functools
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import torch
from torch import Tensor

from . import _exact, _threads
from ._forms import Kernel, forms, is_composite
from ._registry import EXACT, OVERRIDES, Override, Unsupported
from ._strict import NotReproducibleError, refuse, state

_C = torch._C
_AUTOCAST = _C.DispatchKeySet(_C.DispatchKey.AutocastCPU)
_FLOATING = frozenset(
    dtype
    for dtype in vars(torch).values()
    if isinstance(dtype, torch.dtype) and (dtype.is_floating_point or dtype.is_complex)
)

# What bad input may raise. Anything else passes: checkpointing, for one, stops by an exception.
_FAILURES = (Unsupported, ArithmeticError, LookupError, RuntimeError, TypeError, ValueError)


def _float_types(values: Iterable[Any]) -> set[torch.dtype]:
    """The floating-point and complex types of the tensors among these values."""
    found = set()
    for value in values:
        if isinstance(value, Tensor):
            found.add(value.dtype)
        elif isinstance(value, list | tuple) and value and not isinstance(value[0], int):
            found |= _float_types(value)
    return found & _FLOATING


def _names(dtypes: Iterable[torch.dtype]) -> str:
    return " and ".join(sorted(str(dtype).removeprefix("torch.") for dtype in dtypes))


class _Stock:
    """The kernel that an operator had before ours."""

    def __init__(self, name: str, key: str) -> None:
        self.name = name
        self.key = _C._dispatch_key_parse(key)
        self.kernel = None
        if _C._dispatch_has_computed_kernel_for_dispatch_key(name, key):
            self.kernel = _C._dispatch_get_computed_kernel_for_dispatch_key(name, self.key)
        self.keys = _C.DispatchKeySet(self.key)

    @functools.cached_property
    def arguments(self) -> list[Any]:
        base, _, overload = self.name.partition(".")
        return _C._get_schema(base, overload).arguments

    @functools.cached_property
    def tensor_places(self) -> list[int]:
        kinds = [str(argument.type) for argument in self.arguments if not argument.kwarg_only]
        return [place for place, kind in enumerate(kinds) if kind == "Tensor"]

    def __call__(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if self.kernel is None:
            raise NotImplementedError(f"PyTorch has no CPU kernel for {self.name}")
        for place in self.tensor_places:
            if isinstance(args[place], int | float | complex):
                args = self._with_tensor_at(place, args)
        return self.kernel.call_boxed(self.keys, *args, **kwargs)

    def _with_tensor_at(self, place: int, args: tuple[Any, ...]) -> tuple[Any, ...]:
        """The dispatcher gives us the 2 of `x + 2` as a number, and does not take it back."""
        number = args[place]
        other = args[self.tensor_places[0 if place else -1]]
        dtype = torch.bool if isinstance(number, bool) else torch.result_type(other, number)
        if type(number) is int and dtype not in _FLOATING:
            tensor = torch.scalar_tensor(number, dtype=torch.int64, device="cpu").to(dtype)
        else:
            wide = torch.complex128 if isinstance(number, complex) else torch.float64
            tensor = torch.scalar_tensor(number, dtype=wide, device="cpu").to(dtype)
        return (*args[:place], tensor, *args[place + 1 :])

    def check(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        """Raises stock's error for this call, if it has one, and writes to no argument."""
        copies: dict[int, Any] = {}

        def copied(value: Any) -> Any:
            """Keeps overlaps as they are, since stock may be about to object to one."""
            if isinstance(value, list):
                return [copied(item) for item in value]
            if not isinstance(value, Tensor):
                return value
            storage = value.untyped_storage()
            if storage.data_ptr() not in copies:
                copies[storage.data_ptr()] = storage.clone()
            layout = value.storage_offset(), value.shape, value.stride()
            return value.new_empty(0).set_(copies[storage.data_ptr()], *layout)

        if any(a.alias_info and a.alias_info.is_write for a in self.arguments):
            args = tuple(map(copied, args))
            kwargs = {name: copied(value) for name, value in kwargs.items()}
        with contextlib.suppress(NotReproducibleError):
            self(args, kwargs)


def _guard(stock: _Stock, label: str) -> Kernel:
    """Lets a call through if no floating-point tensor goes in or comes out."""

    def kernel(*args: Any, **kwargs: Any) -> Any:
        if found := _float_types((*args, *kwargs.values())):
            refuse(label, _names(found))
            return stock(args, kwargs)
        result = stock(args, kwargs)
        if found := _float_types([result]):
            refuse(label, _names(found))
        else:
            state.calls.exact[label] += 1
        return result

    return kernel


def _overriding(stock: _Stock, function: Kernel, declared: Override, composite: bool) -> Kernel:
    name, dtypes, every_call = stock.name, declared.dtypes, declared.every_call
    guard = _guard(stock, name)

    def kernel(*args: Any, **kwargs: Any) -> Any:
        found = _float_types((*args, *kwargs.values()) if kwargs else args)
        if not found and not every_call:
            return guard(*args, **kwargs)
        _threads.follow()
        try:
            if not found <= dtypes:
                raise Unsupported(_names(found - dtypes))
            if not composite and (_C._is_any_autocast_enabled() or _C._has_torch_function(args)):
                with _C._ExcludeDispatchKeyGuard(_AUTOCAST), _C.DisableTorchFunction():
                    result = function(*args, **kwargs)
            else:
                result = function(*args, **kwargs)
        except NotReproducibleError:
            raise
        except _FAILURES as error:
            failure: Exception = error
        else:
            if result is EXACT:
                state.calls.exact[name] += 1
                return stock(args, kwargs)
            state.calls.samebits[name] += 1
            return result

        if state.strict or not isinstance(failure, Unsupported):
            stock.check(args, kwargs)
        if not isinstance(failure, Unsupported):
            raise failure
        refuse(name, str(failure))
        return stock(args, kwargs)

    return kernel


def _kernels() -> Iterator[tuple[str, str, Kernel]]:
    """Each operator's full name, a dispatch key, and our kernel for the two."""
    ours = set()
    for declared_name, declared in OVERRIDES.items():
        for name, function in forms(declared_name).items():
            ours.add(f"aten::{name}")
            composite = is_composite(name)
            for key in ("CPU", "AutogradCPU") if composite else ("CPU",):
                stock = _Stock(f"aten::{name}", key)
                yield stock.name, key, _overriding(stock, function, declared, composite)
    for name, key in _exact.doubtful_kernels():
        if key != "CPU":
            yield name, key, _guard(_Stock(name, key), f"{name} ({key})")
        elif name not in ours:
            yield name, key, _guard(_Stock(name, key), name)


@contextlib.contextmanager
def registered() -> Iterator[None]:
    """Our kernels are in the dispatcher, for all threads, for the length of the block."""
    libraries: dict[str, Any] = {}
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
            for name, key, kernel in list(_kernels()):
                namespace = name.partition("::")[0]
                if namespace not in libraries:
                    libraries[namespace] = torch.library.Library(namespace, "IMPL")
                libraries[namespace].impl(name, kernel, key, allow_override=True)
        yield
    finally:
        for library in libraries.values():
            library._destroy()
