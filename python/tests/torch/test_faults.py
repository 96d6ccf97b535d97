"""Results that once changed in silence or were wrong, each beside its right value."""

import itertools
import math
import resource
import warnings
from fractions import Fraction

import opinfo_bits
import pinned
import pytest
import samebits.torch
import torch
from invariance import assert_same_bits
from test_operators import values
from torch import nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

attend = functional.scaled_dot_product_attention
pytestmark = pytest.mark.usefixtures("enabled")
HALVES = pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16], ids=str)


def gradients(function, *inputs):
    inputs = [x.detach().requires_grad_() for x in inputs]
    y = function(*inputs)
    return [y.detach(), *torch.autograd.grad(y, inputs, opinfo_bits._seed_for(y))]


@HALVES
@pytest.mark.parametrize("name", ["mul", "div", "floor_divide", "fmod", "remainder"])
def test_an_operand_of_one_element_is_cast_like_any_other(name, dtype):
    x, counts = (values(64, 1) * 9).to(dtype), torch.arange(2049, 2177, 2)[:, None]
    for other in counts, (values(64, 1, seed=1) / 8).to(dtype):
        expected = getattr(torch, name)(x.float(), other.to(dtype).float()).to(dtype)
        assert_same_bits(getattr(torch, name)(x, other), expected)
        alone = [getattr(torch, name)(x[i : i + 1], other[i : i + 1]) for i in range(64)]
        assert_same_bits(torch.cat(alone), expected)


@HALVES
def test_a_number_is_taken_as_stock_takes_it(dtype):
    x = values(999).to(dtype)

    def results():
        return [
            f(y, n)
            for f in (torch.add, torch.sub, torch.mul, torch.div)
            for n in (0.3, 257)
            for y in (x, x[7])
        ]

    ours = results()
    samebits.torch.disable()
    for a, b in zip(ours, results(), strict=True):
        assert_same_bits(a, b)


@pytest.mark.parametrize("batch", [1, 200])
def test_chained_products_go_from_the_left(batch):
    x, a, b = values(batch, 30), values(30, 40, seed=1), values(40, 8, seed=2)
    for y in torch.einsum("bi,ij,jk->bk", x, a, b), torch.linalg.multi_dot([x, a, b]):
        assert_same_bits(y, (x @ a) @ b)
    assert_same_bits(torch.linalg.multi_dot([x, a, b], out=torch.empty(0)), (x @ a) @ b)
    assert not torch.backends.opt_einsum.enabled


def test_every_spelling_of_a_dot_product_agrees():
    x, y = values(5, 999), values(5, 999, seed=1)
    expected = (x @ y.T).diagonal()
    assert_same_bits(torch.linalg.vecdot(x, y), expected)
    for dot in torch.dot, torch.vdot, torch.inner, torch.linalg.vecdot:
        assert_same_bits(dot(x.T.contiguous()[:, 2], y[2]), expected[2])


@pytest.mark.parametrize("function", [lambda x: x.prod(1), lambda x: x.cumprod(1)])
def test_a_zero_in_another_sample_changes_no_gradient(function):
    x = values(3, 9)
    x[1, 4] = 0
    together = gradients(function, x)[1]
    for row in range(3):
        assert_same_bits(gradients(function, x[row : row + 1])[1][0], together[row])
    assert torch.autograd.gradgradcheck(function, x.double().requires_grad_())


@pytest.mark.parametrize("index_type", [torch.int64, torch.int32])
@pytest.mark.parametrize("shape", [(), (1,), (20,)])
def test_indexed_sums_of_halves_round_once(shape, index_type):
    index, ones = torch.zeros(300, dtype=index_type), torch.ones(300, *shape).bfloat16()
    zero = torch.zeros_like(ones[:1])
    for y in zero.index_add(0, index, ones), zero.index_put((index,), ones, True):
        assert (y == 300).all()


