"""`per_row`: a row's random numbers follow its key."""

import json
from collections.abc import Callable

import numpy as np
import pytest
import samebits
import samebits.torch
import torch
import torch.nn.functional as F
from ranks import bits
from samebits.torch import per_row, scope
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

pytestmark = pytest.mark.usefixtures("enabled")
KEYS = ["a", 7, "7", -3, "é"]

# Each takes positive numbers, of shape (rows, 6, 7).
DRAWS: dict[str, Callable[[Tensor], Tensor]] = {
    "rand": torch.rand_like,
    "randn half": lambda x: torch.randn(x.shape, dtype=torch.float16),
    "one a row": lambda x: torch.rand(len(x)),
    "transposed": lambda x: torch.empty(7, len(x)).t().normal_(),
    "randint": lambda x: torch.randint_like(x, 1000),
    "wide randint": lambda x: x.clone().random_(0, 2**40),
    "all of int64": lambda x: x.long().random_(-(2**63), None),
    "normal": lambda x: torch.normal(x, x),
    "log_normal_": lambda x: x.clone().log_normal_(),
    "exponential_": lambda x: x.clone().exponential_(),
    "cauchy_": lambda x: x.clone().cauchy_(),
    "geometric_": lambda x: x.clone().geometric_(0.1),
    "bernoulli": lambda x: torch.bernoulli(x / 31),
    "dropout": F.dropout,
    "dropout1d": F.dropout1d,
    "attention": lambda x: F.scaled_dot_product_attention(*[x[:, None] / 30] * 3, dropout_p=0.5),
    "encoder": lambda x: encoder()(x),
    "multinomial": lambda x: x.flatten(1).multinomial(9, True),
    "without replacement": lambda x: x.flatten(1).multinomial(9),
    "gamma": torch._standard_gamma,
    "dirichlet": torch._sample_dirichlet,
    "poisson": torch.poisson,
    "binomial": lambda x: torch.binomial(3 * x, x / 31),
    "own generator": lambda x: torch.rand(x.shape, generator=torch.Generator().manual_seed(3)),
}


def encoder() -> nn.Module:
    layer = nn.TransformerEncoderLayer(7, 1, 7, batch_first=True, device="meta")
    for p in layer.to_empty(device="cpu").parameters():
        p.data.copy_(torch.arange(p.numel()).sin().view(p.shape))
    return layer


def drawn(keys, draw: Callable[[], Tensor] = lambda: torch.rand(1, 4)) -> Tensor:
    with per_row(keys):
        return draw()


@pytest.mark.parametrize("name", DRAWS)
def test_a_row_is_the_same_alone_and_at_any_place(name: str) -> None:
    x = torch.rand(6, 7).mul(30).add(0.1).expand(len(KEYS), 6, 7).contiguous()

    def rows(*places: int) -> Tensor:
        with per_row([KEYS[i] for i in places]):
            return torch.stack([DRAWS[name](x[[*places]]) for _ in range(3)], 1)

    whole = rows(0, 1, 2, 3, 4)
    for places in [2], [4, 0], [3, 1, 1, 4, 2, 0]:
        assert bits(rows(*places)) == bits(whole[places])
    assert len({bits(row) for row in whole}) == len(KEYS)


def test_the_recipe() -> None:
    torch.manual_seed(11)
    with per_row(["a", -1]), scope("s"):
        torch.rand(2)
        got = torch.rand(2, 3, 5)
    root = samebits.Stream(11, "torch rows")
    for row, key in zip(got, ["a", 2**64 - 1], strict=True):
        expected = root.child(key).child("s").child(1).uniform((3, 5), dtype=np.float32)
        assert bits(row) == bits(torch.tensor(expected))


def test_keys_may_be_tensors_and_arrays() -> None:
    for keys in torch.tensor([5]), np.array([5], np.uint8), range(5, 6), iter([5]):
        assert bits(drawn(keys)) == bits(drawn([5]))
    assert bits(drawn(np.array(["a"]))) == bits(drawn(["a"]))
    assert drawn([], lambda: torch.poisson(torch.rand(0, 3))).shape == (0, 3)


