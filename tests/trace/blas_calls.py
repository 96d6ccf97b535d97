"""Calls BLAS with each routine and option, for test_blas.py to trace.

usage: blas_calls.py LIBRARY [CASE]
"""

import ctypes
import itertools
import json
import random
import runpy
import sys
from array import array
from pathlib import Path

TABLE = runpy.run_path(Path(__file__).parent / "../../src/dropin/blas/names.py")
SIZES = {"m": 3, "n": 2, "k": 1, "kl": 1, "ku": 0, "incx": 2, "incy": -1}
SIZES |= dict.fromkeys(["lda", "ldb", "ldc"], 4)
CHOICES = {"trans": "NT", "transb": "T", "uplo": "UL", "diag": "NU", "side": "LR", "beta": (0, 2)}


def call(library, r, layout, choice, arrays):
    """Gives what the arrays and the result hold afterwards."""
    arrays = {name: array("d", values) for name, values in arrays.items()}
    words = [layout] if layout else []
    for name in r.arguments:
        if name in arrays:
            words.append(ctypes.c_void_p(arrays[name].buffer_info()[0]))
        elif name in SIZES:
            size = SIZES[name] + (name == "n" and "m" not in r.arguments)
            words.append(size if layout else ctypes.byref(ctypes.c_int(size)))
        elif name in TABLE["OPTIONS"]:
            first, letters = TABLE["OPTIONS"][name]
            letter = "C" if choice[name] == "T" and r.name[1:3] == "he" else choice[name]
            words.append(first + letters.index(letter) if layout else letter.encode())
        elif layout and (r.parts == 1 or f"real_{name}" in r.traits):
            words.append(ctypes.c_double(choice.get(name, 0.75)))
        else:
            words.append((ctypes.c_double * 2)(choice.get(name, 0.75)))
    function = getattr(library, f"cblas_{r.name}" if layout else f"{r.name}_")
    function.restype = ctypes.c_double
    result = function(*words, *[1] * 4)
    return {**arrays, "result": [result * (r.result == "real") if r.result else 0]}


def cases():
    for r in TABLE["routines"]():
        if r.real == "double" and r.result in ("", "real") and r.body not in ("cabs1", "rotmg"):
            names = [name for name in r.arguments if name in CHOICES]
            names = [] if r.body == "rot" else names
            layouts = [0, 101] if r.body in TABLE["WITH_LAYOUT"] else [0]
            for layout, *picks in itertools.product(layouts, *(CHOICES[n] for n in names)):
                yield r, layout, dict(zip(names, picks, strict=True))


def perturb():
    """Under the trace: prints, for each call, whether a changed number changed what was written."""
    library = ctypes.CDLL(None)
    for number, (r, layout, choice) in enumerate(cases()):
        arrays = {n: [random.uniform(1, 2) for _ in range(12 * r.parts)] for n in "abcxy"}
        arrays = {name: values for name, values in arrays.items() if name in r.arguments}
        if r.body == "rotm":
            arrays["a"][0] = 1
        first = call(library, r, layout, choice, arrays)
        written = [(n, i) for n in arrays for i, x in enumerate(arrays[n]) if first[n][i] != x]
        print(json.dumps([number, f"{r.name} {layout} {choice}", None]))
        for name, values in arrays.items():
            for i, x in enumerate(values):
                values[i] = x + 0.25 if (r.body, name, i) != ("rotm", "a", 0) else -1
                after = call(library, r, layout, choice, arrays)
                counts = any(after[n][j] != first[n][j] for n, j in [*written, ("result", 0)])
                print(json.dumps([number, f"{name}[{i}]", counts]))
                values[i] = x


def once(number):
    r, layout, choice = list(cases())[number]
    arrays = {n: [random.uniform(1, 2) for _ in range(24)] for n in "abcxy" if n in r.arguments}
    call(ctypes.CDLL(None), r, layout, choice, arrays)


if __name__ == "__main__":
    random.seed(1)
    ctypes.CDLL(sys.argv[1])
    once(int(sys.argv[2])) if sys.argv[2:] else perturb()
