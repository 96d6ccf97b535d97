"""Enabling and disabling, strict mode, the report, and `python -m samebits run`."""

import gc
import os
import subprocess
import sys
import warnings
import weakref
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import invariance
import pytest
import samebits
import samebits.torch
import torch
from samebits.torch import NotReproducibleError, NotReproducibleWarning, _compat, enable, report
from samebits.torch._dispatch import _reason
from samebits.torch._registry import Unsupported
from samebits.torch.norms import _require_ending


def settings() -> list[object]:
    return [
        [
            torch._C._dispatch_dump_table(f"aten::{name}")
            for name in ("mm", "i0", "linear", "leaky_relu", "rms_norm")
        ],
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
    x = torch.zeros(2)
    enable()
    with enable(strict=False), pytest.warns(NotReproducibleWarning):
        x.i0()
    with pytest.raises(NotReproducibleError):
        x.i0()
    samebits.torch.disable()
    assert x.i0().tolist() == pytest.approx([1, 1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: x.i0(), "aten::i0 for float32"),
        (lambda x: x.long().i0(), "aten::i0 for float32"),
        (lambda x: x.clone().i0_(), "aten::i0_"),
        (lambda x: x.cfloat().sinc(), "aten::sinc for complex64"),
        (lambda x: x.cfloat().cumprod(0), "aten::cumprod for complex numbers"),
        (lambda x: torch.linalg.eig(x), "aten::linalg_eig"),
        (lambda x: torch.polygamma(21, x), "aten::polygamma for an order above 20"),
        (lambda x: torch.layer_norm(x, [2], eps=-1), "for a negative eps"),
        (lambda x: torch.fbgemm_linear_fp16_weight(x, x, x[0]), "aten::fbgemm_linear_fp16_weight"),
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
        assert isinstance(pool.submit(torch.ones(3).i0).exception(), NotReproducibleError)
    assert report().samebits["aten::exp"] == 1


def test_without_strict_mode_stock_runs_after_one_warning_and_is_reported() -> None:
    x = torch.tensor([0.5, 3.0], dtype=torch.float64)
    z = x.cdouble()
    with enable(strict=False), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        results = [z.sinc(), z.sinc(), x.exp(), x + x[0]]
    assert [warning.category for warning in caught] == [NotReproducibleWarning]
    assert report() == samebits.torch.Report(
        Counter({"aten::exp": 1}), Counter({"aten::add.Tensor": 1}), Counter({"aten::sinc": 2})
    )
    assert "NOT REPRODUCIBLE" in next(line for line in str(report()).splitlines() if "sin" in line)
    assert torch.equal(results[1], z.sinc())


def test_a_refusal_says_why_and_where(enabled: None) -> None:
    with pytest.raises(NotReproducibleError) as caught:
        torch.special.i1(torch.ones(2))
    assert f"{__file__}:{caught.tb.tb_lineno}" in str(caught.value)
    assert "may depend on" in str(caught.value) and 'allow=["special_i1"]' in str(caught.value)
    with pytest.raises(NotReproducibleError, match=r"which fail `require\(.*` in _require_ending"):
        samebits.torch._strict.refuse("x", reason_of(lambda: _require_ending(torch.ones(2), [3])))


def reason_of(call):
    try:
        call()
    except Unsupported as failure:
        return _reason(failure)


def test_a_warning_names_the_users_line() -> None:
    with enable(strict=False), pytest.warns(NotReproducibleWarning) as caught:
        torch.special.i1(torch.ones(2))
    assert caught[0].filename == __file__


@pytest.mark.parametrize("name", ["i0", "aten::i0_", torch.ops.aten.i0, torch.ops.aten.i0.out])
def test_allowed_operators_run_on_stock_and_are_reported(name) -> None:
    with enable(allow=[name]), warnings.catch_warnings():
        warnings.simplefilter("error")
        assert torch.zeros(2).i0().tolist() == pytest.approx([1, 1])
        with pytest.raises(NotReproducibleError):
            torch.special.i1(torch.ones(2))
        with enable(), pytest.raises(NotReproducibleError):
            torch.zeros(2).i0()
    assert report().stock == {"aten::i0": 1}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"allow": ["i00"]}, "no operator i00"),
        ({"allow": "i0"}, "a list"),
        ({"products": "x"}, "chain"),
    ],
)
def test_bad_options_name_the_cause_and_leave_it_off(options, message) -> None:
    with pytest.raises((ValueError, TypeError), match=message):
        enable(**options)
    assert not samebits.torch.is_enabled()


