"""The calls whose results digests.txt pins. Sizes are odd, so that every loop has a tail.

To change a call is to lose its history. Pin a new case under a new name, as `operator:case`.
"""

from math import inf, nan
from typing import Any

import torch
from pinned_inputs import Call, Maker, given, index, mask, real
from torch import Tensor

CALLS: dict[str, list[Call]] = {}
# The backward operators that autograd calls for a name's gradients, and that are pinned by them.
BACKWARDS: dict[str, list[str]] = {}


def pin(names: str, *calls: Call, backward: str = "") -> None:
    for name in names.split():
        assert name not in CALLS, f"{name} is pinned twice"
        CALLS[name], BACKWARDS[name] = list(calls), backward.split()


def positive(*shape: int, **options: Any) -> Maker:
    return real(*shape, within=(0.05, 3), **options)


def fraction(*shape: int, **options: Any) -> Maker:
    return real(*shape, within=(0.02, 0.98), **options)


def channels_last(x: Tensor) -> Tensor:
    return x.movedim(1, -1).contiguous().movedim(-1, 1)


HALVES = (torch.float16, torch.bfloat16)
NARROW = (*HALVES, torch.float32)
REDUCTIONS = range(3)  # none, mean and sum
X, WIDE, ROW = real(7, 67), real(7, 67, within=(-9, 9)), real(67)
POSITIVE, FRACTION, TRANSPOSED = positive(7, 67), fraction(7, 67), real(67, 7, view=Tensor.t)
CUBE, LONG, OUT = real(5, 19, 37), real(3, 4099), given()
_SPECIAL = (0.0, -0.0, 1, -1, 0.5, 3, -3, 1e-7, 1e-40, 100, -100, inf, -inf, nan)
SPECIAL, SPECIAL_COLUMN = given(*_SPECIAL), given(*([x] for x in _SPECIAL))
SPECIAL_PAIRS = Call(SPECIAL, SPECIAL_COLUMN)

# Element-wise

UNARY = Call(WIDE), Call(TRANSPOSED), Call(SPECIAL)
pin("asinh atan cos cosh erf erfc exp exp2 expm1 sigmoid sin sinh tanh", *UNARY)
pin("tan", Call(real(7, 67, within=(-1.5, 1.5))), Call(real(7, 67, grad=False)), Call(SPECIAL))
pin("silu mish hardsigmoid hardswish log_sigmoid_forward", *UNARY)
pin("log log10 log1p log2 rsqrt sqrt special_entr", Call(POSITIVE), Call(SPECIAL))
pin("acos asin atanh", Call(real(7, 67, within=(-0.98, 0.98))), Call(SPECIAL))
pin("acosh", Call(real(7, 67, within=(1.1, 9))), Call(SPECIAL))
pin("logit", Call(FRACTION), Call(FRACTION, 0.1), Call(SPECIAL))
pin("gelu", *UNARY, Call(WIDE, approximate="tanh"))
pin("softplus", *UNARY, Call(WIDE, 1.7, 5))
pin("elu", *UNARY, Call(WIDE, 1.3, 0.7, 0.9))
pin("softshrink", *UNARY, Call(X, 0.3))
pin("glu", Call(real(7, 134)), Call(real(6, 67), 0), backward="glu_backward")
pin("sigmoid_backward tanh_backward", Call(X, FRACTION))
pin("silu_backward mish_backward hardsigmoid_backward hardswish_backward", Call(X, WIDE))
pin("gelu_backward", Call(X, WIDE), Call(X, WIDE, approximate="tanh"))
pin("softplus_backward", Call(X, WIDE, 1, 20), Call(X, WIDE, 1.7, 5))
pin("elu_backward", *(Call(X, 1.3, 0.7, 0.9, is_result, X) for is_result in (False, True)))
pin("log_sigmoid_backward", Call(X, WIDE, fraction(7, 67, grad=False)))
pin("logit_backward", Call(X, FRACTION), Call(X, FRACTION, 0.1))
pin("hardtanh_backward", Call(X, X, -0.7, 1.1))
pin("hardshrink_backward softshrink_backward", Call(X, X, 0.3))

