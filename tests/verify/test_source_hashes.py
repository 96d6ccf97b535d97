"""Which edits make which proofs stale."""

import runpy
import shutil
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
source_hashes = runpy.run_path(str(ROOT / "tools/verify/source_hashes.py"))["source_hashes"]
BEFORE = dict(source_hashes(ROOT))
WATCHED = {"tanh_f32", "tanh_f16", "tanh_fast_f32", "tanh_f64", "exp_f32", "pow_f32", "convert"}
ROUNDED = WATCHED - {"tanh_fast_f32", "convert"}


def stale_after(name: str, addition: str = "int edit;") -> set[str]:
    with tempfile.TemporaryDirectory() as folder:
        for part in "kernels", "src":
            shutil.copytree(ROOT / part, Path(folder, part))
        path = Path(folder, name)
        path.write_text(path.read_text(encoding="utf-8") + addition, encoding="utf-8")
        after = dict(source_hashes(Path(folder)))
    return {kernel for kernel in WATCHED if after[kernel] != BEFORE[kernel]}


class SourceHashTest(unittest.TestCase):
    def test_an_edit_reaches_the_kernels_that_include_it_and_no_others(self) -> None:
        self.assertEqual(stale_after("kernels/f32/tanh.h"), {"tanh_f32", "tanh_f16"})
        self.assertEqual(stale_after("kernels/f32/exponential.h"), {"exp_f32", "pow_f32"})
        self.assertEqual(stale_after("kernels/f64/exp_table.h"), {"tanh_f64"})
        self.assertEqual(stale_after("kernels/f32_fast/exp.h"), {"tanh_fast_f32"})
        self.assertEqual(stale_after("kernels/formats.h"), {"tanh_f16", "convert"})
        self.assertEqual(stale_after("src/elementwise/halves.h"), {"tanh_f16"})

    def test_a_draft_counts_for_its_own_function(self) -> None:
        self.assertEqual(stale_after("kernels/f32_drafts/exp.h"), {"exp_f32"})
        self.assertEqual(stale_after("kernels/f32_drafts/pairs.h"), {"exp_f32"})
        self.assertEqual(stale_after("kernels/f32_drafts/log.h"), set())

    def test_the_scalar_stages_count_for_every_correctly_rounded_function(self) -> None:
        self.assertEqual(stale_after("src/base/refine.c"), ROUNDED)
        self.assertEqual(stale_after("src/base/wide/series.c"), ROUNDED)

    def test_comments_white_space_lanes_and_the_list_do_not_count(self) -> None:
        self.assertEqual(stale_after("kernels/common.h", "\n\n  /* a\n * b */ // c\n"), set())
        self.assertEqual(stale_after("src/base/lanes/lanes.h"), set())
        self.assertEqual(stale_after("kernels/functions.h"), set())


if __name__ == "__main__":
    unittest.main()
