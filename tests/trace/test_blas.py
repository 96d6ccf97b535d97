"""A call's digests cover just the elements that Netlib's BLAS is seen to read and to write."""

import json
import sys
import unittest

from blas_calls import cases
from harness import netlib
from tracing import HERE, Tracing

CALLS = "-B", HERE / "blas_calls.py", netlib("blas") / "libblas.so.3"


class Operands(Tracing):
    def test_the_digests_change_if_and_only_if_the_results_do(self):
        self.program = sys.executable
        rows = map(json.loads, self.trace("a", *CALLS)[0].splitlines())
        lines = [line.split("\t") for line in (self.folder / "a").read_text().splitlines()]
        blas = [line[1] for line in lines if line[0] == "stream" and line[4] == "blas"]
        digests = [line[7:9] for line in lines if line[0] == "op" and line[1] in blas]
        self.assertGreater(len(digests), 20000)
        faults = []
        for (_, what, counts), both in zip(rows, digests, strict=True):
            if counts is None:
                case, first = what, both
            elif [a != b for a, b in zip(both, first, strict=True)] != [counts, counts]:
                faults.append((case, what, counts))
        self.assertEqual(faults[:20], [])

    def test_a_saved_call_of_each_kind_replays(self):
        self.program = sys.executable
        kinds = {(r.body, r.parts == 2 or bool(to)): i for i, (r, to, _) in enumerate(cases())}
        for kind, number in kinds.items():
            self.trace(f"a{number}", *CALLS, str(number), options=["--save", "blas:1"])
            with self.subTest(kind):
                self.call(sys.executable, f"a{number}.blas-1/replay.py")

    def test_netlibs_testers_pass_under_watch(self):
        for tester, data in ("xblat1z", ""), ("xblat3s", "sblat3.in"), ("xdcblat2", "din2"):
            self.program = netlib("blas") / tester
            given = (netlib("blas") / data).read_bytes() if data else b""
            out = self.trace("a", stdin=given, LD_LIBRARY_PATH=str(netlib("blas")))[0]
            out += "".join(path.read_text() for path in self.folder.glob("*.out"))
            self.assertIn("PASS", out)
            self.assertNotIn("FAIL", out)
            self.assertGreater((self.folder / "a").read_text().count("\nop\t"), 50)


unittest.main()
