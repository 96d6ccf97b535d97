"""Work made of many short operators, beside stock PyTorch: `./dev bench small [memory] [NAME...]`.

Needs transformers and the package samebits. Each is timed on one thread and on two.
"""

import sys
from collections.abc import Callable
from functools import partial

import torch
import transformers
from bench_layers import normed, resnet18
from bench_torch import SIDES, Call, best_times, heading, print_peaks
from benchlib import VERDICT_COLUMNS, at_most, print_table
from torch import Tensor, nn


def tiny() -> Call:
    x = torch.rand(4, 4)
    return lambda: ((x + x).tanh() @ x).sum(1)


def adam_step(model: nn.Module, x: Tensor, classes: int) -> Call:
    optimizer, labels = torch.optim.Adam(model.parameters()), torch.arange(len(x)) % classes

    def step() -> None:
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(x), labels).backward()
        optimizer.step()

    return step


def mlp() -> Call:
    layers = nn.Linear(16, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 4)
    return adam_step(nn.Sequential(*layers), torch.randn(64, 16), 4)


class InvertedResidual(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int, expansion: int) -> None:
        super().__init__()
        wide = inputs * expansion
        expand = [normed(inputs, wide, 1), nn.ReLU6(inplace=True)] if expansion > 1 else []
        depthwise = nn.Conv2d(wide, wide, 3, stride, 1, groups=wide, bias=False)
        middle = depthwise, nn.BatchNorm2d(wide), nn.ReLU6(inplace=True)
        self.body = nn.Sequential(*expand, *middle, normed(wide, outputs, 1))
        self.adds = stride == 1 and inputs == outputs

    def forward(self, x: Tensor) -> Tensor:
        return x + self.body(x) if self.adds else self.body(x)


def mobilenet() -> Call:
    layers, width = [normed(3, 32, 3, 2), nn.ReLU6(inplace=True)], 32
    stages = (16, 1, 1), (24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1)
    for outputs, count, stride in stages:
        for at in range(count):
            layers.append(
                InvertedResidual(width, outputs, 1 if at else stride, 1 if outputs == 16 else 6)
            )
            width = outputs
    top = normed(320, 1280, 1), nn.ReLU6(inplace=True), nn.AdaptiveAvgPool2d(1), nn.Flatten()
    model = nn.Sequential(*layers, *top, nn.Dropout(0.2), nn.Linear(1280, 1000))
    return adam_step(model, torch.randn(4, 3, 128, 128), 1000)


def resnet() -> Call:
    model, x = resnet18(torch.contiguous_format)[0].eval(), torch.randn(4, 3, 128, 128)
    return torch.no_grad()(lambda: model(x))


def llama(dtype: torch.dtype) -> Call:
    """SmolLM2's shape, with random weights: one token after 64."""
    config = transformers.LlamaConfig(
        vocab_size=49152,
        hidden_size=576,
        intermediate_size=1536,
        num_hidden_layers=30,
        num_attention_heads=9,
        num_key_value_heads=3,
        tie_word_embeddings=True,
    )
    model = transformers.AutoModelForCausalLM.from_config(config, dtype=dtype).eval()
    ids, cache = torch.randint(49152, (1, 65)), transformers.DynamicCache()
    with torch.no_grad():
        model(ids[:, :-1], past_key_values=cache, logits_to_keep=1)

    @torch.no_grad()
    def step() -> None:
        model(ids[:, -1:], past_key_values=cache)
        cache.crop(-1)

    return step


# Each with its title, and the most that its time may be of stock's on one thread.
WORKLOADS: dict[str, tuple[Callable[[], Call], str, float]] = {
    "tiny": (tiny, "`((x + x).tanh() @ x).sum(1)` on 4 x 4", 2.5),
    "mlp": (mlp, "Adam step of an MLP, 16-64-64-4, batch 64", 1.5),
    "mobilenet": (mobilenet, "Adam step of MobileNetV2, 4 x 128 x 128", 1.2),
    "resnet": (resnet, "ResNet-18 inference, the same batch", 1.1),
    "llama": (partial(llama, torch.float32), "decoding with a Llama of SmolLM2's shape, f32", 1.05),
    "llama-bf16": (partial(llama, torch.bfloat16), "the same in bf16", 1.0),
}


def speed(names: list[str]) -> None:
    for threads in 1, 2:
        torch.set_num_threads(threads)
        rows = []
        for make, title, limit in map(WORKLOADS.__getitem__, names):
            stock, ours = best_times(make())
            rows.append(
                [title, f"{stock * 1e3:.4g}", f"{ours * 1e3:.4g}", *at_most(ours / stock, limit)]
            )
        print_table(heading("Time in ms"), ["workload", *SIDES, *VERDICT_COLUMNS], rows)
    print("MKL is not at its best on AMD CPUs, so expect higher ratios on Intel's.")


def memory(names: list[str]) -> None:
    print_peaks({title: make for make, title, _ in map(WORKLOADS.__getitem__, names)})


def main(names: list[str]) -> None:
    report = memory if "memory" in names else speed
    names = [name for name in names if name != "memory"]
    if unknown := set(names) - WORKLOADS.keys():
        sys.exit(f"unknown: {', '.join(unknown)}; there are {', '.join(WORKLOADS)}")
    report(names or list(WORKLOADS))


if __name__ == "__main__":
    main(sys.argv[1:])
