"""Finds out whether a function of arrays gives each input the same bits wherever it stands.

`sweep` reports what changes them, and `assert_invariant` is the form for tests.
"""

from ._report import Check, Example, Report
from ._sweep import assert_invariant, sweep

__all__ = ["Check", "Example", "Report", "assert_invariant", "sweep"]
