"""Prints a hash of each decomposition, as an unmodified script computes it."""

import hashlib

import numpy as np
import scipy.linalg

random = np.random.default_rng(14)
real, imaginary = random.random((2, 200, 200)) - 0.5
for kind in "fdFD":
    a = (real + 1j * imaginary if kind in "FD" else real).astype(kind)
    for module in np.linalg, scipy.linalg:
        results = {
            "solve": [module.solve(a, a.T)],
            "qr": module.qr(a),
            "svd": module.svd(a[:100]),
            "eigh": module.eigh(a[:100] @ a[:100].conj().T),
        }
        for name, arrays in results.items():
            digest = hashlib.sha256(b"".join(x.tobytes() for x in arrays)).hexdigest()
            print(module.__name__, name, kind, digest[:16])
print(random.multivariate_normal(np.zeros(50), np.eye(50) + 0.5)[:3].tolist())
