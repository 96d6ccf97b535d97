"""Turns a benchmark's output into its page of the appendix: `./dev appendix`.

appendix.py                lists the pages
appendix.py PAGE           prints the arguments of `./dev bench`, a line for each run
appendix.py PAGE FILE      writes the page from the output of those runs on this machine
"""

import os
import platform
import re
import subprocess
import sys
from pathlib import Path

from headlines import with_headlines
from tables import TABLE, Table, table_of

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / "docs/appendix"
# Each page's title, and then its runs of `./dev bench`.
PAGES = {
    "f32": ("Element-wise functions in f32", "elementwise --peers --steady f32"),
    "f64": ("Element-wise functions in f64", "elementwise --peers f64"),
    "halves": ("Element-wise functions in f16 and bf16", "elementwise --peers f16 bf16"),
    "shapes": ("Short, special and large arrays", "elementwise --short --special --large f32"),
    "hard": ("Inputs that are hard to round in f64", "f64"),
    "libm": ("The drop-in for libm", "dropin"),
    "reduce": ("Reductions", "reduce"),
    "rows": ("Softmax, norms and attention", "rows"),
    "gemm": ("The chain product, and threads", "gemm"),
    "gemm_torch": ("The chain product beside PyTorch's", "gemm_torch"),
    "products": ("The blocked and the exact product", "products"),
    "blas": ("BLAS and LAPACK", "blas"),
    "fft": ("Fourier transforms", "fft"),
    "random": ("Random streams, dropout, LSTM and GRU", "bits", "random"),
    "python": ("The Python package", "python"),
    "numpy": ("NumPy on samebits", "numpy"),
    "torch": ("Transformers and single operators in PyTorch", "torch"),
    "layers": ("Convolutional and recurrent models in PyTorch", "layers", "layers memory"),
    "small": ("Small models and decoding in PyTorch", "small", "small memory"),
    "distributed": ("Training on two ranks", "distributed"),
    "trace": ("Tracing, and comparing traces", "trace"),
    "mpi": ("Sums over MPI", "openmpi", "mpich"),
}


def this_cpu() -> str:
    facts = subprocess.check_output(["lscpu"], text=True, env=os.environ | {"LC_ALL": "C"})
    found = re.search(r"(?m)^\s*Model name: +(.*)", facts)
    return found[1] if found else platform.machine()


def targets_in(output: str) -> str:
    simd = sorted(set(re.findall(r"\b(?:avx2|avx512|neon|sve)\b", output)))
    if not simd and "scalar" not in output:
        raise SystemExit("the output does not say which target ran")
    return " and ".join(f"`{target}`" for target in simd or ["scalar"])


def for_users(found: re.Match[str]) -> str:
    """Some tables only regroup the others' figures to judge them, and are left out."""
    table = table_of(found).without_verdicts()
    if table.columns[0] == "group" and len(TABLE.findall(found.string)) == 1:
        table = Table(table.title, table.columns[1:], [row[1:] for row in table.rows])
    elif table.columns[0] == "group" or "targets" in table.title:
        return ""
    return f"## {table.title}\n\n{table.markdown()}"


def page_of(name: str, output: str, cpu: str) -> str:
    title, *runs = PAGES[name]
    if not TABLE.search(output):
        raise SystemExit("the output holds no table")
    body = TABLE.sub(for_users, re.sub(r"(?m)^## .*\n", "", output.strip() + "\n"))
    commands = " and ".join(f"`./dev bench {run}`" for run in runs)
    text = (
        f"# {title}\n\n"
        f"Measured by {commands}.\nCPU: {cpu}. Target: {targets_in(output)}.\n\n"
        "A ratio is our time, memory or error over the peer's, so below 1 is a win.\n"
        "[performance.md](../performance.md) has the method, and says what the figures mean.\n"
        f"`./dev appendix {name}` rewrites this page.\n\n{body}"
    )
    return re.sub(r"\n{3,}", "\n\n", text).rstrip() + "\n"


def written_pages() -> dict[str, str]:
    return {path.stem: path.read_text(encoding="utf-8") for path in FOLDER.glob("*.md")}


def write(name: str, file: Path) -> None:
    """Nothing is written unless both the page and the README's table can be."""
    readme = ROOT / "README.md"
    try:
        page = page_of(name, file.read_text(encoding="utf-8"), this_cpu())
    except (OSError, UnicodeDecodeError) as error:
        raise SystemExit(f"cannot read {file}: {error}") from None
    text = with_headlines(readme.read_text(encoding="utf-8"), written_pages() | {name: page})
    (FOLDER / f"{name}.md").write_text(page, encoding="utf-8")
    readme.write_text(text, encoding="utf-8")
    print(f"wrote docs/appendix/{name}.md, and the table in README.md")


def main(name: str = "", file: str = "") -> None:
    if not name:
        for page, (_, *runs) in PAGES.items():
            print(f"{page:12} {'; '.join(f'./dev bench {run}' for run in runs)}")
    elif name not in PAGES:
        raise SystemExit(f"no such page: {name}; there are {', '.join(PAGES)}")
    elif file:
        write(name, Path(file))
    else:
        print(*PAGES[name][1:], sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