BINARY = Call(X, WIDE), Call(TRANSPOSED, ROW), SPECIAL_PAIRS
pin("atan2 hypot logaddexp fmax fmin maximum minimum clamp_min.Tensor clamp_max.Tensor", *BINARY)
pin("clamp.Tensor", Call(WIDE, X, POSITIVE), Call(X, None, ROW), SPECIAL_PAIRS)
pin("fmod.Tensor remainder.Tensor", Call(WIDE, POSITIVE), SPECIAL_PAIRS)
pin("remainder.Scalar_Tensor", Call(-7.3, positive(7, 67, grad=False)))
pin("xlogy.Tensor special_xlog1py", Call(X, POSITIVE), SPECIAL_PAIRS)
pin("pow.Tensor_Tensor", Call(POSITIVE, X), SPECIAL_PAIRS)
pin("pow.Scalar", Call(1.7, WIDE))
pin(
    "pow.Tensor_Scalar",
    *(Call(POSITIVE, n) for n in (2, 3, -1)),
    *(Call(positive(7, 67, grad=False), n) for n in (-2, 0.5, -0.5)),
    *(Call(POSITIVE, n, only=NARROW) for n in (-2, 0.5, -0.5, 1.7)),
)
pin("add.Tensor sub.Tensor rsub.Tensor", Call(X, X), Call(X, ROW, alpha=0.3))
pin("mul.Tensor div.Tensor", Call(X, POSITIVE), Call(X, 0.3), Call(X, real(1)), SPECIAL_PAIRS)
_STEPS = real(7, 67, within=(-30, 30), grad=False), positive(67, grad=False)
pin("div.Tensor_mode", *(Call(*_STEPS, rounding_mode=mode) for mode in ("floor", "trunc")))
pin("floor_divide", Call(*_STEPS), Call(_STEPS[0], 0.1))
pin("abs neg sgn reciprocal angle sinc", Call(WIDE), Call(SPECIAL))
pin("lgamma digamma", Call(POSITIVE), Call(real(7, 67, grad=False)), Call(SPECIAL))
pin("erfinv", Call(real(7, 67, within=(-0.98, 0.98))), Call(SPECIAL))
pin("polygamma", Call(1, real(7, 67, within=(0.3, 9))), Call(2, real(67, grad=False)))
pin("addcmul addcdiv", Call(X, X, POSITIVE), Call(X, ROW, POSITIVE, value=0.3))
pin("lerp.Scalar", Call(X, X, 0.3), Call(X, X, 0.9))
pin("lerp.Tensor", Call(X, X, FRACTION))
pin("addr", Call(X, real(7), ROW, beta=0.7, alpha=0.3), Call(X, real(7), ROW, beta=0))
pin("linalg_cross", Call(real(67, 3), real(67, 3)), Call(real(3, 67), real(3, 67), dim=0))
pin("arange.start_out", Call(-3.1, 40, 0.3, out=OUT))
pin("linspace.out", Call(-3.1, 40, 131, out=OUT))
pin("logspace.out", Call(-3.1, 4, 131, out=OUT), Call(-3.1, 4, 131, 1.7, out=OUT))

# Reductions and softmax

ALONG = Call(CUBE, [2]), Call(CUBE, [0, 1]), Call(LONG, [0, 1]), Call(TRANSPOSED, [1])
pin("sum.dim_IntList mean.dim", *ALONG, Call(CUBE, [1], True, dtype=torch.float64))
pin("nansum", *ALONG, Call(given(0.1, nan, 0.7)))
pin("amax amin", *ALONG, Call(given(0.0, -0.0, 0.0)))
pin("logsumexp", *ALONG)
pin("max min", Call(LONG), Call(given(-0.0, 0.0, -0.0)), Call(SPECIAL))
pin("aminmax", Call(real(7, 67, grad=False)), Call(real(7, 67, grad=False), dim=0))
pin("trace", Call(real(67, 67)))
pin("cumsum", Call(CUBE, 1), Call(LONG, 1))
pin("prod", Call(real(67, within=(0.5, 1.6))))
pin("prod.dim_int", *(Call(real(7, 67, within=(0.5, 1.6)), dim) for dim in (0, 1)))
pin(
    "var.correction std.correction var_mean.correction std_mean.correction",
    *ALONG,
    Call(CUBE, [1], correction=0, keepdim=True),
)
NORMS = (
    *(Call(CUBE, order, [dim], False) for order in (2, 1, inf, -inf) for dim in (1, 2)),
    Call(SPECIAL, 0, [0], False),
    Call(CUBE, 3, [2], True, only=NARROW),
)
pin("linalg_vector_norm norm.ScalarOpt_dim", *NORMS, Call(LONG, 2, [0, 1]))
pin("norm.ScalarOpt_dim_dtype", Call(CUBE, 2, [1], False, dtype=torch.float64))
pin("renorm", Call(X, 2, 0, 9.3), Call(X, 1, 1, 7.1))
SOFTMAX = Call(WIDE, 1, False), Call(CUBE, 1, False), Call(LONG, 1, False)
pin("_softmax", *SOFTMAX, backward="_softmax_backward_data")
pin("_log_softmax", *SOFTMAX, backward="_log_softmax_backward_data")

