"""Prints how many tests passed, failed and were skipped, from pytest's JUnit report."""

import sys
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    if any(child.tag in ("failure", "error") for child in case):
        return "failed"
    skipped = case.find("skipped")
    return "passed" if skipped is None or skipped.get("type") == "pytest.xfail" else "skipped"


outcomes = [outcome(case) for case in ElementTree.parse(sys.argv[1]).iter("testcase")]
print(*map(outcomes.count, ("passed", "failed", "skipped")))
