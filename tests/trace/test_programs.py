"""`samebits trace` and `diff` find what is planted in a C program, and change nothing in it."""

import platform
import signal
import subprocess
import sys
import unittest
from pathlib import Path

from harness import COMMAND
from tracing import HERE, Tracing, line_of

CPU = Path("/proc/cpuinfo").read_text().split()


class Planted(Tracing):
    def setUp(self):
        super().setUp()
        self.build_program()

    def assertAt(self, parting, kind, name, remark):
        operation = parting["operations"][0]
        self.assertEqual((parting["kind"], operation["name"]), (kind, name))
        self.assertIn(line_of(remark), " ".join(operation["lines"]))

    def test_one_ulp_in_libm_is_located_with_the_settings_and_the_cure(self):
        found = self.parting("waves", WRONG_EXP="7000", OMP_NUM_THREADS="3", PASSWORD="swordfish")
        self.assertAt(found, "outputs", "exp", "the waves")
        self.assertEqual(found["cured"], "yes")
        self.assertEqual(self.diff()["settings"], {"OMP_NUM_THREADS": [None, "3"]})
        self.assertNotIn("swordfish", (self.folder / "b").read_text())
        text = self.samebits("diff", "a", "b", status=1)[0]
        for wanted in "equal inputs", line_of("the waves"), "b: 3", "would cure", "--save exp:":
            self.assertIn(wanted, text)

    def test_a_second_run_opens_a_run_of_calls_that_feed_each_other(self):
        first = self.parting("feedback", WRONG_EXP="5000")
        self.assertEqual(first["kind"], "data")
        found = self.parting("feedback", options=["--save", first["id"]], WRONG_EXP="5000")
        self.assertAt(found, "outputs", "exp", "the feedback")
        calls = [found["operations"][0][key].split(" = ") for key in ("bits", "other_bits")]
        self.assertEqual(calls[0][0], calls[1][0])
        self.assertEqual(int(calls[1][1], 16) - int(calls[0][1], 16), 1)

    def test_one_ulp_in_blas_is_located_saved_and_replayed(self):
        found = self.parting("dots", WRONG_DOT="6")
        self.assertAt(found, "outputs", "ddot", "the dots")
        self.assertEqual(found["id"], "blas:6")
        self.parting("dots", options=["--save", "blas:6"], WRONG_DOT="6")
        self.assertIn("same bits", self.call(sys.executable, "a.blas-6/replay.py")[0])
        self.assertIn("other bits", self.call(sys.executable, "b.blas-6/replay.py", status=1)[0])

    def test_an_operation_that_never_comes_is_said_not_to_be_saved(self):
        self.assertIn(
            "nothing was saved", self.trace("a", "dots", options=["--save", "blas:10"])[1]
        )

    def test_other_data_is_told_from_other_arithmetic(self):
        self.assertAt(
            self.parting("dots", START="0x1.0000000000001p-1"), "data", "ddot", "the dots"
        )

    def test_other_paths_are_shown_on_both_sides(self):
        self.trace("a", "dots", "waves")
        self.trace("b", "dots", "waves", "dots")
        found = self.diff()["partings"][0]
        self.assertEqual((found["kind"], found["id"]), ("path", "blas:10"))
        self.assertEqual([o and o["name"] for o in found["operations"]], [None, "ddot"])

    def test_threads_and_children_pair_off_by_their_start_and_not_their_pace(self):
        for way, key in ("threads", "thread"), ("processes", "process"):
            self.trace("a", way, SLOW="0")
            self.trace("b", way, SLOW="1")
            self.assertTrue(self.diff(0)["ok"])
            found = self.parting(way, WRONG_EXP="9999")  # in a run that only the end closes
            self.assertAt(found, "outputs", "exp", "the waves")
            self.assertEqual(found[key], 2)

    def test_ranks_pair_off_by_their_numbers(self):
        first, second = f"RANK=0 {self.program} cosines;", f"RANK=1 {self.program} waves;"
        self.samebits("trace", "-o", "a", "sh", "-c", first + second)
        self.samebits("trace", "-o", "b", "sh", "-c", f"WRONG_EXP=9 {second}{first}")
        found = self.diff()["partings"][0]
        self.assertEqual((found["kind"], found["rank"]), ("outputs", 1))

    def test_a_killed_run_keeps_what_it_had_done(self):
        self.trace("a", "dots", "waves")
        self.trace("b", "dots", "crash", WRONG_DOT="9", status=-signal.SIGKILL)
        found = self.diff()
        self.assertEqual(found["partings"][0]["id"], "blas:9")
        self.assertEqual(found["runs"][1]["ending"], "signal 9")

    def test_results_errno_flags_and_the_programs_files_are_untouched(self):
        words = "faults", "waves", "descriptors", "feedback"
        self.assertEqual(self.trace("a", *words), self.call(self.program, *words))
        self.assertEqual((self.folder / "own.txt").read_text(), "")
        self.trace("b", "faults", "waves", "feedback")
        self.assertTrue(self.diff(0)["ok"])

    def test_scalar_calls_are_folded(self):
        self.trace("a", "waves", "waves", "waves")
        self.assertLess((self.folder / "a").stat().st_size, 90000 / 10)

    def test_samebits_is_watched_by_option_or_from_within(self):
        self.trace("a", "waves", options=["--samebits"])
        within = [COMMAND, "run", self.program, "waves"]
        self.samebits("trace", "-o", "b", *within, WRONG_EXP="7")
        self.assertGreater(self.diff(0)["runs"][1]["operations"], 10)

    def test_misuse_loses_no_file(self):
        (self.folder / "a").write_text("kept")
        for words, status, cause in (
            (["true"], 2, "needs a file"),
            (["-o", "a"], 2, "needs a program"),
            (["-o", "a", "./absent"], 127, "cannot run"),
            (["-o", "a", "--save", "57", "true"], 2, "such as torch:57"),
            (["-o", "a", "--only", "libm", "true"], 2, "go with --samebits"),
            (["-o", "absent/a", "true"], 2, "No such file"),
            (["-o", "/dev/null", "true"], 2, "not a regular file"),
        ):
            self.assertIn(cause, self.samebits("trace", *words, status=status)[1])
        self.assertEqual((self.folder / "a").read_text(), "kept")

    def test_two_runs_cannot_share_a_file(self):
        command = [COMMAND, "trace", "-o", self.folder / "a", "sh", "-c", "echo; exec cat"]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        with subprocess.Popen(command, **pipes) as first:
            first.stdout.readline()
            self.assertIn("another run", self.trace("a", "dots", status=2)[1])
            self.assertIn(b"the trace is empty", first.communicate()[1])


