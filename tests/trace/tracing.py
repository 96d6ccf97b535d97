"""What the tests of traces share."""

import json
from pathlib import Path

from harness import InFolder

HERE = Path(__file__).resolve().parent


def line_of(remark):
    lines = (HERE / "program.c").read_text().splitlines()
    return f"program.c:{1 + [f'/* {remark} */' in line for line in lines].index(True)},"


class Tracing(InFolder):
    def build_program(self):
        planted = self.build("gcc", HERE / "planted.c", "-shared -fPIC")
        self.program = self.build("gcc", HERE / "program.c", f"-g -pthread {planted}")

    def trace(self, name, *words, options=(), **variables):
        return self.samebits("trace", "-o", name, *options, "--", self.program, *words, **variables)

    def diff(self, status=1):
        return json.loads(self.samebits("diff", "a", "b", "--json", status=status)[0])

    def parting(self, *words, options=(), **second):
        self.trace("a", *words, options=options, SLOW="0")
        self.trace("b", *words, options=options, SLOW="1", **second)
        return self.diff()["partings"][0]
