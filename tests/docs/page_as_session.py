"""Prints a Markdown page as one bash script, which does what a reader would: `./dev verify readme`.

It types each line of an `sh` block, saves a `c` block as example.c, and runs a `python` block. It
leaves nothing out, adds no flag or path, and carries on after a failure.
"""

import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from run_snippets import Block, blocks_of, with_outputs

PRELUDE = """\
failures=0
# step COMMAND [OUTPUT]
step() {
    local start=$SECONDS verdict=ok
    echo "$ $1"
    if (($# > 1)); then
        eval "$1" >~/output && diff -u <(printf %s "$2") ~/output
    else
        eval "$1"
    fi || verdict=FAILED failures=$((failures + 1))
    echo "reader: $verdict: $1 ($((SECONDS - start)) s)"
}"""


def save(block: Block, name: str) -> str:
    return f"printf %s {shlex.quote(block.code)} >{name}"


def script_lines(block: Block, expected: str | None) -> Iterator[str]:
    """The output that the page shows is that of the block's last command."""
    commands = []
    if block.language == "c":
        yield save(block, "example.c")
    elif block.language == "python":
        yield save(block, "example.py")
        commands = ["python example.py"]
    elif block.language == "sh":
        commands = list(filter(None, block.code.replace("\\\n", "").splitlines()))
    elif block.language != "text":
        sys.exit(f"line {block.line}: a reader cannot follow a block of {block.language!r}")

    steps = [["step", command] for command in commands]
    if expected is not None:
        if not steps:
            sys.exit(f"line {block.line}: no command gives the output that the page shows")
        steps[-1].append(expected)
    yield from map(shlex.join, steps)


def main() -> None:
    print(PRELUDE)
    for block, expected in with_outputs(list(blocks_of(Path(sys.argv[1]).read_text()))):
        for line in script_lines(block, expected):
            print(line)
    print("((failures == 0))")


if __name__ == "__main__":
    main()
