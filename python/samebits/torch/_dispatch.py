"""The kernels that we register with PyTorch's dispatcher: overrides, and guards on the rest."""

import contextlib
import functools
import linecache
import traceback
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import torch
from torch import Tensor

from .. import _core
from . import _compat, _exact, _threads
from ._forms import Kernel, forms, has_outputs, is_composite
from ._registry import (
    ADJUSTMENTS,
    COMPOSED,
    EXACT,
    OVERRIDES,
    Invalid,
    Override,
    Unsupported,
    is_complex,
    require,
)
from ._strict import NotReproducibleError, NotReproducibleWarning, refuse, say_once, state

_FLOATING = frozenset(
    dtype
    for dtype in vars(torch).values()
    if isinstance(dtype, torch.dtype) and (dtype.is_floating_point or dtype.is_complex)
)

# Their usual calls run in C, in place too. python/src/hot_operators.c says which calls those are.
_HOT = """
    add.Tensor addcdiv addcmul addmm bmm cos div.Tensor erf exp gelu hardtanh_backward lerp.Scalar
    log mean.dim mm mul.Tensor pow.Tensor_Scalar rsqrt sigmoid sigmoid_backward silu sin sqrt
    sub.Tensor sum.dim_IntList tanh tanh_backward
""".split()  # noqa: SIM905
_core.prepare_hot(Tensor, torch.nn.Parameter, torch.empty_like, _threads.follow, state)

# What bad input may raise. Anything else passes: checkpointing, for one, stops by an exception.
_FAILURES = (ArithmeticError, LookupError, RuntimeError, TypeError, ValueError)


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
        self.kernel: Any = None
        if _compat.has_computed_kernel(name, key):
            self.kernel = _compat.computed_kernel(name, _compat.key_named(key))
        self.keys = _compat.KeySet(_compat.key_named(key))

    @functools.cached_property
    def arguments(self) -> list[Any]:
        base, _, overload = self.name.partition(".")
        return _compat.schema_of(base, overload).arguments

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
        tensors: dict[int, Tensor] = {}  # one that is given twice stays one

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
            copy = value.new_empty(0).set_(copies[storage.data_ptr()], *layout)
            return tensors.setdefault(id(value), copy)

        if any(a.alias_info and a.alias_info.is_write for a in self.arguments):
            args = tuple(map(copied, args))
            kwargs = {name: copied(value) for name, value in kwargs.items()}
        with contextlib.suppress(NotReproducibleError):
            self(args, kwargs)


_replaced: dict[str, _Stock] = {}


def stock_kernel(name: str) -> _Stock:
    """The CPU kernel that an overridden operator had, while the backend is on."""
    return _replaced[name]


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


