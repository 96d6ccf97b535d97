"""Worker processes on loopback, on different targets and threads, that run a test's functions."""

import contextlib
import datetime
import multiprocessing
import os
import pickle
import tempfile
import traceback
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import samebits
import samebits.torch
import torch
import torch.distributed as dist
from torch import Tensor

SECONDS = 120


def _serve(rank: int, size: int, store: str, pipe: Any) -> None:
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    samebits.set_target(samebits.targets()[rank % len(samebits.targets())])
    torch.set_num_threads(1 + rank % 3)
    timeout = datetime.timedelta(seconds=SECONDS)
    dist.init_process_group("gloo", f"file://{store}", timeout, size, rank)
    groups = {n: dist.new_group(list(range(n)), timeout) for n in range(1, size)}
    samebits.torch.enable()
    while True:
        function, count, args = pickle.loads(pipe.recv_bytes())
        try:
            answer = function(groups.get(count), *args), None
        except Exception:
            answer = None, traceback.format_exc()
        pipe.send_bytes(pickle.dumps(answer))


class Ranks:
    def __init__(self, size: int, store: str) -> None:
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(["samebits.torch", "torch._dynamo", "pytest"])
        self.pipes, self.workers = [], []
        for rank in range(size):
            ours, theirs = context.Pipe()
            self.pipes.append(ours)
            self.workers.append(context.Process(target=_serve, args=(rank, size, store, theirs)))
            self.workers[-1].start()
            theirs.close()

    def run(self, count: int, function: Callable[..., Any], *args: Any) -> list[Any]:
        """`function(group, *args)` on the first ranks; the group of them all is None.
        A worker that dies gives "dead"."""
        for pipe in self.pipes[:count]:
            pipe.send_bytes(pickle.dumps((function, count, args)))
        answers = []
        for pipe in self.pipes[:count]:
            assert pipe.poll(2 * SECONDS), "a rank hangs"
            try:
                answers.append(pickle.loads(pipe.recv_bytes()))
            except EOFError:
                answers.append(("dead", None))
        failures = [failure for _, failure in answers if failure]
        assert not failures, failures[0]
        return [value for value, _ in answers]


@contextlib.contextmanager
def started(size: int) -> Iterator[Ranks]:
    with tempfile.TemporaryDirectory() as folder:
        ranks = Ranks(size, f"{folder}/store")
        try:
            yield ranks
        finally:
            for worker in ranks.workers:
                worker.kill()
                worker.join()


def bits(value: Any) -> Any:
    """Nested tensors in a form that `==` compares bit by bit."""
    if isinstance(value, dict):
        return {name: bits(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [bits(item) for item in value]
    if not isinstance(value, Tensor):
        return value
    flat = value.new_empty(value.numel()).copy_(value.detach().reshape(-1))
    return value.dtype, tuple(value.shape), flat.view(torch.uint8).numpy().tobytes()


def exactly(terms: list[Tensor], divisor: int = 1) -> Tensor:
    """The sum of finite tensors over the divisor, in fractions, rounded once to nearest even."""
    info = torch.finfo(terms[0].dtype)

    def rounded(x: Fraction) -> float:
        scale = Fraction(2) ** (x.numerator.bit_length() - x.denominator.bit_length())
        step = max(scale / 2 if abs(x) < scale else scale, Fraction(info.tiny)) * Fraction(info.eps)
        size = float(round(abs(x) / step) * step)
        return -size if x < 0 else size

    columns = zip(*(x.reshape(-1).tolist() for x in terms), strict=True)
    values = [rounded(sum(map(Fraction, column)) / divisor) for column in columns]
    return torch.tensor(values, dtype=terms[0].dtype).view(terms[0].shape)