# Products

A, B, AS, BS = real(19, 531), real(531, 37), real(3, 7, 67), real(3, 67, 19)
SCALED = {"beta": 0.7, "alpha": 0.3}
pin("mm", Call(A, B), Call(TRANSPOSED, real(35, 67, view=Tensor.t)), Call(real(1, 531), B))
pin("bmm", Call(AS, BS))
pin("addmm", Call(real(37), A, B), Call(real(19, 37), A, B, **SCALED))
pin("baddbmm addbmm", Call(real(7, 19), AS, BS), Call(real(19), AS, BS, **SCALED))
pin("addmv", Call(real(19), A, real(531)), Call(real(19), A, real(531), **SCALED))
pin("dot vdot", Call(ROW, ROW), Call(real(4099), real(4099)))
pin("dot:long", Call(*[real(2**18 + 9, within=(-0.1, 0.1), grad=False)] * 2))
pin(
    "linear",
    Call(X, real(19, 67), real(19)),
    Call(AS, real(19, 67), real(19)),
    Call(real(7, 3, 67, view=lambda x: x.transpose(0, 1)), real(19, 67), real(19), only=HALVES),
)

# Attention

Q, K, V = real(2, 4, 19, 21), real(2, 4, 131, 21), real(2, 4, 131, 13)
ADDED = real(2, 1, 19, 131)
pin(
    "scaled_dot_product_attention",
    Call(Q, K, K),
    Call(K, K, V, is_causal=True),
    Call(Q, K, V, mask(19, 131), scale=0.3),
    Call(Q, K, V, ADDED),
    Call(Q, K, V, None, 0.2, True),
    Call(real(3, 19, 21), real(3, 37, 21), real(3, 37, 13)),
    Call(real(1, 2, 1, 64), real(1, 2, 1031, 64), real(1, 2, 1031, 64)),
)
pin(
    "scaled_dot_product_attention:gqa",
    Call(Q, real(2, 2, 37, 21), real(2, 2, 37, 13), enable_gqa=True),
    Call(Q, real(2, 1, 19, 21), real(2, 1, 19, 21), is_causal=True, enable_gqa=True),
)
pin("scaled_dot_product_attention:long", Call(*[real(1, 1, 1031, 5)] * 3, is_causal=True))
pin(
    "_scaled_dot_product_fused_attention_overrideable",
    Call(Q, K, V, ADDED, scale=0.3),
    Call(Q, K, V, None, 0.0, True, scale=0.3),
    backward="_scaled_dot_product_fused_attention_overrideable_backward",
)

# Normalisation

