"""samebits.fft and the route from numpy.fft. The C tests hold the bits to the recipe."""

import ctypes
import ctypes.util
import itertools
import platform

import numpy as np
import pytest
import samebits
import samebits.numpy
from samebits import _fourier

pytestmark = pytest.mark.filterwarnings("ignore::samebits.numpy.NotReproducibleWarning")

ONE_AXIS = ["fft", "ifft", "rfft", "irfft"]
MANY_AXES = [name + suffix for name in ONE_AXIS for suffix in "n2"]
NORMS = [None, "backward", "ortho", "forward"]


def data(name, shape, real=np.float64):
    parts = np.random.default_rng(7).standard_normal((2, *shape)).astype(real)
    return parts[0] if name.startswith("r") else parts[0] + 1j * parts[1]


def assert_like_numpy(name, x, **options):
    got, wanted = (getattr(module, name)(x, **options) for module in (samebits.fft, np.fft))
    assert (got.shape, got.dtype) == (wanted.shape, wanted.dtype)
    assert np.linalg.norm(got - wanted) <= 8 * np.finfo(got.dtype).eps * np.linalg.norm(wanted)


@pytest.mark.parametrize("real", [np.float32, np.float64])
@pytest.mark.parametrize("name", ONE_AXIS)
def test_one_axis_follows_numpy(name, real):
    x = data(name, (3, 20, 9), real)
    for n, axis, norm in itertools.product([None, 1, 7, 16, 131], [0, 1, -1], NORMS):
        assert_like_numpy(name, x, n=n, axis=axis, norm=norm)


@pytest.mark.parametrize("name", MANY_AXES)
def test_many_axes_follow_numpy(name):
    x = data(name, (5, 6, 7))
    before = x.copy()
    assert_like_numpy(name, x)
    cases = [(None, (2, 0)), ((4, 9), (0, 1)), ((-1, 3, -1), (1, 2, 0)), ((5,), (1,))]
    for (s, axes), norm in itertools.product([*cases, (None, (1, 1))], NORMS):
        assert_like_numpy(name, x, s=s, axes=axes, norm=norm)
    with pytest.warns(DeprecationWarning):
        getattr(samebits.fft, name)(x, s=(4, 4), axes=None)
    assert x.tobytes() == before.tobytes()


@pytest.mark.parametrize("name", ONE_AXIS)
@pytest.mark.parametrize("dtype", ["?", "i1", "u8", "e", ">f4", ">f8"])
def test_types_follow_numpy(name, dtype):
    unscaled = "forward" if name.startswith("i") else None  # NumPy may round a scale to float16
    assert_like_numpy(name, np.arange(12).astype(dtype), norm=unscaled)


def layouts(x):
    """Writable arrays with the values of x."""
    record = np.zeros(x.shape, [("z", x.dtype), ("gap", x.real.dtype)])
    unaligned = np.zeros(x.nbytes + 1, np.uint8)[1:].view(x.dtype).reshape(x.shape)
    gaps = np.zeros([2 * size + 1 for size in x.shape], x.dtype)[(slice(1, None, 2),) * x.ndim]
    swapped = x.astype(x.dtype.newbyteorder())
    for view in x.copy("F"), np.flip(x.copy()), record["z"], unaligned, gaps, swapped:
        view[...] = x
        yield view


@pytest.mark.parametrize("name", [name + "n" for name in ONE_AXIS])
def test_the_bits_are_the_same_in_any_layout_of_input_and_out(name):
    transform = getattr(samebits.fft, name)
    x = data(name, (3, 17, 2, 10, 5), np.float32)
    for options in {"axes": (3,)}, {"axes": (1, 3), "s": (19, 8), "norm": "ortho"}:
        wanted = transform(x, **options)
        assert transform(x[2:, :, 1:], **options).tobytes() == wanted[2:, :, 1:].tobytes()
        for given, out in itertools.product(layouts(x), layouts(wanted)):
            out[...] = 0
            assert transform(given, out=out, **options) is out
            assert out.astype(wanted.dtype).tobytes() == wanted.tobytes()


def test_out_may_overlap_the_input_or_have_another_type():
    x = data("fft", (20, 20))
    wanted = samebits.fft.fft(x)
    for view in lambda a: a, np.transpose, np.flip:
        given = x.copy()
        assert (samebits.fft.fft(given, out=view(given)) == wanted).all()
    narrow = np.empty(x.shape, np.complex64)
    assert (samebits.fft.fft(x, out=narrow) == wanted.astype(np.complex64)).all()


def test_empty_arrays():
    assert samebits.fft.rfft(np.ones((0, 6))).shape == (0, 4)
    assert samebits.fft.fft(np.ones(0), 3).tolist() == [0, 0, 0]


@pytest.mark.parametrize(
    ("name", "x", "options", "error"),
    [
        ("fft", [], {}, ValueError),
        ("irfft", [1.0], {}, ValueError),
        ("fft", [1.0], {"n": 2.0}, TypeError),
        ("fft", [1.0], {"norm": "both"}, ValueError),
        ("fft", [1.0], {"axis": 1}, IndexError),
        ("fft", 1.0, {}, IndexError),
        ("fft", ["a"], {}, TypeError),
        ("rfft", [1j], {}, TypeError),
        ("fft", [1.0], {"out": np.empty(2, complex)}, ValueError),
        ("fft", [[1.0], [2.0]], {"out": np.empty((3, 1), complex)}, ValueError),
        ("fft", [1.0], {"out": np.empty(1)}, TypeError),
        ("fft", [1.0], {"out": np.broadcast_to(0j, 1)}, ValueError),
        ("fftn", [1.0], {"s": (1, 1), "axes": (0,)}, ValueError),
    ],
)
def test_errors_follow_numpy(name, x, options, error):
    for module in np.fft, samebits.fft:
        with pytest.raises(error):
            getattr(module, name)(x, **options)


def test_scales_are_nearest_in_any_rounding_mode():
    libm = ctypes.CDLL(ctypes.util.find_library("m"))
    shift = 10 if platform.machine() == "x86_64" else 22
    for mode in range(4):
        _fourier._short_plan.cache_clear()
        libm.fesetround(mode << shift)
        try:
            got = [samebits.fft.ifft([1.0], 10)[0], samebits.fft.fft([1.0], 100, norm="ortho")[0]]
        finally:
            libm.fesetround(0)
        assert got == [0.1, 0.1]


@pytest.mark.parametrize("name", ONE_AXIS + MANY_AXES)
def test_numpy_gets_our_bits_until_the_session_ends(name):
    x, theirs = data(name, (5, 6, 35)), getattr(np.fft, name)
    stock, ours = theirs(x).tobytes(), getattr(samebits.fft, name)(x).tobytes()
    with samebits.numpy.enable():
        assert theirs(x).tobytes() == ours != stock
    assert theirs(x).tobytes() == stock
    assert samebits.numpy.report().samebits[f"fft.{name.rstrip('n2')}"] >= 1


def test_long_double_stays_with_numpy_and_is_reported():
    x = np.arange(5, dtype=np.longdouble)
    with pytest.raises(TypeError, match="samebits has no fft"):
        samebits.fft.fft(x)
    with samebits.numpy.enable():
        assert np.fft.fft(x).dtype == np.clongdouble
    assert samebits.numpy.report().stock == {f"fft.fft, {x.dtype}": 1}


def test_a_missing_hook_is_reported(monkeypatch):
    monkeypatch.delattr("numpy.fft._pocketfft._raw_fft")
    with samebits.numpy.enable():
        assert any(gap.startswith("fft, for") for gap in samebits.numpy.report().out_of_reach)
