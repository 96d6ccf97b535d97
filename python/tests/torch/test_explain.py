"""`explain` finds each planted dependence under its cause, and nothing else."""

import copy
import itertools
import json
import random
import subprocess
import sys
import types

import numpy as np
import pytest
import samebits.torch
import torch
from samebits.torch import explain
from torch import Tensor, nn

NUDGE = "planted::nudge"
CALLS = itertools.count()
FAULTS = {
    "none": lambda x: False,
    "batch": lambda x: x.numel() > 24,  # one sample has 24 values
    "threads": lambda x: torch.get_num_threads() == 3,
    "layout": lambda x: not x.is_contiguous(),
    "offset": lambda x: x.data_ptr() % 8 == 4,
    "call": lambda x: next(CALLS) % 2,
}


@torch.library.custom_op(NUDGE, mutates_args=())
def nudge(x: Tensor, fault: str, ulps: int) -> Tensor:
    """A copy, in which a fault moves a quarter of the values: the first of each four."""
    y = x.clone(memory_format=torch.contiguous_format)
    if FAULTS[fault](x):
        y.view(torch.int32).view(-1)[::4] += ulps
    return y


class Layer(nn.Module):
    def __init__(self, fault="none", ulps=1):
        super().__init__()
        self.fault, self.ulps = fault, ulps

    def forward(self, x):
        return nudge(x, self.fault, self.ulps) * 2


X = torch.linspace(1, 2, 5 * 24).reshape(5, 6, 4)


def found(explanation):
    return [
        (it.module, it.name, cause, it.effects[cause].share, it.effects[cause].max_ulp)
        for it in explanation.changing
        for cause in it.changes_with
    ]


def test_one_cause_does_not_hide_or_spread_to_the_next(capsys):
    faults = [("batch", 3), ("none", 1), ("threads", 1), ("layout", 7), ("offset", 2), ("batch", 1)]
    result = explain(nn.Sequential(*itertools.starmap(Layer, faults)), X)
    assert found(result) == [
        ("0", NUDGE, "batch", 0.25, 3),
        ("2", NUDGE, "threads", 0.25, 1),
        ("3", NUDGE, "layout", 0.25, 7),
        ("4", NUDGE, "layout", 0.25, 2),
        ("5", NUDGE, "batch", 0.25, 1),
    ]
    assert (len(result.operators), result.not_judged) == (12, [])
    assert (result.outputs.share, result.outputs.max_ulp) == (0.25, 4)
    assert capsys.readouterr().out == f"{result}\n"
    row = str(result).splitlines()[3].split()
    assert row[:-1] == ["0", NUDGE, "25.0%,", "3", "ULP", "same", "same"]
    assert row[-1].startswith("test_explain.py:")
    assert json.loads(json.dumps(result.to_dict()))["changes_with"] == [
        "batch",
        "threads",
        "layout",
    ]


@pytest.mark.parametrize(
    ("arrange", "inputs", "options"),
    [
        (lambda x: x.flatten(0, 1), X, {}),
        (lambda x: x.transpose(0, 1).reshape(-1, 4), X, {}),
        (lambda x: x.transpose(0, 1).contiguous(), X, {}),
        (lambda x: x, X.transpose(0, 1).contiguous(), {"batch_axis": 1}),
        (lambda x: x, X[:1], {}),
        (lambda x, shared, scale: x * shared * scale, (X, torch.ones(4), 2), {}),
        (lambda *, ids, more: X[ids] + more[0], {"ids": torch.arange(5), "more": [X]}, {}),
    ],
)
def test_the_batch_is_found_wherever_it_lies(arrange, inputs, options):
    result = explain(lambda *a, **k: nudge(arrange(*a, **k), "batch", 1), inputs, **options)
    assert found(result) == [("", NUDGE, "batch", 0.25, 1)]
    assert not result.not_judged


