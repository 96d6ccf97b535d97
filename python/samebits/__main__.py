"""`python -m samebits`: audits a framework, or runs a PyTorch script on samebits."""

import argparse
import importlib.util
import json
import sys

from . import __version__
from ._bits import FLOAT_TYPES
from .testing._audit import audit, table
from .testing._frameworks import SUITES


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m samebits")
    parser.add_argument("--version", action="version", version=f"samebits {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    summary = "show what changes the bits of an installed framework's functions"
    auditing = commands.add_parser("audit", help=summary, description=summary)
    auditing.add_argument("framework", choices=list(SUITES))
    auditing.add_argument("functions", nargs="*", default=[], help="only these rows of the table")
    auditing.add_argument("--dtype", choices=FLOAT_TYPES, default="float32")
    auditing.add_argument("--json", action="store_true", help="print data in place of the table")
    commands.add_parser("run", help="run a script with PyTorch's CPU operators routed to samebits")
    return parser


def _need_torch(command: str) -> None:
    if importlib.util.find_spec("torch") is None:
        sys.exit(f"samebits: `{command}` needs PyTorch, which {sys.executable} does not have")


def main(argv: list[str]) -> int:
    """Runs a command, and returns its exit status."""
    if argv[:1] == ["run"]:  # it parses its own arguments, and the script's
        _need_torch("run")
        return importlib.import_module("samebits.torch.run").main(argv[1:])

    options = _parser().parse_args(argv)
    if options.framework == "torch":
        _need_torch("audit torch")
    try:
        found = audit(options.framework, options.dtype, options.functions)
    except RuntimeError as error:
        sys.exit(f"samebits: the audit failed: {error}")
    print(json.dumps(found, indent=2) if options.json else table(found))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
