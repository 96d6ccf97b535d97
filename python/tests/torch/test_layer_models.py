"""What test_invariance.py leaves to the recurrent and convolutional models: packing, carried state
and layout; and that stock PyTorch fails."""

from collections.abc import Callable
from dataclasses import replace

import pytest
import torch
from invariance import Subject, differences, digests, threads
from layer_models import GRU, LSTM, RESNET, SUBJECTS
from test_invariance import Pairs, alone_and_in_a_batch, assert_all_same, each


def alone_and_packed(subject: Subject) -> Pairs:
    model, batch = subject.make()
    lengths = torch.tensor([7, 1, batch.size(1), 4, 7])
    for tokens, logits, length in zip(batch, model(batch, lengths), lengths, strict=True):
        yield model(tokens[None, :length])[0], logits[:length], f"{length} tokens, packed"


def whole_and_in_pieces(subject: Subject) -> Pairs:
    model, batch = subject.make()
    for size in 1, 5:
        yield model.in_pieces(batch[:1], size), model(batch[:1]), f"{size} tokens at a time"


def in_either_layout(subject: Subject) -> Pairs:
    model, batch = subject.make()
    expected = model(batch)
    yield model.to(memory_format=torch.channels_last)(batch), expected, "channels last"


CHECKS = pytest.mark.parametrize(
    ("subject", "check"),
    [
        (LSTM, alone_and_packed),
        (GRU, alone_and_packed),
        (LSTM, whole_and_in_pieces),
        (RESNET, in_either_layout),
    ],
    ids=lambda value: getattr(value, "name", None),
)


@CHECKS
def test_logits_are_the_same(
    subject: Subject, check: Callable[[Subject], Pairs], enabled: None
) -> None:
    assert_all_same(check(subject))


@CHECKS
def test_stock_s_logits_are_not(subject: Subject, check: Callable[[Subject], Pairs]) -> None:
    with torch.no_grad():
        assert any(len(differences(a, b)) for a, b, _ in check(subject))


@each(SUBJECTS)
def test_stock_s_logits_depend_on_the_batch(subject: Subject) -> None:
    with torch.no_grad():
        assert any(len(differences(a, b)) for a, b, _ in alone_and_in_a_batch(subject))


def test_stock_s_training_depends_on_threads() -> None:
    """A GRU as small as ours has no sum that stock shares out."""
    for subject in RESNET, replace(LSTM, batch=lambda: torch.cat([LSTM.batch()] * 4)):
        found = set()
        for count in 1, 3:
            with threads(count):
                found.add(digests(subject, steps=2)["weights"])
        assert len(found) == 2, subject.name
