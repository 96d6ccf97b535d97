"""NumPy's sums, means and variances, correctly rounded.

A plain call with a finite result never reaches NumPy. Any other runs NumPy's own function too, for
its errors, its warnings and the array that it returns, and then takes our values.
"""

import gc
import importlib
import inspect
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial, update_wrapper
from types import BuiltinMethodType, FunctionType
from typing import Any

import numpy as np

from .. import _core
from .._arrays import Array, axes_of, is_integer
from .._reductions import exactly
from ._trace import watched

calls: dict[str, int] = {}
stock_calls: Counter[str] = Counter()

_NO_VALUE: Any = np._NoValue  # type: ignore[attr-defined]
_methods: Any = importlib.import_module("numpy._core._methods")
_stock_reduce: Any = np.add.reduce
_stock_accumulate: Any = np.add.accumulate


def _is_numpys(value: object) -> bool:
    """Whether NumPy would compute with it, and not hand the call to its class."""
    own = np.ndarray.__array_ufunc__
    return getattr(type(value), "__array_ufunc__", own) is own


def _takes(name: str, a: Any, dtype: Any, out: Any) -> bool:
    """Whether the sum is in floating point, and of types that we have."""
    if not (_is_numpys(a) and _is_numpys(out)):
        return False
    given = np.asarray(a).dtype
    wanted = given if dtype is None else np.dtype(dtype)
    if dtype is None and isinstance(out, np.ndarray):
        wanted = (
            np.promote_types(given, out.dtype)
            if out.dtype.kind in "fc" and given.kind in "biufc"
            else given
        )
    if wanted.char in "gG" or (given.char in "gG" and wanted.kind in "fc"):
        stock_calls[f"{name}, {wanted}"] += 1
    floating = wanted.char in "efdFD" or (dtype is None and is_integer(given) and "sum" not in name)
    complex_fits = given.kind != "c" or (wanted.kind == "c" and name.endswith(("sum", "mean")))
    return floating and (is_integer(given) or given.char in "efdFD") and complex_fits


def _overwritten(
    name: str, stock: Callable[[], Any], a: Any, out: Any, ours: Callable[[Array, Any], Array]
) -> Any:
    """What `stock` returns, with the values that `ours` gives for the array and their type."""
    array = np.asarray(a)
    if isinstance(out, np.ndarray) and np.may_share_memory(array, out):
        array = array.copy()
    result = stock()
    if not isinstance(result, (np.ndarray, np.generic)) or result.dtype.char not in "efdFD":
        return result
    if array.dtype.kind == "c" and result.dtype.kind != "c":
        return result
    calls[name] += 1
    values = ours(array, result.dtype.char).reshape(result.shape)
    if isinstance(result, np.generic):
        return values[()]
    result.view(np.ndarray)[...] = values
    return result


def _alone(
    name: str, operation: int, a: Any, axis: Any, dtype: Any, keepdims: Any, ddof: Any
) -> Any:
    """The result of a plain call if it is finite, and else None."""
    skip_nan = name[0] == "n"
    result = None
    if (dtype is None or dtype is getattr(a, "dtype", None)) and not skip_nan:
        result = _core.reduce_plain(operation, a, axis, keepdims, ddof)
    if result is None and type(a) is np.ndarray and a.size > (0 if skip_nan else 1000):
        scans = operation == _core.CUMSUM
        if type(keepdims) is not bool or type(ddof) is not int or (scans and type(axis) is not int):
            return None
        try:
            axes, own = axes_of(a, axis), a.dtype if dtype is None else np.dtype(dtype)
        except (TypeError, ValueError):
            return None
        if a.dtype.char not in "fd" or own.char not in ("d", a.dtype.char) or type(axis) is list:
            return None
        result = exactly(name, operation, a, axes, own, ddof, True, skip_nan)
        result = (result if keepdims or scans else result.squeeze(axes))[()]
    if result is None or not _core.is_finite(result):
        return None
    calls[name] += 1
    return result


def _only(out: Any) -> Any:
    return out[0] if type(out) is tuple and len(out) == 1 else out


def _given(**values_and_defaults: tuple[Any, Any]) -> dict[str, Any]:
    """A class that takes over a ufunc sees only the arguments that were passed."""
    return {name: pair[0] for name, pair in values_and_defaults.items() if pair[0] is not pair[1]}