def test_an_untested_version_warns_once_and_a_missing_name_is_an_error(monkeypatch) -> None:
    monkeypatch.setattr(_compat, "VERSION", (3, 0))
    _compat.probe.cache_clear()
    with pytest.warns(UserWarning, match="tested with PyTorch 2.9 to 2.16") as caught:
        for _ in range(2):
            enable().close()
    assert len(caught) == 1
    _compat.probe.cache_clear()
    monkeypatch.setattr(_compat, "_missing", [])
    _compat._find("_C._gone")
    with pytest.raises(RuntimeError, match=r"lacks torch\._C\._gone"):
        enable()
    assert not samebits.torch.is_enabled()


def test_backward_after_the_session_warns_or_names_the_cause() -> None:
    x = torch.ones(1, 1, 2, 4, requires_grad=True)
    with enable():
        plain, fused = x.tanh(), torch.nn.functional.scaled_dot_product_attention(x, x, x)
        normed = torch.nn.functional.rms_norm(x, [4])
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        x.exp().sum().backward()
    with pytest.warns(NotReproducibleWarning, match="after samebits.torch was turned off"):
        plain.sum().backward()
    for y in fused, normed:
        with pytest.raises(RuntimeError, match="Keep the session open"):
            torch.autograd.grad(y.sum(), x)


def test_a_fall_back_keeps_no_tensor() -> None:
    gc.disable()
    try:
        with enable(strict=False), pytest.warns(NotReproducibleWarning):
            x = torch.ones(3)
            torch.polygamma(21, x)
            alive = weakref.ref(x)
            del x
            assert alive() is None
    finally:
        gc.enable()


def test_a_forked_child_can_use_threads() -> None:
    script = """
import os, signal, numpy, samebits, samebits.torch, torch
torch.set_num_threads(2)
samebits.torch.enable()
torch.ones(1 << 20).exp()
if os.fork() == 0:
    signal.alarm(20)
    samebits.exp(numpy.ones(1 << 20))
    os._exit(0)
raise SystemExit(os.wait()[1])
"""
    subprocess.run([sys.executable, "-Wignore", "-c", script], check=True)


CHILDREN = """
import os, sys, torch

def show(*_):
    try:
        torch.ones(1).i0()
        strict = False
    except RuntimeError:
        strict = True
    os.write(1, f"{torch.tensor([1e30, 1, -1e30]).sum().item()} {strict}\\n".encode())
    return 0

if __name__ == "__main__" and "RANK" in os.environ:
    show()
elif __name__ == "__main__":
    torch.multiprocessing.spawn(show)
    for way in "spawn", "fork":
        workers = {"num_workers": 1, "multiprocessing_context": way}
        list(torch.utils.data.DataLoader([0], collate_fn=show, **workers))
"""


@pytest.mark.parametrize("command", ["python -m samebits run", "samebits run"])
@pytest.mark.parametrize("torchrun", [False, True])
def test_children_are_covered(command: str, torchrun: bool, tmp_path: Path) -> None:
    (tmp_path / "children.py").write_text(CHILDREN)
    strict = command.startswith("python")
    start = [sys.executable, "-m", "samebits", "run", "--report"]
    if not strict:
        start = [Path(sys.prefix) / "bin/samebits", "run", "--", sys.executable]
    launcher = ["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"] * torchrun
    done = subprocess.run(
        [*start, *launcher, "children.py"], cwd=tmp_path, capture_output=True, text=True
    )
    count = 1 if torchrun else 3
    assert done.stdout.splitlines() == [f"1.0 {strict}"] * count, done.stderr
    assert done.stderr.count("child process") == count * strict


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
