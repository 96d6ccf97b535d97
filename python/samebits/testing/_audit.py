"""`python -m samebits audit`: a table of what changes the bits of a framework's functions.

Frameworks fix their threads and instruction set as they load, so each setting gets a process,
which runs this module.
"""

import json
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from .._bits import decode
from .._display import percentage
from .._random import Stream
from ._frameworks import SUITES, Case, Environment, Suite
from ._items import Items, default_values
from ._native import NAMED
from ._subject import Subject
from ._sweep import LONG, sweep

COLUMNS = ("length", "position", "offset", "stride", "batch", "threads", "instruction set")
_MANY_THREADS = 3  # an uneven split leaves tails in the middle of an array
_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "SAMEBITS_THREADS",
)


def _with_threads(count: int) -> Environment:
    # Left to themselves, MKL would use fewer threads, and idle ones would spin.
    calm = {"MKL_DYNAMIC": "false", "OMP_WAIT_POLICY": "passive"}
    return calm | dict.fromkeys(_THREAD_VARIABLES, str(count))


def _sweep_case(suite: Suite, case: Case, dtype: str) -> dict[str, float]:
    report = sweep(
        case.function,
        dtype=dtype,
        shape=case.shape,
        inputs=case.inputs,
        max_length=min(67, max(3, 20_000 // math.prod(case.shape))),
        trials=4,
        equal_nan=True,
        framework=suite.framework,
    )
    return {name: check.changed / check.compared for name, check in report.checks.items()}


def _long_results(suite: Suite, case: Case, dtype: str) -> Any:
    """The results of a few calls that are large enough for threads, with one kind of NaN."""
    stream, count, calls = Stream(0, "audit"), LONG // math.prod(case.shape), []
    for _ in range(8 if count == 1 else 2):
        operands = [default_values(stream, count, case.shape, dtype) for _ in range(case.inputs)]
        items = Items(operands, [dtype] * case.inputs)
        result, name = Subject(case.function, NAMED[suite.framework], items)(operands)[""]
        calls.append(result)
    bits = np.concatenate(calls)
    return np.where(np.isnan(decode(bits, name)), np.iinfo(bits.dtype).max, bits)


def _measure(request: dict[str, Any]) -> None:
    """Runs in a process of its own, and leaves its findings in the request's folder."""
    dtype, folder = request["dtype"], Path(request["folder"])
    suite = SUITES[request["framework"]](dtype)
    if unknown := [name for name in request["functions"] if name not in suite.cases]:
        raise ValueError(f"no function {unknown[0]}; there are {', '.join(suite.cases)}")
    cases = {name: suite.cases[name] for name in request["functions"] or suite.cases}
    for name, case in cases.items():
        np.save(folder / name, _long_results(suite, case, dtype))
    findings = {
        "version": suite.version,
        "instruction_set": suite.instruction_set,
        "lower_sets": suite.lower_sets,
        "changed": {n: _sweep_case(suite, c, dtype) for n, c in cases.items() if request["sweep"]},
    }
    (folder / "findings.json").write_text(json.dumps(findings))


def _in_process(request: dict[str, Any], folder: Path, settings: Environment) -> dict[str, Any]:
    folder.mkdir()
    command = [sys.executable, "-m", __name__, json.dumps(request | {"folder": str(folder)})]
    run = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    if run.returncode != 0:
        cause = run.stderr.strip().rpartition("\n")[2] or f"exit status {run.returncode}"
        raise RuntimeError(cause.removeprefix("ValueError: "))
    return json.loads((folder / "findings.json").read_text())


def audit(framework: str, dtype: str, functions: list[str]) -> dict[str, Any]:
    """For each function and column, the share of results that changed. Raises RuntimeError."""
    request = {"framework": framework, "dtype": dtype, "functions": functions, "sweep": False}
    with tempfile.TemporaryDirectory() as scratch:
        base = Path(scratch, "base")
        found = _in_process(request | {"sweep": True}, base, _with_threads(1))
        changed, instruction_sets = found["changed"], [found["instruction_set"]]
        variations = [("threads", _with_threads(_MANY_THREADS))]
        variations += [("instruction set", _with_threads(1) | env) for env in found["lower_sets"]]
        for number, (column, settings) in enumerate(variations):
            folder = Path(scratch, str(number))
            instruction_sets.append(_in_process(request, folder, settings)["instruction_set"])
            for name, row in changed.items():
                share = np.mean(np.load(base / f"{name}.npy") != np.load(folder / f"{name}.npy"))
                row[column] = max(row.get(column, 0), float(share))
    return {
        "framework": found["version"],
        "dtype": dtype,
        "threads": [1, _MANY_THREADS],
        "instruction_sets": list(dict.fromkeys(instruction_sets)),
        "changed": {n: {c: row[c] for c in COLUMNS if c in row} for n, row in changed.items()},
    }


def _cell(share: float | None) -> str:
    if share is None:
        return "-"
    return "same" if share == 0 else percentage(share)


def table(found: dict[str, Any]) -> str:
    """The outcome of `audit`, in Markdown."""
    changed = found["changed"]
    header = ["function", *COLUMNS]
    rows = [[name, *(_cell(row.get(c)) for c in COLUMNS)] for name, row in changed.items()]
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    lines = [header, ["-" * width for width in widths], *rows]
    changing = sum(any(row.values()) for row in changed.values())
    return "\n".join(
        [
            f"{found['framework']}, {found['dtype']}: the share of results whose bits change",
            f"Threads: 1, {_MANY_THREADS}",
            f"Instruction sets: {', '.join(found['instruction_sets'])}",
            "",
            *("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines),
            "",
            f"{changing} of {len(rows)} functions change.",
        ]
    )


if __name__ == "__main__":
    _measure(json.loads(sys.argv[1]))
