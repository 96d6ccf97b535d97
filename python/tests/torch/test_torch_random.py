"""Random operators: their distributions, their state, and scopes."""

import copy
import io
import math
import threading
from collections.abc import Callable, Iterator
from typing import Any

import pytest
import samebits
import samebits.torch
import torch
import torch.nn.functional as F
from samebits.torch import scope
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

N = 20_000
WEIGHTS = [0.0, 1.0, 0.0, 3.0, 0.0]

# A way to draw, which takes `generator`; and the mean and the deviation of what it draws.
DRAWS: dict[str, tuple[Callable[..., Tensor], float, float]] = {
    "rand": (lambda **g: torch.rand(N, **g), 0.5, 12**-0.5),
    "rand bfloat16": (lambda **g: torch.rand(N, dtype=torch.bfloat16, **g), 0.5, 12**-0.5),
    "randn": (lambda **g: torch.randn(N, **g), 0, 1),
    "randn float64": (lambda **g: torch.randn(N, dtype=torch.float64, **g), 0, 1),
    "randint": (lambda **g: torch.randint(-3, 4, (N,), **g), 0, 2),
    "random_ uint8": (lambda **g: torch.empty(N, dtype=torch.uint8).random_(**g), 127.5, 73.9),
    "random_ int64": (lambda **g: torch.empty(N).long().random_(**g), 2.0**62, 2**63 / 12**0.5),
    "all of int64": (
        lambda **g: torch.empty(N).long().random_(-(2**63), None, **g),
        0,
        2**64 / 12**0.5,
    ),
    "uniform_": (lambda **g: torch.empty(N).uniform_(2, 8, **g), 5, 3**0.5),
    "normal_": (lambda **g: torch.empty(N).half().normal_(2, 3, **g), 2, 3),
    "normal": (lambda **g: torch.normal(torch.ones(N), torch.tensor([3.0]), **g), 1, 3),
    "normal, one mean": (lambda **g: torch.normal(1, torch.full((N,), 3.0), **g), 1, 3),
    "log_normal_": (lambda **g: torch.empty(N).log_normal_(0, 0.25, **g), 1.0317, 0.262),
    "exponential_": (lambda **g: torch.empty(N).exponential_(4, **g), 0.25, 0.25),
    "geometric_": (lambda **g: torch.empty(N).geometric_(0.2, **g), 5, 20**0.5),
    "bernoulli_": (lambda **g: torch.empty(N).bernoulli_(0.2, **g), 0.2, 0.4),
    "bernoulli": (lambda **g: torch.bernoulli(torch.full((N,), 0.8), **g), 0.8, 0.4),
    "randperm": (lambda **g: torch.randperm(4 * N, **g)[:N], 2 * N, 4 * N / 12**0.5),
    "multinomial": (lambda **g: torch.tensor(WEIGHTS).multinomial(N, True, **g), 2.5, 0.75**0.5),
    "without replacement": (
        lambda **g: torch.tensor(WEIGHTS).expand(N, 5).multinomial(2, **g)[:, 1],
        1.5,
        0.75**0.5,
    ),
    "trunc_normal_": (lambda **g: nn.init.trunc_normal_(torch.empty(N), **g), 0, 0.8796),
}


@pytest.fixture(autouse=True)
def enabled() -> Iterator[samebits.torch.Session]:
    with samebits.torch.enable() as session:
        torch.manual_seed(1)
        yield session
        torch.manual_seed(1)


def test_each_distribution_has_its_mean_and_deviation() -> None:
    for name, (draw, mean, deviation) in DRAWS.items():
        x = draw().double()
        assert abs(x.mean() - mean) < 5 * deviation / N**0.5, name
        assert abs(x.std() / deviation - 1) < 0.05, name


def test_each_distribution_follows_the_seed_the_state_and_a_generator() -> None:
    for name, (draw, _, _) in DRAWS.items():
        torch.manual_seed(7)
        first, state, second = draw(), torch.get_rng_state(), draw()
        assert not first.equal(second), name
        torch.set_rng_state(state)
        with torch.random.fork_rng():
            assert draw().equal(second), name
        assert draw(generator=torch.Generator().manual_seed(7)).equal(first), name
        assert draw().equal(second), name


