import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from exact import LAYOUTS, assert_same_bits, fractions, root, rounded, sample
from samebits import Accumulator


def test_chunks_merged_in_any_order_and_pickled_give_the_exact_moments():
    x = sample(300, np.float32)
    pieces = [Accumulator("moments").add(piece) for piece in np.split(x, [1, 1, 40, 299])]
    total = Accumulator("moments")
    for piece in reversed(pieces):
        total.merge(pickle.loads(pickle.dumps(piece)))

    exact = fractions(x)
    mean = sum(exact) / 300
    spread = sum((value - mean) ** 2 for value in exact)
    assert (total.kind, total.count) == ("moments", 300)
    assert_same_bits(total.sum(), rounded(sum(exact), "f8"))
    assert_same_bits(total.mean(np.float32), rounded(mean, "f4"))
    assert_same_bits(total.var(ddof=1), rounded(spread / 299, "f8"))
    assert_same_bits(total.std(np.float16), rounded(root(spread / 300), "f2"))
    assert_same_bits(total.norm(), rounded(root(sum(value**2 for value in exact)), "f8"))


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_a_dot_pairs_elements_by_index_in_any_layout(layout):
    a, b = sample((4, 5), np.float64, 1), sample((4, 5), np.float32, 2)
    exact = sum(x * y for x, y in zip(fractions(a), fractions(b), strict=True))
    assert_same_bits(Accumulator("dot").add(layout(a), b).dot(), rounded(exact, "f8"))


def test_threads_may_share_one_and_a_copy_is_its_own():
    total = Accumulator()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(total.add, [np.ones(50_000)] * 40))
    twin = copy.copy(total)
    assert (total.merge(total).sum(), twin.sum()) == (4e6, 2e6)


def test_misuse_names_its_cause_and_loses_nothing():
    total = Accumulator().add([1.5, 2])
    saved = total.to_bytes()
    for call in (
        total.var,
        lambda: total.add([1.0], [2.0]),
        lambda: total.merge(Accumulator("dot")),
        lambda: Accumulator.from_bytes(saved[:-1]),
        lambda: Accumulator.from_bytes(saved[:-1] + bytes([saved[-1] ^ 1])),
    ):
        with pytest.raises(ValueError, match=r"sb_accumulator_\w+: \w"):
            call()
    with pytest.raises(ValueError, match="median"):
        Accumulator("median")
    assert total.sum() == 3.5


def test_a_pickle_names_only_public_things():
    saved = pickle.dumps(Accumulator())
    assert b"samebits" in saved and b"._" not in saved
