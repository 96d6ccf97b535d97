"""`distributed.backward`: its recipe, and its bits on any number of ranks."""

import contextlib
import copy
import os
import signal
import weakref
from collections.abc import Iterator
from pathlib import Path

import pytest
import samebits.torch
import torch
import torch.distributed as dist
from ranks import Ranks, bits, exactly, started
from samebits.torch import _exchange, _packing, _tree, per_row, scope
from samebits.torch._registry import replaced
from samebits.torch.distributed import backward
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel
from torch.utils.checkpoint import checkpoint

pytestmark = pytest.mark.usefixtures("enabled")


@pytest.fixture(scope="module")
def ranks() -> Iterator[Ranks]:
    with started(4) as workers:
        yield workers


class Network(nn.Module):
    def __init__(self, dropout: float = 0.3) -> None:
        super().__init__()
        torch.manual_seed(0)
        self.body = nn.Sequential(nn.Linear(5, 8), nn.BatchNorm1d(8), nn.Dropout(dropout))
        self.scoped = scope("late")(nn.Dropout(dropout))
        self.rare = nn.Sequential(nn.Linear(8, 8), nn.BatchNorm1d(8))
        self.never = nn.Linear(2, 2)
        self.narrow = nn.Parameter(torch.randn(8).bfloat16())
        self.wide = nn.Parameter(torch.randn(3, 8).double().t())
        self.complex = nn.Parameter(torch.randn(3, dtype=torch.complex64))
        self.rare_zero = nn.Parameter(torch.ones(()))  # its gradient is -0

    def forward(self, x: Tensor) -> Tensor:
        y = self.scoped(self.body(x)) * self.narrow
        y, zero = (self.rare(y), self.rare_zero * -0.0) if len(x) == 4 else (y, 0)
        return ((y.double() @ self.wide).float() * self.complex.real).tanh().square().mean() + zero


def batches(count: int, step: int = 0) -> list[Tensor]:
    generator = torch.Generator().manual_seed(step)
    return [torch.randn(3 + i % 4, 5, generator=generator) for i in range(count)]


def grads(model: nn.Module) -> list[Tensor | None]:
    return [p.grad for p in model.parameters()]


def tree_sum(terms: list[Tensor | None]) -> Tensor | None:
    if len(terms) == 1:
        return terms[0]
    cut = len(terms) - len(terms) // 2
    a, b = tree_sum(terms[:cut]), tree_sum(terms[cut:])
    return b if a is None else a if b is None else a + b


@pytest.mark.parametrize("count", [1, 2, 3, 7, 12])
def test_the_gradient_is_the_tree_sum_over_the_count(count: int) -> None:
    model, data = Network(0), batches(count)
    copies = [copy.deepcopy(model) for _ in data]
    losses = [own(x) for own, x in zip(copies, data, strict=True)]
    torch.autograd.backward(losses)
    loss = backward(model, model, data)

    assert bits(loss) == bits((tree_sum([x.double() for x in losses]) / count).float())
    for p, *terms in zip(model.parameters(), *map(grads, copies), strict=True):
        wide = torch.promote_types(p.dtype, torch.float32)
        total = tree_sum([None if x is None else x.to(wide) for x in terms])
        if total is not None:
            total = (total.view(wide.to_real()) if p.is_complex() else total).div(count).view(wide)
            assert p.grad.stride() == p.stride()
        assert bits(p.grad) == bits(None if total is None else total.to(p.dtype))
    for name in "running_mean", "running_var":
        left = [getattr(own.body[1], name) for own in copies]
        assert bits(getattr(model.body[1], name)) == bits(exactly(left, count))
        left = torch.stack([getattr(own.rare[1], name) for own in copies])
        torch.testing.assert_close(getattr(model.rare[1], name), left.mean(0), rtol=2e-7, atol=0)
    assert model.body[1].num_batches_tracked == 1
    assert model.rare[1].num_batches_tracked == (count > 1)


def test_gradients_accumulate() -> None:
    model, data = Network(0), batches(3)
    backward(model, model, data)
    first = copy.deepcopy(grads(model))
    backward(model, model, data)
    assert bits(grads(model)) == bits([None if x is None else x + x for x in first])


def train(group, count: int, wrap: bool = False) -> tuple[dict, list[int]]:
    model, seen, losses = Network(), [], []
    called = DistributedDataParallel(model, process_group=group) if wrap else model
    optimizer = torch.optim.SGD(model.parameters(), 0.1)
    torch.manual_seed(5 + (dist.get_rank() if dist.is_initialized() else 0))
    for step in range(3):
        if step != 1:
            optimizer.zero_grad()
        data = list(enumerate(batches(count, step)))

        def loss_of(pair: tuple[int, Tensor]) -> Tensor:
            seen.append(pair[0])
            return called(pair[1])

        losses.append(backward(called, loss_of, data, group=None if wrap else group))
        optimizer.step()
    return bits({"losses": losses, "grads": grads(model), **model.state_dict()}), seen