@pytest.mark.parametrize(("inputs", "outputs"), [(8, 164), (2, 41), (41, 2), (7, 14)])
@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_nearest_exact_is_exact(inputs, outputs, layout):
    x = torch.arange(float(inputs)).expand(1, 8, 2, -1).contiguous(memory_format=layout)
    expected = [math.floor((i + Fraction(1, 2)) * inputs / outputs) for i in range(outputs)]
    assert (
        functional.interpolate(x, (2, outputs), mode="nearest-exact")[0, 3, 1].tolist() == expected
    )


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float64], ids=str)
@pytest.mark.parametrize("dropout", [0, 0.3])
def test_grouped_heads_have_the_gradients_of_repeated_ones(dtype, dropout):
    q, k, v = (values(2, heads, 19, 8, seed=i).to(dtype) for i, heads in enumerate((6, 2, 2)))

    def grouped(q, k, v, repeats=1):
        torch.manual_seed(0)
        k, v = (x[:, :, None].expand(-1, -1, repeats, -1, -1).flatten(1, 2) for x in (k, v))
        return attend(q, k, v, None, dropout, True, enable_gqa=repeats == 1)

    repeated = gradients(lambda *inputs: grouped(*inputs, repeats=3), q, k, v)
    for a, b in zip(gradients(grouped, q, k, v), repeated, strict=True):
        assert_same_bits(a, b)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64], ids=str)
@pytest.mark.parametrize("shape", [(1,), (1, 1)])
@pytest.mark.parametrize("junk", [math.nan, math.inf])
def test_a_masked_key_may_hold_anything(shape, dtype, junk):
    q, k, v = (values(*shape, 5, 4, seed=i).to(dtype) for i in range(3))
    mask = (torch.arange(5) < 3).expand(5, 5)
    clean = gradients(lambda *inputs: attend(*inputs, mask), q, k, v)
    k[..., 3:, :] = v[..., 3:, :] = junk
    for a, b in zip(gradients(lambda *inputs: attend(*inputs, mask), q, k, v), clean, strict=True):
        assert_same_bits(a, b)


def test_a_value_that_is_not_finite_reaches_only_the_queries_that_see_it():
    q, k, v = (values(1, 5, 4, seed=i) for i in range(3))
    v[0, 2, 0], v[0, 3, 0], v[0, 4, 1] = math.inf, -math.inf, math.nan
    stepwise = gradients(lambda *inputs: attend(*inputs, is_causal=True), q, k, v)[0]
    assert opinfo_bits.bits([stepwise]) == opinfo_bits.bits([attend(q, k, v, is_causal=True)])
    assert stepwise[0, :, 0].nan_to_num(7, 8, 9).tolist()[2:] == [8, 7, 7]


@pytest.mark.parametrize("masking", ["causal", "bool", "bias"])
def test_fused_attention_has_the_gradients_of_its_separate_steps(masking):
    q, k, v, bias = (values(2, 2, 101, 101, seed=i) for i in range(4))
    bias[0, 0, 3] = -math.inf

    def function(q, k, v, bias):
        mask = {"bool": bias > 0, "bias": bias}.get(masking)
        return attend(q, k, v, mask, is_causal=mask is None, scale=0.125) + 0 * bias.nan_to_num(
            0, 0, 0
        )

    def in_steps(q, k, v, bias):
        with sdpa_kernel(SDPBackend.MATH):
            return function(q, k, v, bias)

    expected = gradients(in_steps, q, k, v, bias)
    for a, b in zip(gradients(function, q, k, v, bias), expected, strict=True):
        assert_same_bits(a, b)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64], ids=str)
