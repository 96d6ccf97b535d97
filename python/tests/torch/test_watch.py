"""The watcher sees every operator, with its operands and its place, and changes no bit."""

import contextlib
import gc
import inspect
import threading
import weakref

import pytest
import samebits.torch
import torch
from samebits.torch._watch import Watcher
from torch import nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint
from torch.utils.flop_counter import FlopCounterMode


class Log(Watcher):
    """Each call's name, the shapes that it reads and defines, and its place."""

    def __init__(self):
        self.calls, self.places, self.random, self.views = [], [], [], []

    def before(self, call):
        self.read = [tuple(x.shape) for x in call.reads() if not x.is_nested]

    def after(self, call):
        name = call.name.removeprefix("aten::")
        defined = [tuple(y.shape) for y in call.defines() if not y.is_nested]
        self.calls.append((name, self.read, defined))
        self.places.append((name, call.place))
        self.random += [name] * call.is_random
        self.views += [name] * call.is_view


def logged(function):
    with Log() as log:
        function()
    return log


def assert_same_when_watched(program):
    def bits():
        return [y.detach().flatten().contiguous().view(torch.uint8) for y in program()]

    expected = bits()
    with Log() as log:
        got = bits()
    assert log.calls
    assert [torch.equal(a, b) for a, b in zip(got, expected, strict=True)] == [True] * len(got)


def trained(make, shape, **options):
    torch.manual_seed(0)
    model, x = make(), torch.randn(shape)
    optimizer = torch.optim.AdamW(model.parameters(), **options)
    for _ in range(2):
        y = model(x)
        (y[0] if isinstance(y, tuple) else y).square().mean().backward()
        optimizer.step()
    with torch.inference_mode():
        y = model.eval()(x)
    return [*model.state_dict().values(), y[0]]


def encoder():
    return nn.TransformerEncoder(nn.TransformerEncoderLayer(24, 2, 37, batch_first=True), 2)


def convolutions():
    return nn.Sequential(nn.Conv2d(3, 5, 3), nn.BatchNorm2d(5), nn.SiLU(), nn.Linear(7, 9))


def padded_encoder():
    torch.manual_seed(0)
    with torch.no_grad():
        padding = torch.arange(7) >= torch.tensor([[7], [3]])
        return [encoder().eval()(torch.randn(2, 7, 24), src_key_padding_mask=padding)]


def formulas_for_subclasses():
    """PyTorch computes these otherwise under a dispatch mode."""
    torch.manual_seed(0)
    x = torch.randn(5, 33, 33, requires_grad=True)
    results = [x.prod(1), x.cumprod(1), x.masked_fill(x > 0, x[0, 0, 0])]
    results += [x @ x[:1], functional.linear(x.transpose(0, 1), x[0], x[0, 0]), x.bfloat16() * 0.1]
    return results + [torch.autograd.grad(y.sum(), x)[0] for y in results]


def transforms():
    torch.manual_seed(0)
    x = torch.randn(3, 4)
    with torch.autocast("cpu"):
        product = x @ x.T
    return [torch.func.vmap(torch.func.grad(lambda row: (row * 0.1).sin().sum()))(x), product]


PROGRAMS = {
    "encoder": lambda: trained(encoder, (3, 7, 24), foreach=True),
    "convolutions": lambda: trained(convolutions, (2, 3, 9, 9), fused=True),
    "lstm": lambda: trained(lambda: nn.LSTM(5, 7), (4, 2, 5)),
    "padded": padded_encoder,
    "formulas": formulas_for_subclasses,
    "transforms": transforms,
}


@pytest.mark.filterwarnings("ignore:.*nested tensors")
@pytest.mark.parametrize("backend", [contextlib.nullcontext, samebits.torch.enable])
@pytest.mark.parametrize("name", PROGRAMS)
def test_watching_changes_no_bit(name, backend):
    with backend():
        assert_same_when_watched(PROGRAMS[name])


@pytest.mark.models
@pytest.mark.parametrize("backend", [contextlib.nullcontext, samebits.torch.enable])
@pytest.mark.parametrize("family", ["gpt2", "bert", "llama"])
def test_watching_changes_no_bit_of_a_transformer(family, backend):
    import transformers

    def program():
        torch.manual_seed(0)
        sizes = {"hidden_size": 48, "num_hidden_layers": 2, "num_attention_heads": 4}
        config = transformers.AutoConfig.for_model(family, intermediate_size=75, **sizes)
        model = transformers.AutoModel.from_config(config)
        y = model(torch.randint(99, (3, 11))).last_hidden_state
        y.square().sum().backward()
        return [y, *(it.grad for it in model.parameters() if it.grad is not None)]

    with backend():
        assert_same_when_watched(program)


@pytest.mark.filterwarnings("ignore:.*nested tensors")
def test_the_fused_path_is_still_taken():
    assert "_transformer_encoder_layer_fwd" in [it[0] for it in logged(padded_encoder).calls]


A, B, INDEX = torch.ones(2, 3), torch.ones(3, 4), torch.tensor([1])


