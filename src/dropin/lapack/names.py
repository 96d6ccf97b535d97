"""Writes the linker's scripts that make a library of Netlib's archive.

usage: names.py NM ARCHIVE NAMES EXPORTS
"""

import re
import subprocess
import sys
from pathlib import Path

# The drop-in for BLAS has the first three. The clocks need libgfortran, and take common names.
LEFT_OUT = {"lsame_", "xerbla_", "xerbla_array_", "second_", "dsecnd_"}


def main(nm: str, archive: str, names_script: str, exports_script: str) -> None:
    listing = subprocess.run([nm, "-g", archive], capture_output=True, text=True, check=True).stdout
    names = sorted(set(re.findall(r"(?m) T ([a-z]\w*_)$", listing)) - LEFT_OUT)
    if "dgesv_" not in names:
        sys.exit(f"{archive} is not an archive of LAPACK: it lacks dgesv_")
    # SciPy's wheel calls each by a name of its own.
    Path(names_script).write_text("".join(f"EXTERN({n}) scipy_{n} = {n};\n" for n in names))
    exported = "".join(f"{name}; " for name in names)
    Path(exports_script).write_text(f"{{ global: {exported} scipy_*; *_64_; local: *; }};\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
