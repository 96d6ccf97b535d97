"""The sweep on integers, complex numbers, nests of arrays, and the arrays of other frameworks."""

import dataclasses
import json
import types

import numpy as np
import pytest
import samebits
from samebits.testing import assert_invariant, sweep

QUICK = {"max_length": 9, "trials": 2}
TABLE = samebits.Stream(0).normal((1000, 4), dtype=np.float32)


def nudged(x, condition):
    return np.nextafter(x, np.copysign(np.inf, x)) if condition else x


@pytest.mark.parametrize("dtype", ["int64", np.int32, "uint16"])
def test_token_ids_are_drawn_below_their_limit(dtype):
    seen = set()

    def embed(ids):
        assert ids.dtype == dtype
        seen.update(ids.ravel().tolist())
        return nudged(TABLE[ids], len(ids) == 5)

    report = sweep(embed, dtype=dtype, shape=30, high=7)
    assert (report.changes_with, seen, len(report.grid)) == (["batch"], set(range(7)), 16)


def test_given_integers_keep_every_bit():
    values = np.array([2**63 - 1, -(2**62) - 1])
    report = sweep(lambda x: x - (len(x) == 3), values=values, **QUICK)
    assert (report.dtype, report.checks["length"].max_ulp) == ("int64", 1)
    assert "9223372036854775807 (0x7fffffffffffffff) gives" in str(report)
    assert_invariant(np.logical_not, dtype=bool, **QUICK)


def test_values_of_one_shape_take_the_first_type_and_others_keep_theirs():
    x, ids = TABLE[:3], np.arange(3)
    assert sweep(np.add, values=(x[:, 0], ids), inputs=2, **QUICK).dtype == "float32"
    report = sweep(lambda x, ids: x + TABLE[ids], values=(x, ids), inputs=2, **QUICK)
    assert (report.dtype, report.invariant) == ("float32, int64", True)


@dataclasses.dataclass
class Output:
    pooled: np.ndarray
    layers: tuple
    cache: object = None


@pytest.mark.parametrize("keyword", ["inputs", "values"])
def test_a_dictionary_goes_in_and_every_output_is_compared(keyword):
    def model(*, ids, extra, scale, table):
        assert (scale, table.shape) == (2, TABLE.shape)
        x = table[ids] * extra["mask"][..., None]
        return {"out": Output(x.argmax(1), (x.astype(np.float16), nudged(x, len(x) > 2)))}

    ids = np.arange(15).reshape(3, 5)
    batch = {"ids": ids, "extra": {"mask": ids > 1}, "scale": 2, "table": TABLE}
    report = sweep(model, **{keyword: batch}, **QUICK)
    assert report.outputs == ["out.pooled", "out.layers.0", "out.layers.1"]
    assert (report.changes_with, report.checks["batch"].max_ulp) == (["batch"], 1)
    assert "(in out.layers.1) gives" in str(report)
    assert json.loads(json.dumps(report.to_dict()))["dtype"] == "int64, bool"


def test_a_tuple_goes_in_and_each_part_takes_the_layouts():
    def model(x, ids):
        return x, nudged(TABLE[ids], ids.strides[0] == 24)

    assert sweep(model, inputs=(TABLE[:3], np.arange(3)), **QUICK).changes_with == ["stride"]


@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        (lambda x: {"y": x, "loss": x.sum()}, ValueError, r"into \(\) in output loss"),
        (lambda x: {"y": None}, TypeError, "must return an array"),
        (lambda x: x[:, :0], ValueError, "no values to compare"),
        (
            lambda x: (x, x)[: len(x)],
            TypeError,
            "returned 0 float32, 1 float32, and then 0 float32",
        ),
        (lambda x: x[:, : len(x)], ValueError, "another shape in a call of 9"),
    ],
)
def test_outputs_that_cannot_be_compared_are_named(function, error, message):
    with pytest.raises(error, match=message):
        sweep(function, inputs=TABLE[:3], **QUICK)


@pytest.mark.parametrize("dtype", [np.complex64, "complex128"])
@pytest.mark.parametrize("shape", [(), 6])
def test_complex_numbers_are_compared_part_by_part(dtype, shape):
    def function(z):
        assert z.dtype == dtype
        y = z.copy()
        y.imag = nudged(z.imag, z.strides[-1] < 0)
        return y

    assert_invariant(np.conj, dtype=dtype, shape=shape, **QUICK)
    report = sweep(function, dtype=dtype, shape=shape, **QUICK)
    assert (report.changes_with, report.checks["stride"].max_ulp) == (["stride"], 1)
    assert "(imaginary part) gives" in str(report)


class Foreign:
    """An array that offers nothing but DLPack."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


def library(compact_only):
    def from_dlpack(x):
        if compact_only and not x.flags.c_contiguous:
            raise BufferError("only compact arrays")
        return Foreign(np.from_dlpack(x))

    module = types.ModuleType("foreign")
    module.from_dlpack = from_dlpack
    return module


def foreign_function(x):
    return Foreign(nudged(x.array, len(x.array) == 4 or x.array.strides[-1] == 8))


def test_any_library_with_dlpack(monkeypatch):
    report = sweep(foreign_function, shape=3, framework=library(False), **QUICK)
    assert (report.framework, report.changes_with) == ("foreign", ["stride", "batch"])

    monkeypatch.setattr(Foreign, "__array_namespace__", lambda _: library(True), raising=False)
    report = sweep(foreign_function, inputs=Foreign(TABLE[:3]), **QUICK)
    assert (list(report.checks), report.changes_with) == (
        ["repeat", "position", "batch"],
        ["batch"],
    )


@pytest.mark.long
@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "complex64", "int64"])
def test_jax(dtype):
    import jax

    @jax.jit
    def function(x):
        return {"y": x.at[0, 0].multiply(2 if len(x) == 3 else 1)}

    report = sweep(function, dtype=dtype, shape=5, max_length=4)
    assert (report.framework, list(report.checks)) == ("jax", ["repeat", "position", "batch"])
    assert report.changes_with == ["batch"]
    assert_invariant(jax.numpy.flip, inputs=(jax.numpy.ones((2, 3), "bfloat16"), 1), max_length=4)


@pytest.mark.long
def test_jax_does_not_narrow_float64_in_silence():
    import jax

    with pytest.raises(TypeError, match="jax_enable_x64"):
        sweep(jax.numpy.negative, dtype="float64")
