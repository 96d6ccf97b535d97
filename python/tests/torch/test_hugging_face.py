"""Real weights, through the example."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[3] / "examples" / "same_in_any_batch.py"


@pytest.mark.long
def test_real_models_change_with_the_batch_only_on_stock() -> None:
    output = subprocess.check_output([sys.executable, EXAMPLE], text=True)
    found = re.findall(r", (\w+): (\d+) of [1-9]", output)
    assert [(side, int(count) > 0) for side, count in found] == [
        ("stock", True),
        ("samebits", False),
    ] * 2, output
