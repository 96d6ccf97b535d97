"""The harness for whole models. As a script, it prints the digests of every subject as JSON."""

import contextlib
import hashlib
import importlib
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import samebits
import samebits.torch
import torch
from torch import Tensor, nn

_MODEL_MODULES = ("transformer_models", "layer_models")
STEPS = 10


@dataclass(frozen=True)
class Subject:
    """A small model with dropout, and its input. Both have the batch as their first dimension,
    and both are made from PyTorch's seed."""

    name: str
    build: Callable[[], nn.Module]
    batch: Callable[[], Tensor]

    def make(self) -> tuple[nn.Module, Tensor]:
        """Always the same model, in eval mode, and batch."""
        torch.manual_seed(1)
        return self.build().eval(), self.batch()


def subjects() -> list[Subject]:
    modules = map(importlib.import_module, _MODEL_MODULES)
    return [subject for module in modules for subject in module.SUBJECTS]


def _bytes(x: Tensor) -> Tensor:
    return x.new_empty(x.numel(), 1).copy_(x.detach().reshape(-1, 1)).view(torch.uint8)


def differences(a: Tensor, b: Tensor) -> Tensor:
    """The flat positions at which the bits differ."""
    assert a.shape == b.shape and a.dtype == b.dtype, f"{a.shape} {a.dtype}, {b.shape} {b.dtype}"
    return (_bytes(a) != _bytes(b)).any(1).nonzero().flatten()


def assert_same_bits(a: Tensor, b: Tensor, what: str = "") -> None:
    places = differences(a, b).tolist()
    if places:
        first, second = (float(x.detach().flatten()[places[0]]).hex() for x in (a, b))
        raise AssertionError(
            f"{what} on {samebits.target()}: {len(places)} of {a.numel()} differ, "
            f"first at {places[0]}: {first} and {second}"
        )


def digest(tensors: Iterable[Tensor]) -> str:
    data = b"".join(_bytes(x).numpy().tobytes() for x in tensors)
    return hashlib.sha256(data).hexdigest()[:16]


@contextlib.contextmanager
def threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextlib.contextmanager
def target(name: str) -> Iterator[None]:
    before = samebits.target()
    samebits.set_target(name)
    try:
        yield
    finally:
        samebits.set_target(before)


def digests(subject: Subject, steps: int = STEPS) -> dict[str, str]:
    """Of the logits, and of the weights after training with dropout, clipping and AdamW."""
    model, batch = subject.make()
    with torch.no_grad():
        logits = model(batch)
    labels = torch.randint(logits.size(-1), logits.shape[:-1]).flatten()
    optimizer = torch.optim.AdamW(model.train().parameters(), lr=1e-2)
    for _ in range(steps):
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(batch).flatten(0, -2), labels).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 0.5)
        optimizer.step()
    assert all(weight.isfinite().all() for weight in model.parameters())
    return {"logits": digest([logits]), "weights": digest(model.state_dict().values())}


def other_capabilities() -> list[str]:
    """The values of ATEN_CPU_CAPABILITY that this CPU can run, besides the one in use."""
    in_use = torch.backends.cpu.get_cpu_capability().lower()
    ladder = ["default", "avx2", "avx512"] if in_use.startswith("avx") else ["default", in_use]
    return ladder[: ladder.index(in_use)]


def run_with_capability(capability: str, *arguments: str) -> str:
    """The output of Python in a new process, where PyTorch uses this instruction set."""
    # Some of PyTorch's own samples come in the order of a set of strings.
    environment = os.environ | {"ATEN_CPU_CAPABILITY": capability, "PYTHONHASHSEED": "0"}
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, env=environment, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


if __name__ == "__main__":
    found = {"stock": {subject.name: digests(subject, steps=1) for subject in subjects()}}
    with samebits.torch.enable():
        found["samebits"] = {subject.name: digests(subject) for subject in subjects()}
    print(json.dumps({"capability": torch.backends.cpu.get_cpu_capability().lower(), **found}))
