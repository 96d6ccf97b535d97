"""Convolution, pooling, batch norm, embeddings, recurrent layers and losses, one at a time."""

import copy
import itertools
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pytest
import samebits.torch
import torch
import torch.nn.functional as F
from invariance import assert_same_bits, threads
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from torch.utils.checkpoint import checkpoint

Build = Callable[[], nn.Module]


class Loss(nn.Module):
    """A loss against a fixed target of the input's shape."""

    def __init__(self, loss: Callable[..., Tensor], **options: Any) -> None:
        super().__init__()
        self.loss, self.options = loss, options

    def forward(self, x: Tensor) -> Tensor:
        target = (torch.arange(x[0].numel()) % 7 / 8).to(x.dtype).view_as(x[0]).expand_as(x)
        if self.loss is F.cross_entropy:
            target = (target[:, 0] * 8).long()
        elif self.loss is F.binary_cross_entropy:
            x = x.abs() / (x.abs() + 1)
        return self.loss(x, target, reduction="none", **self.options)


class Output(nn.Module):
    """A recurrent layer's outputs, and with `last` its last state."""

    def __init__(self, kind: type[nn.RNNBase], last: bool = True, **options: Any) -> None:
        super().__init__()
        self.last = last
        self.layer = kind(5, 19, num_layers=2, batch_first=True, **options)

    def forward(self, x: Tensor) -> Tensor:
        y, state = self.layer(x)
        if not self.last:
            return y
        parts = state if isinstance(state, tuple) else [state]
        return torch.cat([y.flatten(1), *(part.transpose(0, 1).flatten(1) for part in parts)], 1)


def evaluating(norm: nn.Module) -> nn.Module:
    for vector in norm.weight, norm.bias, norm.running_mean, norm.running_var:
        nn.init.uniform_(vector, 0.5, 2)
    return norm.eval()


# A layer, and the shape of one sample.
LAYERS: dict[str, tuple[Build, tuple[int, ...]]] = {
    "conv1d": (lambda: nn.Conv1d(6, 9, 4, stride=3, padding=5, groups=3), (6, 23)),
    "conv2d": (lambda: nn.Conv2d(16, 20, 3, padding=1), (16, 9, 11)),
    "conv2d pointwise": (lambda: nn.Conv2d(16, 9, 1, stride=2, bias=False), (16, 8, 7)),
    "conv2d depthwise": (lambda: nn.Conv2d(9, 18, 3, 2, 1, groups=9), (9, 8, 9)),
    "conv2d dilated": (lambda: nn.Conv2d(18, 16, (3, 2), (4, 2), 2, (2, 3), 2), (18, 13, 9)),
    "conv3d": (lambda: nn.Conv3d(8, 5, (2, 3, 1), (1, 2, 3), (1, 0, 2)), (8, 4, 7, 6)),
    "transposed1d": (lambda: nn.ConvTranspose1d(4, 6, 2, 5, 1, 3, groups=2), (4, 7)),
    "transposed2d": (lambda: nn.ConvTranspose2d(9, 8, 3, 2, 1, 1, dilation=2), (9, 5, 6)),
    "transposed3d": (lambda: nn.ConvTranspose3d(3, 2, 3, (1, 2, 3), 2), (3, 4, 4, 3)),
    "linear, not contiguous": (
        lambda: nn.Sequential(Output(nn.RNN, last=False), nn.Linear(19, 9)),
        (4, 5),
    ),
    "max pool": (lambda: nn.MaxPool2d(3, 2, 1), (19, 9, 8)),
    "average pool": (lambda: nn.AvgPool2d(3, 2, 1, ceil_mode=True), (19, 9, 8)),
    "average pool 3d": (lambda: nn.AvgPool3d(3, 1, 1, count_include_pad=False), (3, 4, 5, 4)),
    "adaptive pool": (lambda: nn.AdaptiveAvgPool2d((4, 3)), (19, 9, 8)),
    "adaptive pool 3d": (lambda: nn.AdaptiveAvgPool3d((2, 3, 2)), (9, 5, 7, 5)),
    "global pool": (lambda: nn.AdaptiveAvgPool2d(1), (19, 9, 8)),
    "batch norm": (lambda: evaluating(nn.BatchNorm2d(19)), (19, 5, 7)),
    "instance norm": (lambda: nn.InstanceNorm2d(5, affine=True), (5, 9, 7)),
    "lstm": (lambda: Output(nn.LSTM, bidirectional=True), (7, 5)),
    "lstm projected": (lambda: Output(nn.LSTM, proj_size=6), (4, 5)),
    "gru": (lambda: Output(nn.GRU, bidirectional=True), (7, 5)),
    "gru without bias": (lambda: Output(nn.GRU, bias=False), (7, 5)),
    "rnn": (lambda: Output(nn.RNN), (4, 5)),
    "relu rnn": (lambda: Output(nn.RNN, nonlinearity="relu"), (4, 5)),
    "gru cell": (lambda: nn.GRUCell(5, 19), (5,)),
    "cross entropy": (lambda: Loss(F.cross_entropy, ignore_index=3), (7, 3, 5)),
    "mse": (lambda: Loss(F.mse_loss), (37,)),
    "l1": (lambda: Loss(F.l1_loss), (37,)),
    "smooth l1": (lambda: Loss(F.smooth_l1_loss, beta=0.7), (37,)),
    "huber": (lambda: Loss(F.huber_loss, delta=0.7), (37,)),
    "binary cross entropy": (lambda: Loss(F.binary_cross_entropy), (37,)),
    "with logits": (lambda: Loss(F.binary_cross_entropy_with_logits), (37,)),
    "kl_div": (lambda: Loss(F.kl_div), (37,)),
}
BATCH_NORM = {"batch norm training": (lambda: nn.BatchNorm2d(19, momentum=0.3), (19, 5, 7))}


