"""Records PyTorch's operators, for `samebits trace` and for a block."""

import contextlib
import errno
import functools
import os
import re
import threading
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from .. import _trace
from .._trace import TORCH, Operand
from . import _compat
from ._exact import doubtful_kernels
from ._places import Place
from ._registry import OVERRIDES, replaced
from ._session import is_enabled
from ._strict import short_name
from ._watch import Call, Watcher

_REPLAY = '''"""Runs one operator of PyTorch again."""
import functools, pathlib, sys
import torch

here = pathlib.Path(__file__).parent
name, arguments = torch.load(here / "inputs.pt")
result = functools.reduce(getattr, name.split("."), torch.ops)(**arguments)
flat = lambda x: [z for y in x for z in flat(y)] if isinstance(x, (list, tuple)) else [x]
found = flat([result, *arguments.values()])
bits = lambda x: x.detach().to_dense().cpu().resolve_conj().flatten().clone().view(torch.uint8)
same = all(bits(found[at]).equal(bits(x)) for at, x in torch.load(here / "outputs.pt").items())
print("the same bits as were saved" if same else "other bits than were saved")
sys.exit(not same)
'''

# With the backend on, PyTorch does not come to these.
_AVOIDED = re.compile(
    r"mkldnn_(rnn_layer|convolution)\w*|_nnpack_\w+|_native_multi_head_attention"
    r"|_transformer_encoder_layer_fwd"
)


def _settings() -> dict[str, object]:
    return {
        "PyTorch": torch.__version__,
        "PyTorch's instruction set": torch.backends.cpu.get_cpu_capability(),
        "PyTorch's threads": torch.get_num_threads(),
        "PyTorch's precision of products": torch.get_float32_matmul_precision(),
        "samebits.torch": "on" if is_enabled() else "off",
    }


_facts = _trace.Facts(_settings)


@functools.cache
def _refused() -> set[str]:
    return {short_name(name) for name, _ in doubtful_kernels()} - {*map(short_name, OVERRIDES)}


@functools.cache
def _is_cured(name: str) -> bool:
    short = short_name(name)
    return name.startswith("aten::") and (
        short not in _refused() or bool(_AVOIDED.fullmatch(short))
    )


def _digest(x: Tensor) -> int:
    if x.is_nested:
        return _trace.digest_of_text(str([_digest(part) for part in x.unbind()]))
    if x.is_mkldnn or x.is_quantized:
        x = x.to_dense() if x.is_mkldnn else x.dequantize()
    elif x.layout is not torch.strided:
        x = x.to_sparse().coalesce()
        return _digest(x.indices()) ^ _digest(x.values())
    if not x.is_cpu or x.is_conj() or x.is_neg():
        x = x.cpu().resolve_conj().resolve_neg()
    size = x.element_size()
    return _trace.digest(x.data_ptr(), size, x.shape, [step * size for step in x.stride()])


def _operand(label: str, x: Tensor) -> Operand:
    shape = (x.size(0),) if x.is_nested else tuple(x.shape)
    return f"{label} {_trace.described(x.dtype, shape)}".lstrip(), _digest(x)


def _flat(value: Any) -> list[Any]:
    is_list = isinstance(value, list | tuple)
    return [leaf for item in value for leaf in _flat(item)] if is_list else [value]


def _is_plain(value: object) -> bool:
    """Whether it is no tensor, and its text says what it holds."""
    kinds = (int, float, complex, str, torch.dtype, torch.layout, torch.memory_format)
    return isinstance(value, kinds)


def _inputs(call: Call) -> list[Operand]:
    """The arguments that are no tensors come first, so that they keep a digest to themselves."""
    labels, settings = {}, []
    for name, value in call.arguments.items():
        for leaf in _flat(value):
            if _is_plain(leaf):
                settings.append(f"{name}={leaf}")
            elif isinstance(leaf, Tensor) and id(leaf) not in labels:
                labels[id(leaf)] = name + " (a parameter)" * _compat.is_parameter(leaf)
    tensors = [_operand(labels[id(x)], x) for x in call.reads()]
    return [("other arguments", _trace.digest_of_text(" ".join(settings))), *tensors]


def _where(place: Place) -> tuple[str, str]:
    module = place.module or place.module_type
    lines = [(place.file, place.line), (place.own_file, place.own_line)]
    return (
        f"{module} (backward: {place.node})".lstrip() if place.node else module,
        "\t".join(dict.fromkeys(f"{file}:{line}" for file, line in lines if file)),
    )