@pytest.mark.parametrize(
    ("model", "name", "causes", "reason"),
    [
        (nn.Dropout(), "bernoulli_", 3, "draws random numbers"),
        (Layer("call"), NUDGE, 3, "changes from call to call"),
        (lambda x: x.sum(0), "sum", 1, "combines the samples"),
        (lambda x: x.cumsum(0), "cumsum", 1, "combines the samples"),
        (lambda x: x[1:] * 2, "mul", 1, "do not grow in step"),
        (lambda x: x.reshape(5, 24) * 2, "mul", 1, "fails on a batch of 10: RuntimeError"),
        (lambda x: x.to_sparse() * 2, "mul", 2, "sparse"),
    ],
)
def test_what_cannot_be_judged_is_listed_with_the_reason(model, name, causes, reason):
    result = explain(model, X)
    (operator,) = result.not_judged
    assert (operator.name, len(operator.not_judged)) == (name, causes)
    assert reason in operator.not_judged["batch"]
    assert reason in str(result)


def test_operators_that_only_move_values_are_left_out_but_casts_are_not():
    def model(x):
        moved = torch.view_copy(x.flip(1).repeat(1, 2, 1), (len(x), -1)).to("cpu", copy=True)
        return torch.empty_like(moved).copy_(moved.half()).copy_(moved), (x > 0).float()

    result = explain(model, X)
    assert [(it.name, it.calls) for it in result.operators] == [("_to_copy", 1), ("copy_", 1)]
    assert not result.not_judged


def test_a_dependence_outside_the_operators_is_noticed():
    result = explain(lambda x: torch.from_numpy(x.numpy() + len(x)), X)
    assert (result.changing, result.changes_with) == ([], ["batch"])
    assert "No operator that was judged accounts for that" in str(result)


