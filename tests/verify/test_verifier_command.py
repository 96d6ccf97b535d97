"""samebits-verify as a command: files of cases, and what may write a record."""

import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

VERIFIER = sys.argv.pop(1)
DATA = Path(__file__).resolve().parents[1] / "data"
EXP_OF_ONE = "exp\tf64\t0x3ff0000000000000\t0x4005bf0a8b145769\n"


class VerifierTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def verify(self, status: int, *arguments: str | Path) -> str:
        done = subprocess.run([VERIFIER, *arguments], capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def verify_cases(self, status: int, rows: str, *arguments: str) -> str:
        (self.folder / "cases.tsv").write_text(rows)
        return self.verify(status, "--cases", self.folder / "cases.tsv", *arguments)

    def test_cases_of_any_type_and_arity_reach_the_rounded_and_the_fast_kernel(self) -> None:
        rows = f"# e, and 2^3\n\n{EXP_OF_ONE}pow f32 0x40000000,0x40400000 0x41000000"
        output = self.verify_cases(0, rows)
        for kernel in "exp_f64", "exp_fast_f64", "pow_f32":
            self.assertRegex(output, f"ok +{kernel} +1 inputs")
        self.assertIn("3 of 3 kernels passed", output)

    def test_a_wrong_result_in_the_file_fails(self) -> None:
        self.assertIn("not the file's", self.verify_cases(1, EXP_OF_ONE.replace("69\n", "6a\n")))

    def test_rows_without_a_kernel_are_counted_and_cannot_pass_alone(self) -> None:
        unknown = "zeta\tf64\t0x0\t0x0\n"
        self.assertIn("skipped: 1 of 2 rows", self.verify_cases(0, unknown + EXP_OF_ONE))
        self.assertIn("no row fits", self.verify_cases(2, unknown))

    def test_a_bad_file_is_refused_by_its_line(self) -> None:
        rows = "exp f64 0x0", "exp f8 0 0", "exp f16 0x10000 0", "exp f32 -1 0", "exp f32 0 0 0"
        for row in rows:
            self.assertIn("cases.tsv:2: expected", self.verify_cases(2, f"{EXP_OF_ONE}{row}\n"))
        self.assertIn("holds no cases", self.verify_cases(2, "# nothing\n"))
        self.assertIn("No such file", self.verify(2, "--cases", self.folder / "missing"))

    def test_only_a_whole_proof_writes_its_record(self) -> None:
        for name in "digests.tsv", "hardest.tsv", "proofs.tsv":
            (self.folder / name).write_text("")
        record = ["--record", "--data", str(self.folder), "sqrt_bf16"]
        for partial in "--quick", "--digests", "--targets=scalar", f"--cases={DATA}/near_ties.tsv":
            self.assertIn("--record", self.verify(2, partial, *record))
        self.verify(0, *record[1:])
        self.assertEqual((self.folder / "proofs.tsv").read_text(), "")
        self.verify(0, *record)
        self.assertRegex((self.folder / "proofs.tsv").read_text(), r"^sqrt_bf16\t0x\w+\n$")


if __name__ == "__main__":
    unittest.main()