def _save_inputs(call: Call, path: Path) -> None:
    def portable(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [portable(item) for item in value]
        is_tensor = isinstance(value, Tensor)
        return (
            value.detach() if is_tensor else None if isinstance(value, torch.Generator) else value
        )

    arguments = {name: portable(value) for name, value in call.arguments.items()}
    torch.save((str(call.operator), arguments), path)


def _save_outputs(call: Call, outputs: list[Tensor], path: Path) -> None:
    """By their places among the results and the arguments."""
    leaves = _flat([call.result, *call.arguments.values()])
    places = {id(leaf): at for at, leaf in reversed(list(enumerate(leaves)))}
    torch.save({places[id(x)]: x.detach() for x in outputs}, path)


class _Tracer(Watcher):
    """Of one thread."""

    _inputs: list[Operand] | None = None  # while a call is being recorded
    _folder: Path | None = None

    def before(self, call: Call) -> None:
        entered = _trace.enter(TORCH) if call.has_operands else _trace.HIDDEN
        if entered != _trace.HIDDEN:
            self._inputs = []  # so that an interruption still leaves
            self._inputs = _inputs(call)
            self._folder = _trace.new_folder(TORCH, _REPLAY) if entered == _trace.WANTED else None
            _trace.save(self._folder, "inputs.pt", functools.partial(_save_inputs, call))

    def after(self, call: Call) -> None:
        if self._inputs is None:
            return
        tensors = call.defines()
        _trace.save(self._folder, "outputs.pt", functools.partial(_save_outputs, call, tensors))
        outputs = [_operand("", x) for x in tensors]
        if _is_plain(call.result):
            outputs.append((type(call.result).__name__, _trace.digest_of_text(str(call.result))))
        is_cured = _is_cured(call.name) and all(x.is_cpu for x in tensors)
        kind = _trace.RANDOM if call.is_random else _trace.CURED if is_cured else _trace.UNCURED
        _facts.follow(torch.get_num_threads(), is_enabled())
        name = call.name.removeprefix("aten::")
        _trace.record(TORCH, kind, name, (self._inputs, outputs), *_where(call.place))

    def ended(self) -> None:
        if self._inputs is not None:
            self._inputs = None
            _trace.leave()


@contextlib.contextmanager
def _watching() -> Iterator[None]:
    """This thread, and those that start meanwhile."""
    stock_start = threading.Thread.start

    def run_watched(run: Callable[[], None]) -> None:
        with _Tracer():
            run()

    @functools.wraps(stock_start)
    def start(thread: threading.Thread) -> None:
        vars(thread)["run"] = functools.partial(run_watched, thread.run)
        stock_start(thread)

    _facts.forget()
    _refused()  # before the backend or the watcher registers anything
    with _Tracer(), replaced(threading.Thread, "start", start):
        yield


_for_good = contextlib.ExitStack()


def start() -> None:
    """For the rest of the process."""
    _for_good.enter_context(_watching())


@contextlib.contextmanager
def trace(path: str | os.PathLike[str]) -> Iterator[None]:
    """Records PyTorch's operators within a `with` block, for `samebits diff`.

    It covers this thread, forward and backward, and the threads and forked workers that start in
    the block. It watches what runs: stock PyTorch, or the backend if that is on. The file is
    replaced. Under `samebits trace`, which records the block anyway, it only warns.
    """
    library, name = _trace.library(), os.path.abspath(path)
    if "\0" in name:
        raise ValueError("the path of a trace holds a null character")
    if os.environ.get("SAMEBITS_TRACE"):
        warnings.warn(f"{name} is not written under `samebits trace`", stacklevel=3)
        yield
        return
    if error := library.samebits_trace_open(os.fsencode(name)):
        if error == errno.EALREADY:
            raise RuntimeError("a trace is being recorded already, and traces do not nest")
        causes = {
            errno.EWOULDBLOCK: "another run is writing it",
            errno.EINVAL: "not a regular file",
        }
        raise OSError(error, causes.get(error, os.strerror(error)), name)
    try:
        with _watching():
            yield
    finally:
        if error := library.samebits_trace_close():
            raise OSError(error, f"the trace is not whole: {os.strerror(error)}", name)
