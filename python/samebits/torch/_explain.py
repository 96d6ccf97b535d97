"""Which operators of a model depend on the batch, the threads or the layout.

The model runs once as it is, and each call is made again on the same values with one thing varied.
So a change never spreads to the next operator. A run before that, on a batch of twice the size,
shows which axes of each call belong to the batch.
"""

import operator
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
import torch
from torch import Tensor

from .._arrays import Array
from .._bits import bits_of, changes, parts
from .._nests import arrays_in, call_with, mapped
from . import _variations
from ._exact import EXACT_OPERATORS
from ._explanation import CAUSES, Effect, Explanation, Operator
from ._operands import storage_of
from ._places import Place
from ._registry import OVERRIDES
from ._strict import short_name
from ._undo import undone
from ._variations import CannotJudge, Outputs, outline
from ._watch import Call, Watcher

Key: TypeAlias = tuple[str, Place, int]  # an operator, its place, and how often it ran there before

_COPIES = 8  # of a single sample, to make a batch
# PyTorch composes these from other operators by the shapes and strides, so they are judged whole.
_WHOLE = """
    batch_norm bilinear cdist conv1d conv2d conv3d conv_transpose1d conv_transpose2d
    conv_transpose3d einsum group_norm gru gru_cell instance_norm layer_norm linear lstm lstm_cell
    matmul rms_norm rnn_relu rnn_relu_cell rnn_tanh rnn_tanh_cell scaled_dot_product_attention
    tensordot
""".split()  # noqa: SIM905
_MOVES = """
    _unsafe_index as_strided_scatter block_diag constant_pad_nd diag_embed
    diagonal_scatter embedding repeat rot90 select_scatter slice_scatter stack
""".split()  # noqa: SIM905
_WITHOUT_ARITHMETIC = ("Storage and layout", "Selection", "Comparison", "Sparse and nested layouts")


def _only_moves(call: Call) -> bool:
    """Whether it does no arithmetic on floating-point numbers."""
    name = short_name(call.name)
    if name in ("index_put", "_index_put_impl"):
        return not call.arguments["accumulate"]
    if name in ("_to_copy", "copy"):  # a cast may round
        given = call.arguments
        source = given.get("src", given["self"])
        is_inexact = isinstance(source, Tensor) and (
            source.is_floating_point() or source.is_complex()
        )
        return not is_inexact or source.dtype is (given.get("dtype") or given["self"].dtype)
    if name.endswith("_copy") and call.name.startswith("aten::"):
        return True
    if name in _MOVES or any(name in EXACT_OPERATORS[it] for it in _WITHOUT_ARITHMETIC):
        return name in _MOVES or call.name.removeprefix("aten::") not in OVERRIDES
    return call.name.startswith("aten::") and not any(
        x.is_floating_point() or x.is_complex() or x.is_quantized for x in call.reads()
    )


def _bits(y: Tensor) -> tuple[Array, str]:
    if y.is_nested:
        y = torch.cat([row.flatten() for row in y.unbind()])
    return parts(*bits_of(y.int_repr() if y.is_quantized else y.to_dense()))


def _effect(first: list[Tensor], variations: Iterable[Outputs]) -> Effect:
    """A value counts once, in however many variations it changes."""
    expected = [_bits(y) for y in first]
    compared, changed = ([np.zeros(bits.shape, bool) for bits, _ in expected] for _ in range(2))
    max_ulp = 0
    for outputs in variations:
        if len(outputs) != len(first):
            raise CannotJudge("its outputs change their number")
        for n, (y, part) in enumerate(outputs):
            if part is not None:
                got, kind = _bits(y)
                at: Any = (*part, ...)
                if (got.shape, kind) != (expected[n][0][at].shape, expected[n][1]):
                    raise CannotJudge("its outputs change their shapes or types")
                differs, ulps = changes(expected[n][0][at], got, kind, equal_nan=True)
                compared[n][at] = True
                changed[n][at] |= differs
                max_ulp = max(max_ulp, int(ulps.max(initial=0)))
    total, count = (int(sum(map(np.count_nonzero, it))) for it in (compared, changed))
    return Effect(total, count, max_ulp)


def _reason(error: Exception) -> str:
    text = str(error).strip().partition("\n")[0]
    return text if isinstance(error, CannotJudge) else f"{type(error).__name__}: {text}"


class _Calls(Watcher):
    """Gives each call that computes a key, which it also has in a run on another batch."""

    whole = frozenset(_WHOLE)

    def __init__(self) -> None:
        self.counts: Counter[tuple[str, Place]] = Counter()

    def key(self, call: Call) -> Key | None:
        if call.is_view or not (call.is_random or call.reads()):
            return None
        if not call.is_random and _only_moves(call):
            return None
        self.counts[call.name, call.place] += 1
        return call.name, call.place, self.counts[call.name, call.place]


class _Outlines(_Calls):
    def __init__(self) -> None:
        super().__init__()
        self.found: dict[Key, Any] = {}
        self.failure = "it does not run in a batch of another size"

    def before(self, call: Call) -> None:
        self.running = self.key(call), outline([*call.arguments.values()])

    def after(self, call: Call) -> None:
        key, arguments = self.running
        if key is not None:
            self.found[key] = arguments, outline(call.defines())


