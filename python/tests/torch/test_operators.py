"""Single operators: what OpInfo's comparison within a tolerance cannot see."""

import copy
import itertools
import math
from collections.abc import Callable
from typing import Any

import invariance
import pytest
import samebits.torch
import torch
from invariance import assert_same_bits
from torch import Tensor, nn
from torch.nn import functional


def values(*shape: int, seed: int = 0) -> Tensor:
    """Exact multiples of 2^-20 in (-4, 4), whichever backend is in use."""
    index = torch.arange(math.prod(shape)) + 7919 * seed
    return ((index * index * 2654435761 + index * 40503) % 2**23 - 2**22).view(shape) / 2**20


def test_sigmoid_has_one_value_at_every_length() -> None:
    def found() -> set[float]:
        results = [torch.full((n,), 0.06770703196525574).sigmoid() for n in range(1, 1025)]
        return set(torch.cat(results).unique().tolist())

    with samebits.torch.enable():
        # The true value is 0.51692029457..., 0.16 of a step from this float.
        assert found() == {torch.tensor(1 / (1 + math.exp(-0.06770703196525574))).item()}
    is_mended = samebits.torch._compat.VERSION >= (2, 16)
    if torch.backends.cpu.get_cpu_capability().startswith("AVX") and not is_mended:
        assert len(found()) > 1


def test_a_multiple_is_rounded_before_it_is_added(enabled: None) -> None:
    x, y, z = (values(100, seed=seed) for seed in range(3))
    a, b, c = (t.clone().numpy() for t in (x, y, z))
    assert_same_bits(x.add(y, alpha=0.3), torch.from_numpy(a + b * 0.3))
    assert_same_bits(x.addcmul(y, z, value=0.3), torch.from_numpy(a + b * 0.3 * c))
    assert_same_bits(x.lerp(y, 0.3), torch.from_numpy(a + (b - a) * 0.3))


def test_sums_are_correctly_rounded_along_any_dimensions(enabled: None) -> None:
    x = values(5, 300, 7) * 2.0 ** (torch.arange(300) % 20)[:, None]
    exact = [math.fsum(x[:, :, j].flatten().tolist()) for j in range(7)]
    assert_same_bits(x.sum((0, 1)), torch.tensor(exact))
    assert_same_bits(x.transpose(1, 2).sum((0, 2)), torch.tensor(exact))


def test_numbers_keep_stocks_promotion() -> None:
    dtypes = torch.bool, torch.uint8, torch.int64, torch.bfloat16, torch.float16, torch.float64
    tensors = [torch.full(shape, 3, dtype=dtype) for dtype in dtypes for shape in ((), (40,))]
    cases = list(itertools.product(tensors, (True, 300, -(2**60) - 1, 0.1)))

    def results() -> list[Tensor]:
        differences = [n - x for x, n in cases if x.dtype is not torch.bool and n is not True]
        return [x + n for x, n in cases] + differences

    with samebits.torch.enable():
        ours = results()
    for a, b in zip(ours, results(), strict=True):
        assert_same_bits(a, b)


def test_a_tensor_can_still_grow_after_our_kernels_saw_it(enabled: None) -> None:
    x = torch.ones(2, 2)
    y = x @ x
    assert x.resize_(100).shape == y.resize_(100).shape == (100,)


@pytest.mark.parametrize("target", samebits.targets())
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float16], ids=str)
def test_weights_may_start_at_any_byte(target: str, dtype: torch.dtype, enabled: None) -> None:
    """As they do in a safetensors file."""

    def results(w: Tensor) -> Tensor:
        heads = w.view(1, 2, 35, 70)
        attended = functional.scaled_dot_product_attention(heads, heads, heads)
        normed = functional.layer_norm(w, [70], w[0], w[1])
        products = [w.addmm(w, w), w[:1] @ w, w[:1] @ w.T, w.T @ w.T]
        parts = [attended, normed, *products, w.exp(), w.softmax(1), w.sum(0), w.var(1)]
        return torch.cat([part.flatten() for part in parts])

    aligned = values(70, 70).to(dtype)
    odd = torch.frombuffer(bytearray(1 + aligned.nbytes), dtype=dtype, offset=1).view(70, 70)
    assert odd.data_ptr() % 2 == 1
    with invariance.target(target):
        assert_same_bits(results(odd.copy_(aligned)), results(aligned))


def test_a_failed_call_in_place_leaves_its_target(enabled: None) -> None:
    x = torch.ones(3, dtype=torch.complex128)
    with pytest.raises(samebits.torch.NotReproducibleError):
        x.sinc_()
    assert x.tolist() == [1, 1, 1]