def _in_default_mode(kernel: Kernel, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    say_once(
        "this thread flushes subnormals or does not round to nearest. PyTorch's arithmetic on "
        "samebits ignores that, but its conversions to narrower types obey it, as Python does",
        NotReproducibleWarning,
    )
    return _core.in_default_mode(lambda: kernel(*args, **kwargs))


def _rounding(stock: _Stock) -> Kernel:
    """For an operator that is exact on real numbers, in the default floating-point mode."""
    multiplies = _exact.may_multiply(stock.name)

    def kernel(*args: Any, **kwargs: Any) -> Any:
        if not _core.has_default_mode():
            return _in_default_mode(kernel, args, kwargs)
        if multiplies and any(map(is_complex, (*args, *kwargs.values()))):
            refuse(stock.name, "complex numbers")
        return stock(args, kwargs)

    return kernel


def _reason(failure: Unsupported) -> str:
    """Its message, or else the condition that failed."""
    places = [(frame.f_code, line) for frame, line in traceback.walk_tb(failure.__traceback__)]
    code, line = [place for place in places if place[0] is not require.__code__][-1]
    source = linecache.getline(code.co_filename, line).strip()
    return str(failure) or f"these arguments, which fail `{source}` in {code.co_name}"


def _overriding(stock: _Stock, function: Kernel, declared: Override, composite: bool) -> Kernel:
    name, dtypes, every_call = stock.name, declared.dtypes, declared.every_call
    guard, shortcut = _guard(stock, name), declared.shortcut
    autocast = _compat.KeySet(_compat.key_named("AutocastCPU"))

    def kernel(*args: Any, **kwargs: Any) -> Any:
        if not _core.has_default_mode():
            return _in_default_mode(kernel, args, kwargs)
        if shortcut is not None and not kwargs and (plain := shortcut(*args)) is not None:
            state.calls.exact[name] += 1
            return stock.kernel.call_boxed(stock.keys, *plain)
        found = _float_types((*args, *kwargs.values()) if kwargs else args)
        if not found and not every_call:
            return guard(*args, **kwargs)
        _threads.follow()
        try:
            if not found <= dtypes:
                raise Unsupported(_names(found - dtypes))
            if not composite and (_compat.is_autocast_on() or _compat.has_torch_function(args)):
                with _compat.excluding(autocast), _compat.without_torch_function():
                    result = function(*args, **kwargs)
            else:
                result = function(*args, **kwargs)
        except (NotReproducibleError, Invalid):
            raise
        except Unsupported as failure:
            # Only its text is kept: the exception holds this frame, and so the tensors.
            reason = _reason(failure)
        except _FAILURES:
            stock.check(args, kwargs)
            raise
        else:
            if result is EXACT:
                state.calls.exact[name] += 1
                return stock(args, kwargs)
            state.calls.samebits[name] += 1
            return result

        if state.strict:
            stock.check(args, kwargs)
        refuse(name, reason)
        return stock(args, kwargs)

    return kernel


def _on_cpu(stock: _Stock, kernel: Kernel) -> Kernel:
    """A composed operator has one kernel for every device and layout. With one for the CPU
    alone, the exporters would no longer decompose it."""

    def composed(*args: Any, **kwargs: Any) -> Any:
        x = args[0][0] if isinstance(args[0], list) and args[0] else args[0]
        if isinstance(x, Tensor) and x.is_cpu and x.layout is torch.strided and not x.is_nested:
            return kernel(*args, **kwargs)
        return stock(args, kwargs)

    return composed


def _kernels() -> Iterator[tuple[str, str, Kernel]]:
    """Each operator's full name, a dispatch key, and our kernel for the two."""
    ours = set()
    for declared_name, declared in OVERRIDES.items():
        for name, function in forms(declared_name).items():
            ours.add(f"aten::{name}")
            composite = is_composite(name)
            stock = _replaced[f"aten::{name}"] = _Stock(f"aten::{name}", "CPU")
            kernel = _overriding(stock, function, declared, composite)
            if declared_name in _HOT and not has_outputs(name) and name != "addmm_":
                kernel = _core.hot(declared_name, stock.name, kernel)
            yield (
                (stock.name, COMPOSED, _on_cpu(stock, kernel))
                if composite
                else (stock.name, "CPU", kernel)
            )
    for name in _exact.rounding_kernels():
        if name not in ours:
            yield name, "CPU", _rounding(_Stock(name, "CPU"))
    for name, key in _exact.doubtful_kernels():
        if key not in ("CPU", "AutogradCPU"):
            yield name, key, _guard(_Stock(name, key), f"{name} ({key})")
        elif name not in ours:
            yield name, key, _guard(_Stock(name, key), name)


def _with_keys(stock: _Stock, function: Kernel) -> Kernel:
    """Autograd's kernel needs the call's own keys, to know where it goes next."""

    def kernel(keys: Any, *args: Any, **kwargs: Any) -> Any:
        return function(functools.partial(stock.kernel.call_boxed, keys), *args, **kwargs)

    return kernel


def _adjustments() -> Iterator[tuple[str, str, Kernel]]:
    for (name, key), function in ADJUSTMENTS.items():
        if not _compat.is_operator(f"aten::{name}"):
            continue
        if key == COMPOSED or is_composite(name):
            # A leaf has our kernel for the CPU by now, and the decomposition still for Meta.
            stock = _Stock(f"aten::{name}", "Meta" if key == COMPOSED else "CPU")
            run = functools.partial(stock.kernel.call_boxed, stock.keys)
            yield stock.name, COMPOSED, _on_cpu(stock, functools.partial(function, run))
        else:
            for each in [key] if key else ["CPU", "AutogradCPU"]:
                yield f"aten::{name}", each, _with_keys(_Stock(f"aten::{name}", each), function)


@contextlib.contextmanager
def registered() -> Iterator[None]:
    """Our kernels are in the dispatcher, for all threads, for the length of the block."""
    with contextlib.ExitStack() as stack:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
            for layer in _kernels, _adjustments:
                libraries: dict[str, Any] = {}
                for name, key, kernel in list(layer()):
                    space = name.partition("::")[0]
                    if space not in libraries:
                        libraries[space] = stack.enter_context(
                            _compat.scoped_library(space, "IMPL")
                        )
                    keyed = layer is _adjustments and key != COMPOSED
                    libraries[space].impl(name, kernel, key, with_keyset=keyed, allow_override=True)
        yield
