"""Today's headers keep what a release's declared. Arguments: the release's folder, a C compiler."""

import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

sys.dont_write_bytecode = True
from headers import Headers, breaks, grow, may_grow  # noqa: E402

ROOT = Path(__file__).resolve().parents[2]
RELEASE, COMPILER = Path(sys.argv[1]), sys.argv[2:]
INCLUDE = RELEASE / "include"
FILES = {str(path.relative_to(RELEASE)): path.read_bytes() for path in INCLUDE.rglob("*.h")}
RELEASED = Headers(INCLUDE, COMPILER)


def git(*arguments: str) -> bytes:
    return subprocess.check_output(["git", "-C", ROOT, *arguments], stderr=subprocess.DEVNULL)


class Released(unittest.TestCase):
    def test_todays_headers_keep_every_offset_constant_and_prototype(self) -> None:
        self.assertEqual(list(breaks(RELEASED, Headers(ROOT / "include", COMPILER))), [])

    def test_the_copy_is_what_the_released_commit_holds(self) -> None:
        commit = (RELEASE / "commit.txt").read_text(encoding="ascii").strip()
        try:
            git("cat-file", "-e", commit)
        except (OSError, subprocess.CalledProcessError):
            self.skipTest("no git history that reaches the release")
        names = (
            git("ls-tree", "-r", "--full-tree", "--name-only", commit, "include").decode().split()
        )
        self.assertEqual(sorted(FILES), sorted(names))
        for name in names:
            self.assertEqual(FILES[name], git("show", f"{commit}:{name}"), name)

    def test_the_program_fills_every_struct_that_has_a_size(self) -> None:
        program = Path(__file__).with_name("test_program.c").read_text(encoding="utf-8")
        filled = dict(re.findall(r"(sb_\w+) \*(\w+) = junk_struct\(", program))
        sized = {s: members for s, members in RELEASED.structs.items() if "struct_size" in members}
        self.assertLessEqual(sized.keys(), filled.keys())
        for struct, members in sized.items():
            for member in members[1:]:
                self.assertTrue(f"{filled[struct]}->{member}" in program, f"{struct}.{member}")


class TheComparison(unittest.TestCase):
    def copy(self) -> Path:
        scratch = tempfile.mkdtemp()
        self.addCleanup(shutil.rmtree, scratch)
        return Path(shutil.copytree(INCLUDE, Path(scratch, "include")))

    def test_it_lets_structs_grow(self) -> None:
        folder = self.copy()
        grow(folder)
        grown = Headers(folder, COMPILER)
        self.assertEqual(list(breaks(RELEASED, grown)), [])
        for struct, members in RELEASED.structs.items():
            size = f"sizeof({struct})"
            has_grown = grown.values[size] > RELEASED.values[size]
            self.assertEqual(has_grown, may_grow(struct, members), struct)

    def test_it_finds_each_kind_of_break(self) -> None:
        for header, before, after, words in [
            ("attention", "sb_type bias_type;", "sb_type bias_type; int more;", "more lies within"),
            ("rnn", "bool training;", "bool training, more;", "more lies within"),
            ("gemm", "size_t m;\n    size_t n;", "size_t n, m;", "offsetof(sb_gemm_args, m) was"),
            ("gemm", "ptrdiff_t column;", "int column;", "->column) was"),
            ("rnn", "} sb_rnn_weights;", "void *more; } sb_rnn_weights;", "(sb_rnn_weights) was"),
            ("sweep", "(*progress)", "(*report)", "progress) is gone"),
            ("core", "SB_F16 = 0", "SB_F16 = 4", "SB_F16 was 0"),
            ("random", "SAVED_SIZE 32", "SAVED_SIZE 40", "SB_STREAM_SAVED_SIZE was 32"),
            ("threads", "sb_set_threads(size_t", "sb_set_threads(int", "sb_set_threads"),
        ]:
            with self.subTest(after):
                folder = self.copy()
                path = folder / "samebits" / f"{header}.h"
                path.write_text(path.read_text("utf-8").replace(before, after), "utf-8")
                self.assertIn(words, "\n".join(breaks(RELEASED, Headers(folder, COMPILER))))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