def test_repeated_indices_add_in_order_on_any_threads(enabled: None) -> None:
    source, index = values(50_000, 2), torch.arange(50_000) % 3
    expected = torch.stack(
        [torch.from_numpy(source[i::3].clone().numpy().cumsum(0)[-1]) for i in range(3)]
    )
    with invariance.threads(3):
        assert_same_bits(torch.zeros(3, 2).index_put_((index,), source, accumulate=True), expected)
        assert_same_bits(torch.zeros(3, 2).index_add_(0, index, source), expected)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
@pytest.mark.parametrize("masking", ["none", "causal", "bool", "bias"])
def test_fused_and_stepwise_attention_agree(
    masking: str, dtype: torch.dtype, enabled: None
) -> None:
    q, k, v = (
        values(2, heads, 19, 10, seed=heads + i).to(dtype) for i, heads in enumerate((6, 2, 2))
    )
    bias = values(2, 1, 19, 19, seed=9).to(dtype)
    bias[0, 0, 3] = -math.inf
    mask = {"bool": bias > 0, "bias": bias.requires_grad_()}.get(masking)
    inputs = [x.requires_grad_() for x in (q, k, v)] + [bias] * (masking == "bias")

    def attend() -> list[Tensor]:
        y = functional.scaled_dot_product_attention(
            q, k, v, mask, is_causal=masking == "causal", enable_gqa=True
        )
        return [y, *torch.autograd.grad(y, inputs, values(*y.shape, seed=5).to(dtype))]

    fused = attend()
    assert any("fused_attention" in name for name in samebits.torch.report().samebits)
    with nn.attention.sdpa_kernel(nn.attention.SDPBackend.MATH):
        stepwise = attend()
    assert "aten::_softmax_backward_data" in samebits.torch.report().samebits
    assert_same_bits(fused[0], stepwise[0])
    torch.testing.assert_close(fused[1:], stepwise[1:], rtol=2 * torch.finfo(dtype).eps, atol=1e-5)


def test_autocast_runs_on_our_kernels_in_any_batch(enabled: None) -> None:
    model = nn.TransformerEncoderLayer(24, 2, 50, dropout=0, batch_first=True)
    x = values(3, 9, 24)
    with torch.autocast("cpu", dtype=torch.bfloat16):
        y = model(x)
        assert_same_bits(model(x[1:2]), y[1:2])
        y.square().sum().backward()
    assert all(weight.grad.isfinite().all() for weight in model.parameters())


def _weight_norm(v: Tensor, dim: int) -> Tensor:
    return torch._weight_norm(v, v.norm(1, 1 - dim, keepdim=True), dim)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: _weight_norm(x, 0),
        lambda x: _weight_norm(x, 1),
        lambda x: torch.ops.aten.norm(x, 2, [1], True, dtype=torch.float64),
        lambda x: torch.remainder(7.5, x.detach()) * x,
    ],
)
def test_operators_without_an_opinfo_are_close_to_stock(
    function: Callable[[Tensor], Tensor],
) -> None:
    def results() -> tuple[Tensor, ...]:
        x = values(5, 37).requires_grad_()
        y = function(x)
        return y, *torch.autograd.grad(y, x, values(*y.shape, seed=1).to(y.dtype))

    with samebits.torch.enable():
        ours = results()
    torch.testing.assert_close(ours, results())


def test_function_transforms_ignore_the_batch(enabled: None) -> None:
    def loss(x: Tensor) -> Tensor:
        x = functional.rms_norm(functional.linear(x, values(8, 8), values(8)), [8])
        return functional.scaled_dot_product_attention(x, x, x).tanh().sum()

    batch = values(3, 2, 5, 8)
    gradients = torch.func.vmap(torch.func.grad(loss))
    assert_same_bits(gradients(batch)[1:2], gradients(batch[1:2]))
    torch.testing.assert_close(gradients(batch)[1], torch.func.grad(loss)(batch[1]))


def test_linear_in_bfloat16_ignores_the_layout(enabled: None) -> None:
    x, weight, bias = (values(*shape).bfloat16() for shape in ((3, 5, 8), (9, 8), (9,)))
    scattered = x.transpose(0, 1).contiguous().transpose(0, 1)
    assert_same_bits(functional.linear(scattered, weight, bias), functional.linear(x, weight, bias))


