import pickle
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import samebits
from exact import BFLOAT16, LAYOUTS, TYPES, assert_same_bits, bits, sample

UFUNCS = [
    value
    for module in (samebits, samebits.fast)
    for name, value in vars(module).items()
    if isinstance(value, np.ufunc) and value.nout == 1 and value.__name__.startswith(name)
]
CASES = Path(__file__).parents[2] / "tests/data/elementwise.tsv"


def value_of(pattern, dtype):
    return np.array(int(pattern, 16), f"u{dtype.itemsize}").view(dtype)


def test_reported_inputs_give_the_true_result_at_every_position_on_every_target():
    rows = [line.split("\t") for line in CASES.read_text().splitlines() if line[0] != "#"]
    assert len(rows) > 80
    for target in samebits.targets():
        samebits.set_target(target)
        for function, type_name, inputs, expected in rows:
            dtype = TYPES[type_name]
            arguments = [np.full(37, value_of(x, dtype)) for x in inputs.split(",")]
            got = getattr(samebits, function)(*arguments)
            assert_same_bits(got, np.full(37, value_of(expected, dtype)))
    samebits.set_target(None)


def test_every_function_is_there():
    assert len(UFUNCS) == 53
    assert samebits.fast.sigmoid is not samebits.sigmoid
    assert "correctly rounded" in samebits.gelu.__doc__


@pytest.mark.parametrize("ufunc", UFUNCS, ids=lambda ufunc: ufunc.__name__)
def test_an_element_has_the_bits_it_has_alone_in_every_layout(ufunc):
    for signature in (types for types in ufunc.types if types[0] in "efd"):
        arguments = [sample((5, 7), signature[0], seed) for seed in range(ufunc.nin)]
        alone = [ufunc(*values) for values in zip(*(x.flat for x in arguments), strict=True)]
        for layout in LAYOUTS.values():
            assert_same_bits(ufunc(*map(layout, arguments)), np.reshape(alone, (5, 7)))


@pytest.mark.parametrize("dtype", TYPES.values(), ids=str)
def test_sincos_is_sin_and_cos_even_in_place(dtype):
    x = sample((5, 7), dtype)
    expected = samebits.sin(x), samebits.cos(x)
    for layout in LAYOUTS.values():
        for got, wanted in zip(samebits.sincos(layout(x)), expected, strict=True):
            assert_same_bits(got, wanted)
    for place in 0, 1:
        out = x.copy(), x.copy()
        samebits.sincos(out[place], out=out)
        assert_same_bits(np.array(out), np.array(expected))


def test_arguments_broadcast_and_python_numbers_take_the_array_s_type():
    for dtype in TYPES["f16"], TYPES["f32"], BFLOAT16:
        x = np.array([[3], [5]], dtype)
        assert_same_bits(samebits.pow(x, 2), np.array([[9], [25]], dtype))
        assert_same_bits(
            samebits.pow(x, np.array([0, 1], dtype)), np.array([[1, 3], [1, 5]], dtype)
        )
    assert_same_bits(samebits.hypot(3.0, np.float32(4)), np.float32(5))


def test_out_and_where_leave_other_elements_alone():
    x = np.array([4, 9, 16, 25], np.float32)
    out = np.full(4, -1, np.float32)
    assert samebits.sqrt(x, out=out, where=[True, False, True, False]) is out
    assert out.tolist() == [2, -1, 4, -1]
    assert samebits.sqrt(x, x).tolist() == [2, 3, 4, 5]


@pytest.mark.parametrize("shift", [-1, 1])
def test_overlapping_input_and_output_act_as_if_the_input_were_copied(shift):
    x = np.arange(100, dtype=np.float32) ** 2
    samebits.sqrt(x[1:99], out=x[1 + shift : 99 + shift])
    assert x[1 + shift : 99 + shift].tolist() == list(range(1, 99))


