"""The samebits command as users run it. Arguments: the command and four libraries of kernels."""

import json
import os
import pty
import select
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any
from unittest import mock

COMMAND, FOREIGN, TAIL, BLAS = (str(Path(path).resolve()) for path in sys.argv[1:5])
SLEEF = sys.argv[5]
TROUBLE = "0.06770703196525574"


class Case(unittest.TestCase):
    def run_command(self, line: str, *more: str | bytes, status: int = 0, stdin: str = "") -> str:
        """Standard output, or standard error after misuse."""
        result = subprocess.run(
            [COMMAND, *line.split(), *more], input=stdin.encode(), capture_output=True, check=False
        )
        self.assertEqual(result.returncode, status, result)
        if status == 2 and "--json" not in line:
            return result.stderr.decode()
        self.assertNotIn(b"\r", result.stderr, "a progress bar without a terminal")
        return result.stdout.decode()

    def run_json(self, line: str, *more: str | bytes, status: int = 0, stdin: str = "") -> Any:
        return json.loads(self.run_command(f"--json {line}", *more, status=status, stdin=stdin))


class Command(Case):
    def names(self, line: str) -> list[str]:
        return [kernel["name"] for kernel in self.run_json(line)["kernels"]]

    def test_sweep_passes_every_kernel_on_every_target(self) -> None:
        info = self.run_json("info")
        sweep = self.run_json("sweep --max-length 40")
        self.assertEqual(sweep["targets"], info["targets"])
        self.assertEqual([k["name"] for k in sweep["kernels"]], self.names("info"))
        for kernel in sweep["kernels"]:
            self.assertTrue(kernel["ok"] and kernel["compared"] > 0, kernel)

    def test_sweep_runs_every_check_to_1024_by_default(self) -> None:
        text = self.run_command(f"sweep sigmoid_f32 --value {TROUBLE}")
        self.assertIn("Lengths 1..1024", text)
        self.assertIn("alone length offset stride in-place chunks neighbours page-edge", text)

    def test_names_select_kernels_functions_and_variants(self) -> None:
        self.assertEqual(self.names("info sb_exp_f32 exp_f32"), ["exp_f32"])
        self.assertLessEqual({"exp_f32", "exp_fast_f32"}, set(self.names("info exp")))
        self.assertFalse([n for n in self.names("info exp") if not n.startswith("exp_")])
        self.assertFalse([n for n in self.names("info exp_fast") if "_fast_" not in n])

    def test_misuse_exits_with_2_and_names_the_cause(self) -> None:
        for line, words in (
            ("", "give a command"),
            ("swep", "did you mean sweep"),
            ("sweep sigmiod", "near names: sigmoid"),
            ("sweep --max-lenght 4", "did you mean --max-length"),
            ("sweep --max-length", "needs a value"),
            ("sweep --max-length 0", "from 1 to 65536"),
            ("sweep --max-length=-3", "from 1 to 65536"),
            ("sweep --max-length 65537", "from 1 to 65536"),
            ("sweep --value 1x", "'1x'"),
            ("sweep --values /no/such/file", "cannot open"),
            ("sweep --values /", "cannot read"),
            ("sweep --values /dev/zero", "32 MiB"),
            ("sweep exp_f32 --value 0x3f80", "16-bit"),
            ("sweep --symbol f", "go together"),
            ("sweep --symbol f --lib /no/such.so", "cannot load"),
            ("sweep --symbol f --lib f.so --signature n,x", "needs one length"),
            ("sweep --symbol f --lib f.so --signature sum:n", "lacks 'x'"),
            ("sweep --symbol f --lib f.so --signature sum:n,x,lda", "sum has no parameter 'lda'"),
            ("sweep --symbol f --lib f.so --signature dot:n,x,x,x2", "'x' twice"),
            ("sweep --symbol f --lib f.so --signature n,&x,y", "unknown parameter '&x'"),
            ("sweep --symbol f --lib f.so --signature sum --type f16", "--output-type"),
            ("sweep --symbol _ZGVdN8vvv_sincosf --lib f.so", "one or two vectors"),
            ("sweep --symbol _ZGVeM16v_sinf --lib f.so", "masked"),
            ("sweep --symbol _ZGVbN64v_sinf --lib f.so", "no such register"),
            ("sweep --symbol cblas_zgemm --lib f.so", "needs --signature"),
            ("sweep --skip order", "for a product from --lib"),
            ("sweep --timeout 0", "takes seconds"),
            ("bench --timeout 1", "only for a function from --lib"),
            ("info exp_fast_f16", "exp_fast exists as exp_fast_f32, exp_fast_f64\n"),
            ("info sum_float128", "sum exists as sum_bf16, sum_f16, sum_f32, sum_f64\n"),
            ("info --seed 1", "takes no --seed"),
            ("eval exp", "needs a function and values"),
            ("eval exp 1 --target abacus", "abacus"),
        ):
            self.assertIn(words, self.run_command(line, status=2))
        self.assertIn("no 'f'", self.run_command("sweep --symbol f --lib", FOREIGN, status=2))

    def test_a_bad_value_is_named_with_its_file_and_line(self) -> None:
        with tempfile.NamedTemporaryFile("w") as file:
            file.write("1\n\n2..5\n")
            file.flush()
            text = self.run_command("sweep --values", file.name, status=2)
            self.assertIn(f"{file.name}, line 3: '2..5'", text)

    def test_json_survives_any_text(self) -> None:
        error = self.run_json("sweep", b'a"\\\n\x01\xff\xed\xa0\x80\xc3\xa9', status=2)["error"]
        self.assertIn('a"\\\n\x01' + "\ufffd" * 4 + "\xe9", error)

    def test_eval_prints_bits(self) -> None:
        line = f"eval sigmoid_f32 {TROUBLE} -inf --values -"
        results = self.run_json(line, stdin="-0.0\n")["results"]
        bits = [result["result"]["bits"] for result in results]
        self.assertEqual(bits, ["0x3f0454e3", "0x00000000", "0x3f000000"])
        self.assertIn("= 0x7fc00000 (nan)", self.run_command("eval sqrt_f32 -1"))

    def test_fingerprints_agree_across_targets_and_show_a_change(self) -> None:
        saved = self.run_command("fingerprint sqrt_f32 exp_f32 --target scalar")
        self.assertRegex(saved, r"\Asamebits-fingerprint 1 .*\n[0-9a-f]{16}  exp_f32\n")
        self.assertEqual(saved, self.run_command("fingerprint exp_f32 sqrt_f32"))
        line = "fingerprint exp_f32 sqrt_f32 sigmoid_f32 --compare -"
        text = self.run_command(line, stdin="\ufeff" + saved.replace("\n", "\r\n"))
        self.assertIn("2 same, 0 different, 1 not compared", text)
        changed = saved.replace(saved.split()[-2], "0" * 16)
        self.assertRegex(self.run_command(line, stdin=changed, status=1), "sqrt_f32 +different")
        for bad, words in (
            (saved.replace("fingerprint 1", "fingerprint 2"), "version 2"),
            (saved[:-12], "line 3"),
            ("", "none of these kernels"),
        ):
            self.assertIn(words, self.run_command(line, stdin=bad, status=2))

    def test_bench_has_a_row_for_each_length_and_target(self) -> None:
        rows = self.run_json("bench exp_f32 --length 1 --length 100")["rows"]
        targets = [*self.run_json("info")["targets"], "libm"]
        expected = [(n, target) for n in (1, 100) for target in targets]
        self.assertEqual([(row["elements"], row["target"]) for row in rows], expected)
        for row in rows:
            self.assertAlmostEqual(row["ns_per_element"] * row["gb_per_s"], 8, places=3)

    def test_bench_gives_spreads_flops_baselines_crossovers_and_the_cpu(self) -> None:
        info = self.run_json("info")
        bench = self.run_json("bench sum_f64 dot_f64 gemm_f64 exp_f32 --length 9")
        self.assertTrue(bench["cpu"])
        self.assertEqual(bench["cpu"], info["cpu"])
        for row in bench["rows"]:
            self.assertTrue(row["spread"] > 0 and row["batches"] >= 2, row)
            self.assertGreater(row["speedup_over_libm"], 0)
            if row["kernel"] in ("dot_f64", "gemm_f64"):
                self.assertAlmostEqual(row["ns_per_element"] * row["gflop_per_s"], 2, places=3)
            else:
                self.assertIsNone(row["gflop_per_s"])
        expected = [(k, t) for k in ("dot_f64", "exp_f32", "sum_f64") for t in info["targets"][1:]]
        self.assertEqual([(c["kernel"], c["target"]) for c in bench["crossovers"]], expected)
        for crossover in bench["crossovers"]:
            self.assertIn(crossover["wins_from_length"], [None, *range(1, 1025)])

    def test_help_has_examples_and_version_a_number(self) -> None:
        for command in ("", "sweep", "bench", "eval", "info", "fingerprint"):
            self.assertIn(f"  samebits {command}", self.run_command(f"{command} --help"))
        self.assertRegex(self.run_command("--version"), r"samebits \d+\.\d+\.\d+\n")

    def test_long_work_shows_progress_on_a_terminal(self) -> None:
        ours, theirs = pty.openpty()
        line = [COMMAND, "bench", "elementwise"]
        environment = {**os.environ, "TERM": "xterm"}
        with subprocess.Popen(
            line, stdout=subprocess.DEVNULL, stderr=theirs, env=environment
        ) as process:
            os.close(theirs)
            try:
                shown = ""
                while "%" not in shown:
                    shown += os.read(ours, 200).decode()
                self.assertRegex(shown, r"\r\[#* *\] +\d+%")
            finally:
                process.kill()
                os.close(ours)