def test_values_come_from_the_documented_stream(enabled: samebits.torch.Session) -> None:
    found = torch.randn(100)
    with scope("a"), scope("b"):
        scoped = [torch.rand(100) for _ in range(2)]
    enabled.close()
    number = torch.empty((), dtype=torch.int64).random_(
        -(2**63), None, generator=torch.manual_seed(1)
    )
    root = samebits.Stream(1, "torch")
    assert found.tolist() == root.child(number.item() % 2**64).normal(100, dtype="f").tolist()
    assert (
        scoped[1].tolist() == root.child("a").child("b").child(1).uniform(100, dtype="f").tolist()
    )


def test_seeds_differ_in_all_64_bits() -> None:
    low, high = (torch.rand(9, generator=torch.manual_seed(seed)) for seed in (5, 5 + 2**32))
    assert not low.equal(high)


def test_values_depend_on_neither_layout_nor_length() -> None:
    whole = torch.randn(4, 3, 5, 2)
    torch.manual_seed(1)
    part = torch.empty(2, 3, 5, 2, memory_format=torch.channels_last).normal_()
    assert part.equal(whole[:2]) and part.is_contiguous(memory_format=torch.channels_last)


def test_dropout_zeroes_or_scales_and_its_gradient_agrees() -> None:
    x = torch.ones(N, requires_grad=True)
    for y in F.dropout(x, 0.75), torch.native_dropout(x, 0.75, True)[0]:
        assert set(y.tolist()) == {0, 4} and abs(y.mean() - 1) < 0.06
        assert torch.autograd.grad(y.sum(), x)[0].equal(y)


def test_rounding_takes_no_integer_out_of_its_range() -> None:
    assert set(torch.randint(1001, 1016, (500,), dtype=torch.bfloat16).tolist()) == {
        1004,
        1008,
        1012,
    }


def test_a_permutation_holds_each_number_once() -> None:
    for dtype in torch.int64, torch.uint8, torch.float32:
        assert sorted(torch.randperm(256, dtype=dtype).tolist()) == list(range(256))


BAD_CALLS: list[Callable[[], Any]] = [
    lambda: torch.empty(3).uniform_(2, 1),
    lambda: torch.empty(3).uniform_(0, math.inf),
    lambda: torch.empty(3).normal_(0, -1),
    lambda: torch.empty(1).expand(3).normal_(),
    lambda: torch.normal(torch.ones(2), -torch.ones(2)),
    lambda: torch.empty(3).bernoulli_(1.5),
    lambda: torch.bernoulli(torch.tensor([math.nan])),
    lambda: torch.empty(3).exponential_(0),
    lambda: torch.randint(3, 3, (2,)),
    lambda: torch.randint(300, (2,), dtype=torch.uint8),
    lambda: torch.randperm(-1),
    lambda: torch.tensor([1.0, -1.0]).multinomial(1),
    lambda: torch.zeros(3).multinomial(2, True),
    lambda: torch.ones(3).multinomial(4),
    lambda: torch.rand(3, dtype=torch.int64),
]


def test_bad_arguments_get_stock_s_errors(enabled: samebits.torch.Session) -> None:
    def errors() -> list[tuple[type, str]]:
        caught = [pytest.raises(RuntimeError, call) for call in BAD_CALLS]
        return [(error.type, str(error.value)) for error in caught]

    found = errors()
    enabled.close()
    assert found == errors()


def scoped_layers(*names: str) -> dict[str, nn.Module]:
    layers = {}
    for name in names:
        with scope(name) as own:
            layers[name] = own(nn.Sequential(nn.Linear(8, 8), nn.Dropout()))
    return layers


def test_adding_a_layer_leaves_the_other_weights_and_masks() -> None:
    def history(*names: str) -> dict[str, Tensor]:
        torch.manual_seed(3)
        layers = scoped_layers(*names)
        steps = [{n: layer(torch.ones(8, 8)) for n, layer in layers.items()} for _ in range(2)]
        outputs = {name: torch.stack([step[name] for step in steps]) for name in names}
        return outputs | {"unscoped": torch.rand(9)}

    short, long = history("a", "c"), history("a", "b", "c")
    assert all(values.equal(long[name]) for name, values in short.items())
    assert not short["a"].equal(short["c"]) and not short["a"][0].equal(short["a"][1])


