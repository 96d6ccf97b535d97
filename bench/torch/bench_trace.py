"""What `samebits trace` and `samebits diff` cost: `./dev bench trace [watching] [comparing]`."""

import contextlib
import re
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import samebits
from benchlib import VERDICT_COLUMNS, at_most, print_table, start_python, time_interleaved

COMMAND = str(Path(sys.prefix) / "bin/samebits")
SETUP = f"sys.path.append({str(Path(__file__).parent)!r}); import bench_torch, math, numpy, torch"
# Each with a line that prepares it, the line that is timed, and the seconds to give to that.
WORKLOADS = {
    "distilgpt2 AdamW step, 4 x 128": ("step = bench_torch.training()", "step()", 20),
    "1,000 of PyTorch's `x * x`, 4 x 4": (
        "x = torch.ones(4, 4)",
        "[x * x for _ in range(1000)]",
        1,
    ),
    "1,000 of NumPy's `x * x`, 4 x 4": (
        "x = numpy.ones((4, 4))",
        "[x * x for _ in range(1000)]",
        1,
    ),
    "100,000 of `math.sin`": ("x = range(100000)", "sum(map(math.sin, x))", 1),
}


def count_operations(trace: Path) -> int:
    with trace.open("rb") as lines:
        return sum(line.startswith(b"op\t") for line in lines)


def watching(folder: Path) -> None:
    trace, peak = folder / "step.trace", folder / "peak"
    ways = ("trace", "-o", str(trace))
    sides = [start_python(sys.executable, command, 2, ways) for command in (None, COMMAND)]
    rows: list[list[str]] = []
    for title, (prepare, line, seconds) in WORKLOADS.items():
        for run in sides:
            run(f"{SETUP}; {prepare}; {line}")
        size = trace.stat().st_size / count_operations(trace)
        plain, traced = time_interleaved([partial(run, line) for run in sides], seconds)
        verdict = at_most(traced / plain, 2)
        times = f"{plain / 1e6:.1f}", f"{traced / 1e6:.1f}"
        rows.append([f"{title}, ms", *times, *([verdict[0], "", ""] if rows else verdict)])
        if len(rows) == 1:
            peaks = []
            for run in sides:
                run(f"print(bench_torch._resident_mb('VmHWM'), file=open({str(peak)!r}, 'w'))")
                peaks.append(int(peak.read_text()))
            rows += [["its peak memory, MB", *map(str, peaks), *at_most(peaks[1] / peaks[0], 1.1)]]
            verdict = at_most(size, 200)
            rows += [["bytes an operation, after one step", "", f"{size:.0f}", "", *verdict[1:]]]
    title = f"Tracing stock libraries; {samebits.target()}, 2 threads"
    print_table(title, ["workload", "plain", "traced", *VERDICT_COLUMNS], rows)


def seconds_and_megabytes(*command: str | Path) -> tuple[float, float]:
    """The peak is polled, since the count that a parent gets starts from the parent's own."""
    start, peak = time.perf_counter(), 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
        while child.poll() is None:
            with contextlib.suppress(OSError, IndexError):
                status = Path(f"/proc/{child.pid}/status").read_text()
                peak = int(re.findall(r"VmHWM:\s*(\d+)", status)[0])
            time.sleep(0.005)
    assert child.returncode == 1
    return time.perf_counter() - start, peak / 1024


def comparing(folder: Path) -> None:
    """The runs part at their last operation, so that every pass reads all of both files."""
    rows = []
    for count in 10**5, 10**6:
        traces = [folder / "a", folder / "b"]
        for last, trace in enumerate(traces):
            work = f"x = numpy.ones(9)\nfor i in range({count - 1}): x[0] = i; x.dot(x)\n"
            script = f"import numpy\n{work}x[0] = {last}; x.dot(x)"
            subprocess.run(
                [COMMAND, "trace", "-o", trace, sys.executable, "-c", script], check=True
            )
        seconds, peak = min(seconds_and_megabytes(COMMAND, "diff", *traces) for _ in range(3))
        size = f"{traces[0].stat().st_size / 2**20:.0f}"
        rows.append([f"{count_operations(traces[0]):,}", size, f"{peak:.1f}", *at_most(seconds, 5)])
    columns = ["operations in each", "MB of each", "peak memory, MB", "seconds"]
    print_table("Comparing two traces", [*columns, *VERDICT_COLUMNS[1:]], rows)


if __name__ == "__main__":
    for report in watching, comparing:
        if report.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as scratch:
                report(Path(scratch))