class Library(Case):
    def sweep(self, line: str, library: str = FOREIGN, status: int = 0) -> Any:
        line = f"sweep --max-length 40 --symbol {line} --lib"
        return self.run_json(line, library, status=status)

    def test_sweep_catches_a_scalar_tail(self) -> None:
        line = f"sweep --symbol tail_sigmoid --value {TROUBLE} --lib"
        text = self.run_command(line, TAIL, status=1)
        for words in ("0x3d8aa9fc", "0x3f0454e3", "0x3f0454e4", "17  " + "X" * 16 + ".\n"):
            self.assertIn(words, text)
        failure = self.run_json(line, TAIL, status=1)["kernels"][0]["failure"]
        self.assertEqual((failure["length"], failure["got"]), (16, "0x3f0454e4"))
        self.run_command("sweep --symbol tail_sigmoid --lib", TAIL, status=1)

    def test_sweep_calls_the_usual_signatures(self) -> None:
        for kernel, strides in (
            ("negate_f64", False),
            ("strided --signature n,x,incx,y,incy", True),
            ("length_last --signature x,y,n", False),
            ("length_by_address --signature y,x,&n", False),
            ("length_in_bytes --signature bytes,x,y,null", False),
            ("in_place --signature xy,n", False),
            ("larger --signature n,x,x2,y", False),
            ("widen --output-type f64", False),
            ("negate_one --signature scalar", False),
        ):
            sweep = self.run_json(f"sweep --max-length 70 --symbol {kernel} --lib", FOREIGN)
            self.assertEqual("stride" in sweep["kernels"][0]["checks"], strides, kernel)

    def test_sweep_reports_overruns_and_crashes(self) -> None:
        for kernel, words in (
            ("overruns", "wrote outside its output, at y[5]"),
            ("aborts", "crashed (Abort"),
            ("negate_f64 --signature x,y,n", "--signature"),
        ):
            line = f"sweep --symbol {kernel} --lib"
            self.assertIn(words, self.run_command(line, FOREIGN, status=1))

    def test_a_tail_is_blamed_on_the_length_with_every_seed(self) -> None:
        for seed in range(12):
            failure = self.sweep(f"tail_sigmoid --seed {seed}", TAIL, 1)["kernels"][0]["failure"]
            self.assertEqual((failure["check"], failure["length"]), ("length", 16))

    def test_vectors_are_known_by_name_or_by_trial(self) -> None:
        for line, expected in (
            ("cube --signature vector", ("vector", "f32", 4)),
            ("_ZGVbN2vv_difference", ("vector2", "f64", 2)),
            ("_ZGVbN2vv_difference --signature scalar --any-nan", ("vector2", "f64", 2)),
        ):
            sweep = self.sweep(line)
            self.assertEqual((sweep["signature"], sweep["type"], sweep["lanes"]), expected)
            self.assertNotIn("warning", sweep["kernels"][0])
        failure = self.sweep("odd_lane --signature vector", status=1)["kernels"][0]["failure"]
        self.assertEqual((failure["check"], failure["position"]), ("length", 2))

    def test_sleef_is_known_by_name(self) -> None:
        for line, expected in (
            ("Sleef_expf4_u10 --signature scalar", ("vector", "f32", 4)),
            ("Sleef_powd2_u10", ("vector2", "f64", 2)),
            ("Sleef_exp10_u10", ("scalar", "f64", None)),
            ("Sleef_erf_u10", ("scalar", "f64", None)),
            ("Sleef_fmaxf", ("scalar2", "f32", None)),
        ):
            sweep = self.sweep(f"{line} --any-nan", SLEEF)
            self.assertEqual((sweep["signature"], sweep["type"], sweep.get("lanes")), expected)

    def test_a_function_that_is_not_as_described_is_refused(self) -> None:
        for library, line, words in (
            ("libc.so.6", "getpid --signature scalar", "leaves every input as it is"),
            ("libc.so.6", "getpid --signature xy,n", "leaves every input as it is"),
            ("libc.so.6", "getpid --signature sum", "does not depend on"),
            ("libc.so.6", "getpid --signature gemm", "does not give the product"),
            ("libm.so.6", "log --signature scalar", "--type f64"),
            ("libm.so.6", "logf --signature scalar --type f64", "--type f32"),
            ("libm.so.6", "powf --signature scalar", "scalar2"),
            ("libm.so.6", "fmaf --signature scalar2", "three arguments"),
            ("libm.so.6", "ldexpf --signature scalar", "takes an integer"),
            ("libm.so.6", "modff --signature scalar", "writes through a pointer"),
            ("libm.so.6", "expf --signature vector", "one lane only"),
            (FOREIGN, "fills", "one result for every input"),
            (FOREIGN, "in_place --signature xy,n --type f64", "only half"),
            (FOREIGN, "sum --signature sum --type f64", "does not depend on"),
            (FOREIGN, "dot --signature dot:n,x,incx,x2,incx2", "memory outside"),
            (FOREIGN, "multiply --signature gemm:m,n,k,b,a,c --type f64", "the product"),
        ):
            for command in ("sweep --max-length 9", "bench --length 1", "fingerprint"):
                text = self.run_command(f"{command} --symbol {line} --lib", library, status=2)
                self.assertIn(words, text, line)
        failure = self.sweep("length_last --signature x,y,n --type f64", status=1)
        self.assertEqual(failure["kernels"][0]["failure"]["verdict"], "unwritten")

    def test_only_a_weak_pass_has_a_warning(self) -> None:
        for library, line, words in (
            (FOREIGN, "cube --signature scalar", "--signature vector"),
            ("libm.so.6", "expf --signature scalar2", "ignores its second input"),
            ("libm.so.6", "nextafter --signature scalar2 --type f64", None),
            ("libm.so.6", "fabs --signature scalar --type f64", None),
            ("libm.so.6", "floorf --signature scalar", None),
            (FOREIGN, "negate_one --signature scalar", None),
        ):
            kernel = self.sweep(line, library)["kernels"][0]
            self.assertIn(words or "none", kernel.get("warning", "none"), line)

    def test_each_cause_in_a_product_is_named_and_no_other(self) -> None:
        for line, causes in (
            ("largest --signature sum:x,n", ""),
            ("sum --signature sum", "order"),
            ("sum --signature sum --skip order", ""),
            ("sum_widely --signature sum:n,x,y", "order"),
            ("sum_halves --signature sum", "padding order"),
            ("sum_peeled --signature sum", "offset order"),
            ("sum_overreads --signature sum", "order page-edge"),
            ("sum_threaded --signature sum", "order threads"),
            ("dot --signature dot:n,x,incx,x2,incx2 --type f64", "stride order"),
            ("multiply --signature gemm --type f64", ""),
            ("multiply_by_batch --signature gemm --type f64", "batch"),
            ("multiply_overruns --signature gemm --type f64", "length"),
        ):
            kernel = self.sweep(line, status=int(causes != ""))["kernels"][0]
            self.assertEqual([f["check"] for f in kernel.get("failures", [])], causes.split(), line)

    def test_our_blas_is_known_by_name_and_passes(self) -> None:
        for name in ("cblas_sgemm", "dgemm_", "cblas_dgemv", "sgemv_", "sdot_", "cblas_dnrm2"):
            kernel = self.sweep(f"{name} --skip order", BLAS)["kernels"][0]
            self.assertLessEqual({"stride", "padding", "threads"}, set(kernel["checks"]))
            self.assertEqual("layout" in kernel["checks"], "gem" in name)
            self.assertNotIn("warning", kernel)

    def test_a_hang_is_ended_and_its_length_named(self) -> None:
        for line in ("hangs", "sum_hangs --signature sum"):
            failure = self.sweep(f"{line} --timeout 1", status=1)["kernels"][0]["failure"]
            found = (failure["verdict"], failure["check"], failure["length"])
            self.assertEqual(found, ("hung", "length", 17))
        line = "bench --length 17 --timeout 1 --symbol hangs --lib"
        self.assertRegex(self.run_command(line, FOREIGN, status=2), "hung .* at length 17")
        with mock.patch.dict(os.environ, HANG_ON_LOAD="1"):
            line = "fingerprint --timeout 1 --symbol hangs --lib"
            self.assertIn("library: it hung", self.run_command(line, FOREIGN, status=2))

    def test_no_child_outlives_the_command(self) -> None:
        for line in ("sweep", "bench --length 17"):
            for number in (signal.SIGTERM, signal.SIGKILL):
                arguments = [COMMAND, *line.split(), "--lib", FOREIGN, "--symbol", "hangs"]
                with subprocess.Popen(
                    arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
                ) as process:
                    assert process.stderr is not None
                    child = int(process.stderr.readline().split()[1])
                    process.send_signal(number)
                    # The pipe ends when the last process that holds it does.
                    if not select.select([process.stderr], [], [], 8)[0]:
                        os.kill(child, signal.SIGKILL)
                        self.fail(f"the child of {line} is still there")
                    self.assertEqual(process.stderr.read(), b"")

    def test_bench_times_a_function_beside_ours_that_compute_the_same(self) -> None:
        for library, line, ours in (
            (TAIL, "tail_sigmoid", {"sigmoid_f32", "sigmoid_fast_f32"}),
            (FOREIGN, "cube --signature vector", set()),
            (FOREIGN, "sum --signature sum", {"sum_f32"}),
            (BLAS, "cblas_dnrm2", {"norm_f64"}),
            (BLAS, "sgemm_", {"gemm_blocked_f32"}),
        ):
            rows = self.run_json(f"bench --length 20 --symbol {line} --lib", library)["rows"]
            self.assertEqual({row["kernel"] for row in rows}, {line.split()[0], *ours})
            self.assertEqual(rows[-1]["target"], "lib")
            ratio = rows[-1]["ns_per_element"] / rows[-min(2, len(rows))]["ns_per_element"]
            self.assertAlmostEqual(rows[-min(2, len(rows))]["speedup_over_lib"] / ratio, 1, 3)

    def test_equal_results_have_equal_fingerprints(self) -> None:
        def hash_of(line: str, *library: str) -> str:
            return str(self.run_json(f"fingerprint {line}", *library)["kernels"][0]["hash"])

        # IEEE 754 fixes every bit of a square root, but for those of a NaN.
        line = "--symbol sqrtf --signature scalar --lib libm.so.6"
        self.assertEqual(hash_of(f"{line} --any-nan"), hash_of("sqrt_f32"))
        self.assertNotEqual(hash_of(line), hash_of("sqrt_f32"))
        gemms = ("cblas_sgemm", "sgemm_")
        self.assertEqual(len({hash_of(f"--symbol {name} --lib", BLAS) for name in gemms}), 1)

        line = "fingerprint --symbol sum_threaded --signature sum --lib"
        with mock.patch.dict(os.environ, OMP_NUM_THREADS="1"):
            saved = self.run_command(line, FOREIGN)
            text = self.run_command(line, FOREIGN, "--compare", "-", stdin=saved)
            self.assertIn("1 same, 0 different, 0 not compared", text)
        with mock.patch.dict(os.environ, OMP_NUM_THREADS="2"):
            self.run_command(line, FOREIGN, "--compare", "-", stdin=saved, status=1)


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[6:]])
