"""`python -m samebits run script.py`: an unchanged script, with the backend enabled."""

import argparse
import runpy
import sys
from collections.abc import Sequence
from pathlib import Path

from . import enable, report


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m samebits run",
        description="Runs a script with PyTorch's CPU operators routed to samebits.",
    )
    parser.add_argument(
        "--no-strict",
        action="store_true",
        help="warn, and let PyTorch run an operator that is not reproducible",
    )
    parser.add_argument("--report", action="store_true", help="list what ran where, on stderr")
    parser.add_argument("-m", dest="module", action="store_true", help="the script is a module")
    parser.add_argument("script")
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="passed to the script")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Takes the arguments after `run`. The script's exceptions and exit status pass through."""
    parser = _parser()
    options = parser.parse_args(argv)
    if not options.module:
        if not Path(options.script).exists():
            parser.error(f"no such file: {options.script}")
        sys.path[0] = str(Path(options.script).resolve().parent)
    sys.argv = [options.script, *options.arguments]

    # The session stays open: the script's threads and exit handlers may outlive its last line.
    enable(strict=not options.no_strict)
    try:
        if options.module:
            runpy.run_module(options.script, run_name="__main__", alter_sys=True)
        else:
            runpy.run_path(options.script, run_name="__main__")
    finally:
        if options.report:
            print(report(), file=sys.stderr)
    return 0
