"""Checks a samebits that pip has just installed. The argument is the checkout that it came from."""

import importlib.metadata
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import samebits

PACKAGE = Path(samebits.__file__).resolve().parent


def it_came_with_numpy_alone() -> None:
    assert PACKAGE.is_relative_to(Path(sys.prefix).resolve()), PACKAGE
    installed = {package.name for package in importlib.metadata.distributions()}
    assert installed - {"pip", "setuptools"} == {"numpy", "samebits"}, installed
    assert (PACKAGE / "py.typed").exists()


def it_computes() -> None:
    assert samebits.sigmoid(np.float32(float.fromhex("0x1.8p-22"))).view(np.uint32) == 0x3F000001
    assert samebits.sin(np.float32(2.0**100)) == np.float32(np.sin(2.0**100))  # through SLEEF
    assert samebits.sum(np.array([1e30, 1, -1e30], np.float32)) == 1


def it_has_simd_if_the_cpu_does() -> None:
    has_simd = platform.machine() == "aarch64" or "avx2" in Path("/proc/cpuinfo").read_text()
    if has_simd and os.environ.get("SAMEBITS_TARGETS") != "scalar":
        assert samebits.target() != "scalar"


def it_loads_its_own_sleef_and_no_other() -> None:
    loaded = set(re.findall(r"/.*/libsleef[^/\n]*", Path("/proc/self/maps").read_text()))
    assert loaded == {str(PACKAGE / "libsleef-samebits.so")}, loaded


def its_command_runs_programs_on_its_drop_in() -> None:
    command = Path(sys.prefix) / "bin/samebits"
    script = (
        "from ctypes import *; f = CDLL(None).cbrt; f.restype = c_double;"
        "print(f(c_double(3375)), open('/proc/self/maps').read())"
    )
    output = subprocess.check_output(
        [command, "run", "--", sys.executable, "-c", script], text=True
    )
    assert output.startswith("15.0 "), output  # glibc 2.36 gives 14.999999999999998
    assert str(Path(sys.prefix).resolve() / "lib/samebits/libsamebits-libm.so.0") in output
    assert "libsamebits-lapack.so.0" in output
    assert (
        "University of Tennessee" in (Path(sys.prefix) / "lib/samebits/LAPACK-LICENSE").read_text()
    )
    for file in command, *Path(sys.prefix).glob("lib/samebits/*.so*"):
        dynamic = subprocess.check_output(["readelf", "-d", file], text=True)
        assert "sleef" not in dynamic and "gfortran" not in dynamic, dynamic
        assert set(re.findall(r"PATH\).*\[(.*?)/?\]", dynamic)) <= {"$ORIGIN"}, dynamic


def its_command_turns_on_numpy_and_leaves_nothing_out_of_reach() -> None:
    script = (
        "import numpy as np, sys; ours = sys.modules['samebits.numpy'];"
        "print(np.sum([1e30, 1, -1e30]), np.linalg.solve([[2]], [1]), ours.report().out_of_reach)"
    )
    command = [Path(sys.prefix) / "bin/samebits", "run", "--", sys.executable, "-c", script]
    assert subprocess.check_output(command, text=True) == "1.0 [0.5] []\n"


def it_carries_the_licences() -> None:
    words = {"HIGHWAY": "Apache-2.0", "SLEEF": "Boost", "APACHE-2.0": "TERMS AND CONDITIONS"}
    for name, text in words.items():
        assert text in (PACKAGE / f"licenses/{name}-LICENSE").read_text(), name


def no_path_of_the_build_stays_in_it(checkout: str) -> None:
    for library in PACKAGE.glob("*.so"):
        dynamic = subprocess.check_output(["readelf", "-d", library], text=True)
        assert set(re.findall(r"\(R(?:UN)?PATH\).*\[(.*)\]", dynamic)) <= {"$ORIGIN"}, dynamic
        assert "[libsleef.so" not in dynamic, dynamic
    build_path = re.compile(re.escape(os.fsencode(checkout)) + rb"/(python|src|build)|/tmp/pip-")
    for file in PACKAGE.rglob("*"):
        if file.is_file() and file.suffix != ".pyc":
            assert not build_path.search(file.read_bytes()), file


it_came_with_numpy_alone()
it_computes()
it_has_simd_if_the_cpu_does()
it_loads_its_own_sleef_and_no_other()
its_command_runs_programs_on_its_drop_in()
its_command_turns_on_numpy_and_leaves_nothing_out_of_reach()
it_carries_the_licences()
no_path_of_the_build_stays_in_it(sys.argv[1])
print("samebits", samebits.__version__, "runs on", *samebits.targets())