@pytest.mark.parametrize("count", [1, 2, 3, 5, 8, 13])
def test_any_number_of_ranks_gives_the_bits_of_no_group(ranks, count: int) -> None:
    alone = train(None, count)[0]
    for size in 1, 2, 3, 4:
        results, seen = zip(*ranks.run(size, train, count), strict=True)
        assert list(results) == [alone] * size
        assert sorted(index for own in seen for index in own) == sorted([*range(count)] * 3)
        assert max(map(len, seen)) == 3 * -(-count // size)


def in_short_rounds(group, count: int) -> dict:
    with replaced(_exchange, "_SLICE", 5):
        return train(group, count)[0]


def test_the_rounds_of_the_exchange_change_nothing(ranks) -> None:
    assert ranks.run(3, in_short_rounds, 13) == [train(None, 13)[0]] * 3


def test_a_model_within_ddp_gives_the_same(ranks) -> None:
    assert [result for result, _ in ranks.run(3, train, 5, True)] == [train(None, 5)[0]] * 3


def draws(model: nn.Module, count: int, around=contextlib.nullcontext) -> list[bytes]:
    found = []

    def loss_of(x: Tensor) -> Tensor:
        with around():
            found.append(bits(torch.rand(1, 8)))
        return model(x)

    backward(model, loss_of, batches(count))
    return found


@pytest.mark.parametrize("around", [contextlib.nullcontext, lambda: scope("named")])
def test_draws_change_with_the_step_the_micro_batch_and_the_seed(around) -> None:
    model = Network()
    torch.manual_seed(1)
    first, second = draws(model, 3, around), draws(model, 3, around)
    torch.manual_seed(2)
    assert len({*first, *second, *draws(model, 3, around)}) == 9
    torch.manual_seed(1)
    assert draws(model, 2, around) == first[:2] and draws(model, 3, around) == second


def test_a_rows_draws_are_those_outside_backward() -> None:
    model = Network()
    with per_row(["a"]):
        outside = bits(torch.rand(1, 8))
    assert draws(model, 2, lambda: per_row(["a"])) == [outside] * 2
    data = batches(2)
    with per_row(["a"]), pytest.raises(RuntimeError, match="inside loss_of"):
        backward(model, model, data)


@pytest.mark.parametrize("reentrant", [False, True])
def test_checkpointing_changes_nothing(reentrant: bool) -> None:
    def gradients(run) -> list:
        torch.manual_seed(0)
        model = nn.Sequential(nn.Linear(5, 5), nn.Dropout(), scope("s")(nn.Dropout()))
        backward(model, lambda x: run(model, x.requires_grad_()).square().sum(), batches(3))
        return bits(grads(model))

    plain = gradients(lambda model, x: model(x))
    assert gradients(lambda model, x: checkpoint(model, x, use_reentrant=reentrant)) == plain


def test_a_parameter_outside_the_model_is_left_alone_after_a_warning() -> None:
    model, outside = Network(), nn.Parameter(torch.ones(()))
    with pytest.warns(UserWarning, match="outside the model"):
        backward(model, lambda x: model(x) * outside, batches(2))
    assert outside.grad is None


@pytest.mark.parametrize(("count", "most"), [(1, 1), (3, 1), (16, 4), (256, 8)])
def test_partial_sums_grow_with_the_logarithm(monkeypatch, count: int, most: int) -> None:
    made, alive, empty = [], [], _packing.Packing.empty

    def watched(self):
        packed = empty(self)
        made.append(weakref.ref(packed[torch.float32]))
        alive.append(sum(vector() is not None for vector in made))
        return packed

    monkeypatch.setattr(_packing.Packing, "empty", watched)
    model = nn.Linear(5, 1)
    backward(model, lambda x: model(x).sum(), batches(count))
    assert max(alive) == most


@pytest.mark.parametrize("size", [1, 2, 3, 6, 7, 64, 1000, 1024])
def test_shares_are_even_and_have_few_subtrees(size: int) -> None:
    for count in 1, 5, 63, 1000, 4099:
        shares = _tree.shares(range(count), size)
        subtrees = [_tree.subtrees(range(count), share) for share in shares]
        assert [i for own in subtrees for span in own for i in span] == [*range(count)]
        assert (len(shares), max(map(len, shares))) == (size, -(-count // size))
        most = 1 if size.bit_count() == 1 else 2 * (-(-count // size)).bit_length()
        assert max(map(len, subtrees)) <= most


def failing(group, how: str) -> str:
    model, data, rank = Network(), list(enumerate(batches(6))), dist.get_rank(group)
    backward(model, lambda pair: model(pair[1]), data, group=group)
    if rank == 1 and how == "count":
        data.pop()
    if rank == 1 and how == "weights":
        nn.init.ones_(model.never.weight)

    def loss_of(pair: tuple[int, Tensor]) -> Tensor:
        loss = model(pair[1])
        if pair[0] == 3 and how == "backward":
            model.body[0].weight.register_hook(lambda _: 1 / 0)
        return loss / (1 / (pair[0] - 3)) if how == "forward" else loss

    def state() -> list:
        return bits([grads(model), model.state_dict(), torch.get_rng_state()])

    before = state()
    with pytest.raises(Exception) as caught:
        backward(model, loss_of, iter(data) if rank == 1 and how == "kind" else data, group=group)
    assert state() == before
    return f"{caught.type.__name__}: {caught.value}"


@pytest.mark.parametrize(
    ("how", "there", "elsewhere"),
    [
        ("forward", "ZeroDivisionError", "rank 1, in micro-batch 3: ZeroDivisionError"),
        ("backward", "ZeroDivisionError", "rank 1, in micro-batch 3: ZeroDivisionError"),
        ("kind", "TypeError", "rank 1: TypeError: backward: micro_batches must be a sequence"),
        ("count", "ValueError", "rank 0 has 6 and rank 1 has 5"),
        ("weights", "ValueError", "on rank 1 are not those on rank 0"),
    ],
)
def test_a_failure_on_one_rank_is_an_error_on_all(ranks, how, there, elsewhere) -> None:
    errors = ranks.run(3, failing, how)
    assert errors[1].startswith(there) and elsewhere in errors[0] and elsewhere in errors[2]
    assert ranks.run(3, train, 2)[0][0] == train(None, 2)[0]


def test_bad_input_is_named() -> None:
    model, data = Network(), batches(2)
    sparse = nn.Embedding(3, 1, sparse=True)
    before = bits([model.state_dict(), grads(model)])

    def resizing(x: Tensor) -> Tensor:
        loss = model(x)
        model.rare[1].running_mean = torch.ones(1)
        return loss

    for arguments, cause in [
        ((model, model, []), "is empty"),
        ((model.forward, model, data), "must be a Module"),
        ((nn.Tanh(), model, data), "no parameter"),
        ((nn.LazyLinear(2), model, data), "weight is not a whole, initialised tensor"),
        ((model, model.body, data), r"one floating-point number, not torch.float32 \(3, 8\)"),
        ((model, lambda x: model(x).item(), data), "one floating-point number, not float"),
        ((model, lambda x: model(x).detach(), data), "no loss depends on a parameter"),
        ((sparse, lambda x: sparse(x).sum(), torch.tensor([[0]])), "a gradient is sparse"),
        ((model, resizing, data), "shape or type of buffer running_mean"),
    ]:
        with pytest.raises((TypeError, ValueError, RuntimeError), match=cause):
            backward(*arguments)
    with pytest.raises(TypeError, match="a group that this rank is in"):
        backward(model, model, data, group=-100)
    assert bits([model.state_dict(), grads(model)]) == before
    samebits.torch.disable()
    with pytest.raises(RuntimeError, match="needs the backend"):
        backward(model, model, data)


def resumable(group, path: Path, fatal_step: int | None = None) -> dict | str:
    model, first = Network(), 0
    optimizer = torch.optim.SGD(model.parameters(), 0.1, momentum=0.9)
    if path.exists():
        first, weights, moments, random = torch.load(path)
        model.load_state_dict(weights)
        optimizer.load_state_dict(moments)
        torch.set_rng_state(random)
    rank = dist.get_rank() if dist.is_initialized() else 0
    for step in range(first, 5):

        def loss_of(x: Tensor, step: int = step) -> Tensor:
            if (step, rank) == (fatal_step, 2):
                os.kill(os.getpid(), signal.SIGKILL)
            return model(x)

        optimizer.zero_grad()
        try:
            backward(model, loss_of, batches(7, step))
        except RuntimeError:
            assert not any(x is not None for x in grads(model))
            dist.destroy_process_group()
            return f"stopped in step {step}"
        optimizer.step()
        if rank == 0:
            state = step + 1, model.state_dict(), optimizer.state_dict(), torch.get_rng_state()
            torch.save(state, path)
    return bits(model.state_dict())


def test_a_run_that_loses_a_worker_resumes_on_the_rest(tmp_path: Path) -> None:
    with started(4) as four:
        stopped = "stopped in step 2"
        assert four.run(4, resumable, tmp_path / "saved", 2) == [stopped, stopped, "dead", stopped]
    assert torch.load(tmp_path / "saved")[0] == 2
    with started(3) as three:
        resumed = three.run(3, resumable, tmp_path / "saved")
    assert resumed == [resumable(None, tmp_path / "unbroken")] * 3