def example(name: str, dtype: torch.dtype = torch.float32) -> tuple[nn.Module, Tensor]:
    build, shape = (LAYERS | BATCH_NORM)[name]
    torch.manual_seed(0)
    return build().to(dtype), torch.randn(5, *shape).to(dtype)


def layouts(x: Tensor) -> Iterator[Tensor]:
    yield x
    if x.dim() > 3:
        yield x.movedim(1, -1).contiguous().movedim(-1, 1)


def passes(layer: nn.Module, x: Tensor) -> list[Tensor]:
    """The output, the gradients of the input and of the parameters, and the buffers."""
    layer, x = copy.deepcopy(layer), x.detach().requires_grad_()
    y = layer(x)
    grad = (torch.arange(y[0].numel()) % 11 / 8 - 0.5).to(y.dtype).view_as(y[0]).expand_as(y)
    grads = torch.autograd.grad(y, [x, *layer.parameters()], torch.empty_like(y).copy_(grad))
    return [y.detach(), *grads, *layer.buffers()]


def assert_all_same(found: Sequence[Tensor], expected: Sequence[Tensor], what: str = "") -> None:
    for place, (a, b) in enumerate(zip(found, expected, strict=True)):
        assert a.shape == b.shape
        assert_same_bits(a.flatten(), b.flatten(), f"{what} result {place}")


@pytest.mark.parametrize("name", LAYERS | BATCH_NORM)
def test_values_gradients_and_layouts_are_stock_s(name: str) -> None:
    layer, x = example(name)
    expected = [passes(layer, form) for form in layouts(x)]
    with samebits.torch.enable():
        found = [passes(layer, form) for form in layouts(x)]
    torch.testing.assert_close(found, expected, rtol=1e-4, atol=3e-5)
    assert [f[0].stride() for f in found] == [e[0].stride() for e in expected]


def test_the_names_that_no_layer_uses_agree_with_stock() -> None:
    aten, x, weight, v = (
        torch.ops.aten,
        torch.randn(2, 3, 5, 5),
        torch.randn(4, 3, 2, 2),
        torch.rand(3),
    )

    def results() -> list[Any]:
        geometry = [1], [0], [1], False, [0], 1
        outs = {name: torch.empty(0) for name in ("out", "save_mean", "save_invstd")}
        running = v.clone(), v.clone()
        return [
            aten._convolution(x, weight, None, *geometry, False, False, False, False),
            aten.adaptive_avg_pool2d(x, [2, 3], out=torch.empty(0)),
            aten.adaptive_avg_pool3d(x, [2, 3, 2], out=torch.empty(0)),
            aten._batch_norm_no_update(x, v, v, v, v, 0.1, 1e-5),
            aten._native_batch_norm_legit.out(x, v, v, *running, True, 0.1, 1e-5, **outs),
            running,
            F.embedding_bag(torch.tensor([[2, 0, 2]]), x[0, 0].clone(), max_norm=1),
        ]

    expected = results()
    with samebits.torch.enable():
        found = results()
    torch.testing.assert_close(found, expected)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
