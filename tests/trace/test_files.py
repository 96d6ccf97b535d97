"""`samebits diff` reads a trace as it arrives from elsewhere, or says what is wrong with it."""

import gzip
import shutil
import unittest

from harness import COMMAND
from tracing import HERE, Tracing


class Files(Tracing):
    """The two traces are of format 1, and stay as they are: every later release must read them."""

    def setUp(self):
        super().setUp()
        shutil.copy(HERE / "format_1/right.trace", self.folder / "a")
        self.right = (HERE / "format_1/right.trace").read_bytes()
        self.wrong = (HERE / "format_1/wrong.trace").read_bytes()

    def against(self, data, status):
        (self.folder / "b").write_bytes(data)
        return self.diff(status)

    def test_format_1_is_read(self):
        found = self.against(self.wrong, 1)
        self.assertEqual(found["partings"][0]["id"], "blas:6")
        self.assertEqual(
            found["partings"][0]["operations"][0]["inputs"][0], {"what": "x f64[6]", "same": True}
        )
        self.assertEqual(found["settings"], {"OMP_NUM_THREADS": [None, "3"]})

    def test_a_copy_by_way_of_windows_is_the_same_trace(self):
        for data in self.right.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + self.right + b"\n":
            self.assertTrue(self.against(data, 0)["ok"])

    def test_what_is_no_trace_of_ours_is_named(self):
        for data, cause in (
            (b"", "empty"),
            (b"x,y\n1,2\n", "not a trace"),
            (self.right.replace(b"trace 1", b"trace 2", 1), "format 2"),
            (self.right[:15], "first line"),
            (gzip.compress(self.right), "compressed"),
            (self.right.decode().encode("utf-16"), "UTF-16"),
            (self.right[:17] + b"x" * 5000 + b"\n", "line 2"),
        ):
            self.assertIn(cause, self.against(data, 2)["error"])
        self.assertIn("Is a directory", self.samebits("diff", "a", ".", status=2)[1])
        self.assertIn("No such file", self.samebits("diff", "a", "c", status=2)[1])
        self.assertIn("two traces", self.samebits("diff", "a", status=2)[1])
        piped = self.call("sh", "-c", f"cat a | '{COMMAND}' diff a /dev/stdin", status=2)
        self.assertIn("pipe", piped[1])

    def test_a_changed_byte_or_a_lost_line_is_found(self):
        for at in range(17, len(self.right) - 1, 53):
            changed = self.right[:at] + bytes([self.right[at] ^ 1]) + self.right[at + 1 :]
            line = self.right[:at].count(b"\n") + 1
            self.assertIn(f"damaged at line {line}:", self.against(changed, 2)["error"])
        lines = self.right.splitlines(keepends=True)
        del lines[[line.startswith(b"op") for line in lines].index(True)]
        self.assertIn("damaged", self.against(b"".join(lines), 2)["error"])

    def test_a_cut_trace_never_agrees_but_still_shows_a_difference(self):
        for size in range(17, len(self.right), 97):
            self.assertIn("cut short", self.against(self.right[:size], 2)["error"])
        found = self.against(self.wrong[:-200], 1)
        self.assertEqual([p["kind"] for p in found["partings"]], ["outputs"])
        self.assertIsNone(found["runs"][1]["ending"])

    def test_empty_traces_do_not_agree(self):
        for name in "ab":
            self.samebits("trace", "-o", name, "true")
        self.assertIn("nothing to compare", self.diff(2)["error"])


unittest.main()
