"""Whole models beside stock PyTorch: `./dev bench torch [REPORT...] [WORKLOAD...]`.

Needs transformers and the package samebits. OMP_NUM_THREADS sets the threads of both sides.
"""

import contextlib
import multiprocessing
import re
import resource
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import samebits.torch
import torch
import transformers
from benchlib import VERDICT_COLUMNS, at_most, print_table, time_interleaved

Call = Callable[[], object]
SIDES: dict[str, Callable[[], contextlib.AbstractContextManager[Any]]] = {
    "stock": contextlib.nullcontext,
    "samebits": samebits.torch.enable,
}
SECONDS = 6
MEMORY_LIMIT = 1.15


def load(name: str) -> Any:
    if name == "distilgpt2":
        return transformers.AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2")
    return transformers.AutoModel.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")


def tokens(batch: int, length: int) -> torch.Tensor:
    return torch.randint(1000, 20000, (batch, length), generator=torch.Generator().manual_seed(0))


def prefill() -> Call:
    model, ids = load("distilgpt2"), tokens(8, 128)
    return torch.no_grad()(lambda: model(ids))


def decoding() -> Call:
    model, ids = load("distilgpt2"), tokens(1, 129)
    cache = transformers.DynamicCache()
    with torch.no_grad():
        model(ids[:, :-1], cache)

    @torch.no_grad()
    def step() -> None:
        model(ids[:, -1:], cache)
        cache.crop(-1)

    return step


def encoding() -> Call:
    model, ids = load("MiniLM"), tokens(32, 64)
    real = torch.arange(64) < torch.arange(33, 65)[:, None]
    return torch.no_grad()(lambda: model(ids, attention_mask=real))


def training() -> Call:
    model, ids = load("distilgpt2").train(), tokens(4, 128)
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-5)

    def step() -> None:
        model(ids, labels=ids).loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        optimizer.zero_grad()

    return step


def attention() -> Call:
    q = torch.rand(1, 4, 8192, 64)
    return lambda: torch.nn.functional.scaled_dot_product_attention(q, q, q, is_causal=True)


# Each with its title, and the most that its time may be of stock's.
WORKLOADS = {
    "prefill": (prefill, "distilgpt2 prefill, 8 x 128", 1.1),
    "decoding": (decoding, "distilgpt2, one token after 128", 1.2),
    "encoding": (encoding, "MiniLM, 32 x 64, padded", 1.3),
    "training": (training, "distilgpt2 AdamW step, 4 x 128", 1.6),
    "attention": (attention, "causal attention, 4 x 8,192 x 64", 1.3),
}


def best_times(call: Call, seconds: float = SECONDS) -> list[float]:
    """In seconds, for each side. The first call after a change of side is not timed."""
    with contextlib.ExitStack() as side:

        def change_side(index: int) -> None:
            side.close()
            side.enter_context(list(SIDES.values())[index]())
            call()

        return [ns / 1e9 for ns in time_interleaved([call] * len(SIDES), seconds, change_side)]


def heading(what: str) -> str:
    threads = torch.get_num_threads()
    return f"{what}; {samebits.target()}, {threads} threads, PyTorch {torch.__version__}"


def speed(names: list[str]) -> None:
    rows = []
    for make, title, limit in map(WORKLOADS.__getitem__, names):
        stock, ours = best_times(make())
        rows.append(
            [title, f"{stock * 1e3:.1f}", f"{ours * 1e3:.1f}", *at_most(ours / stock, limit)]
        )
    print_table(heading("Time in ms"), ["workload", *SIDES, *VERDICT_COLUMNS], rows)


def _peak_megabytes(make: Callable[[], Call], side: str) -> int:
    with SIDES[side]():
        call = make()
        for _ in range(3):
            call()
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def _on_each_side(measure: Callable[[str], int]) -> list[int]:
    """In a new process for each."""
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        return [pool.apply(measure, (side,)) for side in SIDES]


def print_peaks(makers: dict[str, Callable[[], Call]]) -> None:
    """By title: of a process that makes a workload, and runs it three times."""
    rows = []
    for title, make in makers.items():
        stock, ours = _on_each_side(partial(_peak_megabytes, make))
        rows.append([title, str(stock), str(ours), *at_most(ours / stock, MEMORY_LIMIT)])
    print_table(heading("Peak resident MB"), ["workload", *SIDES, *VERDICT_COLUMNS], rows)


def memory(names: list[str]) -> None:
    print_peaks({title: make for make, title, _ in map(WORKLOADS.__getitem__, names)})


