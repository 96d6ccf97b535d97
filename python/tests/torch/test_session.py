"""Enabling and disabling, strict mode, the report, and `python -m samebits run`."""

import os
import subprocess
import sys
import warnings
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import invariance
import pytest
import samebits
import samebits.torch
import torch
from samebits.torch import NotReproducibleError, NotReproducibleWarning, enable, report


def settings() -> list[object]:
    return [
        [torch._C._dispatch_dump_table(f"aten::{name}") for name in ("mm", "lgamma", "rms_norm")],
        torch.backends.mkldnn.enabled,
        torch.backends.mha.get_fastpath_enabled(),
        torch._C._jit_can_fuse_on_cpu(),
        torch._TorchCompileInductorWrapper.__call__,
        list(sys.meta_path),
        samebits.threads(),
        samebits.torch.is_enabled(),
    ]


def test_everything_is_restored_even_after_an_exception() -> None:
    before = settings()
    with pytest.raises(KeyError), invariance.threads(3), enable():
        assert samebits.threads() == 3
        assert settings() != before
        raise KeyError
    assert settings() == before


def test_sessions_nest_and_the_latest_decides_strictness() -> None:
    x = torch.ones(2)
    enable()
    with enable(strict=False), pytest.warns(NotReproducibleWarning):
        x.lgamma()
    with pytest.raises(NotReproducibleError):
        x.lgamma()
    samebits.torch.disable()
    assert x.lgamma().tolist() == [0, 0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: x.lgamma(), "aten::lgamma for float32"),
        (lambda x: x.long().lgamma(), "aten::lgamma for float32"),
        (lambda x: x.clone().digamma_(), "aten::digamma_"),
        (lambda x: torch.logspace(0, 1, 3, dtype=torch.float64), "aten::logspace.* for float64"),
        (lambda x: x.cfloat().exp(), "aten::exp for complex64"),
        (lambda x: torch.view_as_complex(x), "aten::view_as_complex"),
        (lambda x: torch.linalg.inv(x), "aten::linalg_inv_ex"),
        (lambda x: torch.fft.rfft(x), "aten::_fft_r2c"),
        (lambda x: torch.sparse.mm(x.to_sparse(), x), r"\(SparseCPU\)"),
        (lambda x: torch.kaiser_window(5), "aten::kaiser_window"),
    ],
)
def test_strict_mode_names_what_it_refuses(
    call: Callable[[torch.Tensor], object], message: str, enabled: None
) -> None:
    with pytest.raises(NotReproducibleError, match=message):
        call(torch.eye(2))


def test_under_samebits_run_the_backend_keeps_the_threads_asked_for() -> None:
    script = """
import os, samebits, samebits.torch, torch
samebits.torch.enable()
x = torch.randn(1 << 20)
for asked in None, 5, 1:
    if asked:
        torch.set_num_threads(asked)
    before = len(os.listdir("/proc/self/task"))
    x.exp()
    print(samebits.threads(), len(os.listdir("/proc/self/task")) > before)
"""
    command = [Path(sys.prefix) / "bin/samebits", "run", "--", sys.executable, "-c", script]
    output = subprocess.check_output(command, env=os.environ | {"OMP_NUM_THREADS": "3"}, text=True)
    assert output.split()[::2] == ["3", "5", "1"]
    assert output.split()[3] == "True"


def test_other_threads_are_covered(enabled: None) -> None:
    with ThreadPoolExecutor(1) as pool:
        pool.submit(torch.ones(3).exp).result()
        assert isinstance(pool.submit(torch.ones(3).lgamma).exception(), NotReproducibleError)
    assert report().samebits["aten::exp"] == 1


def test_without_strict_mode_stock_runs_after_one_warning_and_is_reported() -> None:
    x = torch.tensor([0.5, 3.0], dtype=torch.float64)
    z = x.cdouble()
    with enable(strict=False), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        results = [z.sin(), z.sin(), x.exp(), x + x]
    assert [warning.category for warning in caught] == [NotReproducibleWarning]
    assert report() == samebits.torch.Report(
        Counter({"aten::exp": 1}), Counter({"aten::add.Tensor": 1}), Counter({"aten::sin": 2})
    )
    assert "NOT REPRODUCIBLE" in next(line for line in str(report()).splitlines() if "sin" in line)
    assert torch.equal(results[1], z.sin())


def test_inductor_is_refused(enabled: None) -> None:
    with pytest.raises(Exception, match="no reproducible Inductor"):
        torch.compile(lambda x: x.exp() + 1)(torch.ones(3))


def test_compiling_without_inductor_keeps_our_kernels(enabled: None) -> None:
    def function(x: torch.Tensor) -> torch.Tensor:
        x = torch.nn.functional.rms_norm(x, [8])
        return torch.nn.functional.scaled_dot_product_attention(x, x, x).sigmoid()

    x = torch.linspace(-3, 3, 96).view(2, 2, 3, 8)
    invariance.assert_same_bits(torch.compile(function, backend="eager")(x), function(x))


def test_run_enables_the_backend_for_an_unchanged_script(tmp_path: Path) -> None:
    (tmp_path / "beside.py").write_text("STATUS = 7")
    script = tmp_path / "script.py"
    script.write_text(
        "import sys, torch, beside\n"
        "torch.ones(2).exp()\n"
        "print(__name__, sys.argv[1:])\n"
        "sys.exit(beside.STATUS)\n"
    )
    command = [sys.executable, "-m", "samebits", "run", "--report", str(script), "--report", "x"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (7, "__main__ ['--report', 'x']\n")
    assert ["1", "aten::exp", "samebits"] in [line.split() for line in done.stderr.splitlines()]
