"""BLAS and LAPACK as other people's programs meet them: Netlib's testers first."""

import ctypes
import os
import re
import sys
import unittest

from harness import COMMAND, DROPIN, PROGRAMS, InFolder, netlib

BUILT = DROPIN.parent
LINEAR = "../../install/project/linear.c"


class Blas(InFolder):
    def passes(self, tester, data, routines, *prefix, **variables):
        """Returns what the command printed on standard error."""
        for old in self.folder.iterdir():
            old.unlink()
        stdin = (netlib("blas") / data).read_bytes() if data else b""
        out, err = self.call(*prefix, netlib("blas") / tester, stdin=stdin, **variables)
        out += "".join(path.read_text() for path in self.folder.glob("*.out"))
        self.assertEqual(re.findall(r".*(?:FAIL|FATAL|SUSPECT|\*{4}).*", out)[:3], [], tester)
        self.assertGreaterEqual(out.count("PASS"), routines, tester)
        return err

    def test_netlibs_testers_pass_with_every_call_bound_to_us(self):
        for t in "sdcz":
            for tester, data, routines in (
                (f"xblat1{t}", "", 10),
                (f"xblat2{t}", f"{t}blat2.in", 2 * 16),
                (f"xblat3{t}", f"{t}blat3.in", 2 * 6),
                (f"x{t}cblat1", "", 10),
                (f"x{t}cblat2", f"{t}in2", 3 * 16),
                (f"x{t}cblat3", f"{t}in3", 3 * 6),
            ):
                report = self.passes(tester, data, routines, COMMAND, "run", "--report")
                self.assertRegex(report, rf"(?s)samebits's BLAS\n.*\b(cblas_)?{t}(axpy|gem[vm])")
                self.assertIn("None that may vary is left to others", report)

    def test_the_alternative_has_all_that_netlibs_library_has(self):
        def names(library):
            return set(self.call("nm", "-Dj", "--defined-only", library)[0].split())

        self.assertEqual(
            names(netlib("blas") / "libblas.so.3") - names(BUILT / "libblas.so.3"), set()
        )
        loaded = self.call("ldd", netlib("blas") / "xdcblat3", LD_LIBRARY_PATH=str(BUILT))[0]
        self.assertIn(str(BUILT / "libblas.so.3"), loaded)
        self.passes("xdcblat3", "din3", 3 * 6, LD_LIBRARY_PATH=str(BUILT))

    def test_a_bad_argument_reaches_the_programs_handler_or_else_is_printed(self):
        (self.folder / "handler.c").write_text(
            '#include <stdio.h>\nvoid xerbla_(char *s, int *i) { printf("%.6s %d", s, *i); }'
        )
        self.call("cc", "-shared", "-fPIC", "handler.c", "-o", "handler.so")
        script = (
            "from ctypes import *; n = byref(c_int(1)); CDLL(None).dger_(n, n, *[b'\\0' * 8] * 7)"
        )
        command = ["run", sys.executable, "-c", script]
        self.assertIn("argument 5 of DGER has an illegal value", self.samebits(*command)[1])
        self.assertEqual(self.samebits(*command, LD_PRELOAD="./handler.so"), ("DGER   5", ""))

    def test_it_takes_the_threads_that_others_would_and_follows_the_library(self):
        library = BUILT.parent
        flags = (
            f"-I{PROGRAMS.parents[2]}/include -L{library} -L{BUILT} -Wl,-rpath,{library}:{BUILT}"
        )
        program = self.build("gcc", "settings.c", f"{flags} -lsamebits -lsamebits-blas")
        for variables, threads in (
            ({"OMP_NUM_THREADS": "3"}, 3),
            ({"OMP_NUM_THREADS": "3", "OPENBLAS_NUM_THREADS": "4"}, 4),
            ({"OPENBLAS_NUM_THREADS": "4", "SAMEBITS_THREADS": "1"}, 1),
        ):
            self.assertEqual(self.call(program, **variables)[0], f"{threads} 7\n")
        taken = int(self.samebits("run", program)[0].split()[0])
        self.assertGreaterEqual(taken, min(len(os.sched_getaffinity(0)), 2))


class Lapack(InFolder):
    def test_it_needs_no_other_library_and_the_report_names_its_build(self):
        maps = self.samebits("run", "--only", "lapack", "cat", "/proc/self/maps")[0]
        self.assertEqual(
            set(re.findall(r"/lib(samebits-\w+|gfortran|sleef|\w*blas|lapack)", maps)),
            {"samebits-blas", "samebits-lapack"},
        )
        report = self.samebits("run", "--report", self.build("gcc", LINEAR, "-llapack -lblas"))[1]
        self.assertRegex(report, r"LAPACK: Netlib 3[.\d]+, archive [0-9a-f]{16}\n +dgesv_")

    def test_it_refuses_a_program_whose_lapack_has_other_integers(self):
        (self.folder / "empty.c").write_text("int unused;")
        self.call("cc", "-shared", "empty.c", "-o", "liblapack64.so.3")
        wide = ["sh", "-c", 'LD_PRELOAD="$LD_PRELOAD:./liblapack64.so.3" /bin/true']
        self.assertIn("--only libm,blas", self.samebits("run", *wide, status=2)[1])
        self.samebits("run", "--only", "libm,blas", *wide)

    def test_a_size_past_32_bits_is_refused(self):
        lapack = ctypes.CDLL(BUILT / "libsamebits-lapack.so.0")
        status, a = ctypes.c_int64(), ctypes.c_double(4)
        for leading, expected in (2**32 + 1, (-4, 4)), (1, (0, 2)):
            numbers = ctypes.c_int64(1), a, ctypes.c_int64(leading), status
            lapack.dpotrf_64_(b"L", *map(ctypes.byref, numbers))
            self.assertEqual((status.value, a.value), expected)


unittest.main()
