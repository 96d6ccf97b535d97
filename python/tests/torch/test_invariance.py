"""Whole models give the same bits however they are run, and stock PyTorch's do not."""

import functools
import json
from collections.abc import Callable, Iterator

import invariance
import pytest
import samebits
import samebits.torch
import torch
import transformer_models
from invariance import Subject, assert_same_bits, differences, digests, subjects
from torch import Tensor

# Two results that should have the same bits, and what sets them apart.
Pairs = Iterator[tuple[Tensor, Tensor, str]]


def each(cases: list[Subject]) -> pytest.MarkDecorator:
    return pytest.mark.parametrize("subject", cases, ids=lambda subject: subject.name)


def alone_and_in_a_batch(subject: Subject, dtype: torch.dtype = torch.float32) -> Pairs:
    model, batch = subject.make()
    model, batch = model.to(dtype), batch.to(dtype) if batch.is_floating_point() else batch
    together = model(batch)
    for index in range(len(batch)):
        yield model(batch[index : index + 1])[0], together[index], f"item {index} alone"
    yield model(batch[1:4]), together[1:4], "three items"


def alone_and_padded(subject: Subject) -> Pairs:
    model, batch = subject.make()
    lengths = torch.tensor([1, 7, 16, 29, batch.size(1)])
    right = torch.arange(batch.size(1)) < lengths[:, None]
    for side, real in ("right", right), ("left", right.flip(1)):
        padded = model(batch, (real.cumsum(1) - 1).clamp(min=0), real)
        for tokens, logits, kept in zip(batch, padded, real, strict=True):
            yield model(tokens[kept][None])[0], logits[kept], f"padded on the {side}"


def cached_and_prefilled(subject: Subject) -> Pairs:
    model, batch = subject.make()
    positions = torch.arange(batch.size(1)).expand_as(batch)
    for chunk in 1, 11:
        cache: transformer_models.Cache = {}
        pieces = zip(batch.split(chunk, 1), positions.split(chunk, 1), strict=True)
        decoded = torch.cat([model(*piece, cache=cache) for piece in pieces], 1)
        yield decoded, model(batch), f"{chunk} tokens at a time"


def assert_all_same(pairs: Pairs) -> None:
    with torch.no_grad():
        for a, b, what in pairs:
            assert a.isfinite().all()
            assert_same_bits(a, b, what)


@functools.cache
def reference(subject: Subject) -> dict[str, str]:
    with samebits.torch.enable(), invariance.threads(1):
        return digests(subject)


@each(subjects())
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float16], ids=str)
def test_logits_are_the_same_in_any_batch(
    subject: Subject, dtype: torch.dtype, enabled: None
) -> None:
    assert_all_same(alone_and_in_a_batch(subject, dtype))


@each(transformer_models.SUBJECTS)
def test_padding_changes_no_real_position(subject: Subject, enabled: None) -> None:
    assert_all_same(alone_and_padded(subject))


@each(transformer_models.DECODERS)
def test_cached_decoding_equals_prefill(subject: Subject, enabled: None) -> None:
    assert_all_same(cached_and_prefilled(subject))


@each(subjects())
def test_logits_are_the_same_with_and_without_grad(subject: Subject, enabled: None) -> None:
    model, batch = subject.make()
    with_grad = model(batch)
    assert with_grad.requires_grad
    for mode in torch.no_grad, torch.inference_mode:
        with mode():
            assert_same_bits(model(batch), with_grad, mode.__name__)


@each(subjects())
def test_logits_are_close_to_stock(subject: Subject) -> None:
    model, batch = subject.make()
    with samebits.torch.enable():
        ours = model(batch)
    torch.testing.assert_close(ours, model(batch), rtol=1e-4, atol=1e-5)


@each(subjects())
@pytest.mark.parametrize("count", [2, 3, pytest.param(8, marks=pytest.mark.long)])
def test_logits_and_training_ignore_threads(subject: Subject, count: int, enabled: None) -> None:
    expected = reference(subject)
    with invariance.threads(count):
        assert digests(subject) == expected
        assert samebits.threads() == count


@each(subjects())
@pytest.mark.parametrize("name", samebits.targets()[:-1])
def test_logits_and_training_ignore_our_target(subject: Subject, name: str, enabled: None) -> None:
    expected = reference(subject)
    with invariance.target(name):
        assert digests(subject) == expected


@pytest.mark.parametrize("capability", invariance.other_capabilities() or ["default"])
def test_only_stock_depends_on_pytorchs_instruction_set(capability: str) -> None:
    found = json.loads(invariance.run_with_capability(capability, invariance.__file__))
    assert found["capability"] == capability
    assert found["samebits"] == {subject.name: reference(subject) for subject in subjects()}
    if invariance.other_capabilities():
        for subject in subjects():
            assert found["stock"][subject.name] != digests(subject, steps=1), subject.name


@each(transformer_models.DECODERS)
@pytest.mark.parametrize("check", [alone_and_padded, cached_and_prefilled])
def test_stock_fails_the_same_checks(subject: Subject, check: Callable[[Subject], Pairs]) -> None:
    with torch.no_grad():
        assert any(len(differences(a, b)) for a, b, _ in check(subject))


@each(transformer_models.SUBJECTS)
def test_only_stock_training_depends_on_threads(subject: Subject) -> None:
    # Stock shares out only large tensors. At this size, it cuts rows of llama's activation.
    larger = Subject(subject.name, subject.build, lambda: subject.batch().repeat(4, 1))

    def weights_on(count: int) -> str:
        with invariance.threads(count):
            return digests(larger, steps=2)["weights"]

    assert weights_on(1) != weights_on(7)
    with samebits.torch.enable():
        assert weights_on(1) == weights_on(7)
