"""Normals, dropout, LSTM and GRU beside PyTorch, on one core."""

import ctypes
from collections.abc import Callable
from ctypes import c_bool, c_double, c_float, c_size_t, c_uint32, c_uint64, c_void_p

import benchlib
import torch

library = benchlib.load_library()


class Stream(ctypes.Structure):
    _fields_ = (("id", c_uint32 * 3),)


class Network(ctypes.Structure):
    _fields_ = (
        *((name, c_size_t) for name in ("struct_size", "input_size", "hidden_size", "layers")),
        ("bidirectional", c_bool),
        ("weights", c_void_p),
    )


class Pass(ctypes.Structure):
    _fields_ = (
        *((name, c_size_t) for name in ("struct_size", "steps", "batch")),
        ("batch_first", c_bool),
        *((name, c_void_p) for name in ("x", "lengths", "h0", "c0", "y", "hn", "cn")),
        ("training", c_bool),
        ("dropout_rate", c_double),
        ("stream", Stream),
        *((name, c_void_p) for name in ("ids", "starts", "masks", "dropped")),
    )


def prepared(function: str, *arguments: object) -> Callable[[], object]:
    """A call that has been seen to succeed."""
    call = getattr(library, function)
    if call(*arguments) != 0:
        raise RuntimeError(f"{function} failed")
    return lambda: call(*arguments)


def fill_rows(n: int) -> list[list[str]]:
    x, y = torch.randn(n), torch.empty(n)
    start = (c_size_t(n), Stream(), c_uint64(0))
    source, target = c_void_p(x.data_ptr()), c_void_p(y.data_ptr())
    contests = {
        "normal": [
            prepared("sb_random_normal_f32", *start, c_float(0), c_float(1), target),
            y.normal_,
        ],
        "dropout at 0.1": [
            prepared("sb_dropout_f32", *start, c_double(0.1), True, source, target, None),
            lambda: torch.nn.functional.dropout(x, 0.1),
        ],
    }
    rows = []
    for name, cases in contests.items():
        ours, theirs = benchlib.time_interleaved(cases)
        times = [f"{ours / n:.2f}", f"{theirs / n:.2f}"]
        rows.append([name, str(n), *times, *benchlib.at_least(theirs / ours, 2)])
    return rows


def recurrent_row(name: str, inputs: int, layers: int) -> list[str]:
    hidden, batch, steps = 256, 16, 100
    module = getattr(torch.nn, name)(inputs, hidden, layers).eval()
    x, y = torch.randn(steps, batch, inputs), torch.empty(steps, batch, hidden)
    weights = (c_void_p * (4 * layers))(*(p.data_ptr() for p in module.parameters()))
    network = Network(ctypes.sizeof(Network), inputs, hidden, layers)
    network.weights = ctypes.addressof(weights)
    one_pass = Pass(ctypes.sizeof(Pass), steps, batch, x=x.data_ptr(), y=y.data_ptr())
    call = prepared(f"sb_{name.lower()}_f32", ctypes.byref(network), ctypes.byref(one_pass))
    difference = float((y - module(x)[0]).abs().max())

    ours, theirs = benchlib.time_interleaved([call, lambda: module(x)], seconds=1)
    times = [f"{ours / 1e6:.1f}", f"{theirs / 1e6:.1f}"]
    verdict = benchlib.at_most(ours / theirs, 1.3)
    return [name, str(inputs), str(layers), f"{difference:.1e}", *times, *verdict]


def main() -> None:
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    library.sb_set_threads(c_size_t(1))
    target = library.sb_target().decode()
    peers = (
        f"{target} beside PyTorch {torch.__version__} on {torch.backends.cpu.get_cpu_capability()}"
    )
    benchlib.print_table(
        f"f32 fills, ns per element, {peers}",
        ["fill", "elements", "samebits", "PyTorch", *benchlib.VERDICT_COLUMNS],
        [row for n in (65536, 1 << 22) for row in fill_rows(n)],
    )
    columns = ["cell", "inputs", "layers", "largest difference", "samebits", "PyTorch"]
    benchlib.print_table(
        f"Hidden 256, batch 16, 100 steps, ms, {peers}",
        [*columns, *benchlib.VERDICT_COLUMNS],
        [
            recurrent_row(name, inputs, layers)
            for name in ("LSTM", "GRU")
            for inputs, layers in ((64, 1), (256, 1), (256, 2))
        ],
    )


if __name__ == "__main__":
    main()
