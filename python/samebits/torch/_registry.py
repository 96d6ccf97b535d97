"""Declaring an override of an ATen operator.

    @override("mv")
    def mv(self: Tensor, vec: Tensor) -> Tensor:
        require(self.dim() == 2 and vec.dim() == 1)
        ...

The function has the schema's arguments and defaults, and returns new tensors, with None for an
undefined one. The in-place and `.out` forms are derived from it. Instead of a result it may

- return EXACT, if stock's kernel is reproducible for this call and should run it;
- fail a `require`, or let a built-in error rise, on bad input: the caller gets stock's own error;
- raise Unsupported on good input that we lack: an error in strict mode, else stock runs it.

It runs below autograd, and may call other operators: exact ones such as `*`, `/` and `where` cost
nothing extra, and ours are dispatched to us. The exception is an operator that PyTorch composes
from others, such as `lstm`: its override runs above autograd, so it must be differentiable.
"""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import torch

UP_TO_FLOAT32 = frozenset({torch.float16, torch.bfloat16, torch.float32})
ALL_FLOATS = UP_TO_FLOAT32 | {torch.float64}
WIDE = frozenset({torch.float32, torch.float64})
COMPLEX = frozenset({torch.complex64, torch.complex128})
EXACT: Any = object()
COMPOSED = "CompositeImplicitAutograd"  # the dispatch key of an operator that is made of others

Function = TypeVar("Function", bound=Callable[..., Any])


class Unsupported(Exception):
    """The call is valid, but we have no reproducible way to run it. The message says what."""


class Invalid(ValueError):
    """Bad input that stock does not check for, and that must not reach it."""


@dataclass(frozen=True)
class Override:
    function: Callable[..., Any]
    dtypes: frozenset[torch.dtype]
    every_call: bool
    casts_out: bool
    out_sets_dtype: bool
    shortcut: Callable[..., Any] | None


OVERRIDES: dict[str, Override] = {}
ADJUSTMENTS: dict[tuple[str, str], Callable[..., Any]] = {}  # by operator and dispatch key
SETTINGS: list[Callable[[], contextlib.AbstractContextManager[None]]] = []


def override(
    *names: str,
    dtypes: frozenset[torch.dtype] = ALL_FLOATS,
    every_call: bool = False,
    casts_out: bool = False,
    out_sets_dtype: bool = False,
    shortcut: Callable[..., Any] | None = None,
) -> Callable[[Function], Function]:
    """Declares the function as each of these operators, such as "mm" or "sum.dim_IntList".

    An operator that exists only in place, such as "uniform_", is declared under that name and
    writes to its argument itself. A form that is declared is not derived.

    dtypes: a call with a floating-point or complex tensor of any other type is Unsupported.
    every_call: the function also gets calls without such a tensor, which otherwise go to stock.
    casts_out: `out` may have any type that the result can be cast to, not only the result's.
    out_sets_dtype: the type of `out` is the default of the argument `dtype`.
    shortcut: gets the arguments first, and gives those with which stock runs the call, or None.
    """

    def declare(function: Function) -> Function:
        for name in names:
            if name in OVERRIDES:
                raise ValueError(f"{name} is declared twice")
            OVERRIDES[name] = Override(
                function, dtypes, every_call, casts_out, out_sets_dtype, shortcut
            )
        return function

    return declare


def is_complex(value: object) -> bool:
    """Of a tensor, a number or a type."""
    return isinstance(value, complex) or any(getattr(value, "dtype", value) is t for t in COMPLEX)


def for_complex(*names: str) -> Callable[[Function], Function]:
    """Declares the function that runs overridden operators when an argument is complex."""

    def extend(real: Override, function: Callable[..., Any]) -> Override:
        def either(*args: Any, **kwargs: Any) -> Any:
            chosen = function if any(map(is_complex, (*args, *kwargs.values()))) else real.function
            return chosen(*args, **kwargs)

        return replace(real, function=either, dtypes=real.dtypes | COMPLEX)

    def declare(function: Function) -> Function:
        OVERRIDES.update({name: extend(OVERRIDES[name], function) for name in names})
        return function

    return declare


def adjust(*names: str, key: str = "") -> Callable[[Function], Function]:
    """Declares a function that stands before operators, and above their derivatives. It gets the
    kernel that they would have run, and then their arguments. The report does not count it.
    `key` limits it to one dispatch key."""

    def declare(function: Function) -> Function:
        ADJUSTMENTS.update({(name, key): function for name in names})
        return function

    return declare


def require(condition: object, what: str = "") -> None:
    """Unless the condition holds, gives the error that stock gives for this call. If stock has
    none, the call is refused for `what`."""
    if not condition:
        raise Unsupported(what)


def while_enabled(generator: Callable[[], Iterator[None]]) -> Callable[[], Iterator[None]]:
    """Declares a setting: the code before `yield` runs on enabling, and the rest on disabling."""
    SETTINGS.append(contextlib.contextmanager(generator))
    return generator


@contextlib.contextmanager
def replaced(owner: object, attribute: str, value: object) -> Iterator[None]:
    """Sets an attribute for the length of a block."""
    before = getattr(owner, attribute)
    setattr(owner, attribute, value)
    try:
        yield
    finally:
        setattr(owner, attribute, before)
