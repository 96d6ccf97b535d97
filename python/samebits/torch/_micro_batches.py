"""One rank's work in `distributed.backward`: each micro-batch from the same state of the model."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from .. import _core
from . import _compat
from ._packing import Packed, Packing
from ._streams import Stream, reseeded
from ._strict import say_once
from ._tensors import wide_type
from ._tree import halves


@dataclass
class Findings:
    """What the other ranks need to know of a share, beside its sums."""

    given: list[int]  # for each term of the sums, how many micro-batches had one
    integers: dict[int, Any] = field(default_factory=dict)  # the last value of each changed buffer
    loss_type: torch.dtype | None = None


class _Buffer:
    def __init__(self, module: nn.Module, name: str, tensor: Tensor) -> None:
        self.module, self.name, self.tensor = module, name, tensor
        self.before = tensor.detach().clone()

    def take_change(self) -> Tensor | None:
        """Its new value, if it has one; and puts the old one back."""
        now = getattr(self.module, self.name)
        if now is not self.tensor:
            setattr(self.module, self.name, self.tensor)
        alike = now is not None and (now.shape, now.dtype) == (self.before.shape, self.before.dtype)
        if alike and now is self.tensor and bytes_of(now).equal(bytes_of(self.before)):
            return None
        value = now.detach().clone() if alike else None
        if now is self.tensor and not alike:
            self.tensor.data = self.before.clone()
        self.tensor.detach().copy_(self.before)
        if value is None:
            raise RuntimeError(f"backward: loss_of changed the shape or type of buffer {self.name}")
        return value


def bytes_of(x: Tensor) -> Tensor:
    return x.detach().flatten().contiguous().view(torch.uint8)


def _nodes(loss: Tensor) -> set[Any]:
    found, waiting = set(), [loss.grad_fn]
    while waiting:
        node = waiting.pop()
        if node is not None and node not in found:
            found.add(node)
            waiting += [earlier for earlier, _ in node.next_functions]
    return found


class Share:
    """A micro-batch's terms are the gradients, the new floating-point buffers, and the loss."""

    def __init__(
        self, model: nn.Module, loss_of: Callable[[Any], Tensor], micro_batches: Sequence[Any]
    ) -> None:
        self.model, self.loss_of, self.micro_batches = model, loss_of, micro_batches
        self.parameters = [p for p in model.parameters() if p.requires_grad]
        buffers = {
            id(tensor): (module, name, tensor)
            for module in model.modules()
            for name, tensor in module.named_buffers(recurse=False)
            if _compat.is_saved_buffer(module, name)
        }
        self.floats: list[_Buffer] = []
        self.integers: list[_Buffer] = []
        for module, name, tensor in buffers.values():
            is_float = tensor.is_floating_point() or tensor.is_complex()
            (self.floats if is_float else self.integers).append(_Buffer(module, name, tensor))
        double = torch.float64
        self.packing = Packing(
            [(p.shape, wide_type(p.dtype)) for p in self.parameters]
            + [(b.tensor.shape, torch.promote_types(b.tensor.dtype, double)) for b in self.floats]
            + [(torch.Size(), double)]
        )
        self.findings = Findings([0] * len(self.packing.places))
        self.where = ""  # for the message of a failure

    @contextlib.contextmanager
    def borrowing_the_model(self) -> Iterator[None]:
        """Afterwards the gradients and buffers are as they were. Meanwhile DDP stands aside."""
        with contextlib.ExitStack() as stack:
            for p in self.parameters:
                stack.callback(setattr, p, "grad", p.grad)
                p.grad = None
            for buffer in self.floats + self.integers:
                stack.callback(buffer.take_change)
            for module in self.model.modules():
                if isinstance(module, DistributedDataParallel):
                    vars(module)["forward"] = module.module.__call__
                    stack.callback(vars(module).pop, "forward")
            yield

    def _differentiate(self, loss: Tensor) -> None:
        nodes, ours = _nodes(loss), set(map(id, self.parameters))
        leaves = [getattr(node, "variable", None) for node in nodes]
        if any(isinstance(leaf, nn.Parameter) and id(leaf) not in ours for leaf in leaves):
            say_once(
                "backward: the loss depends on a parameter outside the model, which it ignores"
            )
        # A reentrant checkpoint refuses `inputs`.
        reentrant = any(node.name() == "CheckpointFunctionBackward" for node in nodes)
        loss.backward(inputs=None if reentrant else self.parameters)

    def _terms(self, index: int, step: Stream, row_seed: int) -> list[Tensor | None]:
        self.where, words = f", in micro-batch {index}", _core.stream_child_at(step, index)
        with reseeded(words[0] | words[1] << 32, row_seed), torch.enable_grad():
            loss = self.loss_of(self.micro_batches[index])
            if not (isinstance(loss, Tensor) and loss.numel() == 1 and loss.is_floating_point()):
                found = f"{loss.dtype} {tuple(loss.shape)}" if isinstance(loss, Tensor) else None
                raise TypeError(
                    "backward: loss_of must return a tensor of one floating-point number, not "
                    + (found or type(loss).__name__)
                )
            if loss.requires_grad:
                self._differentiate(loss)
        terms = []
        for p in self.parameters:
            if p.grad is not None and p.grad.layout is not torch.strided:
                raise TypeError("backward: a gradient is sparse; give its embedding sparse=False")
            terms.append(p.grad)
            p.grad = None
        terms += [*(buffer.take_change() for buffer in self.floats), loss.detach().reshape(())]
        findings = self.findings
        for place, buffer in enumerate(self.integers):
            if (value := buffer.take_change()) is not None:
                findings.integers[place] = value.tolist()
        findings.given = [n + (x is not None) for n, x in zip(findings.given, terms, strict=True)]
        findings.loss_type = findings.loss_type or loss.dtype
        self.where = ""
        return terms

    def total(self, span: range, step: Stream, row_seed: int) -> Packed:
        """The sums over a subtree. It holds one partial sum for each level at most."""
        if len(span) == 1:
            return self.packing.pack(self._terms(span[0], step, row_seed))
        first, second = halves(span)
        sums = self.total(first, step, row_seed)
        if len(second) == 1:
            self.packing.add(sums, self._terms(second[0], step, row_seed))
        else:
            for dtype, vector in self.total(second, step, row_seed).items():
                sums[dtype].add_(vector)
        return sums
