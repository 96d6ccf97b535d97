"""The row recipes and attention beside PyTorch: `./dev bench rows [speed|attention|error]`."""

import sys
from collections.abc import Callable
from functools import partial

import samebits
import torch
from benchlib import VERDICT_COLUMNS, at_most, print_table, time_interleaved
from samebits import _core
from samebits.torch._tensors import view
from torch import Tensor
from torch.nn import functional

RECIPES = ("softmax", "log_softmax", "logsumexp", "layer_norm", "rms_norm")
EPS = float(torch.tensor(1e-5, dtype=torch.float32))
CAUSAL_NONE, CAUSAL_END = 0, 2
Call = Callable[[], Tensor]


def filling(y: Tensor, function: Callable[..., None], *arguments: object) -> Call:
    """A call of the package's binding, which goes straight to the C function."""

    def call() -> Tensor:
        function(*arguments)
        return y

    return call


def our_rows(name: str, x: Tensor, scale: Tensor, shift: Tensor) -> Call:
    if name == "logsumexp":
        y = x.new_empty(len(x))
        return filling(y, _core.logsumexp, view(x), view(y))
    y = torch.empty_like(x)
    if name.endswith("softmax"):
        return filling(y, _core.softmax, view(x), view(y), name == "log_softmax")
    centred = name == "layer_norm"
    parameters = view(scale), view(shift) if centred else None
    return filling(y, _core.normalize, view(x), view(y), centred, *parameters, EPS, None, None)


def their_rows(name: str, x: Tensor, scale: Tensor, shift: Tensor) -> Call:
    if name == "layer_norm":
        return lambda: torch.layer_norm(x, scale.shape, scale, shift, EPS)
    if name == "rms_norm":
        return lambda: torch.rms_norm(x, scale.shape, scale, EPS)
    function = getattr(torch, name)
    return lambda: function(x, 1)


def our_attention(q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None) -> Call:
    """Causal if there is no mask."""
    y = torch.empty_like(q)
    call = partial(filling, y, _core.attention, *map(view, (q, k, v, y)), q.shape[3] ** -0.5)
    if mask is None:
        return call(CAUSAL_END, None, None)
    entries = view(mask.expand(*q.shape[:3], -1))
    return call(CAUSAL_NONE, *((entries, None) if mask.dtype == torch.bool else (None, entries)))


def their_attention(q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None) -> Call:
    causal = mask is None and q.shape[2] > 1
    return lambda: functional.scaled_dot_product_attention(
        q, k, v, mask, is_causal=causal, enable_gqa=q.shape[1] != k.shape[1]
    )


def timed(label: str, ours: Call, theirs: Call, unit: float, limit: float | None) -> list[str]:
    times = time_interleaved([ours, theirs], 0.25)
    ratio = times[0] / times[1]
    verdict = [f"{ratio:.2f}", "", ""] if limit is None else at_most(ratio, limit)
    return [label, *(f"{time / unit:.2f}" for time in times), *verdict]


def speed() -> None:
    x = torch.randn(64, 1024)
    half_masked = x.masked_fill(torch.arange(1024) >= 512, -torch.inf)
    scattered = x.masked_fill(torch.rand(x.shape) < 0.5, torch.finfo(x.dtype).min)
    cases = [(name, "64 x 1,024", x) for name in RECIPES]
    cases += [
        ("softmax", "second half -inf", half_masked),
        ("softmax", "random half -FLT_MAX", scattered),
        ("softmax", "f64", x.double()),
        ("softmax", "bf16", x.bfloat16()),
        ("layer_norm", "bf16", x.bfloat16()),
    ]
    for rows, n in ((4096, 10), (1024, 64), (8, 50257), (640, 10240)):
        batch = torch.randn(rows, n)
        cases += [(name, f"{rows:,} x {n:,}", batch) for name in ("softmax", "layer_norm")]
    table = []
    for name, label, data in cases:
        arguments = (name, data, *torch.randn(2, data.shape[1], dtype=data.dtype))
        limit = 1 if data is x and name in ("softmax", "layer_norm") else None
        calls = our_rows(*arguments), their_rows(*arguments)
        table.append(timed(f"{name}, {label}", *calls, data.numel(), limit))
    print_table("Rows, ns an element", ["case", "samebits", "PyTorch", *VERDICT_COLUMNS], table)


