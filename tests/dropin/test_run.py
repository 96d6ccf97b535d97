"""`samebits run`: what it passes on, what it holds, what it reports and what it refuses."""

import os
import shutil
import signal
import subprocess
import sys
import unittest

from harness import COMMAND, DROPIN, InFolder

WAYS = [("run", "--"), ("run", "--report", "--")]


class Run(InFolder):
    def test_status_streams_and_arguments_pass_through(self):
        script = 'cat; printf "[%s]" "$@"; echo oops >&2; exit 7'
        arguments = ["--help", "--json", "", "a b", "--", "$HOME", "--version"]
        for way in *WAYS, ("run",):
            out, err = self.samebits(
                *way, "sh", "-c", script, "sh", *arguments, stdin=b"in", status=7
            )
            self.assertEqual(out, "in" + "".join(f"[{a}]" for a in arguments))
            self.assertTrue(err.startswith("oops\n"))

    def test_signals_pass_both_ways(self):
        script = "trap 'exit 9' TERM; echo ready; while :; do sleep 0.05; done"
        for way in WAYS:
            self.samebits(*way, "sh", "-c", "kill -USR1 $$", status=-signal.SIGUSR1)
            with subprocess.Popen(
                [COMMAND, *way, "sh", "-c", script], stdout=subprocess.PIPE
            ) as run:
                run.stdout.readline()
                run.terminate()
                self.assertEqual(run.wait(10), 9)

    def test_children_are_covered_and_other_preloads_stay(self):
        script = 'sh -c "cat /proc/self/maps"'
        maps = self.samebits("run", "--only", "libm", "sh", "-c", script, LD_PRELOAD="libanl.so.1")[
            0
        ]
        self.assertIn(str(DROPIN.resolve()), maps)
        self.assertIn("libanl", maps)
        self.assertNotIn("libsleef", maps)

    def test_openmp_is_held_to_one_thread_unless_kept(self):
        program = self.build("gcc", "openmp.c", "-fopenmp")
        for more in [], ["insist"]:
            for option, threads in ("--", 1), ("--keep-openmp", 3):
                err = self.samebits("run", option, program, *more, OMP_NUM_THREADS="3")[1]
                self.assertEqual(err, f"{threads} threads\n")

    def test_our_kernels_keep_the_threads_asked_for(self):
        show = ["sh", "-c", 'echo "$SAMEBITS_THREADS/$SAMEBITS_OPENMP_HELD"']
        for asked, shown in (
            ({}, "/0"),
            ({"OMP_NUM_THREADS": "3,2"}, "3/3"),
            ({"OMP_NUM_THREADS": "3", "SAMEBITS_THREADS": "5"}, "5/3"),
        ):
            self.assertEqual(self.samebits("run", *show, **asked)[0].strip(), shown)
            self.assertEqual(self.samebits("run", COMMAND, "run", *show, **asked)[0].strip(), shown)

    def test_the_report_tells_ours_from_the_rest_and_leaves_no_file(self):
        program = self.build("gcc", "openmp.c", "-fopenmp")
        (self.folder / "tmp").mkdir()
        command = ["run", "--report", "sh", "-c", '"$0"; true', program]
        report = " ".join(self.samebits(*command, TMPDIR=str(self.folder / "tmp"))[1].split())
        self.assertRegex(
            report, r"samebits exp Left to libm, .* fmod Left to others.*libm\.so\.6 j0$"
        )
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])
        self.assertIn("no math symbol", self.samebits("run", "--report", "true")[1])

    def test_python_keeps_its_sitecustomize_and_says_if_it_lacks_the_package(self):
        (self.folder / "sitecustomize.py").write_text("print('own'); marker = 7")
        (self.folder / "numpy.py").touch()
        (self.folder / "samebits.py").write_text("raise ImportError(name='samebits')")
        script = (
            "import sitecustomize as s, sys; print(s.marker, 'samebits-python' in str(sys.path))"
        )
        for imports, complaint in ("", False), ("import numpy; ", True):
            command = ["run", COMMAND, "run", sys.executable, "-c", imports + script]
            out, err = self.samebits(*command, PYTHONPATH=str(self.folder))
            self.assertEqual(out.split(), ["own", "7", "False"])
            self.assertEqual("lacks the samebits package" in err, complaint, err)

    def test_it_says_when_it_cannot_work(self):
        static = self.build("gcc", "sincos.c", "-static")
        setuid = self.build("gcc", "sincos.c")
        foreign = self.folder / "foreign"
        foreign.write_bytes(setuid.read_bytes()[:18] + b"\x08\0" + setuid.read_bytes()[20:])
        setuid.chmod(0o4755)
        for name, text in (
            ("script", f"#! {static} x\n"),
            ("lost", "#!/no/such/shell\n"),
            ("text", ""),
        ):
            (self.folder / name).write_text(text)
        for name in "foreign", "script", "lost":
            (self.folder / name).chmod(0o755)
        for program, status, words in (
            (static, 2, "linked statically"),
            (setuid, 2, "setuid"),
            (foreign, 2, "another kind of CPU"),
            ("./script", 2, "interpreter"),
            ("./lost", 127, "interpreter or loader is missing"),
            ("./text", 126, "Permission denied"),
            ("/", 126, "Is a directory"),
            ("no-such-program", 127, "No such file"),
        ):
            out, err = self.samebits("run", "--", program, status=status)
            self.assertEqual(out, "")
            self.assertIn(words, err)

    def test_misuse_is_named(self):
        for arguments, words in (
            ([], "needs a program"),
            (["--report", "--"], "needs a program"),
            (["--only", "blas,fftw", "true"], "not 'fftw'"),
            (["--only", "--", "true"], "needs a value"),
            (["--reprot", "true"], "did you mean --report"),
            (["--json", "true"], "run takes no --json"),
        ):
            self.assertIn(words, self.samebits("run", *arguments, status=2)[1])
        self.assertIn("--keep-openmp", self.samebits("run", "--help")[0])

    def test_it_finds_the_drop_in_beside_itself_even_past_a_space(self):
        root = self.folder / "my build"
        for folder in "tools/command", "src/dropin":
            (root / folder).mkdir(parents=True)
        command = [shutil.copy(COMMAND, root / "tools/command"), "run", "cat", "/proc/self/maps"]
        self.assertIn("libsamebits-libm.so.0 is missing", self.call(*command, status=2)[1])
        copy = shutil.copy(DROPIN, root / "src/dropin/libsamebits-libm.so.0")
        for name in "libsamebits-blas.so.0", "libsamebits-lapack.so.0":
            self.assertIn(f"{name} is missing", self.call(*command, status=2)[1])
            shutil.copy(DROPIN.parent / name, root / "src/dropin")
        self.assertIn("sitecustomize.py is missing", self.call(*command, status=2)[1])
        shutil.copytree(DROPIN.parent / "samebits-python", root / "src/dropin/samebits-python")
        self.assertIn(os.path.realpath(copy), self.call(*command)[0])


unittest.main()
