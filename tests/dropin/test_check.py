"""`samebits check`: which setting changes a program's result, and where."""

import json
import os
import pty
import signal
import subprocess
import time
import unittest
from pathlib import Path

from harness import COMMAND, InFolder


def has_ended(pid):
    for _ in range(100):
        try:
            if Path(f"/proc/{pid}/stat").read_text().split()[2] == "Z":
                return True
        except OSError:
            return True
        time.sleep(0.05)
    return False


class Check(InFolder):
    def check(self, script, *options, **more):
        return self.samebits("check", *options, "--", "sh", "-c", script, **more)

    def changes(self, side, script, *options, **more):
        found = json.loads(self.check(script, "--json", *options, **more)[0])
        self.assertEqual(found["ok"], more.get("status", 0) == 0)
        return {s["name"]: s[side] for s in found["settings"] if s[side] and not s[side]["same"]}

    def test_threads_change_an_openmp_sum_only_without_samebits(self):
        program = self.build("gcc", "openmp.c", "-fopenmp")
        self.assertIn("5 threads", self.changes("plain", program))
        self.assertIn("With samebits, no setting changes", self.check(program)[0])
        self.assertIn("5 threads", self.changes("samebits", program, "--keep-openmp", status=1))

    def test_each_librarys_switch_is_tried_and_the_place_is_given(self):
        for variable in "OPENBLAS_CORETYPE", "NPY_DISABLE_CPU_FEATURES", "ATEN_CPU_CAPABILITY":
            changes = self.changes("samebits", f'echo same; echo "x=${variable}"', status=1)
            (change,) = changes.values()
            place = change["where"], change["line"], change["byte"], change["expected"]
            self.assertEqual(place, ("standard output", 2, 8, "x="))
        text = self.check(r'printf "\033[2J$SAMEBITS_TARGET"', status=1)[0]
        self.assertIn("samebits without SIMD, with samebits: standard output, line 1", text)
        self.assertIn(r"this run:  \x1b[2Jscalar", text)

    def test_a_shorter_output_and_another_status_are_differences(self):
        for script, got in (
            ('echo a; [ "$SAMEBITS_TARGET" ] || echo b', "(the end)"),
            ('printf a; [ "$SAMEBITS_TARGET" ] || echo', "a"),
            ('echo a; [ -z "$SAMEBITS_TARGET" ]', "status 1"),
        ):
            changes = self.changes("samebits", script, status=1)
            self.assertEqual([change["got"] for change in changes.values()], [got])

    def test_noise_is_noticed_and_can_be_ignored(self):
        script = r'echo 42; printf "took $$ s\r\n"'
        self.assertEqual(list(self.changes("plain", script, status=1)), ["nothing changed"])
        self.assertIn("use --ignore", self.check(script, status=1)[0])
        self.assertEqual(self.changes("plain", script, "--ignore", "x", "--ignore=^took .* s$"), {})

    def test_named_files_are_compared_and_a_stale_one_does_not_pass(self):
        script = r'printf "\0\1$SAMEBITS_TARGET" > "b c"; echo 1 > a'
        changes = self.changes("samebits", script, "--file", "a", "--file", "b c", status=1)
        self.assertEqual([(c["where"], c["byte"]) for c in changes.values()], [("b c", 3)])
        changes = self.changes(
            "plain", '[ "$SAMEBITS_TARGET" ] || echo 1 > a', "--file", "a", status=1
        )
        self.assertEqual([change["got"] for change in changes.values()], ["not written"])
        self.assertIn("did not write a", self.check("echo", "--file", "a", status=2)[1])
        self.assertEqual((self.folder / "a").read_text(), "1\n")

    def test_every_run_reads_the_same_input(self):
        self.assertEqual(self.changes("samebits", "grep needle", stdin=b"hay\nneedle\n"), {})

    def test_a_static_program_is_checked_without_samebits(self):
        out, err = self.samebits(
            "check", "--json", self.build("gcc", "openmp.c", "-fopenmp -static"), status=1
        )
        self.assertIn("linked statically", err)
        self.assertEqual({setting["samebits"] for setting in json.loads(out)["settings"]}, {None})

    def test_the_time_limit_and_a_signal_end_the_programs_children(self):
        script = "sleep 60 & echo $! > pid; wait"
        pid = self.folder / "pid"
        self.assertIn("time limit of 0.3 s", self.check(script, "--timeout", "0.3", status=2)[1])
        self.assertTrue(has_ended(int(pid.read_text())))
        pid.write_text("")
        command = [COMMAND, "check", "sh", "-c", script]
        with subprocess.Popen(command, cwd=self.folder, stdin=subprocess.DEVNULL) as check:
            while not pid.read_text():
                time.sleep(0.02)
            check.terminate()
            self.assertEqual(check.wait(10), -signal.SIGTERM)
        self.assertTrue(has_ended(int(pid.read_text())))

    def test_what_cannot_be_checked_is_refused(self):
        for script, options, words in (
            ("echo broken >&2; exit 3", [], "broken\nsamebits: sh ended with status 3"),
            ("true", [], "printed nothing"),
            ("echo", ["--ignore", "("], "--ignore '('"),
            ("echo", ["--ignore", "a|"], "every line"),
            ("echo", ["--timeout", "5m"], "takes seconds"),
            ("echo", ["--report"], "check takes no --report"),
        ):
            self.assertIn(words, self.check(script, *options, status=2)[1])
        self.assertIn("error", json.loads(self.samebits("check", "--json", "no-such", status=2)[0]))

    def test_a_terminal_gets_a_progress_bar(self):
        ours, theirs = pty.openpty()
        command = [COMMAND, "check", "sh", "-c", "sleep 0.05; echo"]
        streams = {"stdin": theirs, "stderr": theirs, "stdout": subprocess.DEVNULL}
        subprocess.run(command, env=os.environ | {"TERM": "xterm"}, check=True, **streams)
        self.assertRegex(os.read(ours, 4096), rb"\[#+ *\] +\d+%")


unittest.main()
