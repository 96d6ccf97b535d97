"""ResNet, LSTM and GRU beside stock PyTorch: `./dev bench layers [memory] [WORKLOAD...]`.

Needs the package samebits. OMP_NUM_THREADS sets the threads of both sides.
"""

import sys
from collections.abc import Callable, Iterable
from functools import partial

import torch
from bench_torch import SIDES, Call, best_times, heading, print_peaks
from benchlib import VERDICT_COLUMNS, at_most, print_table
from torch import Tensor, nn

TRAINING_LIMIT = 1.6

Example = tuple[nn.Module, Tensor]


def normed(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


class Residual(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        first = normed(inputs, outputs, 3, stride)
        self.body = nn.Sequential(first, nn.ReLU(inplace=True), normed(outputs, outputs, 3))
        self.shortcut = nn.Identity() if stride == 1 else normed(inputs, outputs, 1, stride)

    def forward(self, x: Tensor) -> Tensor:
        return (self.body(x) + self.shortcut(x)).relu_()


def resnet18(layout: torch.memory_format) -> Example:
    widths = [64, 64, 64, 128, 128, 256, 256, 512, 512]
    stem = normed(3, 64, 7, 2), nn.ReLU(inplace=True), nn.MaxPool2d(3, 2, 1)
    head = nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(512, 1000)
    model = nn.Sequential(*stem, *map(Residual, widths, widths[1:]), *head)
    return model.to(memory_format=layout), torch.randn(4, 3, 224, 224).to(memory_format=layout)


class Recurrent(nn.Module):
    def __init__(self, kind: type[nn.RNNBase]) -> None:
        super().__init__()
        self.tokens, self.head = nn.Embedding(1000, 256), nn.Linear(256, 1000)
        self.layers = kind(256, 256, num_layers=2, dropout=0.2)

    def forward(self, tokens: Tensor) -> Tensor:
        return self.head(self.layers(self.tokens(tokens))[0]).flatten(0, 1)


def recurrent(kind: type[nn.RNNBase]) -> Example:
    return Recurrent(kind), torch.randint(1000, (35, 32))


WORKLOADS: dict[str, tuple[str, Callable[[], Example]]] = {
    "resnet": ("ResNet-18, 4 x 224 x 224", partial(resnet18, torch.contiguous_format)),
    "resnet-last": ("the same, channels last", partial(resnet18, torch.channels_last)),
    "lstm": ("LSTM, 2 x 256 units, 32 x 35 tokens", partial(recurrent, nn.LSTM)),
    "gru": ("GRU, the same", partial(recurrent, nn.GRU)),
}


def training(model: nn.Module, x: Tensor) -> Call:
    optimizer = torch.optim.SGD(model.train().parameters(), lr=1e-3, momentum=0.9)

    def step() -> None:
        logits = model(x)
        nn.functional.cross_entropy(logits, torch.arange(len(logits)) % 1000).backward()
        optimizer.step()
        optimizer.zero_grad()

    return step


def speed(names: Iterable[str]) -> None:
    steps, passes = [], []
    for title, make in map(WORKLOADS.__getitem__, names):
        model, x = make()
        stock, ours = best_times(training(model, x))
        times = f"{stock * 1e3:.1f}", f"{ours * 1e3:.1f}"
        steps.append([title, *times, *at_most(ours / stock, TRAINING_LIMIT)])
        with torch.no_grad():
            stock, ours = best_times(partial(model.eval(), x))
        passes.append([title, f"{stock * 1e3:.1f}", f"{ours * 1e3:.1f}", f"{ours / stock:.2f}"])
    print_table(heading("An SGD step, in ms"), ["workload", *SIDES, *VERDICT_COLUMNS], steps)
    print_table(heading("Inference, in ms"), ["workload", *SIDES, "ratio"], passes)


def _training(name: str) -> Call:
    return training(*WORKLOADS[name][1]())


def memory(names: Iterable[str]) -> None:
    print_peaks({f"{WORKLOADS[name][0]}: training": partial(_training, name) for name in names})


def main(names: list[str]) -> None:
    report = memory if "memory" in names else speed
    names = [name for name in names if name != "memory"]
    if unknown := set(names) - WORKLOADS.keys():
        sys.exit(f"unknown: {', '.join(unknown)}; there are {', '.join(WORKLOADS)}")
    report(names or WORKLOADS)


if __name__ == "__main__":
    main(sys.argv[1:])