def test_a_scope_ignores_unscoped_draws_and_an_explicit_generator_ignores_it() -> None:
    draw = scope("a")(torch.rand)
    first = draw(9)
    torch.manual_seed(1)
    unscoped = torch.rand(9)
    assert draw(9, generator=torch.Generator().manual_seed(1)).equal(unscoped)
    assert draw(9).equal(first)


def test_a_saved_state_holds_the_scopes() -> None:
    draw, file = scope("a")(torch.rand), io.BytesIO()
    draw(9)
    torch.save(torch.get_rng_state(), file)
    expected = draw(9), torch.rand(9)
    torch.manual_seed(2)
    torch.set_rng_state(torch.load(io.BytesIO(file.getvalue())))
    assert draw(9).equal(expected[0]) and torch.rand(9).equal(expected[1])


@pytest.mark.parametrize(
    "appendix",
    [b"{", b"[]", b'{"samebits": 2}', b'{"samebits": 1, "open": [], "calls": [[["a"], -1]]}'],
)
def test_a_damaged_state_is_refused_and_changes_nothing(appendix: bytes) -> None:
    damaged = torch.cat([torch.get_rng_state(), torch.tensor(list(appendix), dtype=torch.uint8)])
    scope("a")(torch.rand)(9), torch.rand(9)
    before = torch.get_rng_state()
    with pytest.raises(RuntimeError, match="cannot read the scopes"):
        torch.set_rng_state(damaged)
    assert torch.get_rng_state().equal(before)


def test_a_scope_goes_on_in_the_next_session_unless_seeded(enabled: samebits.torch.Session) -> None:
    def draw() -> Tensor:
        with samebits.torch.enable(), scope("a"):
            return torch.rand(9)

    enabled.close()
    first, second = draw(), draw()
    torch.manual_seed(1)
    assert draw().equal(first) and not first.equal(second)


@pytest.mark.parametrize("reentrant", [False, True])
@pytest.mark.parametrize("outer", [scope("outer"), lambda function: function])
def test_a_checkpoint_replays_the_masks(reentrant: bool, outer: Any) -> None:
    def run(call: Callable[..., Tensor]) -> list[Tensor]:
        torch.manual_seed(3)
        layers = nn.Sequential(nn.Dropout(), *scoped_layers("a").values(), nn.Dropout())
        x = torch.ones(8, 8, requires_grad=True)
        outer(call)(layers, outer(call)(layers, x)).sum().backward()
        return [x.grad, layers(x), outer(layers.forward)(x)]

    expected = run(lambda layers, x: layers(x))
    found = run(lambda layers, x: checkpoint(layers, x, use_reentrant=reentrant))
    assert all(map(Tensor.equal, found, expected))


def test_a_scoped_module_can_be_copied_and_saved() -> None:
    layer, file = scoped_layers("a")["a"], io.BytesIO()
    torch.save(layer, file)
    copies = copy.deepcopy(layer), torch.load(io.BytesIO(file.getvalue()), weights_only=False)
    torch.manual_seed(1)
    expected = layer(torch.ones(8, 8))
    nn.init.zeros_(layer[0].weight)
    for other in copies:
        torch.manual_seed(1)
        assert other(torch.ones(8, 8)).equal(expected)


def test_a_scope_ends_with_its_block_and_stays_in_its_thread() -> None:
    expected, found = torch.rand(9), []
    torch.manual_seed(1)
    with pytest.raises(RuntimeError):
        scope("a")(nn.Linear(8, 8, device="meta"))(torch.ones(3, device="meta"))
    torch.manual_seed(1)
    with scope("b"):
        thread = threading.Thread(target=lambda: found.append(torch.rand(9)))
        thread.start()
        thread.join()
    torch.manual_seed(1)
    assert found[0].equal(expected) and torch.rand(9).equal(expected)


def test_a_scope_needs_a_name() -> None:
    with pytest.raises(TypeError, match="must be a str, not Dropout"):
        scope(nn.Dropout())
