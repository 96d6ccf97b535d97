"""The samebits command as users run it. Arguments: the command and two libraries of kernels."""

import json
import os
import pty
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

COMMAND, FOREIGN, TAIL = (str(Path(path).resolve()) for path in sys.argv[1:4])
TROUBLE = "0.06770703196525574"


class Command(unittest.TestCase):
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


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
