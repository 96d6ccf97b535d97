"""Collectives and DDP, against sums of fractions."""

import copy
import warnings
from collections.abc import Iterator

import numpy as np
import pytest
import samebits.torch
import torch
import torch.distributed as dist
from ranks import Ranks, bits, exactly, started
from samebits.torch import NotReproducibleWarning, _exchange
from samebits.torch._registry import replaced
from torch import Tensor, nn
from torch.distributed.algorithms.ddp_comm_hooks.default_hooks import allreduce_hook
from torch.nn.parallel import DistributedDataParallel

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")
TYPES = [torch.float16, torch.bfloat16, torch.float32, torch.float64]


@pytest.fixture(scope="module")
def ranks() -> Iterator[Ranks]:
    with started(4) as workers:
        yield workers


def terms(size: int, n: int, dtype: torch.dtype = torch.float32) -> list[Tensor]:
    """Of mixed sizes, so that the order of a rounded sum matters."""
    generator = np.random.default_rng(n)
    values = generator.standard_normal((size, n)) * 2.0 ** generator.integers(-8, 8, (size, n))
    return [torch.tensor(row).to(dtype) for row in values]


def every_form(group, given: list[Tensor], op: str) -> dict[str, Tensor]:
    rank, size, op = dist.get_rank(group), len(given), getattr(dist.ReduceOp, op)
    x = given[rank]
    y = {name: x.clone() for name in ("all", "async", "rounds", "reduce", "coalesced")}
    y["strided"] = x.new_zeros(len(x), 2)[:, 0].copy_(x)
    y |= {name: x.new_empty(len(x) // size) for name in ("list", "tensor", "together")}
    dist.all_reduce(y["all"], op, group)
    dist.all_reduce(y["strided"], op, group)
    y["async"] = dist.all_reduce(y["async"], op, group, async_op=True).get_future().wait()[0]
    with replaced(_exchange, "_SLICE", 7):
        dist.all_reduce(y["rounds"], op, group)
    dist.reduce(y["reduce"], size - 1, op, group)
    dist.all_reduce_coalesced([y["coalesced"][:1], y["coalesced"][1:]], op, group)
    dist.reduce_scatter(y["list"], list(x.chunk(size)), op, group)
    dist.reduce_scatter_tensor(y["tensor"], x, op, group)
    with dist.distributed_c10d._coalescing_manager(group):
        dist.reduce_scatter_tensor(y["together"], x, op, group)
    return y


@pytest.mark.parametrize("size", [1, 2, 3, 4])
@pytest.mark.parametrize("dtype", TYPES, ids=str)
@pytest.mark.parametrize("op", ["SUM", "AVG"])
def test_sums_and_means_are_correctly_rounded(ranks, size, dtype, op) -> None:
    given = terms(size, 132, dtype)
    whole = exactly(given, size if op == "AVG" else 1)
    for order in given, given[::-1]:
        for rank, got in enumerate(ranks.run(size, every_form, order, op)):
            expected = dict.fromkeys(got, whole)
            expected |= dict.fromkeys(["list", "tensor", "together"], whole.chunk(size)[rank])
            expected["reduce"] = whole if rank == size - 1 else order[rank]
            assert bits(got) == bits(expected)


def all_reduced(group, given: list[Tensor], op: str = "SUM") -> Tensor:
    x = given[dist.get_rank(group)]
    dist.all_reduce(x, getattr(dist.ReduceOp, op), group)
    return x


@pytest.mark.parametrize(
    ("op", "given", "expected"),
    [
        ("SUM", [3e38, 3e38, -3e38], 3e38),
        ("SUM", [1e30, 1.0, -1e30], 1.0),
        ("AVG", [3e38, 3e38, 3e38], 3e38),
        ("SUM", [float("inf"), 1.0, -float("inf")], float("nan")),
        ("SUM", [[], [], []], []),
        ("SUM", [[1e30 + 1j], [1 - 1e30j], [-1e30 + 1e30j]], [1 + 1j]),
        ("MAX", [-0.0, 0.0, -0.0], 0.0),
        ("MIN", [0.0, 2.0, -0.0], -0.0),
        ("SUM", [2**40, 1, 2], 2**40 + 3),
    ],
)
def test_short_and_extreme_tensors(ranks, op, given, expected) -> None:
    got = ranks.run(3, all_reduced, [*map(torch.tensor, given)], op)
    assert bits(got) == [bits(torch.tensor(expected))] * 3


def functional(group, given: list[Tensor]) -> Tensor:
    from torch.distributed import _functional_collectives

    x = given[dist.get_rank()]
    return _functional_collectives.all_reduce(x, "sum", dist.group.WORLD).wait()


def test_functional_collectives_are_covered(ranks) -> None:
    given = terms(4, 50)
    assert bits(ranks.run(4, functional, given)) == [bits(exactly(given))] * 4


def received(group, n: int) -> int:
    counts, post = [], _exchange._post

    def counting(group, sends, receives) -> list:
        receives = list(receives)
        counts.extend(len(x) for peer, x in receives if peer != group.rank())
        return post(group, sends, receives)

    with replaced(_exchange, "_post", counting):
        dist.all_reduce(torch.ones(n), group=group)
    return sum(counts)


def test_a_rank_receives_less_than_twice_the_tensor(ranks) -> None:
    assert ranks.run(4, received, 4000) == [6000] * 4


def uncovered(group) -> tuple:
    before = samebits.torch.report()
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        for _ in range(2):
            product, sparse = torch.tensor([3.0]), torch.eye(2).to_sparse()
            dist.all_reduce(product, dist.ReduceOp.PRODUCT, group)
            with samebits.torch.enable(allow=["add", "_coalesce"]):
                dist.all_reduce(sparse, group=group)
                dense = sparse.to_dense()
        with samebits.torch.enable(allow=["c10d::reduce"]):
            dist.reduce(torch.ones(1), 0, dist.ReduceOp.PRODUCT, group)
        dist.all_reduce(torch.ones(1), group=group)
    after, name = samebits.torch.report(), "c10d::allreduce_"
    counts = (after.stock - before.stock)[name], (after.samebits - before.samebits)[name]
    texts = [str(w.message).split(": ")[0] for w in said if w.category is NotReproducibleWarning]
    return product.item(), dense.tolist(), counts, texts


def test_what_is_not_covered_warns_once_and_is_reported(ranks) -> None:
    start = "samebits has no reproducible c10d::allreduce_ for "
    said = [start + "ReduceOp.PRODUCT", start + "sparse tensors"]
    assert ranks.run(2, uncovered) == [(9, [[2, 0], [0, 2]], (4, 1), said)] * 2


def misuse(group) -> None:
    with pytest.raises(ValueError, match="2 times the output's 3 elements, not 5"):
        dist.reduce_scatter_tensor(torch.ones(3), torch.ones(5), group=group)
    with pytest.raises(ValueError, match="a part for each of 2 ranks"):
        dist.reduce_scatter(torch.ones(3), [torch.ones(3)], group=group)
    with pytest.raises(TypeError, match="the output's type"):
        dist.reduce_scatter_tensor(torch.ones(3), torch.ones(6).double(), group=group)


def test_bad_shapes_are_named(ranks) -> None:
    assert ranks.run(2, misuse) == [None] * 2


def network() -> nn.Module:
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(9, 20), nn.Tanh(), nn.Linear(20, 20), nn.Linear(20, 3))


def gradients(model: nn.Module, x: Tensor) -> Tensor:
    model.zero_grad()
    model(x).square().sum().backward()
    return torch.cat([p.grad.flatten() for p in model.parameters()])


def under_ddp(group, given: list[Tensor], options: dict) -> tuple[Tensor, Tensor]:
    model, x = network(), given[dist.get_rank(group)]
    own = gradients(copy.deepcopy(model), x)
    ddp = DistributedDataParallel(model, process_group=group, **options)
    return own, [gradients(ddp, x) for _ in range(3)][-1]


@pytest.mark.parametrize("size", [2, 3, 4])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"bucket_cap_mb": 1e-4, "gradient_as_bucket_view": True},
        {"bucket_cap_mb": 1e-3, "find_unused_parameters": True},
        {"static_graph": True},
    ],
    ids=str,
)
def test_ddp_gives_the_correctly_rounded_mean(ranks, size, options) -> None:
    own, means = zip(*ranks.run(size, under_ddp, terms(size, 9), options), strict=True)
    assert bits(means) == [bits(exactly(own, size))] * size


