"""samebits.dask gives the bits of a single array under any chunking and tree."""

import pickle
import tracemalloc
from collections.abc import Iterator
from typing import Any

import dask
import dask.array as da
import numpy as np
import pytest
import samebits
import samebits.dask as sd
from exact import TYPES, assert_same_bits, fractions, rounded, sample
from hypothesis import given, settings
from hypothesis import strategies as st
from samebits import Stream, _core

REDUCTIONS = ["sum", "mean", "var", "std", "norm"]
DRAWS: dict[str, dict[str, Any]] = {
    "uniform": {"low": -2, "high": 3, "dtype": np.float16},
    "normal": {"mean": 1, "std": 2, "dtype": np.float32},
    "truncated_normal": {"mean": 1, "std": 2, "low": 0, "high": 4},
    "bernoulli": {"p": 0.3},
    "integers": {"low": -5, "high": 10**12},
    "bits": {},
}


@pytest.fixture(autouse=True, scope="module")
def _in_this_thread() -> Iterator[None]:
    with dask.config.set(scheduler="synchronous"):
        yield


def chunked(data: st.DataObject, array: Any) -> Any:
    """Cut at random places, with empty chunks among the others."""
    cuts = [sorted(data.draw(st.lists(st.integers(0, n), max_size=3))) for n in array.shape]
    sizes = [np.diff([0, *at, n]).tolist() for at, n in zip(cuts, array.shape, strict=True)]
    return da.from_array(array, chunks=tuple(map(tuple, sizes)))


def assert_computes(lazy: Any, expected: Any) -> None:
    assert (lazy.shape, lazy.dtype) == (expected.shape, expected.dtype)
    assert_same_bits(lazy.compute(), expected)


@pytest.mark.parametrize("name", REDUCTIONS)
@settings(max_examples=25, deadline=None, derandomize=True)
@given(data=st.data())
def test_any_chunks_axes_and_tree_give_the_single_array_bits(
    name: str, data: st.DataObject
) -> None:
    shape = data.draw(st.lists(st.integers(1, 9), min_size=1, max_size=3))
    x = sample(shape, data.draw(st.sampled_from(list(TYPES.values()))))
    axes = st.lists(st.integers(-len(shape), -1), unique=True).map(tuple)
    options = {"axis": data.draw(st.none() | axes), "keepdims": data.draw(st.booleans())}
    lazy = getattr(sd, name)(chunked(data, x), split_every=data.draw(st.integers(2, 9)), **options)
    assert_computes(lazy, getattr(samebits, name)(x, **options))


@pytest.mark.parametrize(
    ("name", "left", "right"),
    [
        ("dot", (40,), (40,)),
        ("dot", (5, 9), (9,)),
        ("dot", (5, 9), (9, 4)),
        ("dot", (9,), (2, 9, 3)),
        ("dot", (), (7,)),
        ("vecdot", (5, 9), (5, 9)),
        ("vecdot", (4, 1, 9), (3, 9)),
    ],
)
@settings(max_examples=6, deadline=None, derandomize=True)
@given(data=st.data())
def test_products_of_arrays_chunked_differently(
    name: str, left: tuple[int, ...], right: tuple[int, ...], data: st.DataObject
) -> None:
    x, y = sample(left, np.float32), sample(right, np.float16, seed=1)
    lazy = getattr(sd, name)(chunked(data, x), chunked(data, y), split_every=2)
    assert_computes(lazy, getattr(samebits, name)(x, y))


def test_a_sum_that_dask_itself_gets_wrong_is_exact() -> None:
    x = sample(1000, np.float64)
    x[[3, 997]] = 1e300, -1e300
    lazy = da.from_array(x, chunks=100)
    exact = rounded(sum(fractions(x)), np.float64)
    assert lazy.sum().compute() != exact
    assert_computes(sd.sum(lazy), exact)


def test_options_and_plain_arrays() -> None:
    x = sample((30, 4), np.float32)
    lazy = da.from_array(x.astype(">f4"), chunks=(7, 3))
    assert_computes(sd.var(lazy, 0, np.float64, ddof=1), samebits.var(x, 0, np.float64, ddof=1))
    assert_computes(sd.std(lazy, ddof=2), samebits.std(x, ddof=2))
    assert_computes(sd.vecdot(lazy, x, axis=0), samebits.vecdot(x, x, axis=0))
    assert_computes(sd.dot(lazy, 0.1), samebits.dot(x, 0.1))