def test_the_rounding_mode_changes_nothing_and_is_warned_of(dtype):
    x = values(4, 6, 33).to(dtype)
    layers = nn.BatchNorm1d(6), nn.GroupNorm(2, 6), nn.LayerNorm(33), nn.LeakyReLU(0.25)
    model = nn.Sequential(*layers).to(dtype)
    expected = gradients(lambda x: model(x) * x / 3 + x, x)
    warned = pytest.warns(samebits.torch.NotReproducibleWarning, match="round to nearest")
    with warned as caught, opinfo_bits.rounding_upward():
        found = gradients(lambda x: model(x) * x / 3 + x, x)
        assert 1 + float(len(x)) * 1e-30 > 1
    assert len(caught) == 1
    for a, b in zip(found, expected, strict=True):
        assert_same_bits(a, b)


def test_flushing_subnormals_changes_nothing():
    x = torch.tensor([1e-30, 3e-39])
    expected = x * 1e-10 + x.sqrt() * x
    torch.set_flush_denormal(True)
    try:
        with pytest.warns(samebits.torch.NotReproducibleWarning, match="subnormals"):
            found = x * 1e-10 + x.sqrt() * x
    finally:
        torch.set_flush_denormal(False)
    assert_same_bits(found, expected)


def test_our_operators_never_narrow_float64_to_a_half_in_one_step():
    """AArch64 would round that once, and x86-64 twice."""
    narrowings, case = set(), None
    stock = torch._C._dispatch_get_computed_kernel_for_dispatch_key(
        "aten::copy_", torch._C.DispatchKey.CPU
    )

    def copy(keys, target, source, *rest):
        if (
            torch.is_tensor(source)
            and source.dtype is torch.float64
            and target.dtype is torch.float16
            and source.dim()
        ):
            narrowings.add(case)
        source = (
            source if torch.is_tensor(source) else torch.scalar_tensor(source, dtype=torch.float64)
        )
        return stock.call_boxed(keys, target, source, *rest)

    with torch.library._scoped_library("aten", "IMPL") as library:
        library.impl("copy_", copy, "CPU", with_keyset=True)
        values(2).double().half()
        assert narrowings == {None}
        for case, calls in pinned.CALLS.items():
            name = case.partition(":")[0]
            has_half = torch.float16 in pinned.REPLACED[name] and any(not c.only for c in calls)
            widens = any("dtype" in call.kwargs for call in calls)  # then autograd narrows
            if has_half and not widens and name not in pinned.ABSENT:
                pinned.of_operator(case, torch.float16)
    assert narrowings == {None}


def test_rms_norm_has_its_bits_while_flops_are_counted():
    from torch.utils.flop_counter import FlopCounterMode

    x, layer = values(7, 67), nn.RMSNorm(67)
    expected = gradients(layer, x)
    with FlopCounterMode(display=False):
        found = gradients(lambda x: layer(x * 1), x)
    for a, b in zip(found, expected, strict=True):
        assert_same_bits(a, b)


@HALVES
def test_linear_ignores_the_stride_of_its_bias(dtype):
    x, weight, bias = (values(*shape).to(dtype) for shape in ((3, 5, 40), (9, 40), (18,)))
    expected = torch.addmm(bias[::2].clone(), x.flatten(0, 1), weight.T).view(3, 5, 9)
    assert_same_bits(functional.linear(x, weight, bias[::2]), expected)


def test_a_long_dot_is_correctly_rounded_and_padding_does_not_make_one_long():
    ones, tenths = torch.ones(2**24 + 2), torch.full([10**6], 0.1)
    assert torch.dot(ones, ones).item() == 2**24 + 2
    assert torch.vdot(tenths, tenths).item() == 10000
    assert torch.linalg.vecdot(tenths.expand(2, -1), tenths).tolist() == [10000, 10000]
    short = tenths[: 2**18]
    chain = (short[None] @ short[:, None]).squeeze()
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert_same_bits(
            torch.dot(
                functional.pad(short, (5, 2**21)), functional.pad(short, (5, 2**21), value=1)
            ),
            chain,
        )
    assert (
        torch.dot(tenths[: 2**18 + 1], tenths[: 2**18 + 1]).item()
        == torch.tensor(float((2**18 + 1) * Fraction(tenths[0].item()) ** 2)).item()
    )
    assert abs(chain.item() / 2621.44 - 1) > 1e-4


