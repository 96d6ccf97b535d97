"""Rewrites torch_cases.txt: what PyTorch's LSTM and GRU give for the inputs of problem.c.

A case is its shape on one line, then y, hn and an LSTM's cn.
"""

import textwrap
from collections.abc import Iterator
from pathlib import Path

import torch
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

LSTM, GRU = 4, 3

# gates, inputs, hidden, layers, directions, steps, batch
SHAPES = [
    (LSTM, 3, 5, 2, 2, 4, 3),
    (GRU, 3, 5, 2, 2, 4, 3),
    (LSTM, 20, 9, 3, 1, 6, 2),
    (GRU, 20, 9, 3, 1, 6, 2),
]


def values(state: int) -> Iterator[float]:
    """SplitMix64, as in tools/common/rng.h, scaled to [-1/2, 1/2)."""
    while True:
        state = (state + 0x9E3779B97F4A7C15) % 2**64
        z = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        yield ((z ^ z >> 31) >> 40) / 2**24 - 0.5


def outputs(shape: tuple[int, ...]) -> list[torch.Tensor]:
    gates, inputs, hidden, layers, directions, steps, batch = shape
    source = values(2026)

    def draw(*size: int) -> torch.Tensor:
        return torch.tensor([next(source) for _ in range(torch.Size(size).numel())]).view(size)

    cell = torch.nn.LSTM if gates == LSTM else torch.nn.GRU
    network = cell(inputs, hidden, layers, bidirectional=directions == 2)
    for parameter in network.parameters():
        parameter.copy_(draw(*parameter.shape))
    x = pack_padded_sequence(draw(steps, batch, inputs), steps - torch.arange(batch))
    h0 = draw(layers * directions, batch, hidden)
    c0 = draw(layers * directions, batch, hidden)
    y, state = network(x, (h0, c0) if gates == LSTM else h0)
    return [pad_packed_sequence(y)[0], *(state if gates == LSTM else [state])]


def main() -> None:
    torch.set_grad_enabled(False)
    lines = [f"# Written by write_torch_cases.py with PyTorch {torch.__version__}."]
    for shape in SHAPES:
        lines += ["", " ".join(map(str, shape))]
        for array in outputs(shape):
            lines += textwrap.wrap(" ".join(f"{v:.9g}" for v in array.flatten().tolist()), 100)
    Path(__file__).with_name("torch_cases.txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