IMAGES, IMAGES_LAST = real(3, 10, 9, 11), real(3, 10, 9, 11, view=channels_last)
VOLUMES = real(2, 10, 5, 7, 9)
AFFINE, RUNNING = (real(10), real(10)), (real(10, grad=False), positive(10, grad=False))
AFFINE32 = [real(10, dtype=torch.float32)] * 2
RUNNING32 = [positive(10, grad=False, dtype=torch.float32)] * 2
pin(
    "native_layer_norm",
    Call(X, [67], ROW, ROW, 1e-5),
    Call(CUBE, [19, 37], None, None, 1e-3),
    Call(LONG, [4099], real(4099), None, 1e-5),
    Call(real(67, 10), [10], *AFFINE32, 1e-5, only=HALVES),
    backward="native_layer_norm_backward",
)
RMS = Call(X, [67], ROW, None), Call(CUBE, [19, 37], None, 1e-3), Call(LONG, [4099], None, None)
pin("rms_norm", *RMS, Call(real(67, 10), [10], AFFINE32[0], only=HALVES))
pin("_fused_rms_norm", *RMS, backward="_fused_rms_norm_backward")
pin(
    "native_group_norm",
    Call(IMAGES, *AFFINE, 3, 10, 99, 2, 1e-5),
    Call(IMAGES_LAST, *AFFINE, 3, 10, 99, 5, 1e-5),
    Call(IMAGES, None, None, 3, 10, 99, 10, 1e-3),
    Call(IMAGES, *AFFINE32, 3, 10, 99, 1, 1e-5, only=HALVES),
    backward="native_group_norm_backward",
)
pin(
    "_weight_norm_interface",
    Call(CUBE, real(5, 1, 1), 0),
    Call(CUBE, real(1, 1, 37), 2),
    backward="_weight_norm_interface_backward",
)
BATCH_NORMS = [
    Call(x, *vectors, training, 0.1, 1e-5, only=only)
    for training in (True, False)
    for x, vectors, only in [
        (IMAGES, (*AFFINE, *RUNNING), None),
        (IMAGES_LAST, (*AFFINE, *RUNNING), None),
        (real(67, 10), (None, None, *RUNNING), None),
        (VOLUMES, (*AFFINE32, *RUNNING32), HALVES),
    ]
]
pin("native_batch_norm", *BATCH_NORMS, backward="native_batch_norm_backward")
pin("_native_batch_norm_legit", *BATCH_NORMS)
pin("_native_batch_norm_legit.no_stats", Call(IMAGES, *AFFINE, True, 0.1, 1e-5))
pin(
    "_native_batch_norm_legit.out",
    Call(IMAGES, *AFFINE, *RUNNING, True, 0.1, 1e-5, out=OUT, save_mean=OUT, save_invstd=OUT),
)
WITH_WORKSPACE = Call(IMAGES, *AFFINE, *RUNNING, 0.1, 1e-5)
pin("_batch_norm_with_update", WITH_WORKSPACE, backward="batch_norm_backward")
pin("_batch_norm_no_update", WITH_WORKSPACE)

# Convolution and pooling


def convolution(
    x: Maker,
    weight: tuple[int, ...],
    stride: int = 1,
    padding: int = 0,
    dilation: int = 1,
    groups: int = 1,
    extra: int | None = None,
    bias: bool = True,
) -> Call:
    """With `extra`, the output padding, it is transposed."""
    transposed = extra is not None
    *steps, extras = ([n] * (len(weight) - 2) for n in (stride, padding, dilation, extra or 0))
    biases = real(weight[1] * groups if transposed else weight[0]) if bias else None
    weights = real(*weight, within=(-0.5, 0.5))
    return Call(x, weights, biases, *steps, transposed, extras, groups, False, False, False, False)


pin(
    "_convolution",
    convolution(CUBE, (7, 19, 5), stride=2, padding=3),
    convolution(real(2, 3, 19, 21), (17, 3, 5, 3), padding=2, bias=False),
    convolution(IMAGES, (17, 10, 3, 3), padding=1),
    convolution(IMAGES_LAST, (17, 10, 3, 3), stride=2, padding=1),
    convolution(IMAGES, (7, 10, 1, 1)),
    convolution(IMAGES, (6, 5, 3, 2), dilation=2, groups=2),
    convolution(IMAGES, (20, 1, 3, 3), padding=1, groups=10),
    convolution(VOLUMES, (7, 10, 2, 3, 3), stride=2, padding=1),
    backward="convolution_backward",
)
pin(
    "_convolution:transposed",
    convolution(CUBE, (19, 7, 5), stride=3, padding=1, extra=2),
    convolution(IMAGES, (10, 9, 3, 3), extra=0, bias=False),
    convolution(IMAGES_LAST, (10, 3, 4, 3), stride=2, padding=1, groups=2, extra=1),
    convolution(IMAGES, (10, 3, 2, 3), stride=2, dilation=2, extra=0),
    convolution(VOLUMES, (10, 3, 2, 3, 3), stride=2, extra=1),
)
# The weight gradient's chain is cut into blocks of 2^20 elements, and of at least 512 windows.
pin(
    "_convolution:blocks",
    convolution(real(1, 32, 8231), (3, 32, 4)),  # 8,192 windows of 128 elements
    convolution(real(2, 701, 531), (3, 701, 3)),  # 512 windows
    convolution(real(1, 230, 25, 27), (2, 115, 3, 3), padding=1, groups=2),  # whole rows
    convolution(real(5, 57, 29, 31), (3, 57, 3, 3), padding=1),  # whole samples
    convolution(real(1, 3, 531), (3, 701, 3), extra=0),
)
for _rank, _inputs in (2, (IMAGES, IMAGES_LAST)), (3, (VOLUMES,)):
    pin(
        f"avg_pool{_rank}d",
        *(Call(x, [3] * _rank, [2] * _rank, [1] * _rank) for x in _inputs),
        Call(_inputs[0], [3] * _rank, [2] * _rank, [1] * _rank, True, False),
        Call(_inputs[0], [2] * _rank, [1] * _rank, [0] * _rank, False, True, 7),
        backward=f"avg_pool{_rank}d_backward",
    )
    _name, _size = f"adaptive_avg_pool{_rank}d", [2, 4, 3][-_rank:]
    pin(f"_{_name}", *(Call(x, _size) for x in _inputs), backward=f"_{_name}_backward")
    pin(f"{_name}.out", *(Call(_inputs[0], size, out=OUT) for size in (_size, [1] * _rank)))