class _Judge(_Calls):
    def __init__(
        self, doubled: _Outlines, batch: int, threads: Sequence[int], weights: set[int]
    ) -> None:
        super().__init__()
        self.doubled, self.batch, self.threads, self.weights = doubled, batch, threads, weights
        self.operators: dict[tuple[str, Place], Operator] = {}
        self.draws = False

    def before(self, call: Call) -> None:
        if (key := self.key(call)) is None:
            return
        place, name = call.place, call.name.removeprefix("aten::").partition(".")[0]
        row = self.operators.setdefault(
            (name, place), Operator(name, place.module, place.module_type, place.file, place.line)
        )
        row.calls += 1
        self.draws |= call.is_random
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            self.judge(call, key, row)

    def judge(self, call: Call, key: Key, row: Operator) -> None:
        try:
            if call.is_random:
                raise CannotJudge("it draws random numbers")
            first = _variations.again(call)
            if not first:
                raise CannotJudge("it returns no tensor")
            if _effect(first, [[(y, ()) for y in _variations.again(call)]]).changed:
                raise CannotJudge("its result changes from call to call")
        except Exception as error:
            row.not_judged |= dict.fromkeys(CAUSES, _reason(error))
            return
        variations = {
            "batch": self.batches(call, key, first),
            "threads": _variations.threads(call, self.threads),
            "layout": _variations.layouts(call, self.weights),
        }
        for cause, outputs in variations.items():
            try:
                row.effects[cause] += _effect(first, outputs)
            except Exception as error:
                row.not_judged[cause] = _reason(error)

    def batches(self, call: Call, key: Key, first: list[Tensor]) -> Iterator[Outputs]:
        if key not in self.doubled.found:
            raise CannotJudge(self.doubled.failure)
        yield from _variations.batches(call, first, self.doubled.found[key], self.batch)


class _Subject:
    """A model with a batch of inputs."""

    def __init__(self, model: Callable[..., Any], inputs: Any, axis: int) -> None:
        if not callable(model):
            raise TypeError(f"the model must be a module or a function, not {type(model).__name__}")
        tensors = [x for x in arrays_in(inputs).values() if isinstance(x, Tensor)]
        if not tensors:
            raise TypeError(
                "inputs must be a tensor, or a tuple or a dictionary with tensors, "
                f"not {type(inputs).__name__}"
            )
        sizes = [x.shape[axis] for x in tensors if 0 <= axis < x.dim()]
        if not sizes or sizes[0] == 0:
            raise ValueError(f"inputs must hold one or more samples along axis {axis}")
        self.model, self.inputs, self.axis, self.size = model, inputs, axis, sizes[0]

    def run(self, samples: Sequence[int], watcher: Watcher) -> dict[str, Tensor]:
        def chosen(x: Any) -> Any:
            if not isinstance(x, Tensor) or x.shape[self.axis : self.axis + 1] != (self.size,):
                return x
            if list(samples) == list(range(self.size)):
                return x
            return x.index_select(self.axis, torch.tensor(samples, device=x.device))

        with torch.no_grad():
            inputs = mapped(chosen, self.inputs)
            with undone(self.model, inputs):
                with watcher:
                    outputs = arrays_in(call_with(self.model, inputs))
                return {path: y.clone() for path, y in outputs.items() if isinstance(y, Tensor)}

    def alone(self, samples: list[int], together: dict[str, Tensor]) -> Iterator[Outputs]:
        """The outputs of the first and the last sample. The batch's axis is that which shrinks."""
        for n in (0, len(samples) - 1):
            found, outputs = self.run([samples[n]], Watcher()), []
            for path, y in together.items():
                x, part = found.get(path, y), None
                if not y.is_nested and x.dim() == y.dim():
                    sizes = list(zip(x.shape, y.shape, strict=True))
                    if [it for it in sizes if it[0] != it[1]] == [(1, len(samples))]:
                        part = tuple(slice(None) if a == b else slice(n, n + 1) for a, b in sizes)
                outputs.append((x, part))
            yield outputs


def explain(
    model: Callable[..., Any],
    inputs: Any,
    *,
    batch_axis: int = 0,
    threads: Iterable[int] = (1, 2, 3, 4),
    quiet: bool = False,
) -> Explanation:
    """Prints and returns the operators whose bits depend on the batch, the threads or the layout.

    Each is judged on equal inputs, so one cause does not hide the next. The model runs forward,
    without gradients, on stock PyTorch or on the backend if that is on. It is left as it was.

    Args:
        model: a module, usually in `eval()` mode, or any function of tensors.
        inputs: a batch: a tensor, a tuple of arguments or a dictionary of keyword arguments.
        batch_axis: where the samples lie. Inputs with another size there than the first are shared.
        threads: the thread counts to compare with the present one.
        quiet: prints nothing.
    """
    subject = _Subject(model, inputs, operator.index(batch_axis))
    counts = sorted({torch.get_num_threads(), *map(operator.index, threads)})
    if len(counts) < 2 or not 1 <= counts[0] <= counts[-1] <= 1024:
        raise ValueError(
            "threads must be from 1 to 1024, and one must differ from the present count"
        )
    samples = list(range(subject.size)) if subject.size > 1 else [0] * _COPIES
    state = [*model.parameters(), *model.buffers()] if isinstance(model, torch.nn.Module) else []

    doubled = _Outlines()
    try:
        subject.run(samples * 2, doubled)
    except Exception as error:
        doubled.failure = f"the model fails on a batch of {2 * len(samples)}: {_reason(error)}"
        samples = list(range(subject.size))
    stored = [storage_of(x) for x in state if not torch.nn.parameter.is_lazy(x)]
    weights = {it.data_ptr() for it in stored if it is not None}
    judge = _Judge(doubled, len(samples), counts, weights)
    together = subject.run(samples, judge)
    try:
        end = _effect([*together.values()], [] if judge.draws else subject.alone(samples, together))
    except Exception:
        end = Effect()

    name = getattr(model, "__name__", type(model).__name__)
    found = Explanation(name, len(samples), counts, [*judge.operators.values()], end)
    if not quiet:
        print(found)
    return found
