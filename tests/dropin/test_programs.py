"""Real programs give one output under `samebits run`, however they were built and on any CPU."""

import json
import platform
import re
import unittest
from pathlib import Path

from harness import COMMAND, DROPIN, InFolder

CPU = Path("/proc/cpuinfo").read_text().split()
X86 = platform.machine() == "x86_64"
NEWER = [
    f"-march={n}"
    for n, flag in [("haswell", "avx2"), ("skylake-avx512", "avx512vl")]
    if flag in CPU
]
BUILDS = ["-O0", "-O3", *(f"-O3 {flag} -ffp-contract=off" for flag in NEWER)]
OLD_CPU = {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA,-AVX", "SAMEBITS_TARGET": "scalar"}

PYTHON = """
import cmath, math, random, struct
random.seed(1)
for _ in range(20000):
    x = random.gauss(0, 3)
    print(math.exp(x).hex(), (abs(x) ** 0.7).hex(), math.cos(x).hex(), cmath.exp(1j * x))
for f, x in (math.log, -1), (math.exp, 1000), (math.atanh, 1), (math.exp, -1000):
    try:
        print(f(x))
    except (ValueError, OverflowError) as error:
        print(type(error).__name__)
print(struct.pack(">d", math.sin(struct.unpack(">d", bytes.fromhex("7ff80000000007a2"))[0])).hex())
"""


class Programs(InFolder):
    def outputs(self, programs, *prefix):
        return {self.call(*prefix, p, **cpu)[0] for p in programs for cpu in ({}, OLD_CPU)}

    def one_output(self, programs):
        outputs = self.outputs(programs, COMMAND, "run", "--")
        self.assertEqual(len(outputs), 1)
        if X86 and NEWER:
            self.assertGreater(len(self.outputs(programs)), 1, "it needs no samebits")
        return outputs.pop()

    def test_fortran_gives_one_output_at_every_level(self):
        programs = [self.build("gfortran", "waves.f90", flags) for flags in BUILDS]
        self.assertTrue(self.one_output(programs).startswith("0 sines differ"))
        if X86:
            self.assertFalse(self.call(programs[1])[0].startswith("0 sines"))
            report = self.samebits("run", "--report", programs[1])[1]
            self.assertIn("_ZGVbN2v_sin", report)
            self.assertIn("None that may vary", report)

    def test_linking_gives_the_same_as_preloading_and_no_false_trap(self):
        link = f"-L{DROPIN.parent} -Wl,-rpath,{DROPIN.parent} -lsamebits-libm"
        traps = "-ffpe-trap=invalid,zero,overflow,underflow"
        linked = self.build("gfortran", "waves.f90", f"-O3 {traps} {link}")
        plain = self.build("gfortran", "waves.f90")
        self.assertEqual(self.outputs([linked]), {self.samebits("run", plain)[0]})

    def test_eigen_gives_one_output(self):
        eigen = self.call("pkg-config", "--cflags", "eigen3")[0] + " -DEIGEN_DONT_VECTORIZE "
        self.one_output([self.build("c++", "fit.cc", eigen + f) for f in ("-O0", BUILDS[-1])])

    @unittest.skipUnless(X86, "only x86-64 has a vector sincos")
    def test_the_vector_sincos_takes_its_addresses_as_gcc_passes_them(self):
        programs = [self.build("gcc", "sincos.c")]
        for letter, flag in ("b", "sse2"), ("c", "avx"), ("d", "avx2"), ("e", "avx512f"):
            program = self.build(
                "gcc", "sincos.c", f"-O2 -fno-builtin -fopenmp-simd -m{flag} -lmvec"
            )
            names = self.call("nm", program)[0]
            self.assertEqual(len(re.findall(rf"_ZGV{letter}N\d+vvv_sincos", names)), 2, names)
            programs += [program] * (flag in CPU)
        self.one_output(programs)

    @unittest.skipUnless(X86, "glibc has libmvec for AArch64 only from 2.38")
    def test_every_vector_or_finite_name_that_glibc_has_for_our_functions_is_ours(self):
        def names(library):
            return set(re.findall(r"(?m) [TWi] (\w+)", self.call("nm", "-D", library)[0]))

        def glibc(name):
            return names(self.call("cc", f"-print-file-name={name}")[0].strip())

        ours = names(DROPIN)
        stem = re.compile(r"^_ZGV\w+?v_|^__|_finite$")
        theirs = {
            name
            for name in glibc("libm.so.6") | glibc("libmvec.so.1")
            if stem.sub("", name) in ours
        }
        theirs = {name for name in theirs if name.startswith("_ZGV") or name.endswith("_finite")}
        self.assertGreater(len(theirs), 80)
        self.assertEqual(theirs - ours, set())

    def test_the_systems_python_keeps_its_errors_and_no_setting_changes_it(self):
        python = ["/usr/bin/python3", "-c", PYTHON]
        ending = self.samebits("run", "--", *python)[0].split()[-5:]
        self.assertEqual(
            ending, ["ValueError", "OverflowError", "ValueError", "0.0", "7ff80000000007a2"]
        )
        found = json.loads(self.samebits("check", "--json", "--", *python)[0])
        self.assertTrue(all(setting["samebits"]["same"] for setting in found["settings"]))
        if X86 and "fma" in CPU:
            changed = [s["name"] for s in found["settings"] if not s["plain"]["same"]]
            self.assertEqual(changed, ["glibc without FMA"])


unittest.main()
