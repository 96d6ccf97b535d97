"""Runs scripts under the `samebits trace` that pip installs."""

import json
import os
import subprocess
import sys
from pathlib import Path

COMMAND = Path(sys.prefix) / "bin/samebits"


class Runs:
    """Of one script, in one folder."""

    def __init__(self, folder, script):
        self.folder, self.lines = folder, script.splitlines()
        (folder / "script.py").write_text(script)

    def call(self, *command, status=0, **variables):
        done = subprocess.run(
            command, capture_output=True, text=True, cwd=self.folder, env=os.environ | variables
        )
        assert done.returncode == status, done.stderr + done.stdout
        return done

    def python(self, *arguments, **options):
        return self.call(sys.executable, *arguments, **options)

    def trace(self, name, *options, **variables):
        command = COMMAND, "trace", "-o", name, *options, "--", sys.executable, "script.py"
        return self.call(*command, **variables)

    def diff(self, a="a", b="b", status=1):
        return json.loads(self.call(COMMAND, "diff", "--json", a, b, status=status).stdout)

    def line(self, remark):
        number = 1 + [line.endswith(f"# {remark}") for line in self.lines].index(True)
        return f"{self.folder / 'script.py'}:{number}"

    def operations(self, name):
        """The name, inputs and outputs of each."""
        lines = [line.split("\t") for line in (self.folder / name).read_text().splitlines()]
        texts = {line[1]: tuple(line[2:-1]) for line in lines if line[0] == "text"}
        return [texts[line[4]] for line in lines if line[0] == "op"]