def joined(group, given: list[Tensor], by_all: bool) -> tuple[Tensor, Tensor | None]:
    model, rank = network(), dist.get_rank(group)
    own, mean = gradients(copy.deepcopy(model), given[rank]), None
    ddp = DistributedDataParallel(model, process_group=group)
    with ddp.join(divide_by_initial_world_size=by_all):
        if rank > 0:
            mean = gradients(ddp, given[rank])
    return own, mean


@pytest.mark.parametrize("by_all", [False, True])
def test_ddp_with_a_rank_that_has_no_input(ranks, by_all) -> None:
    own, means = zip(*ranks.run(4, joined, terms(4, 9), by_all)[1:], strict=True)
    assert bits(means) == [bits(exactly(own, 4 if by_all else 3))] * 3


def with_a_hook(group, given: list[Tensor]) -> tuple[Tensor, Tensor]:
    model, x = network(), given[dist.get_rank(group)]
    own = gradients(copy.deepcopy(model), x) / 3
    ddp = DistributedDataParallel(model, process_group=group)
    ddp.register_comm_hook(group, allreduce_hook)
    return own, gradients(ddp, x)


def test_a_programs_own_hook_is_kept_and_its_sums_are_ours(ranks) -> None:
    own, means = zip(*ranks.run(3, with_a_hook, terms(3, 9)), strict=True)
    assert bits(means) == [bits(exactly(own))] * 3


def after_disabling(group, given: list[Tensor]) -> list[Tensor]:
    x, used = given[dist.get_rank(group)], DistributedDataParallel(network(), process_group=group)
    fresh = DistributedDataParallel(network(), process_group=group)
    gradients(used, x)
    samebits.torch.disable()
    try:
        return [[gradients(ddp, x) for _ in range(2)][-1] for ddp in (used, fresh)]
    finally:
        samebits.torch.enable()


def test_ddp_is_stock_again_after_the_session(ranks) -> None:
    for used, fresh in ranks.run(3, after_disabling, terms(3, 9)):
        assert bits(used) == bits(fresh)
