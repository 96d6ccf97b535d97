"""Records the calls of ufuncs and of their methods, for `samebits trace`."""

import atexit
import functools
import os
import pickle
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from .. import _core, _trace
from .._trace import NUMPY, Operand

After = Callable[[tuple[Any] | None], None]

_REPLAY = '''"""Runs one operation of NumPy again. It loads pickles, so trust their source."""
import pathlib, pickle, sys
import numpy as np

here = pathlib.Path(__file__).parent
function, method, arguments, options = pickle.loads((here / "inputs.pickle").read_bytes())
result = getattr(function, method)(*arguments, **options)
results = arguments[:1] if method == "at" else result if type(result) is tuple else [result]
mask, saved = pickle.loads((here / "outputs.pickle").read_bytes())
bits = [[np.where(mask, x, np.zeros_like(x)).tobytes() for x in side] for side in (results, saved)]
print("the same bits as were saved" if bits[0] == bits[1] else "other bits than were saved")
sys.exit(bits[0] != bits[1])
'''

# The parameters of each method that may be given in order. A mean's are those of `reduce`.
_PARAMETERS = {
    "reduce": ["array", "axis", "dtype", "out", "keepdims", "initial", "where"],
    "accumulate": ["array", "axis", "dtype", "out"],
    "reduceat": ["array", "indices", "axis", "dtype", "out"],
    "outer": ["a", "b"],
    "at": ["a", "indices", "b"],
}
_OPERANDS = {"array", "indices", "a", "b", "c", "where", "initial", "mean"}
_PLAIN = (np.generic, bool, int, float, complex, list, tuple)
_HAS_PADDING = np.finfo(np.longdouble).nmant == 63  # x86's has 10 bytes that count

is_on = False


def _settings() -> dict[str, object]:
    from ._session import is_enabled

    found = np._core._multiarray_umath.__cpu_features__  # type: ignore[attr-defined]
    built = np._core._multiarray_umath.__cpu_dispatch__  # type: ignore[attr-defined]
    return {
        "NumPy": np.__version__,
        "NumPy's instruction sets": " ".join(name for name in built if found.get(name)),
        "samebits.numpy": "on" if is_enabled() else "off",
    }


facts = _trace.Facts(_settings)


def _operand(label: str, x: Any, mask: Any) -> Operand:
    x = np.asarray(x)
    if x.dtype.hasobject or x.dtype.kind in "SUT" or x.dtype.names is not None:
        raise TypeError("not numbers")
    what = f"{label} {_trace.described(x.dtype, x.shape)}".lstrip()
    if mask is not True:  # the other elements may never have been set
        x = np.where(mask, x, np.zeros((), x.dtype))
    size, shape, steps = x.itemsize, x.shape, x.strides
    if _HAS_PADDING and x.dtype.char in "gG":
        size, shape, steps = 10, (*shape, size // 16), (*steps, 16)
    return what, _trace.digest(x.ctypes.data, size, shape, steps)


def _named(function: Any, method: str, arguments: tuple[Any, ...]) -> list[tuple[str, Any]]:
    if method != "__call__":
        names = _PARAMETERS[method]
    elif isinstance(function, np.ufunc):
        names = [*"abc".ljust(function.nin, "c")[: function.nin], *["out"] * function.nout]
    else:
        names = ["a", "axis", "dtype", "out", "ddof", "keepdims"]
    return list(zip(names, arguments, strict=False))


def _inputs(given: list[tuple[str, Any]], mask: Any) -> list[Operand]:
    """Raises for a call on another class, such as pandas's, whose own calls are then recorded."""
    arrays, settings = [], []
    for name, value in given:
        for x in value if name == "out" and type(value) is tuple else [value]:
            override = getattr(type(x), "__array_ufunc__", np.ndarray.__array_ufunc__)
            if override is not np.ndarray.__array_ufunc__:
                raise TypeError("another class")
        if name in _OPERANDS and isinstance(value, (np.ndarray, *_PLAIN)):
            if name == "indices" and type(value) is tuple:
                arrays += [_operand(name, x, True) for x in value]
            elif value is not True or name != "where":
                arrays.append(_operand(name, value, True if name == "where" else mask))
        elif name in ("array", "a", "b", "c"):
            raise TypeError("not an array")
        elif name != "out":
            settings.append(f"{name}={value}")
    return [*arrays, ("other arguments", _trace.digest_of_text(" ".join(sorted(settings))))]


def _pickler(*values: object) -> Callable[[Path], object]:
    return lambda path: path.write_bytes(pickle.dumps(values))


def _before(
    function: Any, method: str, arguments: tuple[Any, ...], options: dict[str, Any] | None
) -> After | None:
    entered = _trace.enter(NUMPY) if is_on else _trace.HIDDEN
    if entered == _trace.HIDDEN:
        return None
    try:
        given = _named(function, method, arguments) + list((options or {}).items())
        mask = dict(given).get("where", True)
        inputs = _inputs(given, mask)
        folder = _trace.new_folder(NUMPY, _REPLAY) if entered == _trace.WANTED else None
        _trace.save(folder, "inputs.pickle", _pickler(function, method, arguments, options or {}))
    except BaseException as error:
        _trace.leave()
        if isinstance(error, Exception):
            return None  # NumPy has its own error, if the call is wrong
        raise
    if method != "__call__" or not isinstance(function, np.ufunc):
        mask = True  # a reduction's results are all set

    def after(outcome: tuple[Any] | None) -> None:
        try:
            if outcome is not None:
                result = arguments[0] if method == "at" else outcome[0]
                results = result if type(result) is tuple else (result,)
                _trace.save(folder, "outputs.pickle", _pickler(mask, results))
                outputs = [_operand("", x, mask) for x in results]
                is_long = any(" f128" in what or " c256" in what for what, _ in inputs)
                name = f"{function.__name__}.{method}".removesuffix(".__call__")
                facts.follow()
                kind = _trace.UNCURED if is_long else _trace.CURED
                _trace.record(NUMPY, kind, name, (inputs, outputs))
        except TypeError:
            pass  # the result holds objects
        finally:
            _trace.leave()

    return after


def watched(ours: Callable[..., Any], function: Any, method: str) -> Callable[..., Any]:
    """For a function of ours that stands for one of NumPy's, and is recorded as that."""
    if not is_on:
        return ours

    @functools.wraps(ours)
    def call(*arguments: Any, **options: Any) -> Any:
        after, outcome = _before(function, method, arguments, options), None
        try:
            outcome = (ours(*arguments, **options),)
            return outcome[0]
        finally:
            if after is not None:
                after(outcome)

    return call


def _stop() -> None:
    """Python is about to take its modules apart."""
    global is_on
    is_on = False
    _trace.library().samebits_trace_find_lines(None)


def start() -> None:
    """For the rest of the process."""
    global is_on
    own = [*np.__path__, os.path.dirname(_trace.__file__)]
    installed = [sysconfig.get_path("stdlib"), *(it for it in sys.path if it.endswith("-packages"))]
    finder = _core.line_finder(
        tuple(folder + os.sep for folder in own),
        ("<frozen", *(folder + os.sep for folder in installed)),
    )
    _trace.library().samebits_trace_find_lines(finder)
    _core.watch_ufuncs(_before)
    atexit.register(_stop)
    is_on = True
