"""Prints the cycles that llvm-mca models for the hot loops, on CPUs that need not be at hand.

model.py objects TARGET [NAME...]       lists the objects that it needs of that target
model.py tables WORK [NAME...]          reads them from WORK/model and WORK/arm64

The loops come from the library's own objects. Each is the shortest way round from a vector
multiply-add back to itself, which is the path that ordinary inputs take.
"""

import re
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "bench" / "common"))

from benchlib import print_table  # noqa: E402

LLVM = 19
ITERATIONS = 200

FUSED = re.compile(r"vfn?m(add|sub)\d+p[sd]\s|f(n?ml[as]|n?mad|n?msb)\s+[vz]\d")
TRANSPOSE = re.compile(r"vunpck|vshuf|vmov[lh][hl]ps|zip[12]|ld1d\s.*, z\d")
STORE = re.compile(r"vmov\w+\s+%[xyz]mm\d+, \S*\((?!%r[sb]p)|st(r|p|ur|1\w)\s.*\[x")
STORE_ONE = re.compile(r"vmov\w+\s+%[yz]mm\d+, \S*\((?!%r[sb]p)|(stu?r\s+q|st1w\s).*\[x")
STORE_TWO = re.compile(r"stp\s+q.*\[x")
MULTIPLY = re.compile(r"vmulp[sd]\s|fmul\s+[vz]\d")
BRANCH = re.compile(r"(j\w+|b|b\.\w+|[ct]bn?z)\s.*\b0x([0-9a-f]+)$")
LEAVES = re.compile(r"(callq?|retq?|bl|blr|br|ud2)\b|jmpq?\s+\*")

Cycle = list[str]


class Machine(NamedTuple):
    name: str
    cpu: str
    target: str
    bits: int  # of a register

    @property
    def is_arm(self) -> bool:
        return self.target in ("neon", "sve")


MACHINES = [
    Machine("Zen 3", "znver3", "avx2", 256),
    Machine("Ice Lake", "icelake-server", "avx2", 256),
    Machine("Ice Lake", "icelake-server", "avx512", 512),
    Machine("Zen 4", "znver4", "avx2", 256),
    Machine("Zen 4", "znver4", "avx512", 512),
    Machine("N1", "neoverse-n1", "neon", 128),
    Machine("V1", "neoverse-v1", "neon", 128),
    Machine("V1", "neoverse-v1", "sve", 256),
    Machine("V2", "neoverse-v2", "neon", 128),
    Machine("V2", "neoverse-v2", "sve", 128),
    Machine("A64FX", "a64fx", "neon", 128),
    Machine("A64FX", "a64fx", "sve", 512),
]


def count(pattern: re.Pattern[str], cycle: Cycle) -> int:
    return sum(bool(pattern.match(instruction)) for instruction in cycle)


def shortest(cycles: list[Cycle]) -> Cycle | None:
    return min(cycles, key=len, default=None)


def of_plain_sum(cycles: list[Cycle]) -> Cycle | None:
    return shortest([cycle for cycle in cycles if not count(MULTIPLY, cycle)])


def densest(cycles: list[Cycle]) -> Cycle | None:
    return max(cycles, key=lambda cycle: count(FUSED, cycle) / len(cycle), default=None)


def of_deep_tile(cycles: list[Cycle]) -> Cycle | None:
    """The loop along k, which leaves its chains in registers."""
    return densest([cycle for cycle in cycles if not count(STORE, cycle)])


def transposing(cycles: list[Cycle]) -> Cycle | None:
    return densest([cycle for cycle in cycles if count(TRANSPOSE, cycle)])


class Loop(NamedTuple):
    name: str
    unit: str
    function: str
    pick: Callable[[list[Cycle]], Cycle | None]
    vectors: int = 1  # in one round; 0 if the compiler decides, so that only the stores tell
    product_bits: int = 0  # for a product, which counts multiply-adds of this width instead


def function_loop(kernel: str) -> Loop:
    unit = kernel[-3:] + ("_fast" if "_fast_" in kernel else "")
    drafts = "".join(path.read_text() for path in ROOT.glob("kernels/f32_drafts/*.h"))
    if unit == "f32" and f" {kernel[:-4]}_draft(" in drafts:
        return Loop(f"{kernel}, its draft", "elementwise/f32", f"{kernel[:-4]}_drafts", shortest, 0)
    return Loop(kernel, f"elementwise/{unit}", f"{kernel}_vectors", shortest)


LOOPS = [
    *map(function_loop, ["exp_f32", "log_f32", "tanh_f32", "sigmoid_f32", "exp_fast_f32"]),
    *map(function_loop, ["exp_f64", "log_f64"]),
    Loop("sum_f32", "reduce/narrow", "narrow_plain_sum", of_plain_sum, 2),
    Loop("sum_f64", "reduce/wide", "wide_plain_sum", of_plain_sum, 2),
    Loop("softmax_f32, its terms", "rows/f32", "store_terms", shortest),
    Loop("gemm_f32, a tile", "linalg/f32", "chain_6", of_deep_tile, product_bits=32),
    Loop("gemm_f64, a tile", "linalg/f64", "chain_6", of_deep_tile, product_bits=64),
    Loop("gemm_f32, one row by a weight", "linalg/f32", "chain_1", transposing, product_bits=32),
]


def loops_named(name: str) -> list[Loop]:
    """Those whose names start so, or else any element-wise kernel."""
    loops = [loop for loop in LOOPS if loop.name.startswith(name)]
    if not loops and not re.fullmatch(r"\w+_f(32|64)", name):
        known = ", ".join(dict.fromkeys(loop.name.split(",")[0] for loop in LOOPS))
        sys.exit(f"{name} is no element-wise kernel in f32 or f64, and none of: {known}")
    return loops or [function_loop(name)]