# Recurrent layers

STEPS, BATCH, FEATURES, UNITS = 5, 3, 13, 19


def _weights(gates: int, inputs: int, biases: bool, state: int = UNITS) -> list[Maker]:
    shapes = [(gates * UNITS, inputs), (gates * UNITS, state)] + [(gates * UNITS,)] * 2 * biases
    return [real(*shape, within=(-0.4, 0.4)) for shape in shapes]


def _state(gates: int, *shape: int) -> Any:
    return [real(*shape, UNITS)] * 2 if gates == 4 else real(*shape, UNITS)


def _layers(
    gates: int, biases: bool, layers: int, dropout: float, train: bool, both: bool
) -> list[Any]:
    """The arguments that padded and packed input share."""
    widths = [FEATURES] + [UNITS * (1 + both)] * (layers - 1)
    weights = [w for width in widths for w in _weights(gates, width, biases) * (1 + both)]
    return [
        _state(gates, layers * (1 + both), BATCH),
        weights,
        biases,
        layers,
        dropout,
        train,
        both,
    ]


SEQUENCES = real(STEPS, BATCH, FEATURES)
for _name, _gates in ("lstm", 4), ("gru", 3), ("rnn_tanh", 1), ("rnn_relu", 1):
    _plain, _training, _eval = (
        _layers(_gates, False, 1, 0.0, False, False),
        _layers(_gates, True, 2, 0.3, True, True),
        _layers(_gates, True, 2, 0.3, False, True),
    )
    pin(
        f"{_name}.input",
        Call(SEQUENCES, *_plain, False),
        Call(SEQUENCES, *_training, False),
        Call(real(BATCH, STEPS, FEATURES), *_eval, True),
    )
    _packed = real(9, FEATURES), torch.tensor([3, 3, 2, 1])
    pin(f"{_name}.data", Call(*_packed, *_plain), Call(*_packed, *_training))
    _cell = real(BATCH, FEATURES), _state(_gates, BATCH)
    pin(f"{_name}_cell", *(Call(*_cell, *_weights(_gates, FEATURES, b)) for b in (False, True)))
_projected = [real(1, BATCH, 7), real(1, BATCH, UNITS)], [*_weights(4, 13, True, 7), real(7, UNITS)]
pin("lstm.input:projected", Call(SEQUENCES, *_projected, True, 1, 0.0, False, False, False))

# Indexing and embeddings, with indices that repeat

TABLE, PLACES, ROWS = real(11, 19), index(67, below=11), real(67, 19)
pin("scatter_add", Call(TABLE, 0, index(67, 19, below=11), ROWS))
pin("index_add", Call(TABLE, 0, PLACES, ROWS), Call(TABLE, 0, PLACES, ROWS, alpha=0.3))
pin("_index_put_impl_", *(Call(TABLE, [PLACES], ROWS, adds) for adds in (False, True)))
pin("put_", *(Call(TABLE, PLACES, ROW, adds) for adds in (False, True)))
pin("embedding_renorm_", Call(TABLE, PLACES, 4.7, 2.0), Call(TABLE, PLACES, 17.0, 1.0))
pin("embedding_dense_backward", Call(ROWS, PLACES, 11, -1, False), Call(ROWS, PLACES, 11, 3, True))
_bags = PLACES, torch.tensor([0, 1, 1, 20, 49])
BAGS = (
    Call(TABLE, *_bags),
    Call(TABLE, *_bags, True, 1, False, None, False, 3),
    Call(TABLE, PLACES, torch.tensor([0, 20, 67]), False, 0, False, ROW, True),
)
pin(
    "_embedding_bag",
    *BAGS,
    backward="""_embedding_bag_backward _embedding_bag_dense_backward
        _embedding_bag_per_sample_weights_backward""",
)
pin("_embedding_bag_forward_only", *(Call(real(11, 19, grad=False), *c.args[1:]) for c in BAGS[:2]))

