"""Well-known models are built, run and trained in strict mode, with the same bits in any batch."""

import os
import subprocess
import sys
from pathlib import Path

import architectures
import invariance
import numpy as np
import pytest
import samebits
import torch
from invariance import assert_same_bits

pytestmark = pytest.mark.models
KERAS_EXAMPLE = Path(__file__).parents[3] / "examples" / "keras_twice.py"


def built(name):
    torch.manual_seed(0)
    np.random.seed(0)  # for the masks of speech models
    return architectures.of_images(name) if "/" in name else architectures.from_transformers(name)


def after_a_step(name, threads):
    with invariance.threads(threads):
        it = built(name)
        optimizer = torch.optim.AdamW(it.model.train().parameters())
        y = it.output(it.inputs)
        (y - torch.rand_like(y)).square().mean().backward()
        assert 0 < torch.nn.utils.clip_grad_norm_(it.model.parameters(), 1) < torch.inf
        optimizer.step()
        return it


@pytest.mark.parametrize("name", architectures.TRANSFORMERS + architectures.OF_IMAGES)
def test_it_trains_on_any_threads_and_ignores_the_batch(name, enabled):
    it, other = after_a_step(name, 1), after_a_step(name, 3)
    for a, b in zip(it.model.parameters(), other.model.parameters(), strict=True):
        assert_same_bits(a, b, "weights")
    it.model.eval()
    with torch.no_grad():
        together = it.output(it.inputs)
        assert together.isfinite().all() and not torch.equal(together[0], together[1])
        for rows in slice(1), slice(1, 2), slice(1, 3):
            alone = it.output({key: x[rows] for key, x in it.inputs.items()})
            assert_same_bits(alone, together[rows], f"rows {rows}")


def test_there_are_enough_of_them():
    assert len(architectures.TRANSFORMERS) >= 40 and len(architectures.OF_IMAGES) >= 20


def test_keras_gives_one_hash_on_any_target_and_threads():
    hashes = []
    for threads, target in enumerate(samebits.targets(), 1):
        settings = {"OMP_NUM_THREADS": str(threads), "SAMEBITS_TARGET": target}
        settings |= {"ATEN_CPU_CAPABILITY": "default"} if target == "scalar" else {}
        hashes += subprocess.check_output(
            [sys.executable, KERAS_EXAMPLE], env=os.environ | settings
        ).split()
    assert len(hashes) == 2 * len(samebits.targets()) and len(set(hashes)) == 1
