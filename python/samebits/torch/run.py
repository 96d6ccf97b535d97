"""`python -m samebits run script.py`: an unchanged script, with the backend enabled in it and in
every Python beneath it."""

import argparse
import atexit
import multiprocessing.util
import os
import runpy
import sys
from collections.abc import Sequence
from pathlib import Path

from .._installed import dropin
from . import Report, enable, report
from ._strict import state


def _report_as_child() -> None:
    if report() != Report():
        print(f"child process {os.getpid()}:\n{report()}", file=sys.stderr)


def _report_after_fork(_: object) -> None:
    """A worker that multiprocessing forks ends without running exit handlers."""
    state.calls = Report()
    multiprocessing.util.Finalize(None, _report_as_child, exitpriority=0)


def _enable_in_child(options: list[str]) -> None:
    """The start-up file calls this with the words of SAMEBITS_TORCH."""
    enable(strict="strict" in options)
    if "report" in options:
        atexit.register(_report_as_child)
        multiprocessing.util.register_after_fork(Report, _report_after_fork)


def _cover_children(options: list[str]) -> None:
    startup = dropin("samebits-python")
    if startup is None:
        print(
            "samebits: lib/samebits is not installed, so children are not covered", file=sys.stderr
        )
        return
    for name, first, separator in [
        ("PYTHONPATH", str(startup), os.pathsep),
        ("SAMEBITS_PYTHON", "torch", ","),
    ]:
        os.environ[name] = separator.join(filter(None, [first, os.environ.get(name)]))
    os.environ["SAMEBITS_TORCH"] = ",".join(["on", *options])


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
    _cover_children(["strict"] * (not options.no_strict) + ["report"] * options.report)
    if options.report:
        multiprocessing.util.register_after_fork(Report, _report_after_fork)
    try:
        if options.module:
            runpy.run_module(options.script, run_name="__main__", alter_sys=True)
        else:
            runpy.run_path(options.script, run_name="__main__")
    finally:
        if options.report:
            print(report(), file=sys.stderr)
    return 0