def test_a_sample_has_its_bits_in_any_batch_and_layout(enabled: None, dtype: torch.dtype) -> None:
    for name in LAYERS:
        layer, x = example(name, dtype)
        together = passes(layer, x)
        for form in layouts(x):
            assert_all_same(passes(layer, form), together, name)
            assert_all_same(passes(layer, form[3:4])[:2], [t[3:4] for t in together[:2]], name)
        with torch.no_grad():
            assert_all_same([layer(x)], together[:1], name)


@pytest.mark.parametrize("name", ["conv2d", "transposed2d", "batch norm training", "lstm", "gru"])
def test_half_types_are_float32_rounded_once(enabled: None, name: str) -> None:
    for dtype in torch.float16, torch.bfloat16:
        layer, x = example(name, dtype)
        found = passes(layer, x)[0]
        assert_all_same([found], [passes(layer.float(), x.float())[0].to(dtype)])


def test_large_layers_have_their_bits_on_any_threads(enabled: None) -> None:
    torch.manual_seed(0)
    layer = nn.Sequential(
        nn.Conv2d(8, 24, 3), nn.BatchNorm2d(24), nn.AvgPool2d(3, 1), nn.MaxPool2d(3, 2)
    )
    x, results = torch.randn(6, 8, 24, 24), []
    for count in 1, 3:
        with threads(count):
            results.append(passes(layer, x))
    assert_all_same(results[1], results[0])


def test_a_convolution_s_scratch_does_not_grow_with_the_image() -> None:
    """The image takes 16 MB, and its windows would take 784."""
    script = """
import resource, samebits.torch, torch
torch.set_num_threads(1)
samebits.torch.enable()
for size in 16, 2048:
    x = torch.ones(1, 1, size, size, requires_grad=True)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    torch.nn.Conv2d(1, 1, 7)(x).sum().backward()
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before)
"""
    assert int(subprocess.check_output([sys.executable, "-c", script])) < 4 * 16 * 1024


def test_a_convolution_is_the_gemm_chain_over_taps_and_then_channels(enabled: None) -> None:
    layer, x = example("conv2d")
    windows = F.unfold(x, 3, padding=1).view(5, 16, 9, -1).permute(0, 3, 2, 1).flatten(2)
    expected = F.linear(windows, layer.weight.permute(0, 2, 3, 1).flatten(1), layer.bias)
    assert_all_same([layer(x).flatten(2)], [expected.mT])


def test_stock_s_average_pool_adds_in_index_order(enabled: None) -> None:
    """We rely on this, so a release of PyTorch that changes it must fail here."""
    x = torch.randn(2, 19, 8, 8)
    values, total = np.array(x.tolist(), np.float32), np.zeros((2, 19, 2, 2), np.float32)
    for row, column in itertools.product(range(4), repeat=2):
        total += values[:, :, row::4, column::4]
    for form in layouts(x):
        found = [F.avg_pool2d(form, 4), F.adaptive_avg_pool2d(form, 2)]
        assert_all_same(found, [torch.from_numpy(total / 16)] * 2)


def test_repeated_indices_add_in_their_order(enabled: None) -> None:
    indices, rows = torch.randint(3, (4000,)), torch.randn(4000, 40)
    total = np.zeros((3, 40), np.float32)
    np.add.at(total, indices.tolist(), np.array(rows.tolist(), np.float32))
    table = torch.zeros(3, 40, requires_grad=True)
    picks = [
        F.embedding(indices, table),
        F.embedding_bag(indices[:, None], table, mode="sum"),
        table[indices],
        table.index_select(0, indices),
        table.gather(0, indices[:, None].expand(-1, 40)),
    ]
    found = [torch.autograd.grad(picked, table, rows)[0] for picked in picks]
    assert_all_same(found, [torch.from_numpy(total)] * len(picks))


@pytest.mark.parametrize("mode", ["sum", "mean", "max"])
def test_a_bag_has_its_bits_beside_other_bags_and_padding(enabled: None, mode: str) -> None:
    table = nn.EmbeddingBag(9, 21, mode=mode, padding_idx=0)
    together = table(torch.tensor([[4, 4, 1, 2, 3], [0, 5, 8, 5, 0]]))
    assert_all_same([table(torch.tensor([[5, 8, 5]]))], [together[1:]])


