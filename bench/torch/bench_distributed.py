"""A training step on two ranks beside plain DDP: `./dev bench distributed [time|memory]`.

Every contestant runs on the backend, with one thread a rank. Plain DDP lets gloo add.
"""

import contextlib
import os
import resource
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import samebits.torch
import torch
import torch.distributed as dist
from benchlib import VERDICT_COLUMNS, at_most, print_table, time_interleaved
from samebits.torch import _registry, collectives
from samebits.torch.distributed import backward
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

RANKS, LIMIT, WIDTH, WORDS = 2, 1.25, 512, 1200
PLAIN, *OURS = CONTESTANTS = "plain DDP", "DDP", "backward"
# Micro-batches in all, and the tokens of each.
TIMED = (2, 32), (2, 256), (8, 64)
WEIGHED = 2, 16, 128


def reductions(name: str) -> contextlib.AbstractContextManager[None]:
    if name == PLAIN:
        return contextlib.nullcontext()
    return contextlib.contextmanager(collectives._reducing)()


class Trainer:
    """A transformer of 20 million parameters, under AdamW."""

    def __init__(self, name: str) -> None:
        torch.manual_seed(0)
        layers = [nn.TransformerEncoderLayer(WIDTH, 8, batch_first=True) for _ in range(6)]
        model = nn.Sequential(nn.Embedding(WORDS, WIDTH), *layers, nn.Linear(WIDTH, WORDS))
        self.name, self.optimizer = name, torch.optim.AdamW(model.parameters(), 1e-5)
        self.model = model if name == "backward" else DistributedDataParallel(model)

    def loss_of(self, tokens: Tensor) -> Tensor:
        return nn.functional.cross_entropy(self.model(tokens).flatten(0, 1), tokens.flatten())

    def step(self, count: int, tokens: int) -> None:
        batches = (torch.arange(count * tokens) % WORDS).view(count, -1, min(tokens, 64))
        self.optimizer.zero_grad()
        if self.name == "backward":
            backward(self.model, self.loss_of, batches)
        else:
            *early, last = batches.chunk(RANKS)[dist.get_rank()]
            with self.model.no_sync():
                for batch in early:
                    (self.loss_of(batch) / (len(early) + 1)).backward()
            (self.loss_of(last) / (len(early) + 1)).backward()
        self.optimizer.step()


def loopback_bytes() -> int:
    return int(Path("/proc/net/dev").read_text().partition("lo:")[2].split()[0])


def race(trainers: list[Trainer], count: int, tokens: int) -> list[float]:
    """Rank 0 runs the timer, and tells the other what comes next."""
    with contextlib.ExitStack() as stack:

        def order(index: int, steps: bool) -> bool:
            message = torch.tensor([index, steps])
            dist.broadcast(message, 0)
            index, steps = message.tolist()
            if steps:
                trainers[index].step(count, tokens)
            elif index >= 0:
                stack.close()
                stack.enter_context(reductions(trainers[index].name))
            return index >= 0

        if dist.get_rank() > 0:
            while order(0, False):
                pass
            return []
        cases = [partial(order, index, True) for index in range(len(trainers))]
        times = time_interleaved(cases, 25, partial(order, steps=False))
        order(-1, False)
        return times


def times() -> None:
    trainers, rows = [*map(Trainer, CONTESTANTS)], []
    for count, tokens in TIMED:
        if found := race(trainers, count, tokens):
            for name, ns in zip(OURS, found[1:], strict=True):
                cells = [name, f"{count} x {tokens}", f"{ns / 1e6:.0f}", f"{found[0] / 1e6:.0f}"]
                rows.append(cells + at_most(ns / found[0], LIMIT))
    if rows:
        size = sum(p.numel() for p in trainers[0].model.parameters()) / 1e6
        columns = ["way", "micro-batches x tokens", "ours", PLAIN, *VERDICT_COLUMNS]
        title = f"A step of {size:.1f} million parameters on two ranks of {samebits.target()}, ms"
        print_table(title, columns, rows)


def weigh(name: str, count: int, report: Path) -> None:
    with reductions(name):
        trainer = Trainer(name)
        for _ in range(2):
            trainer.step(RANKS, 4)
        dist.barrier()
        before = loopback_bytes()
        dist.barrier()
        trainer.step(count, 4)
        dist.barrier()
    if dist.get_rank() == 0:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
        report.write_text(f"{(loopback_bytes() - before) / RANKS / 1e6:.1f} {peak / 1e6:.0f}")


def worker(rank: int, store: str, work: Callable[[], None]) -> None:
    torch.set_num_threads(1)
    settings = _registry.SETTINGS
    settings[:] = [it for it in settings if it.__wrapped__ is not collectives._reducing]
    dist.init_process_group("gloo", f"file://{store}", rank=rank, world_size=RANKS)
    with samebits.torch.enable():
        work()
    dist.barrier()
    dist.destroy_process_group()


def on_ranks(work: Callable[[], None]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        torch.multiprocessing.spawn(worker, (f"{folder}/store", work), RANKS)


def memory() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report")
        for name, count in [(PLAIN, RANKS), ("DDP", RANKS), *(("backward", n) for n in WEIGHED)]:
            on_ranks(partial(weigh, name, count, report))
            rows.append([name, str(count), *report.read_text().split()])
    columns = ["way", "micro-batches", "sent in a step", "peak memory"]
    print_table("Bytes on loopback and in memory, MB a rank", columns, rows)


if __name__ == "__main__":
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    if sys.argv[1:] not in ([], ["time"], ["memory"]):
        sys.exit(__doc__)
    if "memory" not in sys.argv:
        on_ranks(times)
    if "time" not in sys.argv:
        memory()
