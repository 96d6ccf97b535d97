"""For ./dev verify lapack: Netlib's testers of LAPACK, and NumPy, SciPy and Octave."""

import json
import os
import platform
import re
import unittest
from concurrent.futures import ThreadPoolExecutor

from harness import COMMAND, PROGRAMS, InFolder, netlib

PYTHONS = os.environ["SAMEBITS_PYTHONS"].split(":")


def runs():
    """Each tester with each of its inputs."""
    yield from (("xlintstds", "dstest"), ("xlintstzc", "zctest"))
    for t in "sdcz":
        yield from ((f"xlintst{t}", f"{t}test"), (f"xlintstrf{t}", f"{t}test_rfp"))
        shared = ["nep", "sep", "se2", "svd", "glm", "gqr", "gsv", "csd", "lse"]
        own = [
            t + name
            for name in ("ec", "ed", "gg", "gd", "sb", "sg", "bal", "bak", "gbal", "gbak", "bb")
        ]
        yield from ((f"xeigtst{t}", name) for name in shared + own)


class Lapack(InFolder):
    def results(self, run):
        """Ours, and those on the reference BLAS: how many tests ran, and which paths failed."""
        tester, data = netlib("lapack") / run[0], (netlib("lapack") / f"{run[1]}.in").read_bytes()
        deep = ["sh", "-c", 'ulimit -s unlimited; exec "$0"', tester]
        reference = {"LD_LIBRARY_PATH": f"{netlib('blas')}:{netlib('lapack')}"}
        for prefix in [COMMAND, "run"], []:
            out = self.call(*prefix, *deep, stdin=data, **reference)[0]
            counts = map(int, re.findall(r"(\d+) tests run\)", out))
            yield (
                sum(counts),
                [line.strip() for line in re.findall(r"(?im)^.*(?:failed|illegal| INFO=).*", out)],
            )

    def test_netlibs_testers_fail_nothing_that_they_pass_on_the_reference_blas(self):
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            found = dict(
                zip(runs(), pool.map(lambda run: list(self.results(run)), runs()), strict=True)
            )
        self.assertGreater(sum(ours[0] for ours, _ in found.values()), 4_000_000)
        for run, (ours, theirs) in found.items():
            with self.subTest(run):
                self.assertLessEqual(set(ours[1]), set(theirs[1]))

    def one_output(self, *program):
        found = json.loads(self.samebits("check", "--json", "--", *program)[0])
        self.assertTrue(all(setting["samebits"]["same"] for setting in found["settings"]))
        if platform.machine() == "x86_64":
            self.assertFalse(all(setting["plain"]["same"] for setting in found["settings"]))
        out, report = self.samebits("run", "--report", "--", *program)
        self.assertIn("samebits's LAPACK", report)
        self.assertNotRegex(report, r"may vary: .*(blas|lapack|mkl)")
        return out

    def test_numpy_and_scipy_give_one_output_wherever_they_came_from(self):
        outputs = {self.one_output(python, PROGRAMS / "decompose.py") for python in PYTHONS}
        self.assertEqual(len(outputs), 1)

    def test_octave_gives_one_output(self):
        self.one_output("octave-cli", "--norc", "--no-history", PROGRAMS / "decompose.m")


unittest.main()
