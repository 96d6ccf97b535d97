"""torch.compile, function transforms, export and nested tensors."""

import warnings

import pytest
import samebits.torch
import torch
from invariance import assert_same_bits
from test_faults import gradients
from test_operators import values
from torch import nn
from torch.nn import functional


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm, self.linear, self.conv = nn.RMSNorm(8), nn.Linear(8, 8), nn.Conv2d(2, 2, 1)

    def forward(self, x):
        x = self.linear(self.norm(self.conv(x))).add_(x, alpha=0.3)
        x = functional.scaled_dot_product_attention(x, x, x, is_causal=True)
        return functional.gelu(x).clamp(min=-0.1).prod(-1)


X = values(3, 2, 5, 8) / 3


@pytest.mark.parametrize("options", [{}, {"fullgraph": True}, {"mode": "max-autotune"}], ids=str)
def test_compiled_models_have_eagers_bits_and_that_is_said_once(options):
    model = Block()
    compiled = torch.compile(model, **options)
    with samebits.torch.enable(), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for _ in range(2):
            for a, b in zip(gradients(compiled, X), gradients(model, X), strict=True):
                assert_same_bits(a, b)
    assert sum("nothing is fused" in str(warning.message) for warning in caught) == 1


def test_inductor_by_hand_is_refused(enabled):
    graph = torch.fx.symbolic_trace(lambda x: x.exp())
    with pytest.raises(samebits.torch.NotReproducibleError, match="Inductor"):
        torch._TorchCompileInductorWrapper(None, None, None)(graph, [X])


@pytest.mark.parametrize("backend", ["eager", "aot_eager"])
def test_other_backends_run_on_our_kernels(backend, enabled):
    def attend(x):
        return functional.scaled_dot_product_attention(x, x, x, is_causal=True).sigmoid()

    assert_same_bits(gradients(torch.compile(attend, backend=backend), X)[0], attend(X))
    model = Block()
    compiled = torch.compile(model, backend=backend, fullgraph=True)
    torch.testing.assert_close(gradients(compiled, X), gradients(model, X))


def test_gradients_of_each_sample_ignore_the_batch(enabled):
    model = Block()
    each = torch.func.vmap(torch.func.grad(lambda x: model(x[None]).sum()))
    assert_same_bits(each(X[1:2]), each(X)[1:2])
    torch.testing.assert_close(each(X), torch.func.grad(lambda x: model(x).sum())(X))


@pytest.mark.parametrize("strict", [False, True])
def test_an_exported_program_has_eagers_bits(strict, enabled):
    model = Block()
    program = torch.export.export(model, (X,), strict=strict)
    assert_same_bits(program.module()(X), model(X))
    torch.testing.assert_close(program.run_decompositions().module()(X), model(X))


@pytest.mark.models
@pytest.mark.parametrize("dynamo", [True, False])
def test_onnx_export_works(dynamo, enabled, tmp_path):
    from onnx.reference import ReferenceEvaluator

    model = Block().eval()
    model.norm = model.norm if dynamo else nn.LayerNorm(8)  # as stock's older exporter needs
    torch.onnx.export(
        model, (X,), tmp_path / "m.onnx", dynamo=dynamo, input_names=["x"], external_data=False
    )
    (found,) = ReferenceEvaluator(str(tmp_path / "m.onnx")).run(None, {"x": X.clone().numpy()})
    torch.testing.assert_close(torch.from_numpy(found), model(X))


@torch.no_grad()
def test_nested_sequences_have_their_bits_alone(enabled):
    layer = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True).eval()
    encoder = nn.TransformerEncoder(layer, 2, nn.LayerNorm(8)).eval()
    parts = [values(3, 8), values(5, 8, seed=1)]
    nested = torch.nested.nested_tensor(parts)
    for model in layer, encoder, lambda x: layer.self_attn(x, x, x)[0]:
        for y, x in zip(model(nested).unbind(), parts, strict=True):
            assert_same_bits(y, model(x[None])[0])
