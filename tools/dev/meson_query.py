"""Answers ./dev's questions about a Meson build directory."""

import json
import re
import shlex
import sys
from pathlib import Path
from typing import Any


def introspect(build: Path, topic: str) -> list[dict[str, Any]]:
    return json.loads((build / "meson-info" / f"intro-{topic}.json").read_text())


def tests_in(build: Path, suite: str) -> list[dict[str, Any]]:
    return [test for test in introspect(build, "tests") if f"samebits:{suite}" in test["suite"]]


def print_targets(build: Path, suite: str) -> None:
    """On one line, the ninja targets that the suite's tests depend on."""
    wanted = {target for test in tests_in(build, suite) for target in test["depends"]}
    files = [t["filename"][0] for t in introspect(build, "targets") if t["id"] in wanted]
    print(*(Path(file).relative_to(build) for file in files))


def print_commands(build: Path, suite: str) -> None:
    """A line for each test of the suite: its name, a tab, and its command quoted for a shell."""
    for test in tests_in(build, suite):
        print(test["name"], shlex.join(test["cmd"]), sep="\t")


def print_benchmarks(build: Path) -> None:
    """The ninja target of each benchmark program."""
    for target in introspect(build, "targets"):
        if target["type"] == "executable" and target["name"].startswith("bench-"):
            print(Path(target["filename"][0]).relative_to(build))


def print_shared_library(build: Path, name: str) -> None:
    """Its ninja target, which has the version in its name."""
    for target in introspect(build, "targets"):
        if target["type"] == "shared library" and target["name"] == name:
            print(Path(target["filename"][0]).relative_to(build))


def print_results(build: Path) -> None:
    """Lines for the tally, from the latest run. A Criterion program counts as its test cases."""
    (log,) = (build / "meson-logs").glob("testlog*.json")
    for line in log.read_text().splitlines():
        test = json.loads(line)
        if test["result"] == "SKIP":
            continue
        failing = test["result"] not in ("OK", "EXPECTEDFAIL")
        counts = re.search(r"Passing: (\d+) \| Failing: (\d+)", test.get("stderr", ""))
        passed, failed = map(int, counts.groups()) if counts else (int(not failing), 0)
        print(passed, max(failed, 1) if failing else 0, f"{build.name}: {test['name']}")


def write_lint_database(build: Path) -> None:
    """Writes lint/compile_commands.json with one command for each file, and prints the files.

    Lane units are compiled for every target. That leaves the plain C lanes and one SIMD target.
    """
    commands: dict[Path, dict[str, str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        path = Path(entry["directory"], entry["file"]).resolve()
        if path.exists():  # else it is data that the build will generate
            commands.setdefault(path, entry)
    (build / "lint").mkdir(exist_ok=True)
    (build / "lint" / "compile_commands.json").write_text(json.dumps(list(commands.values())))
    print(*commands, sep="\n")


def main() -> None:
    questions: dict[str, Any] = {
        "targets": print_targets,
        "commands": print_commands,
        "benchmarks": print_benchmarks,
        "shared-library": print_shared_library,
        "results": print_results,
        "lint-database": write_lint_database,
    }
    question, build, *arguments = sys.argv[1:]
    questions[question](Path(build).resolve(), *arguments)


if __name__ == "__main__":
    main()