def test_the_block_and_the_generator_leave_each_other_alone() -> None:
    torch.manual_seed(1)
    state, first = torch.get_rng_state(), drawn(["a"])
    assert bits(torch.get_rng_state()) == bits(state)
    torch.rand(3)
    assert bits(drawn(["a"])) == bits(first)
    with per_row(["a"]):
        drawn(["b", "c"], lambda: torch.rand(2))
        assert bits(torch.rand(1, 4)) == bits(first)
        torch.manual_seed(1)
        assert bits(torch.rand(1, 4)) == bits(first)
        torch.manual_seed(2)
        assert bits(torch.rand(1, 4)) != bits(first)


def test_the_state_within_a_block_has_its_counts() -> None:
    size = len(torch.default_generator.get_state())
    torch.manual_seed(1)
    with per_row(["a", 2]):
        torch.rand(2)
        state, following = torch.get_rng_state(), torch.rand(2)
        torch.set_rng_state(state)
        assert bits(torch.rand(2)) == bits(following)
    saved = {"samebits": 2, "open": [], "calls": [], "keys": ["a", 2], "row calls": [[[], 1]]}
    assert json.loads(bytes(state[size:].tolist())) == saved
    for change in {"samebits": 3}, {"keys": [1.5]}, {"row calls": [[[], -1]]}:
        text = torch.tensor([*json.dumps(saved | change).encode()], dtype=torch.uint8)
        with pytest.raises(RuntimeError, match="cannot read"):
            torch.set_rng_state(torch.cat([state[:size], text]))


@pytest.mark.parametrize("reentrant", [False, True])
def test_a_checkpoint_draws_the_same_after_the_block(reentrant: bool) -> None:
    x = torch.ones(2, 50, requires_grad=True)
    with per_row(["a", "b"]):
        y = checkpoint(F.dropout, F.dropout(x), use_reentrant=reentrant)
    y.sum().backward()
    assert bits(x.grad) == bits(y)
    assert torch.rand(3).shape == (3,)


@pytest.mark.parametrize(
    "draw",
    [
        lambda: torch.rand(()),
        lambda: torch.rand(6, 3),
        lambda: torch.empty(2).uniform_(1, 1),
        lambda: torch.randperm(3),
        lambda: torch.ones(3).multinomial(3),
        lambda: torch.ones(5).multinomial(3, True),
        lambda: torch._sample_dirichlet(torch.ones(3)),
        lambda: torch.poisson(torch.ones(2, 3)),
        lambda: F.dropout(torch.ones(5, 3, 2)),
    ],
)
@pytest.mark.parametrize("strict", [False, True])
def test_a_draw_without_the_batch_first_is_an_error(draw, strict: bool) -> None:
    with samebits.torch.enable(strict=strict), pytest.raises(ValueError, match="is not the batch"):
        drawn([1, 2, 3], draw)


def test_bad_keys_are_named() -> None:
    for keys, cause in [
        ("abc", "a key for each row"),
        (3, "a key for each row"),
        ([1.5], "a string or an integer, not 1.5"),
        ([2**64], "does not fit"),
        (["a\0"], "null character"),
    ]:
        with pytest.raises((TypeError, ValueError), match=cause):
            drawn(keys)
    samebits.torch.disable()
    with pytest.raises(RuntimeError, match="needs the backend"):
        drawn([1])


@pytest.mark.long
def test_a_request_samples_the_same_text_in_any_batch() -> None:
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained("distilbert/distilgpt2", padding_side="left")
    tokenizer.pad_token = tokenizer.eos_token
    model = AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2")
    prompts = {"a": "Hello", "b": "Hello", 3: "Once upon a time, in a village by the sea,"}

    def texts(*keys) -> dict:
        batch = tokenizer([prompts[key] for key in keys], padding=True, return_tensors="pt")
        with per_row(keys):
            tokens = model.generate(**batch, do_sample=True, top_p=0.9, max_new_tokens=16)
        return dict(zip(keys, tokenizer.batch_decode(tokens, True), strict=True))

    alone = texts("a") | texts("b") | texts(3)
    assert texts("a", "b", 3) == alone == texts(3, "b", "a") and alone["a"] != alone["b"]