def object_of(unit: str, target: str) -> str:
    return f"src/liblanes_{target}.a.p/meson-generated_.._{unit.replace('/', '_')}_lanes_c.cc.o"


def run(tool: str, *arguments: str, text: str = "") -> str:
    command = [f"{tool}-{LLVM}", *arguments]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    if done.returncode != 0 or "error:" in done.stderr:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    return done.stdout


@cache
def disassemble(path: Path, function: str) -> dict[int, str]:
    """The instructions by their addresses, without comments."""
    listing = run("llvm-objdump", "-d", "-C", "--no-show-raw-insn", str(path))
    head = rf"^\w+ <{function}\([^\n]*\)(?: \[clone \.(?!cold)[^\n]*)?>:\n"
    body = re.search(head + r"(.*?)(?:\n\n|\Z)", listing, re.M | re.S)
    if body is None:
        sys.exit(f"{path} has no function {function}")
    lines = re.findall(r"^ *([0-9a-f]+):\s+(.*)", body[1], re.M)
    return {int(at, 16): re.sub(r"\s*(# |//|<).*", "", text).strip() for at, text in lines}


def successors(code: dict[int, str]) -> dict[int, list[int]]:
    """A call ends a path, since no hot loop makes one. So does a jump that is yet to be linked."""
    following = dict(zip(code, list(code)[1:], strict=False))
    graph = {}
    for at, instruction in code.items():
        after = following.get(at)
        places = [] if LEAVES.match(instruction) else [after]
        if branch := BRANCH.match(instruction):
            goal = int(branch[2], 16)
            places = ([] if branch[1] in ("jmp", "b") else places) + [goal] * (goal != after)
        graph[at] = [place for place in places if place is not None and place in code]
    return graph


def way_round(graph: dict[int, list[int]], start: int) -> list[int]:
    came_from: dict[int, int] = {}
    queue = deque([start])
    while queue and start not in came_from:
        at = queue.popleft()
        for place in graph[at]:
            if place not in came_from:
                came_from[place] = at
                queue.append(place)
    path = [came_from[start]] if start in came_from else []
    while path and path[-1] != start:
        path.append(came_from[path[-1]])
    return path[::-1]


def cycles_of(code: dict[int, str]) -> Iterator[Cycle]:
    graph = successors(code)
    seen: set[int] = set()
    for at, instruction in code.items():
        if FUSED.match(instruction) and at not in seen and (path := way_round(graph, at)):
            seen.update(path)
            yield [code[place] for place in path]


def report_on(cycle: Cycle, machine: Machine) -> str:
    text = "\n".join(re.sub(r"^(j|b\b|[ct]bn?z|adr)(.*)\b0x\w+$", r"\1\2 top", i) for i in cycle)
    options = [f"-mtriple={'aarch64' if machine.is_arm else 'x86_64'}", f"-mcpu={machine.cpu}"]
    return run("llvm-mca", *options, f"-iterations={ITERATIONS}", text=f"top:\n{text}\n")


def work_in(cycle: Cycle, loop: Loop, machine: Machine) -> float:
    """Elements, or a product's multiply-adds in hundreds."""
    if loop.product_bits:
        return count(FUSED, cycle) * machine.bits / loop.product_bits / 100
    if loop.vectors == 0:
        return (count(STORE_ONE, cycle) + 2 * count(STORE_TWO, cycle)) * machine.bits / 32
    source = (ROOT / "src" / f"{loop.unit}_lanes.c").read_text()
    (depth,) = re.findall(r"#define LANES_DEPTH (\d)", source)
    return loop.vectors * (1 if machine.target == "sve" else int(depth)) * machine.bits / 32


def cell(loop: Loop, machine: Machine, work: Path) -> str:
    """Also saves llvm-mca's report, which shows the instructions and the load on each port."""
    build = work / ("arm64" if machine.is_arm else "model")
    code = disassemble(build / object_of(loop.unit, machine.target), loop.function)
    cycle = loop.pick(list(cycles_of(code)))
    if cycle is None:
        return "-"
    report = report_on(cycle, machine)
    name = re.sub(r"\W+", "-", f"{loop.name} {machine.cpu} {machine.target}")
    (work / "model/reports").mkdir(exist_ok=True)
    (work / f"model/reports/{name}.txt").write_text(report)
    cycles = int(re.findall(r"Total Cycles: +(\d+)", report)[0]) / ITERATIONS
    return f"{cycles / work_in(cycle, loop, machine):.2f}"


def print_tables(loops: list[Loop], work: Path) -> None:
    for title, is_arm in ("x86-64", False), ("Arm", True):
        machines = [machine for machine in MACHINES if machine.is_arm == is_arm]
        rows = [[loop.name, *(cell(loop, machine, work) for machine in machines)] for loop in loops]
        print_table(
            f"{title}, modelled by llvm-mca {LLVM} and not measured: "
            "cycles an element, or for gemm a hundred multiply-adds",
            ["loop", *(f"{machine.name}, {machine.target}" for machine in machines)],
            rows,
        )


def main() -> None:
    question, subject, *names = sys.argv[1:]
    loops = [loop for name in names or [""] for loop in loops_named(name)]
    if question == "objects":
        print(*{object_of(loop.unit, subject) for loop in loops})
    else:
        print_tables(loops, Path(subject))


if __name__ == "__main__":
    main()
