"""Programs import these for ever, so a name may be added to the record but never removed."""

import importlib
from pathlib import Path

import pytest

RECORD = Path(__file__).with_name("public_names.txt").read_text().split()


@pytest.mark.parametrize(
    "suffix",
    ["", ".fast", ".fft", ".layers", ".testing", ".dask", ".numpy", ".torch", ".torch.distributed"],
)
def test_the_public_names_are_the_recorded_ones(suffix):
    if suffix.startswith(".torch"):
        pytest.importorskip("torch")
    module = importlib.import_module(f"samebits{suffix}")
    recorded = [name for name in RECORD if name.rpartition(".")[0] == module.__name__]
    present = [f"{module.__name__}.{name}" for name in module.__all__ if hasattr(module, name)]
    assert sorted(present) == sorted(recorded)
