"""Draws how a linear layer's output changes with the batch: draw_batches.py [FILE].

The README's picture is from PyTorch 2.16. It needs Matplotlib.
"""

import sys

import samebits.torch
import torch
from matplotlib import colormaps
from matplotlib.figure import Figure

LARGEST_BATCH = 32


def changed_outputs() -> torch.Tensor:
    """At [n - 1, i], the percentage of row i's outputs that a batch of n changes."""
    torch.manual_seed(0)
    layer, x = torch.nn.Linear(300, 200), torch.randn(LARGEST_BATCH, 300)
    alone = torch.cat([layer(row) for row in x.split(1)]).view(torch.int32)
    shares = torch.full((LARGEST_BATCH, LARGEST_BATCH), torch.nan)
    for n in range(1, LARGEST_BATCH + 1):
        shares[n - 1, :n] = 100 * (layer(x[:n]).view(torch.int32) != alone[:n]).float().mean(1)
    return shares


torch.set_grad_enabled(False)
version, capability = torch.__version__.split("+")[0], torch.backends.cpu.get_cpu_capability()
panels = {f"PyTorch {version} ({capability})": changed_outputs()}
with samebits.torch.enable():
    panels["the same, with samebits.torch.enable()"] = changed_outputs()

figure = Figure(figsize=(8.4, 3.7), layout="constrained")
axes = figure.subplots(1, 2)
colours = colormaps["Reds"].with_extremes(under="#cfe3ee")  # blue only where nothing changed
edges = -0.5, LARGEST_BATCH - 0.5, LARGEST_BATCH + 0.5, 0.5
for ax, (title, shares) in zip(axes, panels.items(), strict=True):
    image = ax.imshow(shares, colours, vmin=0.1, vmax=100, extent=edges, aspect="auto")
    summary = f"{shares.nanmean():.0f}% of outputs change" if shares.nansum() else "no bit changes"
    ax.text(0.97, 0.93, summary, transform=ax.transAxes, horizontalalignment="right")
    ax.set(xlabel="the row's place in the batch", ylabel="rows in the batch")
    ax.set_title(title, fontsize="medium")
figure.colorbar(image, ax=axes, extend="min", label="outputs that change, % (blue: none)")
figure.suptitle("Does nn.Linear(300, 200) give a row the same bits in a batch as alone?")
figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "batches.png", metadata={"Software": None})
