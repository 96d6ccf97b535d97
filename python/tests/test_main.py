"""`python -m samebits`."""

import json
import os
import subprocess
import sys

import pytest
import samebits
from samebits.__main__ import main
from samebits.testing._audit import COLUMNS, table


def test_the_audit_finds_that_numpy_sums_by_layout(capsys: pytest.CaptureFixture[str]) -> None:
    assert main(["audit", "numpy", "sqrt", "sum", "--json"]) == 0
    changed = json.loads(capsys.readouterr().out)["changed"]
    assert not any(changed["sqrt"].values())
    assert changed["sum"]["stride"] > 0


def test_our_own_audit_visits_every_target_and_is_clean(capsys: pytest.CaptureFixture[str]) -> None:
    assert main(["audit", "samebits", "sigmoid", "long_sum", "matmul", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert sorted(found["instruction_sets"]) == sorted(samebits.targets())
    assert table(found).endswith("0 of 3 functions change.")
    assert set(found["changed"]["sigmoid"]) >= set(COLUMNS[:-1])


def test_the_table_shows_shares_and_gaps() -> None:
    changed = {"f": {"length": 0.25, "stride": 1e-5, "threads": 0}, "g": {"length": 0}}
    found = {"framework": "X 1", "dtype": "float32", "instruction_sets": ["a"], "changed": changed}
    lines = table(found).splitlines()
    assert lines[6].replace(" ", "") == "|f|25.0%|-|-|<0.1%|-|same|-|"
    assert lines[-1] == "1 of 2 functions change."


def test_an_unknown_function_is_named() -> None:
    with pytest.raises(SystemExit, match="no function expp; there are exp, "):
        main(["audit", "numpy", "expp"])


@pytest.mark.parametrize("argv", [["run", "script.py"], ["audit", "torch"]])
def test_a_missing_pytorch_is_named(argv: list[str], monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(SystemExit, match="needs PyTorch"):
        main(argv)


def test_the_audit_sees_what_glibc_picks_by_the_cpu(capsys: pytest.CaptureFixture[str]) -> None:
    """It must agree with Python's own sine, which is glibc's, with and without FMA."""
    code = "import math; print(hash(tuple(math.sin(n / 1000) for n in range(100_000))))"
    hashes = {
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | settings)
        for settings in ({}, {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA,-FMA4"})
    }
    assert main(["audit", "numpy", "sin", "--dtype", "float64", "--json"]) == 0
    share = json.loads(capsys.readouterr().out)["changed"]["sin"]["instruction set"]
    assert share > 0 or len(hashes) == 1
