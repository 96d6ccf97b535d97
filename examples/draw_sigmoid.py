"""Draws where PyTorch's sigmoid changes its bits, beside samebits': draw_sigmoid.py [FILE]."""

import sys

import samebits
import torch
from matplotlib.figure import Figure
from samebits.testing import sweep

capability = torch.backends.cpu.get_cpu_capability()
panels = {
    f"torch.sigmoid (PyTorch {torch.__version__}, {capability})": torch.sigmoid,
    f"samebits.sigmoid ({samebits.target().upper()})": samebits.sigmoid,
}

figure = Figure(figsize=(8.4, 4.3), layout="constrained")
for ax, (title, function) in zip(figure.subplots(1, 2), panels.items(), strict=True):
    report = sweep(function, max_length=80, trials=1024, equal_nan=True)
    report.plot(ax).set_title(title, fontsize="medium")
figure.suptitle("Does a float32 input give the same bits in an array as it does alone?")
figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "sigmoid.png", metadata={"Software": None})