def test_a_very_long_product_warns_once():
    x = torch.ones(1, 2**20 + 1)
    with pytest.warns(UserWarning, match='products="exact"') as caught:
        x @ x.T, x @ x.T
    assert len(caught) == 1


def test_exact_products_are_correctly_rounded_in_every_layer():
    x, w = values(3, 999), values(4, 999, seed=1)
    sums = [
        [math.fsum(a.item() * b.item() for a, b in zip(p, q, strict=True)) for q in w] for p in x
    ]
    expected = torch.tensor(sums)
    assert not torch.equal(x @ w.T, expected)
    with samebits.torch.enable(products="exact"):
        assert_same_bits(functional.linear(x, w), expected)
        assert_same_bits(torch.dot(x[0], w[0]), expected[0, 0])
        assert_same_bits(functional.conv1d(x[:, None], w[:, None])[..., 0], expected)
        assert_same_bits(
            attend(x[None, None], w[None, None], w[None, None], scale=1 / 64)[0, 0],
            (expected / 64).softmax(1) @ w,
        )
        gru = nn.GRU(999, 200)
        cell = torch.gru_cell(x, torch.ones(3, 200), *gru.all_weights[0])
        with torch.no_grad():
            assert_same_bits(gru(x[None], torch.ones(1, 3, 200))[0][0], cell)


@pytest.mark.parametrize("count", [3, 26, 100])
def test_a_point_is_at_no_distance_from_itself(count):
    x = values(count, 7)
    distances = torch.cdist(x, x)
    assert not distances.diagonal().any()
    assert_same_bits(distances[:2, 1:], torch.linalg.vector_norm(x[:2, None] - x[1:], dim=2))


@pytest.mark.parametrize(
    ("stride", "dilation", "padding"), list(itertools.product((1, 2, 3), (1, 2), (0, 1)))
)
def test_a_transposed_convolution_multiplies_no_padding(stride, dilation, padding):
    x, weight = torch.ones(1, 1, 4), torch.tensor([[[math.inf, 1, 2]]])
    expected = [0.0] * (3 * stride + 2 * dilation + 1)
    for place, tap in itertools.product(range(4), range(3)):
        expected[place * stride + tap * dilation] += weight[0, 0, tap].item()
    y = functional.conv_transpose1d(x, weight, None, stride, padding, dilation=dilation)
    assert y[0, 0].tolist() == expected[padding : len(expected) - padding]


def test_layouts_and_overlaps_are_as_in_stock():
    x = values(2, 5, 4).mT
    assert_same_bits(functional.group_norm(x, 2), functional.group_norm(x.contiguous(), 2))
    y = nn.BatchNorm2d(2).eval()(torch.arange(6.0).reshape(1, 3, 2, 1).permute(0, 2, 1, 3))
    assert y.stride() == (6, 1, 2, 2)
    square = values(3, 3)
    with pytest.raises(RuntimeError, match="refer to a single memory location"):
        torch.addcmul(square, square, square, out=square.t())


def test_an_indexed_write_touches_only_what_it_writes():
    huge = torch.empty(2**15, 2**13).T  # its pages are not in memory until they are touched
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    for rows in [1, 2, 3], [1, 2, 1]:
        huge[torch.tensor(rows), torch.tensor(rows)] = torch.tensor([4.0, 5, 6])
        huge[:9][torch.tensor(rows), 100:200] = torch.tensor([[4.0], [5], [6]]).repeat(1, 100)
        huge.put_(torch.tensor([0, 0]), torch.tensor([1.0, 2]))
        first = 4 if rows[2] == 3 else 6
        assert [huge[1, 1], huge[1, 150], huge[2, 2], huge[0, 0]] == [first, first, 5, 2]
    assert resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before < 400  # of 512 huge pages