def _named(
    names: tuple[str, ...], arguments: tuple[Any, ...], options: dict[str, Any]
) -> dict[str, Any] | None:
    """All arguments by name; or None if they do not fit, which is for NumPy to say."""
    named = dict(zip(names, arguments, strict=False))
    for name, value in options.items():
        if name in named or name not in names:
            return None
        named[name] = value
    return named if len(arguments) <= len(names) else None


def _sum_from(initial: Any, x: Array, axes: tuple[int, ...], dtype: Any, where: Any) -> Array:
    """The sums, each with one more term."""
    if initial is _NO_VALUE or initial is None:
        return exactly("sum", _core.SUM, x, axes, dtype, 0, where)
    kept = [axis for axis in range(x.ndim) if axis not in axes]
    terms = np.where(where, x, 0).transpose([*kept, *axes])
    first = np.full((*terms.shape[: len(kept)], 1), initial, np.promote_types(dtype, x.dtype))
    rest = terms.reshape(*first.shape[:-1], terms.size // max(first.size, 1))
    return exactly("sum", _core.SUM, np.concatenate([first, rest], -1), (len(kept),), dtype)


def _reduce(
    array: Any, axis: Any = 0, dtype: Any = None, out: Any = None, keepdims: Any = False,
    initial: Any = _NO_VALUE, where: Any = True,
) -> Any:  # fmt: skip
    if out is None and where is True and initial is _NO_VALUE:
        result = _alone("sum", _core.SUM, array, axis, dtype, keepdims, 0)
        if result is not None:
            return result
        if dtype is None and type(array) is np.ndarray and array.dtype.kind in "biu":
            return _stock_reduce(array, axis, None, None, keepdims)
    options = _given(
        axis=(axis, 0), dtype=(dtype, None), out=(out, None), keepdims=(keepdims, False)
    )
    options |= _given(initial=(initial, _NO_VALUE), where=(where, True))
    stock = partial(_stock_reduce, array, **options)
    if not (_is_numpys(where) and _takes("sum", array, dtype, _only(out))):
        return stock()
    mask = where if where is True else np.asarray(where, np.bool_)
    return _overwritten(
        "sum",
        stock,
        array,
        _only(out),
        lambda x, t: _sum_from(initial, x, axes_of(x, axis), t, mask),
    )


def _accumulate(array: Any, axis: Any = 0, dtype: Any = None, out: Any = None) -> Any:
    if out is None and axis is not None:
        result = _alone("cumsum", _core.CUMSUM, array, axis, dtype, False, 0)
        if result is not None:
            return result
    options = _given(axis=(axis, 0), dtype=(dtype, None), out=(out, None))
    stock, out = partial(_stock_accumulate, array, **options), _only(out)
    if not _takes("cumsum", array, dtype, out):
        return stock()
    return _overwritten(
        "cumsum",
        stock,
        array,
        out,
        lambda x, t: exactly("cumsum", _core.CUMSUM, x, axes_of(x, axis), t),
    )


for _ours, _theirs in (_reduce, _stock_reduce), (_accumulate, _stock_accumulate):
    update_wrapper(_ours, _theirs, ("__name__", "__doc__", "__self__"), ())


def _is_own_mean(given: Any, x: Array, axis: Any, mask: Any, skip_nan: bool) -> bool:
    """A caller may pass a variance the mean only to save time, and then expects the same result."""
    mean = exactly("mean", _core.MEAN, x, axes_of(x, axis), None, 0, mask, skip_nan)
    return np.array_equal(given, mean, equal_nan=True)


def _statistic(name: str, operation: int, stock: Callable[..., Any]) -> Callable[..., Any]:
    """In place of a function such as `_var` or `nanmean`."""
    skip_nan = name.startswith("nan")
    varies = operation != _core.MEAN
    names = ("axis", "dtype", "out", *["ddof"] * varies, "keepdims", "where", *["mean"] * varies)
    names += ("correction",) * (varies and skip_nan)

    def ours(a: Any, *arguments: Any, **options: Any) -> Any:
        named = _named(names, arguments, options)
        if named is None:
            return stock(a, *arguments, **options)
        named = {key: value for key, value in named.items() if value is not _NO_VALUE}
        get = named.get
        axis, dtype, out, where = get("axis"), get("dtype"), get("out"), get("where", True)
        ddof, centred = get("correction", get("ddof", 0)), get("mean") is None
        if out is None and where is True and centred and "correction" not in named:
            result = _alone(name, operation, a, axis, dtype, get("keepdims", False), ddof)
            if result is not None:
                return result

        def theirs() -> Any:
            return stock(a, *arguments, **options)

        if not (_is_numpys(where) and _takes(name, a, dtype, out)):
            return theirs()
        if isinstance(a, np.ma.MaskedArray) or np.ndim(ddof) > 0 or not np.isfinite(ddof):
            return theirs()
        mask = True if where is True else np.asarray(where, np.bool_)
        if not (centred or _is_own_mean(named["mean"], np.asarray(a), axis, mask, skip_nan)):
            return theirs()

        def values(x: Array, t: Any) -> Array:
            result = exactly(name, operation, x, axes_of(x, axis), t, ddof, mask, skip_nan)
            if skip_nan and ddof > 0 and not is_integer(x.dtype):  # too few give NaN here
                count = np.sum(~np.isnan(x), axis, keepdims=True, where=mask)
                result[np.asarray(count <= ddof)] = np.nan
            return result

        return _overwritten(name, theirs, a, out, values)

    return ours


def _divert(stack: ExitStack, function: FunctionType, name: str, operation: int) -> None:
    """Changes the function itself, since NumPy's methods and its users hold it by reference."""
    stock = FunctionType(function.__code__, function.__globals__, name, function.__defaults__)
    stock.__kwdefaults__ = function.__kwdefaults__
    key = f"_samebits_{name}"
    ours = _statistic(name, operation, stock)
    function.__globals__[key] = watched(ours, getattr(np, name), "__call__")
    source = f"lambda a, *arguments, **options: {key}(a, *arguments, **options)"
    signature = inspect.signature(stock)
    stack.callback(setattr, function, "__code__", function.__code__)
    stack.callback(setattr, function, "__defaults__", function.__defaults__)
    stack.callback(vars(function).pop, "__signature__")
    function.__code__, function.__defaults__ = eval(source).__code__, None
    vars(function)["__signature__"] = signature


def _set(stack: ExitStack, owner: object, name: str, value: object) -> bool:
    before = getattr(owner, "__dict__", {}).get(name)
    try:
        getattr(owner, name)
        setattr(owner, name, value)
    except AttributeError:
        return False
    if before is None:
        stack.callback(delattr, owner, name)
    else:
        stack.callback(setattr, owner, name, before)
    return True


def install(stack: ExitStack) -> list[str]:
    """Returns what this NumPy does not let us replace."""
    reduce = watched(_reduce, np.add, "reduce")
    for held in gc.get_referents(np.sum):  # from 2.6 on, it calls `reduce` without looking it up
        if isinstance(held, BuiltinMethodType) and held.__self__ is np.add:
            _core.swap_member(np.sum, held, reduce)
            stack.callback(_core.swap_member, np.sum, reduce, held)
    _set(stack, np.add, "reduce", reduce)
    _set(stack, np.add, "accumulate", watched(_accumulate, np.add, "accumulate"))
    _set(stack, _methods, "umr_sum", reduce)
    x = np.ones(2)
    probes: dict[str, Callable[[], Any]] = {"sum": x.sum, "cumsum": x.cumsum}
    probes["add.reduce"] = partial(np.sum, x)
    for name, operation in ("mean", _core.MEAN), ("var", _core.VARIANCE), ("std", _core.STD):
        skipping = getattr(np, f"nan{name}")
        probes |= {name: getattr(x, name), f"nan{name}": partial(skipping, x)}
        for label, function in (
            (name, getattr(_methods, f"_{name}", None)),
            (f"nan{name}", getattr(skipping, "__wrapped__", None)),
        ):
            if isinstance(function, FunctionType) and function.__closure__ is None:
                _divert(stack, function, label, operation)

    lacking = []
    for name, probe in probes.items():
        calls.update(dict.fromkeys(probes, 0))
        probe()
        lacking += [name] * (calls["sum" if name == "add.reduce" else name] == 0)
    calls.update(dict.fromkeys(probes, 0))
    stock_calls.clear()
    return lacking