@unittest.skipUnless(platform.machine() == "x86_64", "glibc 2.36 has no libmvec elsewhere")
class Vectors(Tracing):
    def test_vector_calls_count_as_their_lanes(self):
        for source in HERE / "lanes.c", "sincos.c":
            self.program = self.build("gcc", source)
            self.trace("a", options=["--samebits"])
            for flag in [flag for flag in ("sse2", "avx", "avx2", "avx512f") if flag in CPU]:
                flags = f"-O2 -m{flag} -fno-builtin -fopenmp-simd -lmvec"
                self.program = self.build("gcc", source, flags)
                self.assertIn("_ZGV", self.call("nm", self.program)[0])
                self.assertEqual(self.trace("b")[0], self.call(self.program)[0])
                self.trace("b", options=["--samebits"])
                self.assertTrue(self.diff(0)["ok"], flags)

    def test_libmvec_is_found_to_differ_from_libm(self):
        for name, flags in ("a", "-O0 -g"), ("b", "-O3 -g"):
            self.program = self.build("gfortran", "waves.f90", flags)
            self.trace(name)
        found = self.diff()["partings"][0]
        self.assertEqual((found["kind"], found["id"]), ("outputs", "sin:1"))
        self.assertIn("waves.f90:12,", found["operations"][0]["lines"][0])


unittest.main()
