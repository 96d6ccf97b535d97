"""Makes a build directory forget what it knew of the machine. Objects that are still good stay.

Meson never looks again for a compiler, header or library that it has looked for once, and keeps
the options of earlier runs. Ninja goes by modification times, but a package's files come with the
times of the day that it was made, so it misses an upgrade.
"""

import functools
import re
import shutil
import subprocess
import sys
from pathlib import Path

COMPILER = re.compile(r'compiler for the host machine: (.+?) \(\S+ \S+ "(.*)"\)')


def output_of(*command: str | Path) -> str:
    try:
        return subprocess.run(command, capture_output=True, text=True, check=False).stdout
    except OSError:
        return ""


def compilers_are_the_same(build: Path) -> bool:
    """Whether each command of the last setup still runs the compiler that it ran then."""
    log = build / "meson-logs/meson-log.txt"
    compilers = COMPILER.findall(log.read_text(errors="replace")) if log.exists() else []
    return bool(compilers) and all(
        output_of(*command.split(), "--version").partition("\n")[0] == version
        for command, version in compilers
    )


@functools.cache
def arrival(header: str) -> int:
    """When a system header was put in place, or a copy in /usr/local that hides it."""
    copies = Path(header), Path(header.replace("/usr/include/", "/usr/local/include/", 1))
    return max((copy.stat().st_ctime_ns for copy in copies if copy.exists()), default=0)


def remove_stale_objects(build: Path) -> None:
    """Ninja lists each object, and under it the files that it was compiled from."""
    all_stale = not compilers_are_the_same(build)
    for record in output_of("ninja", "-C", build, "-t", "deps").split("\n\n"):
        heading, _, files = record.partition("\n")
        target = build / heading.partition(": #deps")[0]
        headers = [file for file in map(str.strip, files.splitlines()) if file.startswith("/")]
        newest = max(map(arrival, headers), default=0)
        if target.is_file() and (all_stale or newest > target.stat().st_mtime_ns):
            target.unlink()


def main() -> None:
    build = Path(sys.argv[1])
    remove_stale_objects(build)
    shutil.rmtree(build / "meson-private", ignore_errors=True)


if __name__ == "__main__":
    main()