def _resident_mb(field: str) -> int:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) // 1024


def _backward_peak(side: str) -> int:
    with SIDES[side]():
        for length in 64, 8192:  # the first loads what any backward pass needs
            inputs = [torch.rand(1, 1, length, 64, requires_grad=True) for _ in range(3)]
            loss = torch.nn.functional.scaled_dot_product_attention(*inputs).sum()
            Path("/proc/self/clear_refs").write_text("5")
            before = _resident_mb("VmRSS")
            loss.backward()
    return _resident_mb("VmHWM") - before


def backward(_names: list[str]) -> None:
    found = map(str, _on_each_side(_backward_peak))
    row = ["one head of 64, 8,192 tokens", *found, "<= 64"]
    print_table(heading("MB that attention's backward adds"), ["workload", *SIDES, "target"], [row])


def operators(_names: list[str]) -> None:
    functional, ones = torch.nn.functional, torch.ones(3)
    flat, cache, places = (
        torch.zeros(20_000_000),
        torch.zeros(2048, 8, 1024).transpose(0, 1),
        torch.tensor([1, 2, 3]),
    )
    table, bags = torch.rand(50_000, 64), torch.randint(50_000, (10_000, 50))
    last = torch.rand(16, 64, 56, 56).contiguous(memory_format=torch.channels_last)
    images, grid, points = (
        torch.rand(4, 3, 224, 224),
        torch.rand(4, 224, 224, 2) * 2 - 1,
        torch.rand(500, 64),
    )
    update, square, waves = torch.ones(8, 3, 1024), torch.rand(300, 300), torch.rand(4, 48_000)
    window, labels = torch.hann_window(400), torch.randint(1, 30, (16, 40))
    scores = torch.rand(200, 16, 30).log_softmax(2)
    cases: dict[str, Call] = {
        "write 3 of 20 million elements": lambda: flat.index_put_((places,), ones),
        "write 3 tokens to a transposed cache of 64 MB": lambda: cache.__setitem__(
            (slice(None), places), update
        ),
        "embedding_bag, 500,000 indices": lambda: functional.embedding_bag(bags, table, mode="sum"),
        "sum of 3 million elements, channels last": last.sum,
        "bilinear, 12 x 224 x 224 to 300": lambda: functional.interpolate(
            images, 300, mode="bilinear"
        ),
        "bicubic with antialiasing, to 100": lambda: functional.interpolate(
            images, 100, mode="bicubic", antialias=True
        ),
        "grid_sample, the same": lambda: functional.grid_sample(images, grid, align_corners=False),
        "cdist, 500 points of 64": lambda: torch.cdist(points, points),
        "SVD, 300 x 300": lambda: torch.linalg.svd(square),
        "STFT, 4 x 48,000 by 400": lambda: torch.stft(
            waves, 400, window=window, return_complex=True
        ),
        "CTC, 16 x 200 steps": lambda: functional.ctc_loss(scores, labels, [200] * 16, [40] * 16),
    }
    times = {title: best_times(call, 1) for title, call in cases.items()}
    rows = [
        [title, f"{a * 1e6:.0f}", f"{b * 1e6:.0f}", f"{b / a:.1f}"]
        for title, (a, b) in times.items()
    ]
    print_table(heading("Microseconds a call"), ["call", *SIDES, "ratio"], rows)


def calls(_names: list[str]) -> None:
    x = torch.ones(4, 4)
    cases = {
        "x * x": lambda: x * x,
        "x + x": lambda: x + x,
        "x + 1": lambda: x + 1,
        "x.tanh()": x.tanh,
        "x.sum(1)": lambda: x.sum(1),
        "x @ x": lambda: x @ x,
    }
    columns = []
    for backend in SIDES.values():
        with backend():
            columns.append([f"{ns / 1e3:.1f}" for ns in time_interleaved(list(cases.values()))])
    rows = list(zip(cases, *columns, strict=True))
    print_table(heading("Microseconds a call, on 4 x 4"), ["call", *SIDES], rows)


def main(arguments: list[str]) -> None:
    reports = {report.__name__: report for report in (speed, memory, backward, operators, calls)}
    if unknown := set(arguments) - reports.keys() - WORKLOADS.keys():
        sys.exit(f"unknown: {', '.join(unknown)}; there are {', '.join([*reports, *WORKLOADS])}")
    for name in [name for name in arguments if name in reports] or reports:
        reports[name]([name for name in arguments if name in WORKLOADS] or list(WORKLOADS))


if __name__ == "__main__":
    main(sys.argv[1:])