def attention() -> None:
    lower = torch.ones(512, 512, dtype=torch.bool).tril()
    additive = torch.zeros(512, 512).masked_fill(~lower, torch.finfo(torch.float32).min)
    table = []
    for label, heads, kv_heads, queries, keys, mask, limit in (
        ("12 heads, 512 tokens, causal", 12, 12, 512, 512, None, 1.5),
        ("the same by a boolean mask", 12, 12, 512, 512, lower, None),
        ("the same by a bias of -FLT_MAX", 12, 12, 512, 512, additive, None),
        ("12 heads, 128 tokens, causal", 12, 12, 128, 128, None, None),
        ("1 head, 5,120 tokens, causal", 1, 1, 5120, 5120, None, None),
        ("12 heads, 1 query, 512 keys", 12, 12, 1, 512, None, None),
        ("32 heads on 8, 1 query, 2,048 keys", 32, 8, 1, 2048, None, None),
    ):
        arguments = (torch.randn(1, heads, queries, 64), *torch.randn(2, 1, kv_heads, keys, 64))
        q, k, v = arguments
        calls = our_attention(q, k, v, mask), their_attention(q, k, v, mask)
        table.append(timed(label, *calls, 1e6, limit))
    columns = ["case", "samebits", "PyTorch", *VERDICT_COLUMNS]
    print_table("Attention with heads of 64, ms", columns, table)


def backward_calls(q: Tensor, k: Tensor, v: Tensor, causal: bool) -> tuple[Call, Call]:
    dy = torch.randn_like(q)
    results = [torch.empty_like(x) for x in (q, k, v)]
    options = q.shape[3] ** -0.5, CAUSAL_END if causal else CAUSAL_NONE, None, None, 0
    arguments = *map(view, (q, k, v, dy)), *options, *map(view, results), None
    leaves = [x.detach().requires_grad_() for x in (q, k, v)]
    y = functional.scaled_dot_product_attention(
        *leaves, is_causal=causal, enable_gqa=q.shape[1] != k.shape[1]
    )
    return (
        filling(results[0], _core.attention_backward, *arguments),
        lambda: torch.autograd.grad(y, leaves, dy, retain_graph=True)[0],
    )


def backward() -> None:
    table = []
    for label, heads, kv_heads, tokens, causal in (
        ("12 heads, 128 tokens, causal", 12, 12, 128, True),
        ("12 heads, 197 tokens", 12, 12, 197, False),
        ("9 heads on 3, 512 tokens, causal", 9, 3, 512, True),
        ("4 heads, 1,024 tokens", 4, 4, 1024, False),
        ("1 head, 5,120 tokens, causal", 1, 1, 5120, True),
    ):
        q, k, v = (torch.randn(1, count, tokens, 64) for count in (heads, kv_heads, kv_heads))
        table.append(timed(label, *backward_calls(q, k, v, causal), 1e6, None))
    columns = ["case", "samebits", "PyTorch", *VERDICT_COLUMNS]
    print_table("Attention's backward pass with heads of 64, ms", columns, table)


def errors(label: str, ours: Call, theirs: Call, true: Tensor, floor: float) -> list[str]:
    """In ULP of the true value, or of `floor` where that is larger."""
    results = ours(), theirs()
    kind = torch.finfo(results[0].dtype)
    ulp = true.abs().clamp(min=max(floor, kind.tiny)).log2().floor().exp2() * kind.eps
    distances = [(y.double() - true).abs() / ulp for y in results]
    largest = [f"{float(d.max()):.4g}" for d in distances]
    return [label, *largest, *(f"{float(d.square().mean().sqrt()):.3f}" for d in distances)]


def error() -> None:
    table = []
    normal = torch.randn(2048, 1024)
    cases = [(name, "", normal) for name in RECIPES]
    cases += [(name, ", deviation 10", 10 * normal) for name in RECIPES[:3]]
    cases += [("layer_norm", ", mean 100", normal + 100)]
    cases += [(name, ", bf16", normal.bfloat16()) for name in RECIPES]
    for name, label, x in cases:
        scale, shift = torch.randn(2, 1024, dtype=x.dtype)
        true = their_rows(name, x.double(), scale.double(), shift.double())()
        calls = our_rows(name, x, scale, shift), their_rows(name, x, scale, shift)
        table.append(errors(name + label, *calls, true, 1 if name == "layer_norm" else 0))
    q, k, v = torch.randn(3, 1, 12, 512, 64)
    true = their_attention(q.double(), k.double(), v.double(), None)()
    calls = our_attention(q, k, v, None), their_attention(q, k, v, None)
    table.append(errors("attention, causal", *calls, true, 1))
    columns = ["case", "largest", "PyTorch's", "RMS", "PyTorch's"]
    print_table("Error in ULP, against float64", columns, table)


def main() -> None:
    torch.set_num_threads(1)
    samebits.set_threads(1)
    print(
        f"samebits on {samebits.target()}, PyTorch {torch.__version__} on "
        f"{torch.backends.cpu.get_cpu_capability()}, one thread\n"
    )
    reports = {report.__name__: report for report in (speed, attention, backward, error)}
    for name in sys.argv[1:] or reports:
        torch.manual_seed(0)
        reports[name]()


if __name__ == "__main__":
    main()