@pytest.mark.parametrize(
    ("function", "reads", "defines"),
    [
        (lambda: A + 2, [(2, 3)], [(2, 3)]),
        (lambda: A.clone().add_(A[0]), [(2, 3), (3,)], [(2, 3)]),
        (lambda: torch.cat([A, A]), [(2, 3), (2, 3)], [(4, 3)]),
        (lambda: torch.mm(A, B, out=torch.empty(0)), [(2, 3), (3, 4)], [(2, 4)]),
        (lambda: torch.addmm(torch.empty(4), A, B, beta=0), [(2, 3), (3, 4)], [(2, 4)]),
        (lambda: torch.empty(5), [], []),
        (lambda: A.new_empty(5), [], []),
        (lambda: A.clone().resize_(9), [], []),
        (lambda: torch.zeros_like(A), [], [(2, 3)]),
        (lambda: A.new_ones(5), [], [(5,)]),
        (lambda: torch.empty(5).fill_(1), [], [(5,)]),
        (lambda: torch.empty(5).normal_(), [], [(5,)]),
        (lambda: torch.empty(5).bernoulli_(0.5), [], [(5,)]),
        (lambda: torch.bernoulli(A), [(2, 3)], [(2, 3)]),
        (lambda: torch.empty(2, 3).copy_(A[0]), [(3,)], [(2, 3)]),
        (lambda: torch.empty(5).index_fill_(0, INDEX, 1), [(1,)], []),
        (lambda: torch.empty(5).index_fill(0, INDEX, 1).double(), [], []),
        (lambda: torch.empty(5).zero_().index_fill_(0, INDEX, 1), [(5,), (1,)], [(5,)]),
        (lambda: torch._foreach_mul_([A.clone()], [A]), [(2, 3), (2, 3)], [(2, 3)]),
        (lambda: functional.logsigmoid(A), [(2, 3)], [(2, 3)]),
        (lambda: functional.rrelu(A), [(2, 3)], [(2, 3)]),
        (lambda: A.t(), [], []),
        (lambda: A.to("meta") * 2, [], []),
    ],
)
def test_what_a_call_reads_and_defines(function, reads, defines):
    assert logged(function).calls[-1][1:] == (reads, defines)


def test_views_and_draws_are_told_apart():
    x = torch.ones(1, 1, 2, 4)
    log = logged(
        lambda: [functional.scaled_dot_product_attention(x, x, x), torch.rand(2), A.t(), A * 2]
    )
    assert (log.random, log.views[-1]) == (["rand"], "t")


def test_inference_mode_and_other_modes_show_the_same_calls():
    def names(context):
        with context:
            return [it[0] for it in logged(lambda: functional.linear(A, A) * 2).calls]

    assert names(torch.inference_mode()) == names(torch.no_grad()) == ["t", "mm", "mul.Tensor"]
    assert names(FlopCounterMode(display=False)) == ["t", "mm", "mul.Tensor"]


def test_under_vmap_the_calls_are_on_whole_tensors():
    calls = logged(lambda: torch.func.vmap(lambda row: row * 2)(A)).calls
    assert ("mul.Tensor", [(2, 3)], [(2, 3)]) in calls


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.dense = nn.Linear(3, 3)

    def forward(self, x):
        return nn.Tanh()(self.dense(x))


LINE = inspect.getsourcelines(Block.forward)[1] + 1


def test_a_gradient_has_the_place_of_its_forward_call():
    model = nn.Sequential(Block(), Block())
    log = logged(lambda: model(A).sum().backward())
    found = [
        (name, it.module, it.node) for name, it in log.places if "mm" in name or "tanh" in name
    ]
    assert found == [
        ("addmm", "0.dense", ""),
        ("tanh", "0", ""),
        ("addmm", "1.dense", ""),
        ("tanh", "1", ""),
        ("tanh_backward", "1", "TanhBackward0"),
        ("mm", "1.dense", "AddmmBackward0"),
        ("mm", "1.dense", "AddmmBackward0"),
        ("tanh_backward", "0", "TanhBackward0"),
        ("mm", "0.dense", "AddmmBackward0"),
    ]
    assert {it[2:6] for _, it in log.places if it.module} == {(__file__, LINE) * 2}


def test_a_checkpoint_is_seen_twice():
    model = nn.Sequential(Block())
    log = logged(lambda: checkpoint(model, A, use_reentrant=False).sum().backward())
    assert [it.module for name, it in log.places if name == "addmm"] == ["0.dense"] * 2


def test_an_operator_that_is_defined_while_watching():
    with Log() as log:

        @torch.library.custom_op("watched::twice", mutates_args=())
        def twice(x: torch.Tensor) -> torch.Tensor:
            return x + x

        twice(A)
    assert log.calls == [("watched::twice", [(2, 3)], [(2, 3)])]


def test_no_tensor_is_kept_alive():
    model = Block()
    gc.disable()
    try:
        with Log():
            x = torch.empty(2, 3).fill_(1)
            y = model(x)
            y.sum().backward()
            references = [weakref.ref(it) for it in (x, y, x.untyped_storage(), model)]
            del x, y, model
            assert [it() for it in references] == [None] * 4
    finally:
        gc.enable()


def test_watchers_nest_keep_to_their_thread_and_pass_errors_on():
    with Log() as outer:
        with Log() as inner, pytest.raises(RuntimeError, match="cannot be multiplied"):
            A.neg() @ A
        thread = threading.Thread(target=A.exp)
        thread.start()
        thread.join()
        A.sin()
    A.cos()
    assert [[it[0] for it in log.calls] for log in (outer, inner)] == [["neg", "sin"], ["neg"]]


@pytest.mark.long
def test_a_compiled_function_is_seen_as_it_runs():
    compiled = torch.compile(lambda x: (x * 2).sin(), backend="aot_eager", fullgraph=True)
    calls = logged(lambda: compiled(A)).calls
    assert [name for name, reads, _ in calls if A.shape in reads] == ["mul.Tensor", "sin"]
