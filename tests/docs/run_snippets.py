"""Runs the code blocks of Markdown pages against an installed samebits: `./dev test docs`.

docs/development.md has the rules for authors.
"""

import importlib.util
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
TIME_LIMIT_SECONDS = 120


@dataclass
class Block:
    line: int
    language: str
    code: str
    lead: str  # the last line of text before it


def blocks_of(page: str) -> Iterator[Block]:
    for fence in FENCE.finditer(page):
        indent, language, code = fence.groups()
        before = page[: fence.start()]
        code = re.sub(f"(?m)^{indent}", "", code)
        yield Block(before.count("\n") + 1, language, code, before.rstrip().rpartition("\n")[2])


def with_outputs(blocks: list[Block]) -> Iterator[tuple[Block, str | None]]:
    """Each block, and what the page says that it prints."""
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        yield block, following.code if following and following.lead.endswith("prints:") else None


def python_script(block: Block, scratch: Path) -> str:
    """A block without an import continues the one before it, which runs again in silence."""
    named = re.match(r"# ([\w-]+\.py)\b", block.code)
    source = scratch / (named[1] if named else "example.py")
    code = block.code
    if not re.search(r"(?m)^(import|from) ", code) and source.exists():
        silently = "import contextlib\nwith contextlib.redirect_stdout(None):"
        code = f"{silently} exec({source.read_text()!r})\n{code}"
    source.write_text(code)
    return f"python {source.name}"


def lacks_pytorch(script: str, scratch: Path) -> bool:
    """Whether it, or a file that it names, needs a PyTorch that is not here. ./dev says so."""
    files = [scratch / word for word in script.split() if word.endswith((".py", ".txt"))]
    texts = [script, *(file.read_text() for file in files if file.is_file())]
    needs_it = any(re.search(r"\btorch\b|samebits run", text) for text in texts)
    return needs_it and importlib.util.find_spec("torch") is None


def script_for(block: Block, scratch: Path) -> str | None:
    """The shell commands that run the block, or None if it is not a complete program."""
    if block.lead.lstrip().startswith("<!-- not run:"):
        return None
    if block.language == "c" and re.search(r"\bint main\(", block.code):
        named = re.match(r"/\* ([\w-]+\.c)\b", block.code)
        source = named[1] if named else "example.c"
        (scratch / source).write_text(block.code)
        signs = {"<samebits/sweep.h>": "samebits-sweep", "dgesv_": "samebits-lapack"}
        signs["<samebits/mpi.h>"] = "samebits-mpich"
        package = next((name for sign, name in signs.items() if sign in block.code), "samebits")
        flags = f"-std=c11 -Wall -Wextra -Werror $(pkg-config --cflags --libs {package}) -lm"
        return f"cc {source} {flags} -o snippet && ./snippet"
    if block.language == "python":
        return python_script(block, scratch)
    if block.language == "pycon":
        (scratch / "session.txt").write_text(block.code)
        return "python -m doctest session.txt"
    if block.language == "console":
        lines = re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)", block.code)
    elif block.language in ("sh", "bash", "shell"):
        lines = block.code.splitlines()
    else:
        return None
    # CI is itself these commands, so running them here would never end.
    return "\n".join(line for line in lines if not line.startswith(("./dev", ".ci/run"))) or None


def find_fault(script: str, expected: str | None, scratch: Path) -> str | None:
    try:
        run = subprocess.run(
            ["bash", "-e", "-c", script],
            cwd=scratch,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=TIME_LIMIT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return f"still running after {TIME_LIMIT_SECONDS} s"
    if run.returncode != 0:
        return f"exit status {run.returncode}\n{run.stdout}{run.stderr}"
    if expected is not None and run.stdout != expected:
        return f"the page shows\n{expected}but it prints\n{run.stdout}"
    return None


def check_page(path: Path, scratch: Path) -> Iterator[tuple[str, str | None]]:
    """Each snippet's place, and its fault if it has one."""
    (scratch / "examples").symlink_to(ROOT / "examples")
    for block, expected in with_outputs(list(blocks_of(path.read_text()))):
        script = script_for(block, scratch)
        if script is not None and not lacks_pytorch(script, scratch):
            yield f"{path}:{block.line}", find_fault(script, expected, scratch)


def main() -> None:
    # Ranks meet on this machine alone.
    os.environ.update(GLOO_SOCKET_IFNAME="lo", HYDRA_IFACE="lo", UCX_TLS="self,sm")
    with open(os.environ["SAMEBITS_TALLY"], "a") as tally:
        for page in sys.argv[1:]:
            with tempfile.TemporaryDirectory() as scratch:
                for place, fault in check_page(Path(page), Path(scratch)):
                    print(f"FAILED: {place}: {fault}" if fault else f"ok: {place}", flush=True)
                    print("0 1" if fault else "1 0", "snippet", place, file=tally)


if __name__ == "__main__":
    main()
