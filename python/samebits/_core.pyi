"""The extension module. Private: arrays must be aligned and native, and uint16 means bfloat16.
A tensor may stand for an array."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Array: TypeAlias = NDArray[Any]
_Stream: TypeAlias = tuple[int, int, int]
_Weights: TypeAlias = tuple[_Array, _Array, _Array | None, _Array | None]

VERSION: str
FAST_REVISION: int
SUM: int
MEAN: int
DOT: int
SUM_SQUARES: int
NORM: int
VARIANCE: int
STD: int
MIN: int
MAX: int
ARGMIN: int
ARGMAX: int
CUMSUM: int

def __getattr__(name: str) -> np.ufunc: ...  # exp, exp_fast, ...
def target() -> str: ...
def target_at(index: int, /) -> str | None: ...
def set_target(name: str | None, /) -> None: ...
def threads() -> int: ...
def set_threads(count: int, /) -> None: ...

# Vectors of one length, through the C kernel of that name.
def apply(kernel: str, a: _Array, b: _Array | None, y: _Array, /) -> None: ...

# (outer, n, inner) to (outer, 1, inner); to (outer, n, inner) for CUMSUM.
def reduce(
    operation: int, x: _Array, y: _Array | None, result: _Array, correction: float, /
) -> None: ...

# Short cuts for a plain float32 or float64 array. They return None for anything else.
def reduce_plain(
    operation: int, x: object, axis: object, keepdims: object, ddof: object, /
) -> Any: ...
def dot_plain(x: object, y: object, /) -> Any: ...
def is_finite(result_of_reduce_plain: object, /) -> bool: ...

# Over all but the first `kept` axes, to the vector y. The mask has the shape of x.
def reduce_gathered(
    operation: int,
    x: _Array,
    kept: int,
    mask: _Array | None,
    skip_nan: bool,
    y: _Array,
    correction: float,
    /,
) -> None: ...

# Contiguous vectors of int64, float64 and float64.
def group_sums(groups: _Array, x: _Array, y: _Array, /) -> None: ...

# For samebits.numpy. adopt() notes those of a ufunc's loops that we have, once; use_loops() swaps
# them, and the types' own dot. loop_calls() counts each one's calls, for ever.
def adopt(ufunc: np.ufunc, /) -> None: ...
def use_loops(ours: bool, /) -> None: ...
def loop_calls() -> list[tuple[np.ufunc, np.dtype[Any], int]]: ...
def set_array_method(name: str, method: object, /) -> None: ...
def swap_member(owner: object, held: object, other: object, /) -> None: ...
def watch_ufuncs(before: Callable[..., object], /) -> None: ...
def line_finder(own: tuple[str, ...], installed: tuple[str, ...], /) -> int: ...
def file_of_symbol(name: str, /) -> str: ...

# (rows, n), with any strides. scale and shift are (n,); mean and rstd (rows,), in float32.
def softmax(x: _Array, y: _Array, logarithmic: bool, /) -> None: ...
def logsumexp(x: _Array, y: _Array, /) -> None: ...
def normalize(
    x: _Array,
    y: _Array,
    centred: bool,
    scale: _Array | None,
    shift: _Array | None,
    eps: float,
    mean: _Array | None,
    rstd: _Array | None,
    /,
) -> None: ...

# (batch, m, k), (batch, k, n), and (batch, m, n) twice. product is an sb_product.
def gemm(
    a: _Array,
    b: _Array,
    c: _Array | None,
    y: _Array,
    alpha: float,
    beta: float,
    product: int = 0,
    /,
) -> None: ...

# (batch, heads, tokens, features), with contiguous features; mask and bias are broadcast to
# (batch, heads, queries, keys). causal is an sb_causal.
def attention(
    q: _Array,
    k: _Array,
    v: _Array,
    y: _Array,
    scale: float,
    causal: int,
    mask: _Array | None,
    bias: _Array | None,
    softcap: float = 0,
    /,
) -> None: ...
def attention_backward(
    q: _Array,
    k: _Array,
    v: _Array,
    dy: _Array,
    scale: float,
    causal: int,
    mask: _Array | None,
    bias: _Array | None,
    softcap: float,
    dq: _Array,
    dk: _Array,
    dv: _Array,
    dbias: _Array | None,
    /,
) -> None: ...
def accumulator_new(kind: int, /) -> object: ...
def accumulator_describe(handle: object, /) -> tuple[int, int]: ...  # kind and count
def accumulator_add(handle: object, x: _Array, y: _Array | None, /) -> None: ...
def accumulator_merge(handle: object, other: object, /) -> None: ...
def accumulator_result(handle: object, operation: int, correction: float, y: _Array, /) -> None: ...
def accumulator_save(handle: object, /) -> bytes: ...
def accumulator_load(handle: object, saved: bytes, /) -> None: ...

# A batch is the saved forms of an accumulator for each line of (outer, n, inner), end to end.
# batch_results merges batches into the vector y.
def batch_accumulate(
    kind: int, x: _Array, y: _Array | None, skip_nan: bool = False, /
) -> bytes: ...
def batch_merge(batches: tuple[bytes, ...], /) -> bytes: ...
def batch_results(
    batches: tuple[bytes, ...], operation: int, correction: float, y: _Array, /
) -> object: ...
def stream_from_seed(seed: int, name: str, /) -> _Stream: ...
def stream_child(parent: _Stream, name: str, /) -> _Stream: ...
def stream_child_at(parent: _Stream, number: int, /) -> _Stream: ...
def stream_save(stream: _Stream, position: int, /) -> bytes: ...
def stream_load(saved: bytes, /) -> tuple[_Stream, int]: ...

# Each fills the contiguous vector y. A mask has one bit an element.
def uniform(stream: _Stream, offset: int, y: _Array, low: float, high: float, /) -> None: ...
def normal(stream: _Stream, offset: int, y: _Array, mean: float, std: float, /) -> None: ...
def truncated_normal(
    stream: _Stream, offset: int, y: _Array, mean: float, std: float, low: float, high: float, /
) -> None: ...
def bits(stream: _Stream, offset: int, y: _Array, /) -> None: ...
def bernoulli(stream: _Stream, offset: int, y: _Array, probability: float, /) -> None: ...
def integers(stream: _Stream, offset: int, y: _Array, low: int, high: int, /) -> None: ...
def permutation(stream: _Stream, offset: int, y: _Array, /) -> None: ...
def dropout(
    stream: _Stream,
    offset: int,
    y: _Array,
    x: _Array,
    rate: float,
    training: bool,
    mask: _Array | None,
    /,
) -> None: ...
def dropout_backward(
    dx: _Array, dy: _Array, rate: float, training: bool, mask: _Array, /
) -> None: ...

# `fft` divides by the root of n `scaling` times. It returns False, and does nothing, unless both
# arrays have the plan's shape and type, and are aligned, with strides of whole elements.
def fft_plan(n: int, is_real: bool, is_double: bool, /) -> object: ...
def fft(plan: object, inverse: bool, scaling: int, x: _Array, y: _Array, axis: int, /) -> bool: ...

# Updates the states h and c in place. It is a GRU if c is None.
def rnn(
    weights: tuple[_Weights, ...],
    bidirectional: bool,
    batch_first: bool,
    x: _Array,
    y: _Array,
    h: _Array,
    c: _Array | None,
    lengths: _Array | None,
    training: bool,
    rate: float,
    stream: _Stream,
    ids: _Array | None,
    starts: _Array | None,
    masks: _Array | None,
    dropped: _Array | None,
    resets_before: bool = False,
    /,
) -> None: ...

# Contiguous matrices, with a row for each sequence. With c or dc, the cell is an LSTM.
def rnn_step(
    from_x: _Array, from_h: _Array, kept: _Array, h: _Array, c: _Array = ..., /
) -> None: ...
def rnn_step_backward(
    kept: _Array,
    dy: _Array | None,
    d_from_x: _Array,
    d_from_h: _Array,
    dh: _Array,
    dc: _Array = ...,
    /,
) -> None: ...

# For the PyTorch backend. A view has strides in elements, and keeps its owner alive.
def view(
    owner: object,
    address: int,
    dtype: np.dtype[Any],
    shape: tuple[int, ...],
    strides: tuple[int, ...],
    /,
) -> _Array: ...
def share_threads(count: int, gomp_parallel: int, /) -> None: ...
def has_default_mode() -> bool: ...
def in_default_mode(function: Callable[[], Any], /) -> Any: ...

# The loop that samebits.numpy gives to this ufunc, on complex vectors of one length.
def apply_complex(ufunc: str, a: _Array, b: _Array | None, y: _Array, /) -> None: ...

# y[:, places[j]] += weights[j] * x[:, sources[j]] for each j in turn, unless an index is negative.
# y and x are (outer, rows, inner) in float32 or float64, and the rest contiguous vectors.
def add_rows(
    y: _Array, places: _Array, x: _Array, sources: _Array, weights: _Array | None, /
) -> None: ...

# For tensors that have no DLPack exchange table.
def set_array_viewer(viewer: Callable[[Any], _Array], /) -> None: ...

# A C kernel for the usual call of an operator of ATen's, which leaves the others to `slow`. `name`
# is the form's own. prepare_hot() comes first.
def hot(declared: str, name: str, slow: Callable[..., Any], /) -> Callable[..., Any]: ...
def prepare_hot(
    tensor: type, parameter: type, empty_like: Any, follow: Callable[[], None], state: Any, /
) -> None: ...

# One of the formulas of kernels/layers/parameters.h, along vectors. FROM_START takes any weight.
def map_step(formula: str, p: float, q: float, y: Any, /, *inputs: Any) -> None: ...

# The calls of samebits/layers.h, with its members in order and None for an absent tensor. `way` is
# "p" for plain, "t" for transposed or "w" for the weight's gradient. The pooling and the norms go
# backward when they are given dx or dy.
def convolve(way: str, /, *members: Any) -> None: ...
def pool(*members: Any) -> None: ...
def batch_norm(*members: Any) -> None: ...
def group_norm(*members: Any) -> None: ...
def softmax_backward(*members: Any) -> None: ...
def embedding_bag(*members: Any) -> None: ...
def adam_step(*members: Any) -> None: ...
def sgd_step(*members: Any) -> None: ...