# Losses

for _name, _x, _labels in [
    ("nll_loss", real(67, 10), index(67, below=10)),
    ("nll_loss2d", IMAGES, index(3, 9, 11, below=10)),
]:
    pin(
        f"{_name}_forward",
        *(Call(_x, _labels, w, r, 3) for w in (None, RUNNING[1]) for r in REDUCTIONS),
        backward=f"{_name}_backward",
    )
pin("mse_loss", *(Call(X, X, r) for r in REDUCTIONS), backward="mse_loss_backward")
for _name in "smooth_l1_loss", "huber_loss":
    pin(_name, *(Call(X, X, r, 0.7) for r in REDUCTIONS), backward=f"{_name}_backward")
TARGET, WEIGHT = fraction(7, 67, grad=False), positive(67, grad=False)
pin(
    "binary_cross_entropy",
    *(Call(FRACTION, TARGET, w, r) for w in (None, WEIGHT) for r in REDUCTIONS),
    backward="binary_cross_entropy_backward",
)
pin(
    "binary_cross_entropy_with_logits",
    *(Call(WIDE, TARGET, w, w, r) for w in (None, WEIGHT) for r in REDUCTIONS),
)

# Optimisers

PAIR, SQUARES = [X, ROW], [POSITIVE, positive(67)]
COUNTS, RATE = [torch.tensor(1.0), torch.tensor(2.0)], torch.tensor(0.03)
ADAM = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8}
for _form, _lr in ("", 0.03), (".tensor_lr", RATE):
    pin(
        f"_fused_adam_{_form} _fused_adamw_{_form}",
        *(
            Call(
                *(PAIR, PAIR, PAIR, SQUARES, SQUARES * on, COUNTS),
                **{"lr": _lr, "weight_decay": 0.1 * on, "amsgrad": on, "maximize": on} | ADAM,
            )
            for on in (False, True)
        ),
    )
    pin(
        f"_fused_sgd_{_form}",
        *(
            Call(
                *(PAIR, PAIR, PAIR),
                **{"lr": _lr, "weight_decay": 0.1 * on, "momentum": 0.9, "dampening": 0.2},
                **{"nesterov": on, "maximize": on, "is_first_step": first},
            )
            for on, first in ((False, True), (False, False), (True, False))
        ),
    )

# Random numbers, which are the backend's own

pin("uniform_ normal_ log_normal_", Call(X), Call(TRANSPOSED, -0.3, 1.7))
pin("cauchy_", Call(X, -0.3, 1.7))
pin("_standard_gamma", Call(real(7, 67, within=(0.3, 9))), backward="_standard_gamma_grad")
pin("_sample_dirichlet", Call(positive(7, 67, grad=False)))
pin("_dirichlet_grad", Call(fraction(67, grad=False), positive(67, grad=False), given(*[3.5] * 67)))
pin("poisson", Call(real(7, 67, within=(0, 30), grad=False)))
pin("binomial", Call(real(7, 67, within=(0, 90), grad=False), fraction(7, 67, grad=False)))
pin("exponential_ geometric_ bernoulli_.float", Call(X, 0.3))
pin("normal.Tensor_Tensor", Call(X, POSITIVE))
pin("normal.Tensor_float", Call(X, 1.7))
pin("normal.float_Tensor", Call(-0.3, POSITIVE))
pin("normal.Tensor_float_out", Call(X, 1.7, out=X))
pin("bernoulli_.Tensor", Call(X, FRACTION))
pin("bernoulli.out", Call(FRACTION, out=OUT))
pin("native_dropout", Call(X, 0.3, True), Call(X, 0.3, False))
pin("native_dropout_backward", Call(X, mask(7, 67), 1 / 0.7))
pin("random_", Call(X))
pin("random_.to", Call(X, 101))
pin("random_.from", Call(X, -7, 101), Call(X, -7, None), Call(X, 3, 60001))
pin("randperm.generator_out", Call(131, generator=None, out=OUT))
pin("multinomial", Call(POSITIVE, 1), Call(POSITIVE, 19), Call(POSITIVE, 131, True))
