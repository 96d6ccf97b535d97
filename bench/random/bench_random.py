"""Normals, dropout, LSTM and GRU beside PyTorch, on one core."""

from collections.abc import Callable
from functools import partial

import benchlib
import samebits
import torch
from samebits import _core  # the package's binding, which goes straight to the C functions

STREAM = (0, 0, 0)


def fill_rows(n: int) -> list[list[str]]:
    x, y = torch.randn(n), torch.empty(n)
    contests: dict[str, list[Callable[[], object]]] = {
        "normal": [
            partial(_core.normal, STREAM, 0, y.numpy(), 0, 1),
            y.normal_,
        ],
        "dropout at 0.1": [
            partial(_core.dropout, STREAM, 0, y.numpy(), x.numpy(), 0.1, True, None),
            lambda: torch.nn.functional.dropout(x, 0.1),
        ],
    }
    rows = []
    for name, cases in contests.items():
        ours, theirs = benchlib.time_interleaved(cases)
        times = [f"{ours / n:.2f}", f"{theirs / n:.2f}"]
        rows.append([name, str(n), *times, *benchlib.at_least(theirs / ours, 2)])
    return rows


def recurrent_row(name: str, inputs: int, layers: int) -> list[str]:
    hidden, batch, steps = 256, 16, 100
    module = getattr(torch.nn, name)(inputs, hidden, layers).eval()
    x, y = torch.randn(steps, batch, inputs), torch.empty(steps, batch, hidden)
    weights = tuple(tuple(w.detach().numpy() for w in layer) for layer in module.all_weights)
    state = torch.empty(2, layers, batch, hidden).numpy()
    arrays = x.numpy(), y.numpy(), state[0], state[1] if name == "LSTM" else None
    no_dropout = False, 0, STREAM, None, None, None, None

    def call() -> None:
        state.fill(0)
        _core.rnn(weights, False, False, *arrays, None, *no_dropout)

    call()
    difference = float((y - module(x)[0]).abs().max())

    ours, theirs = benchlib.time_interleaved([call, lambda: module(x)], seconds=1)
    times = [f"{ours / 1e6:.1f}", f"{theirs / 1e6:.1f}"]
    verdict = benchlib.at_most(ours / theirs, 1.3)
    return [name, str(inputs), str(layers), f"{difference:.1e}", *times, *verdict]


def main() -> None:
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    samebits.set_threads(1)
    target = samebits.target()
    peers = (
        f"{target} beside PyTorch {torch.__version__} on {torch.backends.cpu.get_cpu_capability()}"
    )
    benchlib.print_table(
        f"f32 fills, ns per element, {peers}",
        ["fill", "elements", "samebits", "PyTorch", *benchlib.VERDICT_COLUMNS],
        [row for n in (65536, 1 << 22) for row in fill_rows(n)],
    )
    columns = ["cell", "inputs", "layers", "largest difference", "samebits", "PyTorch"]
    benchlib.print_table(
        f"Hidden 256, batch 16, 100 steps, ms, {peers}",
        [*columns, *benchlib.VERDICT_COLUMNS],
        [
            recurrent_row(name, inputs, layers)
            for name in ("LSTM", "GRU")
            for inputs, layers in ((64, 1), (256, 1), (256, 2))
        ],
    )


if __name__ == "__main__":
    main()