class Stateful(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm, self.table = nn.BatchNorm1d(6), nn.Embedding(3, 4, max_norm=0.1)
        self.register_buffer("total", torch.zeros(()))
        self.steps, self.history, self.generator = 0, [], torch.Generator()

    def forward(self, x):
        self.steps += 1
        self.history.append(random.random() + np.random.rand())
        self.total = self.total + torch.rand(()) + torch.rand((), generator=self.generator)
        return self.norm(x.mul_(2)) + self.table(torch.tensor([1]))


@pytest.mark.parametrize("is_on", [False, True])
@pytest.mark.parametrize("wrap", [lambda model: model, lambda model: model.forward])
def test_everything_is_left_as_it_was(is_on, wrap, request):
    def state():
        tensors = (
            *model.state_dict().values(),
            x,
            torch.get_rng_state(),
            model.generator.get_state(),
        )
        others = model.steps, model.history, random.getstate(), np.random.get_state()[1:3]
        return repr(others), [it.tolist() for it in tensors], torch.get_num_threads()

    if is_on:
        request.getfixturevalue("enabled")
    model, x = Stateful(), X.clone()
    before = copy.deepcopy(state())
    result = explain(wrap(model), x)
    assert state() == before
    assert ("batch_norm", "batch") in [it[1:3] for it in found(result)]  # it is training


def test_a_cache_among_the_inputs_is_left_as_it_was():
    def step(x, cache):
        cache.layers[0].keys = torch.cat([cache.layers[0].keys, x], 1)
        cache.layers.append(None)
        return nudge(cache.layers[0].keys, "threads", 1)

    cache = types.SimpleNamespace(layers=[types.SimpleNamespace(keys=X)])
    assert explain(step, {"x": X, "cache": cache}).changes_with == ["threads"]
    assert [it.keys is X for it in cache.layers] == [True]


@pytest.mark.models
def test_a_decoder_takes_the_encoders_outputs_and_a_cache():
    import transformers

    sizes = {"d_model": 16, "d_kv": 4, "d_ff": 24, "num_layers": 1, "vocab_size": 30}
    model = transformers.T5Model(transformers.T5Config(**sizes)).eval()
    ids = torch.arange(21).reshape(3, 7)
    with torch.no_grad():
        model.kept = model.encoder(ids)
        inputs = {"encoder_outputs": model.kept, "decoder_input_ids": ids[:, :1]}
        cache = model(**inputs).past_key_values
    assert explain(model, inputs).outputs.compared
    assert explain(model, inputs | {"past_key_values": cache}).operators
    assert (cache.get_seq_length(), list(model.kept)) == (1, ["last_hidden_state"])


def test_mkl_may_still_choose_its_threads():
    """In a new process, since any earlier `set_num_threads` has forbidden it."""
    script = """if True:
        import ctypes, samebits.torch, torch
        mkl = ctypes.CDLL(torch._C.__file__)
        may_choose = getattr(mkl, "MKL_Get_Dynamic", getattr(mkl, "mkl_serv_get_dynamic", int))
        before = may_choose()
        samebits.torch.explain(torch.exp, torch.ones(2))
        assert may_choose() == before
        torch.set_num_threads(2)
        assert not may_choose()
    """
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_model_of_one_sample_is_judged_for_the_other_causes():
    result = explain(lambda x: nudge(x.view(24), "threads", 1), X[:1])
    assert (result.batch, found(result)) == (1, [("", NUDGE, "threads", 0.25, 1)])
    assert list(result.operators[0].not_judged) == ["batch"]


def test_a_failing_model_raises_its_error_and_is_restored():
    norm = nn.BatchNorm1d(6)
    with pytest.raises(RuntimeError, match="cannot be multiplied"):
        explain(lambda x: norm(x).flatten(1) @ torch.ones(2, 2), X)
    assert (norm.running_mean.tolist(), norm.num_batches_tracked) == ([0] * 6, 0)


@pytest.mark.usefixtures("enabled")
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_the_backend_leaves_nothing_to_find(dtype):
    encoder = nn.TransformerEncoderLayer(12, 2, 37, activation="gelu", batch_first=True)
    layers = nn.Conv1d(6, 6, 3, padding=5), nn.BatchNorm1d(6), nn.GroupNorm(2, 6), nn.SiLU()
    model = nn.Sequential(*layers, encoder, nn.RMSNorm(12), nn.GRU(12, 5, batch_first=True))
    result = explain(model.to(dtype).eval(), X.to(dtype))
    assert (result.changes_with, result.not_judged) == ([], [])
    assert {"conv1d", "linear", "gelu", "gru"} <= {it.name for it in result.operators}
    assert all(it.compared for op in result.operators for it in op.effects.values())
    assert result.outputs.compared


@pytest.mark.models
@pytest.mark.usefixtures("enabled")
@pytest.mark.parametrize("family", ["gpt2", "bert", "llama"])
def test_the_backend_leaves_nothing_to_find_in_a_transformer(family):
    import transformers

    sizes = {"hidden_size": 48, "num_hidden_layers": 2, "num_attention_heads": 4}
    config = transformers.AutoConfig.for_model(family, intermediate_size=75, **sizes)
    ids = torch.arange(21).reshape(3, 7)
    inputs = {"input_ids": ids, "attention_mask": (ids < 18).long()}
    result = explain(transformers.AutoModel.from_config(config).eval(), inputs)
    assert (result.changes_with, result.not_judged) == ([], [])
    assert len(result.operators) > 20


def numbered_layers():
    faults = ["batch", "batch", "none", "batch"]
    return explain(nn.Sequential(*(nn.Sequential(Layer(it)) for it in faults)), X, quiet=True)


def test_numbered_layers_share_a_row(capsys):
    assert "\n[0-1,3].0  planted::nudge" in str(numbered_layers())
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("model", "inputs", "options", "error", "message"),
    [
        (X, Layer(), {}, TypeError, "must be a module or a function"),
        (Layer(), X.numpy(), {}, TypeError, "not ndarray"),
        (Layer(), X[:0], {}, ValueError, "one or more samples"),
        (Layer(), X, {"batch_axis": 3}, ValueError, "along axis 3"),
        (Layer(), X, {"threads": [0]}, ValueError, "from 1 to 1024"),
        (nn.LazyLinear(2), X, {}, ValueError, "run it once first"),
    ],
)
def test_bad_arguments_are_named(model, inputs, options, error, message):
    with pytest.raises(error, match=message):
        samebits.torch.explain(model, inputs, **options)


def test_the_picture_marks_the_layers_that_change(tmp_path):
    from matplotlib.figure import Figure

    result, figure = numbered_layers(), Figure()
    result.name = r"$\no formula$"
    ax = result.plot(figure.subplots())
    assert [it.get_text() for it in ax.get_yticklabels()] == [
        "[0-3].0: planted::nudge",
        "[0-3].0: mul",
    ]
    reds = [n for n, it in enumerate(ax.patches) if it.get_facecolor()[0] > it.get_facecolor()[2]]
    assert (len(ax.patches), reds) == (24, [0, 1, 3])
    figure.savefig(tmp_path / "layers.png")
