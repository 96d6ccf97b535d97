"""NumPy's own linear algebra under the `samebits run` that pip installs."""

import subprocess
import sys
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parents[2] / "tests/dropin/programs"
COMMAND = Path(sys.prefix) / "bin/samebits"

ROW_IN_A_BATCH = """
import numpy as np
x, w = np.random.default_rng(1).random((2, 300, 300), np.float32)
whole = x @ w
print(all((part == whole[:1, :1]).all() for part in ((x[:1] @ w)[:, :1], x[0] @ w[:, 0].copy())))
print(((x @ x.T)[0] == x @ x[0]).all())
"""


def test_decompositions_give_one_output():
    script = PROGRAMS / "decompose.py"
    subprocess.run([COMMAND, "check", sys.executable, script], input=b"", check=True)


def test_a_sample_equals_its_row_in_a_batch():
    output = subprocess.check_output([COMMAND, "run", sys.executable, "-c", ROW_IN_A_BATCH])
    assert output.split() == [b"True", b"True"]
