"""Without PyTorch these tests are skipped, except in CI, where that is a failure."""

import importlib.util
import os
from collections.abc import Iterator
from pathlib import Path

import pytest

# Tests ask for more threads than there are cores, and OpenMP's would spin for each other.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")


def _has_torch() -> bool:
    """This folder's own name can be found as a namespace package, which has no origin."""
    spec = importlib.util.find_spec("torch")
    return spec is not None and spec.origin is not None


class _WithoutTorch(pytest.Module):
    def collect(self) -> list[pytest.Item]:
        if os.environ.get("CI") == "true":
            pytest.fail("PyTorch is not installed", pytrace=False)
        pytest.skip("PyTorch is not installed", allow_module_level=True)
        return []


def pytest_pycollect_makemodule(
    module_path: Path, parent: pytest.Collector
) -> pytest.Module | None:
    return None if _has_torch() else _WithoutTorch.from_parent(parent, path=module_path)


@pytest.fixture
def enabled() -> Iterator[None]:
    """The backend, in strict mode."""
    import samebits.torch

    with samebits.torch.enable():
        yield
