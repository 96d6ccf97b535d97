"""samebits.testing on PyTorch's functions."""

import json
from typing import Any

import pytest
import torch
from samebits.__main__ import main
from samebits.testing import assert_invariant, sweep
from samebits.torch import _compat

QUICK: dict[str, Any] = {"max_length": 35, "trials": 2}


@pytest.mark.parametrize("dtype", [torch.float16, "bfloat16", torch.float32, "float64"])
def test_functions_of_tensors_are_recognised(dtype: Any) -> None:
    report = sweep(torch.Tensor.neg_, dtype=dtype, equal_nan=True, **QUICK)
    assert (report.framework, report.invariant) == ("torch", True)


def test_tensors_keep_their_strides() -> None:
    report = sweep(lambda x: x.clone() if x.stride(-1) != 3 else x * 2, equal_nan=True, **QUICK)
    assert report.changes_with == ["stride"]


def test_a_module_with_gradients_on_given_tensors() -> None:
    values = torch.linspace(-1, 1, 40).reshape(10, 4)
    assert_invariant(torch.nn.PReLU(4), values=values, **QUICK)


def test_the_audit_finds_what_changes_sigmoid(capsys: pytest.CaptureFixture[str]) -> None:
    assert main(["audit", "torch", "sigmoid", "long_sum", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["changed"]["long_sum"]["threads"] > 0
    if torch.backends.cpu.get_cpu_capability().startswith("AVX"):
        assert "DEFAULT" in found["instruction_sets"][1:]
        sigmoid = found["changed"]["sigmoid"]
        assert min(sigmoid["stride"], sigmoid["instruction set"]) > 0
        if _compat.VERSION < (2, 16):  # which has mended its tail
            assert min(sigmoid["length"], sigmoid["position"]) > 0


@pytest.mark.parametrize("dtype", [torch.complex64, "complex128", torch.int16, "bool"])
def test_complex_and_integer_tensors(dtype: Any) -> None:
    report = sweep(lambda x: torch.conj(x.clone()), dtype=dtype, **QUICK)
    assert (report.framework, report.invariant) == ("torch", True)


def test_token_ids_go_into_an_embedding() -> None:
    assert_invariant(torch.nn.Embedding(100, 3), dtype=torch.int64, shape=5)


@pytest.mark.models
@pytest.mark.usefixtures("enabled")
def test_a_hugging_face_model_goes_in_as_it_is() -> None:
    import transformers

    sizes = {"hidden_size": 48, "num_hidden_layers": 2, "num_attention_heads": 4}
    model = transformers.BertModel(transformers.BertConfig(intermediate_size=75, **sizes)).eval()
    ids = torch.arange(21).reshape(3, 7)
    batch = transformers.BatchEncoding({"input_ids": ids, "attention_mask": (ids % 10 < 9).long()})
    report = sweep(model, inputs=batch)
    assert (report.outputs, report.invariant) == (["last_hidden_state", "pooler_output"], True)
