"""The CTC loss: Graves's forward and backward recursions in float64, by `logaddexp`.

A sample's states are its labels with a blank before, between and after them. Steps and states
beyond its own lengths hold -inf, which `logaddexp` ignores, so padding changes nothing.
"""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import torch
from torch import Tensor

from ._kernels import apply
from ._registry import WIDE, Invalid, override, require
from ._tensors import cast

Lengths: TypeAlias = Tensor | Sequence[int]


class _Lattice:
    def __init__(
        self, log_probs: Tensor, targets: Tensor, steps: Lengths, labels: Lengths, blank: int
    ) -> None:
        require(log_probs.dim() == 3 and log_probs.numel() > 0 and 0 <= blank < log_probs.size(2))
        self.steps, labels = (
            torch.as_tensor(x, device="cpu").long().reshape(-1) for x in (steps, labels)
        )
        require(len(self.steps) == len(labels) == log_probs.size(1) and labels.min() >= 0)
        require(0 <= self.steps.min() <= self.steps.max() <= len(log_probs))
        own = torch.arange(int(labels.max()), device="cpu") < labels[:, None]
        require(targets.dim() in (1, 2) and targets.dtype in (torch.int32, torch.int64))
        require(targets.dim() == 2 or len(targets) == labels.sum())
        flat = targets if targets.dim() == 1 else targets[:, : own.size(1)][own]
        self.symbols = labels.new_full((len(labels), 2 * own.size(1) + 1), blank)
        self.symbols[:, 1::2][own] = flat.long()
        if not 0 <= self.symbols.min() <= self.symbols.max() < log_probs.size(2):
            raise Invalid(f"ctc_loss: a target is not one of the {log_probs.size(2)} classes")

        self.last = 2 * labels[:, None]
        self.states = torch.arange(self.symbols.size(1), device="cpu")
        times = torch.arange(len(log_probs), device="cpu")[:, None, None]
        self.running = times < self.steps[:, None]
        emitted = log_probs.gather(2, self.symbols.expand(len(log_probs), -1, -1)).double()
        self.emitted = emitted.masked_fill_(~self.running | (self.states > self.last), -math.inf)

    def arrivals(self, emitted: Tensor, symbols: Tensor, entries: Tensor) -> Tensor:
        """For each step and state, the paths that reach it, before it emits. `entries` marks the
        steps and states at which paths begin."""
        before = emitted.new_full((len(symbols), symbols.size(1) + 2), -math.inf)
        repeats = symbols == symbols.roll(2, 1)
        found = torch.empty_like(emitted)
        for step in range(len(emitted)):
            skipped = before[:, :-2].masked_fill(repeats, -math.inf)
            paths = apply("logaddexp", apply("logaddexp", before[:, 2:], before[:, 1:-1]), skipped)
            found[step] = paths.masked_fill_(entries[step], 0)
            before[:, 2:] = paths.add_(emitted[step])
        return found

    def is_end(self) -> Tensor:
        final = self.running & ~torch.cat([self.running[1:], torch.zeros_like(self.running[:1])])
        return final & (self.states <= self.last) & (self.states >= self.last - 1)

    def alpha(self) -> Tensor:
        entries = torch.zeros_like(self.emitted, dtype=torch.bool)
        entries[0, :, :2] = True
        return self.arrivals(self.emitted, self.symbols, entries).add_(self.emitted)

    def beta(self) -> Tensor:
        """Without the emission of its own step."""
        backwards = self.emitted.flip(0, 2), self.symbols.flip(1), self.is_end().flip(0, 2)
        return self.arrivals(*backwards).flip(0, 2)

    def likelihood(self, alpha: Tensor) -> Tensor:
        """Its logarithm, for each sample."""
        ends = alpha.masked_fill(~self.is_end(), -math.inf).amax(0).logsumexp(1)
        return ends.masked_fill_((self.steps == 0) & (self.last[:, 0] == 0), 0)


@override("_ctc_loss", "_ctc_loss.Tensor", dtypes=WIDE)
def ctc_loss(
    log_probs: Tensor, targets: Tensor, steps: Lengths, labels: Lengths, blank: int = 0, *_: Any
) -> tuple[Tensor, Tensor]:
    lattice = _Lattice(log_probs, targets, steps, labels, blank)
    alpha = lattice.alpha()
    loss = cast(lattice.likelihood(alpha).neg_(), log_probs.dtype)
    return loss, cast(alpha, log_probs.dtype).transpose(0, 1).contiguous()


@override("_ctc_loss_backward", "_ctc_loss_backward.Tensor", dtypes=WIDE)
def ctc_loss_backward(
    grad: Tensor,
    log_probs: Tensor,
    targets: Tensor,
    steps: Lengths,
    labels: Lengths,
    loss: Tensor,
    rounded_alpha: Tensor,
    blank: int,
    zero_infinity: bool = False,
) -> Tensor:
    """As in stock, it is the gradient for the logits under a log_softmax."""
    lattice = _Lattice(log_probs, targets, steps, labels, blank)
    alpha = lattice.alpha()
    likelihood = lattice.likelihood(alpha)[:, None]
    shares = cast(apply("exp", alpha.add_(lattice.beta()).sub_(likelihood)), log_probs.dtype)
    dx = apply("exp", log_probs.contiguous())
    dx.scatter_add_(2, lattice.symbols.expand_as(shares), shares.neg_()).mul_(grad[:, None])
    impossible = likelihood == -math.inf
    dx.masked_fill_(impossible, 0 if zero_infinity else math.nan)
    return dx.masked_fill_(~lattice.running, 0)