def test_reduce_and_accumulate_feed_results_back():
    sides = np.array([3, 4, 12, 84] + [0] * 40, np.float32)
    assert samebits.hypot.accumulate(sides).tolist() == [3, 5, 13] + [85] * 41
    assert samebits.hypot.reduce(sides) == 85


@pytest.mark.parametrize(
    ("ufunc", "dtype", "message"),
    [
        (samebits.fast.sin, "f8", "no sin_fast for float64; it has float32$"),
        (samebits.fast.exp, "f2", "no exp_fast for float16; it has float32, float64$"),
        (samebits.fast.gelu, BFLOAT16, "no gelu_fast for bfloat16; it has float32$"),
        (samebits.exp, "m8[s]", "no exp for timedelta64"),
        (samebits.exp, "c8", "no exp for complex64"),
        (samebits.exp, "O", "no exp for object"),
    ],
)
def test_a_missing_type_is_refused_with_those_that_exist(ufunc, dtype, message):
    with pytest.raises(TypeError, match=message):
        ufunc(np.ones(3, dtype))


def test_nothing_is_narrowed_unless_asked():
    x, narrow = np.full(3, 4, np.float32), np.zeros(3, np.float16)
    for call in lambda: samebits.sqrt(x, out=narrow), lambda: samebits.sqrt(x, narrow):
        with pytest.raises(TypeError, match="float16"):
            call()
    assert samebits.pow(x, np.ones(3)).dtype == np.float64
    with pytest.raises(TypeError, match="float32"):
        samebits.pow(x, np.ones(3), out=x)
    assert not narrow.any()
    assert samebits.sqrt(x, out=narrow, casting="same_kind").tolist() == [2, 2, 2]
    assert_same_bits(samebits.cos(0.0, dtype=np.float32), np.float32(1))


def test_special_values_raise_no_floating_point_error():
    with np.errstate(all="raise"):
        got = samebits.log(np.array([0, -1], np.float32))
    assert bits(got).tolist() == [0xFF800000, 0x7FC00000]


def test_empty_and_0d_arrays_behave_as_in_numpy():
    assert samebits.exp(np.empty((0, 3), np.float32)).shape == (0, 3)
    assert type(samebits.exp(np.array(0, np.float32))) is np.float32


def test_ufuncs_pickle_by_name():
    assert all(pickle.loads(pickle.dumps(ufunc)) is ufunc for ufunc in UFUNCS)


@pytest.mark.parametrize("function", [samebits.exp, samebits.cumsum])
def test_the_gil_is_released(function):
    """With switching off, the main thread runs again early only if the call lets go."""
    x, finished = np.ones(1 << 22), []
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        for _ in range(20):
            finished.clear()
            worker = threading.Thread(target=lambda: finished.append([function(x), function(x)]))
            worker.start()
            overlapped = not finished
            worker.join()
            if overlapped:
                break
    finally:
        sys.setswitchinterval(interval)
    assert overlapped


def test_astype_rounds_once():
    assert bits(samebits.astype(1 + 2**-8 + 2**-30, BFLOAT16)) == 0x3F81
    assert bits(samebits.astype(np.array(0xFF800001, "u4").view("f4"), np.float16)) == 0x7E00


def test_targets_and_threads_are_set_and_bad_ones_refused():
    best = samebits.targets()[-1]
    samebits.set_target("scalar")
    with pytest.raises(ValueError, match='"mmx" is unknown'):
        samebits.set_target("mmx")
    assert samebits.target() == "scalar"
    samebits.set_target(None)
    assert samebits.target() == best

    x = sample(1 << 18, np.float32)
    alone = samebits.tanh(x)
    samebits.set_threads(3)
    assert samebits.threads() == 3
    assert_same_bits(samebits.tanh(x), alone)
    samebits.set_threads(1)
    for count in -1, 10**6:
        with pytest.raises(ValueError, match=str(count)):
            samebits.set_threads(count)