@pytest.mark.parametrize("name", REDUCTIONS)
def test_special_empty_and_filtered_arrays(name: str) -> None:
    ours, single = getattr(sd, name), getattr(samebits, name)
    x = np.array([[np.inf, np.inf, np.nan, -0.0], [-np.inf, 1, 1, -0.0]], np.float32)
    lazy = da.from_array(x, chunks=1)
    assert_computes(ours(lazy, axis=0), single(x, axis=0))
    assert_computes(ours(lazy[0, 0]), single(x[0, 0]))
    assert_computes(ours(lazy[:0], axis=0), single(x[:0], axis=0))
    assert_computes(ours(lazy[:0], axis=1), single(x[:0], axis=1))
    assert_computes(ours(lazy[1][lazy[1] > -1]), single(x[1, 1:]))


def test_results_in_one_graph_do_not_share_keys() -> None:
    x = sample((8, 8), np.float32)
    lazy = da.from_array(x, chunks=3)
    calls: list[tuple[str, dict[str, Any]]] = [
        *((name, {"axis": axis}) for name in REDUCTIONS for axis in (0, 1)),
        ("var", {"axis": 0, "ddof": 1}),
        ("sum", {"axis": 0, "dtype": np.float64}),
    ]
    results = dask.compute(*(getattr(sd, name)(lazy, **options) for name, options in calls))
    for (name, options), result in zip(calls, results, strict=True):
        assert_same_bits(result, getattr(samebits, name)(x, **options))


def test_bad_arguments_fail_before_anything_runs() -> None:
    x = da.ones(6, chunks=2)
    with pytest.raises(TypeError, match="no sum for object; it has float16"):
        sd.sum(x.astype(object))
    with pytest.raises(np.exceptions.AxisError):
        sd.mean(x, axis=1)
    with pytest.raises(ValueError, match="6 is not 1"):
        sd.dot(x, x[:1])
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        sd.dot(x[x > 0], x)
    with pytest.raises(ValueError, match="split_every"):
        sd.sum(x, split_every=1)
    with pytest.raises(ValueError, match="ddof"):
        sd.var(x, ddof=np.nan)
    stream = Stream(1)
    with pytest.raises(ValueError, match="is empty"):
        sd.uniform(stream, 10, 1, 0)
    with pytest.raises(ValueError, match="would pass"):
        sd.bits(stream, 10, offset=2**64 - 9)
    with pytest.raises(ValueError, match="negative"):
        sd.bits(stream, (-1, -1))
    assert stream.position == 0


def test_damaged_batches_are_refused() -> None:
    batch = _core.batch_accumulate(0, np.ones((1, 2, 3)), None)
    for damaged in [batch[:-1], batch + batch, batch[:9] + b"?" + batch[10:], b""]:
        with pytest.raises(ValueError):
            _core.batch_merge((batch, damaged))
        with pytest.raises(ValueError):
            _core.batch_results((damaged,), _core.SUM, 0, np.empty(3))


@pytest.mark.parametrize("name", DRAWS)
@settings(max_examples=8, deadline=None, derandomize=True)
@given(data=st.data())
def test_random_arrays_equal_the_streams_own(name: str, data: st.DataObject) -> None:
    shape = data.draw(st.sampled_from([(), (0, 3), (50,), (4, 5, 6), (3, 2, 9001), (5000, 3)]))
    stream = Stream(7, name)
    stream.position = 2**40 + 1
    twin = pickle.loads(pickle.dumps(stream))
    chunks = chunked(data, np.empty(shape, bool)).chunks
    lazy = getattr(sd, name)(stream, shape, chunks=chunks, **DRAWS[name])
    assert_computes(lazy, getattr(twin, name)(shape, **DRAWS[name]))
    assert stream == twin


def test_draws_in_one_graph_follow_each_other_unless_given_an_offset() -> None:
    stream = Stream(7)
    first, second = sd.normal(stream, 10, chunks=3), sd.normal(stream, 10, chunks=3)
    assert_computes(da.concatenate([first, second]), Stream(7).normal(20))
    assert_computes(sd.normal(stream, 5, offset=3), Stream(7).normal(5, offset=3))
    assert stream.position == 20


def test_a_short_wide_array_takes_memory_by_the_chunk() -> None:
    shape, chunks = (20, 40_000), (5, 10_000)
    chunk_bytes = 5 * 10_000 * 4  # 2 KiB for each of its columns would be 102 times this
    lazy = sd.var(sd.normal(Stream(1), shape, dtype=np.float32, chunks=chunks), axis=0)
    assert_computes(lazy, samebits.var(Stream(1).normal(shape, dtype=np.float32), axis=0))
    tracemalloc.start()
    try:
        lazy.compute()
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 16 * chunk_bytes
