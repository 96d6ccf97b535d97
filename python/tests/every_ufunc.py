"""Prints hashes of every floating-point loop of every NumPy ufunc, in several layouts, as JSON.

With the argument "enabled", samebits.numpy is on. The sign and payload of a NaN do not count.
"""

import hashlib
import json
import sys

import numpy as np

SPECIALS = [0.0, -0.0, np.inf, -np.inf, np.nan, 1, -1, 2, 0.5]


def operand(code, seed):
    random = np.random.default_rng(seed)
    if code in "FD":
        z = np.empty(1500, code)
        z.real, z.imag = operand("d", seed), operand("d", seed + 10)
        return z
    scaled = np.ldexp(random.uniform(-1, 1, 200), random.integers(-130, 130, 200))
    parts = random.uniform(-1, 1, 500), random.uniform(-20, 20, 400), scaled
    return np.concatenate([*parts, random.choice(SPECIALS, 400)]).astype(code)


def digest(results):
    arrays = [np.ascontiguousarray(y) for y in (results if type(results) is tuple else [results])]
    parts = [y.view(y.real.dtype) for y in arrays]
    return hashlib.sha256(b"".join(np.where(y == y, y, 7).tobytes() for y in parts)).hexdigest()


def in_pieces(ufunc, x):
    pieces = [ufunc(*(v[i : i + 3] for v in x)) for i in range(0, len(x[0]), 3)]
    return np.concatenate(pieces) if ufunc.nout == 1 else tuple(np.concatenate(pieces, 1))


def hashes():
    ufuncs = {u for u in vars(np._core._multiarray_umath).values() if isinstance(u, np.ufunc)}
    for ufunc in (u for u in ufuncs if u.signature is None):
        for types in ufunc.types:
            codes = types.split("->")[0]
            if set(codes) <= set("efdFDil") and set(codes) & set("efdFD"):
                name, x = f"{ufunc.__name__} {types}", [operand(c, i) for i, c in enumerate(codes)]
                backwards = [v[::-1].copy()[::-1] for v in x]
                pieces = in_pieces(ufunc, x) if ufunc.__name__ != "frexp" else ufunc(*x)
                yield name, [digest(y) for y in (ufunc(*x), ufunc(*backwards), pieces)]
                for value in SPECIALS if ufunc.nin > 1 and codes[-1] in "efdFD" else []:
                    full = [np.full_like(v, value) for v in x[1:]]
                    alone = ufunc(x[0], *(v[0] for v in full))
                    yield f"{name} with {value}", [digest(ufunc(x[0], *full)), digest(alone)]
                if ufunc.__name__ in ("minimum", "maximum", "fmin", "fmax"):
                    zeros = np.where(np.arange(99) == np.arange(99)[:, None], -0.0, 0).astype(
                        codes[0]
                    )
                    if codes[0] in "efd":
                        both = np.concatenate([zeros, -zeros])
                        yield (
                            f"{name} reduced",
                            [digest(ufunc.reduce(v, 1)) for v in (both, both.copy("F"))],
                        )


if sys.argv[1:] == ["enabled"]:
    import samebits.numpy

    samebits.numpy.enable()
with np.errstate(all="ignore"):
    json.dump(dict(hashes()), sys.stdout)