def test_forked_data_loaders_work_after_threads_have(enabled: None) -> None:
    x = values(300, 300)
    with invariance.threads(2):
        expected = x @ x
        loader = torch.utils.data.DataLoader(
            [x], collate_fn=lambda items: items[0] @ items[0], num_workers=1, timeout=60
        )
        assert_same_bits(next(iter(loader)), expected)


OPTIMIZERS: list[tuple[Callable[..., Any], dict[str, Any]]] = [
    (torch.optim.SGD, {}),
    (torch.optim.SGD, {"momentum": 0.9, "dampening": 0.1, "weight_decay": 0.1, "maximize": True}),
    (torch.optim.SGD, {"momentum": 0.9, "nesterov": True}),
    (torch.optim.Adam, {"weight_decay": 0.1, "amsgrad": True}),
    (torch.optim.AdamW, {"maximize": True}),
]


@pytest.mark.parametrize(("kind", "options"), OPTIMIZERS)
def test_plain_foreach_and_fused_optimizers_agree(
    kind: Callable[..., Any], options: dict[str, Any]
) -> None:
    start = nn.ParameterList([values(7, 11), values(37, seed=1)])

    def trained(**form: bool) -> Tensor:
        weights = copy.deepcopy(start)
        optimizer = kind(weights, lr=0.1, **options, **form)
        for step in range(4):
            for weight in weights:
                weight.grad = values(*weight.shape, seed=step + 2)
            nn.utils.clip_grad_norm_(weights, 20, foreach="foreach" in form)
            optimizer.step()
        return nn.utils.parameters_to_vector(weights)

    with samebits.torch.enable():
        plain = trained()
        assert_same_bits(trained(foreach=True), plain, "foreach")
        assert_same_bits(trained(fused=True), plain, "fused")
    torch.testing.assert_close(plain, trained())


def _usual_calls(x: Tensor, y: Tensor) -> list[Tensor]:
    aten = torch.ops.aten
    names = "cos erf exp log rsqrt sigmoid sin sqrt tanh"
    calls: list[Callable[[Tensor], Tensor]] = [
        *(getattr(Tensor, name + form) for name in names.split() for form in ("", "_")),
        *(
            lambda a, name=name + form, b=b: getattr(a, name)(b)
            for name, form, b in itertools.product(
                ("add", "sub", "mul", "div"), ("", "_"), (y, 0.3, 257, -0.0)
            )
        ),
        *(functional.gelu, functional.silu, Tensor.square, Tensor.sum, Tensor.mean),
        *(lambda a: a.add(y, alpha=0.3), lambda a: a.sub_(y, alpha=3), lambda a: a.mul_(a)),
        *(
            lambda a: a.addcmul_(y, y, value=0.3),
            lambda a: a.addcdiv(y, a),
            lambda a: a.lerp_(y, 0.7),
        ),
        *(lambda a: aten.tanh_backward(a, y), lambda a: aten.sigmoid_backward(a, y)),
        lambda a: aten.hardtanh_backward(a, y, -0.5, 1),
        *(lambda a: a.sum((0, 1)), lambda a: a.mean(-1, True), lambda a: a.sum((0, 2))),
        *(
            lambda a: a @ y.mT,
            lambda a: a[0] @ y[1].T,
            lambda a: torch.addmm(y[0, :, 0], a[1], y[2].T),
        ),
    ]
    return [it.nan_to_num(7) for call in calls for a in [x.clone()] for it in (call(a), a)]


@pytest.mark.parametrize(
    "dtype", [torch.float16, torch.bfloat16, torch.float32, torch.float64], ids=str
)
def test_the_kernels_in_c_have_the_bits_and_strides_of_those_in_python(dtype, monkeypatch) -> None:
    x, y = (values(3, 5, 37, seed=seed).to(dtype) for seed in (1, 2))
    x[0, 0, :3] = torch.tensor([-0.0, math.inf, math.nan])
    pairs = (x, y), (x.mT, y.mT), (x.mT.contiguous().mT, y)
    with samebits.torch.enable():
        hot = [it for pair in pairs for it in _usual_calls(*pair)]
        counted = samebits.torch.report().samebits["aten::add_.Tensor"]
    monkeypatch.setattr(samebits.torch._dispatch, "_HOT", [])
    with samebits.torch.enable():
        slow = [it for pair in pairs for it in _usual_calls(*pair)]
        assert samebits.torch.report().samebits["aten::add_.Tensor"] < counted
    for at, (a, b) in enumerate(zip(hot, slow, strict=True)):
        assert_same_bits(a, b, f"call {at // 2}")
        assert a.stride() == b.stride() or 1 in a.shape, f"call {at // 2}"
