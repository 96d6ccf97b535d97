"""Matrix products beside PyTorch's: time at the sizes of GPT-2's layers, and error."""

import ctypes
from collections.abc import Callable

import torch
from benchlib import load_library, print_table, time_interleaved

LIBRARY = load_library()
SIZE, POINTER, STRIDE = ctypes.c_size_t, ctypes.c_void_p, ctypes.c_ssize_t
LIBRARY.sb_set_threads.argtypes = [SIZE]
LIBRARY.sb_gemm_f32.argtypes = [
    *(ctypes.c_int, ctypes.c_int, SIZE, SIZE, SIZE),
    *(ctypes.c_float, POINTER, STRIDE, POINTER, STRIDE, ctypes.c_float, POINTER, STRIDE),
]

# n, k, and whether the weight is stored n by k.
LAYERS = ((2304, 768, False), (3072, 768, False), (768, 3072, False), (50257, 768, True))


def our_product(a: torch.Tensor, b: torch.Tensor, c: torch.Tensor) -> Callable[[], None]:
    """A call that sets c to a b, where b may be a transposed view."""
    (m, k), n = a.shape, b.shape[1]
    transposed = not b.is_contiguous()
    operands = (a.data_ptr(), k, b.data_ptr(), k if transposed else n)
    arguments = (0, transposed, m, n, k, 1.0, *operands, 0.0, c.data_ptr(), n)

    def call() -> None:
        if LIBRARY.sb_gemm_f32(*arguments) != 0:
            raise RuntimeError("sb_gemm_f32 failed")

    return call


def time_layer(m: int, b: torch.Tensor) -> list[str]:
    k, n = b.shape
    a, c = torch.randn(m, k), torch.empty(m, n)
    ours, theirs = time_interleaved([our_product(a, b, c), lambda: torch.mm(a, b, out=c)], 0.2)
    stored = "k by n" if b.is_contiguous() else "n by k"
    times = (f"{ours / 1e6:.3f}", f"{theirs / 1e6:.3f}", f"{ours / theirs:.2f}")
    return [f"{m} x {n} x {k}", stored, *times]


def print_times() -> None:
    rows = []
    for n, k, transposed in LAYERS:
        b = torch.randn(n, k).T if transposed else torch.randn(k, n)
        rows += [time_layer(m, b) for m in (1, 8, 128, 1024) if m * n < 10_000_000]
    title = f"GPT-2's layers: ms on one thread, {LIBRARY.sb_target().decode()}"
    print_table(title, ("m x n x k", "B stored", "samebits", "PyTorch", "ratio"), rows)


def errors(k: int) -> list[str]:
    a, b, ours = torch.randn(64, k), torch.randn(k, 64), torch.empty(64, 64)
    our_product(a, b, ours)()
    exact = a.double() @ b.double()
    our_error, their_error = (float((c - exact).norm() / exact.norm()) for c in (ours, a @ b))
    return [f"{k}", f"{our_error:.1e}", f"{their_error:.1e}", f"{our_error / their_error:.1f}"]


def main() -> None:
    torch.manual_seed(2026)
    torch.set_num_threads(1)
    LIBRARY.sb_set_threads(1)
    print_times()
    print_table(
        f"RMS error over RMS value: 64 x 64 x k, standard normal f32, PyTorch {torch.__version__}",
        ("k", "samebits", "PyTorch", "ratio"),
        [errors(k) for k in (64, 768, 3072, 65536)],
    )


if __name__ == "__main__":
    main()