@pytest.mark.parametrize("kind", [nn.LSTM, nn.GRU, nn.RNN])
def test_packed_sequences_are_close_to_stock_s_and_the_same_as_alone(
    kind: type[nn.RNNBase],
) -> None:
    torch.manual_seed(0)
    layer, lengths = kind(5, 19, 2, bidirectional=True), [3, 6, 1, 6]
    x = torch.randn(6, 4, 5, requires_grad=True)

    def packed() -> list[Tensor]:
        y, state = layer(pack_padded_sequence(x, lengths, enforce_sorted=False))
        loss = y.data.square().sum() + state[-1].sum()
        return [pad_packed_sequence(y)[0], *torch.autograd.grad(loss, [x, *layer.parameters()])]

    expected = packed()
    with samebits.torch.enable():
        found = packed()
        with torch.no_grad():
            alone = [layer(x[:length, i])[0] for i, length in enumerate(lengths)]
    torch.testing.assert_close(found, expected, rtol=1e-4, atol=3e-5)
    assert_all_same([found[0][:length, i] for i, length in enumerate(lengths)], alone)


@pytest.mark.parametrize("kind", [nn.LSTM, nn.GRU])
def test_dropout_between_layers_is_that_of_separate_layers(
    enabled: None, kind: type[nn.RNNBase]
) -> None:
    both, x = kind(5, 5, 2, dropout=0.5), torch.randn(4, 3, 5)
    first, second = kind(5, 5), kind(5, 5)
    for layer, weights in zip((first, second), both.all_weights, strict=True):
        layer.load_state_dict(dict(zip(layer.state_dict(), weights, strict=True)))
    with torch.random.fork_rng():
        expected = second(F.dropout(first(x)[0], 0.5))[0]
    assert_all_same([both(x)[0]], [expected])


def test_a_checkpoint_recomputes_an_lstm(enabled: None) -> None:
    layer, x = nn.LSTM(5, 5, 2, dropout=0.5), torch.randn(4, 3, 5, requires_grad=True)
    with torch.random.fork_rng():
        expected = torch.autograd.grad(layer(x)[0].sum(), x)
    y = checkpoint(layer, x, use_reentrant=False)[0]
    assert_all_same(torch.autograd.grad(y.sum(), x), expected)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.skipif(not hasattr(torch.jit, "trace"), reason="this PyTorch has no tracer")
def test_a_convolution_can_be_traced(enabled: None) -> None:
    layer, x = example("conv2d")
    assert_all_same([torch.jit.trace(layer, x)(x[:2])], [layer(x)[:2]])


def test_a_bad_transposed_convolution_names_the_cause(enabled: None) -> None:
    x, weight = torch.ones(1, 1, 3), torch.ones(1, 1, 2)
    with pytest.raises(RuntimeError, match="output padding must be smaller than either stride"):
        F.conv_transpose1d(x, weight, output_padding=1)
    with pytest.raises(RuntimeError, match="Output size is too small"):
        F.conv_transpose1d(x, weight, padding=9)


def test_a_cell_has_the_bits_of_its_layer(enabled: None) -> None:
    for kind, cell in (nn.LSTM, nn.LSTMCell(5, 19)), (nn.GRU, nn.GRUCell(5, 19)):
        layer, x = kind(5, 19), torch.randn(4, 3, 5)
        state: Any = None
        layer.load_state_dict({f"{name}_l0": value for name, value in cell.state_dict().items()})
        for step in x:
            state = cell(step, state)
        assert_all_same([state[0] if kind is nn.LSTM else state], [layer(x)[0][-1]])


@pytest.mark.parametrize("kind", [nn.LSTM, nn.GRU])
def test_recurrent_layers_have_second_and_forward_derivatives(
    enabled: None, kind: type[nn.RNNBase]
) -> None:
    layer = kind(2, 2, bidirectional=True).double()
    inputs = [torch.randn(2, 2, 2, dtype=torch.float64, requires_grad=True) for _ in range(2)]

    def outputs(x: Tensor, h: Tensor) -> Tensor:
        return layer(x, (h, h) if kind is nn.LSTM else h)[0]

    assert torch.autograd.gradcheck(
        outputs, inputs, check_forward_ad=True, check_batched_grad=True, fast_mode=True
    )
    assert torch.autograd.gradgradcheck(outputs, inputs, fast_mode=True)
