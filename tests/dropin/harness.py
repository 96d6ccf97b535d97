"""What the tests of whole programs share."""

import os
import platform
import subprocess
import tempfile
import unittest
from pathlib import Path

COMMAND = os.environ["SAMEBITS_COMMAND"]
DROPIN = Path(os.environ["SAMEBITS_DROPIN"])
PROGRAMS = Path(__file__).resolve().parent / "programs"
SETTINGS = ("OMP_", "OPENBLAS_", "MKL_", "SAMEBITS_")
ENVIRONMENT = {k: v for k, v in os.environ.items() if not k.startswith(SETTINGS)}


def netlib(name):
    """Debian's folder of Netlib's "blas" or "lapack", with their testers."""
    return Path(f"/usr/lib/{platform.machine()}-linux-gnu") / name


class InFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def call(self, *command, status=0, stdin=b"", **variables):
        done = subprocess.run(
            command,
            input=stdin,
            capture_output=True,
            cwd=self.folder,
            env=ENVIRONMENT | variables,
            check=False,
        )
        self.assertEqual(
            done.returncode, status, done.stderr.decode(errors="replace") or done.stdout
        )
        return done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")

    def samebits(self, *arguments, **options):
        return self.call(COMMAND, *arguments, **options)

    def build(self, compiler, source, flags=""):
        program = self.folder / f"{Path(source).stem}{len(list(self.folder.iterdir()))}"
        self.call(compiler, PROGRAMS / source, *flags.split(), "-lm", "-o", program)
        return program
