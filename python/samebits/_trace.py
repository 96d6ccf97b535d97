"""What the tracers of NumPy and PyTorch share: the library that writes a trace (tools/trace)."""

import contextlib
import ctypes
import functools
import os
import platform
import sys
from collections.abc import Callable, Iterator, Sequence
from ctypes import c_char_p, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path
from struct import pack

from ._installed import dropin

NUMPY, TORCH = 1, 2  # channels
HIDDEN, WATCHED, WANTED = 0, 1, 2  # what `enter` gives
CURED, UNCURED, RANDOM = map(ord, "cur")  # kinds

Operand = tuple[str, int]  # what it is, such as "weight f32[3,4]", and its digest

_SHORT_TYPES = {"bfloat": "bf", "float": "f", "complex": "c", "uint": "u", "int": "i"}


class _Operation(ctypes.Structure):
    _fields_ = (
        ("kind", c_int),
        *[(name, c_char_p) for name in ("what", "module", "place")],
        *[(name, c_size_t) for name in ("inputs", "outputs")],
        ("digests", c_char_p),
    )


@functools.cache
def library() -> ctypes.CDLL:
    """The copy that `samebits trace` has preloaded, or else the package's."""
    loaded = ctypes.CDLL(None)
    if not hasattr(loaded, "samebits_trace_enter"):
        path = dropin("libsamebits-trace.so.0")
        if path is None:
            raise RuntimeError("lib/samebits/libsamebits-trace.so.0 is missing; install samebits")
        loaded = ctypes.CDLL(str(path))
    loaded.samebits_trace_digest.argtypes = [c_void_p, c_size_t, c_size_t, c_char_p, c_char_p]
    loaded.samebits_trace_digest.restype = c_uint64
    loaded.samebits_trace_find_lines.argtypes = [c_void_p]
    loaded.samebits_trace_folder.restype = c_char_p
    return loaded


def enter(channel: int) -> int:
    """Unless it gives HIDDEN, `leave` must follow. No call in between is recorded."""
    return int(library().samebits_trace_enter(channel))


def leave() -> None:
    library().samebits_trace_leave()


@contextlib.contextmanager
def hidden() -> Iterator[None]:
    """Keeps a block's operations out of the trace, if there is one."""
    entered = "SAMEBITS_TRACE" in os.environ and enter(NUMPY)
    try:
        yield
    finally:
        if entered:
            leave()


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def digest(address: int, size: int, shape: Sequence[int], steps: Sequence[int]) -> int:
    """Of an array's elements in row-major order. The size and the steps are in bytes."""
    layout = f"{len(shape)}q"
    return int(
        library().samebits_trace_digest(
            address, size, len(shape), pack(layout, *shape), pack(layout, *steps)
        )
    )


def digest_of_text(text: str) -> int:
    data = _encoded(text)
    return int(library().samebits_trace_digest(data, 1, 1, pack("q", len(data)), pack("q", 1)))


@functools.lru_cache(4096)
def described(dtype: object, shape: tuple[int, ...]) -> str:
    """Such as "f32[3,4]"."""
    name = str(dtype).removeprefix("torch.")
    long = next((long for long in _SHORT_TYPES if name.startswith(long)), "")
    return f"{_SHORT_TYPES.get(long, '')}{name[len(long) :]}[{','.join(map(str, shape))}]"


def _listed(operands: list[Operand]) -> str:
    """A long list is cut, and then a digest of it tells it from others."""
    text = ";".join(what for what, _ in operands)
    return text if len(text) < 600 else f"{text[:500]}... ({digest_of_text(text):x})"


def record(
    channel: int,
    kind: int,
    name: str,
    operands: tuple[list[Operand], list[Operand]],
    module: str = "",
    place: str = "",
) -> None:
    """Takes the inputs and the outputs. Without a place, it finds the line that called NumPy."""
    inputs, outputs = operands
    digests = [digest for _, digest in inputs + outputs]
    operation = _Operation(
        kind,
        _encoded(f"{name}\t{_listed(inputs)}\t{_listed(outputs)}"),
        _encoded(module),
        _encoded(place) if channel == TORCH else None,
        len(inputs),
        len(outputs),
        pack(f"{len(digests)}Q", *digests),
    )
    library().samebits_trace_record(channel, ctypes.byref(operation))


class Facts:
    """Settings, which are written when they change, and anew in each process and trace."""

    def __init__(self, describe: Callable[[], dict[str, object]]) -> None:
        self._describe = describe
        self._state: object = None

    def forget(self) -> None:
        self._state = None

    def follow(self, *state: object) -> None:
        if self._state != (state := (os.getpid(), *state)):
            self._state = state
            for name, value in {"Python": platform.python_version(), **self._describe()}.items():
                library().samebits_trace_fact(_encoded(name), _encoded(str(value)))


def new_folder(channel: int, replay: str) -> Path | None:
    """For the operation that --save names. It holds the script."""
    name = library().samebits_trace_folder(channel)
    folder = Path(os.fsdecode(name)) if name else None
    save(folder, "replay.py", lambda path: path.write_text(replay))
    return folder


def save(folder: Path | None, name: str, write: Callable[[Path], object]) -> None:
    """A failure does not stop the program, and leaves no part of a file."""
    if folder is not None:
        try:
            write(folder / name)
        except Exception as error:
            (folder / name).unlink(missing_ok=True)
            print(f"samebits: cannot save {folder / name}: {error}", file=sys.stderr)
