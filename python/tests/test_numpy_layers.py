"""samebits.layers against its recipes in NumPy, with exact sums. Convolution's model is in C."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
import samebits
from samebits import layers

TYPES = pytest.mark.parametrize("dtype", [np.float32, np.float64])


def values(dtype, *shape, seed=0):
    return np.random.default_rng(seed).normal(0.3, 1, shape).astype(dtype)


def same(found, expected):
    assert found.dtype == expected.dtype and found.shape == expected.shape
    assert found.tobytes() == expected.tobytes()


def exact(x):
    return [Fraction(float(it)) for it in np.ravel(x)]


def total(x, y=None, over=1):
    """Rounded to float64, and from there to float32 with no tie in these data."""
    terms = exact(x) if y is None else map(Fraction.__mul__, exact(x), exact(y))
    return x.dtype.type(float(sum(terms) / over))


def layouts(x):
    last = np.moveaxis(np.ascontiguousarray(np.moveaxis(x, 1, -1)), -1, 1)
    return x, last, np.repeat(x[::-1], 2, -1)[::-1, ..., ::2]


@TYPES
@pytest.mark.parametrize("shape", [(3, 19, 5, 7), (37, 18), (2, 3, 300)])
def test_batch_norm_is_its_recipe(dtype, shape):
    x, dy = values(dtype, *shape), values(dtype, *shape, seed=1)
    scale, shift, old = values(dtype, 3, shape[1], seed=2)
    n, y, dx, statistics = x[:, 0].size, np.empty_like(x), np.empty_like(x), []
    for c in range(shape[1]):
        mean = sum(exact(x[:, c])) / n
        variance = float(sum((it - mean) ** 2 for it in exact(x[:, c])) / n)
        r = 1 / math.sqrt(variance + 1e-5)
        d = x[:, c] - dtype(float(mean))
        y[:, c] = d * dtype(r * float(scale[c])) + shift[c]
        saved, dshift = float(dtype(r)), total(dy[:, c])
        dscale = float(total(dy[:, c], d)) * saved
        dx[:, c] = (d * dtype(dscale * saved / -n) + dy[:, c] - dshift / n) * dtype(
            saved * float(scale[c])
        )
        statistics.append([variance * n / (n - 1) * 0.1 + float(old[c]) * 0.9, dscale, dshift])
    for form, gradient in zip(layouts(x), layouts(dy), strict=True):
        running = old.copy()
        found = layers.batch_norm(form, scale, shift, running_variance=running)
        back = layers.batch_norm_backward(form, gradient, found.mean, found.rstd, scale)
        same(found.y, y)
        same(back.dx, dx)
        same(np.stack([running, back.dscale, back.dshift], 1), np.array(statistics, dtype))
        used = layers.batch_norm(form, running_mean=old, running_variance=old * old, training=False)
        r = (1 / np.sqrt((old * old).astype(float) + 1e-5)).astype(dtype)
        same(np.moveaxis(used.y, 1, -1), (np.moveaxis(x, 1, -1) - old) * r)


@TYPES
@pytest.mark.parametrize(("shape", "groups"), [((3, 18, 5, 7), 3), ((19, 37), 1)])
@pytest.mark.parametrize("centred", [True, False])
def test_group_norm_is_its_recipe(dtype, shape, groups, centred):
    x, dy = values(dtype, *shape), values(dtype, *shape, seed=1)
    scale, shift = values(dtype, 2, shape[1], *[1] * (len(shape) - 2), seed=2)
    rows, g = (it.reshape(shape[0] * groups, -1) for it in (x, dy * scale))
    n = rows.shape[1]
    d = rows - np.array([[total(row, over=n) * centred] for row in rows], dtype)
    for form, gradient in zip(layouts(x), layouts(dy), strict=True):
        found = layers.group_norm(form, groups, scale.ravel(), shift.ravel(), centred=centred)
        r = found.rstd.reshape(-1, 1)
        np.testing.assert_allclose(
            r[:, 0] ** -2, (d * d).mean(1) + 1e-5, rtol=9 * np.finfo(dtype).eps
        )
        u = d * r
        same(found.y, u.reshape(shape) * scale + shift)
        back = layers.group_norm_backward(
            form, gradient, found.mean if centred else None, found.rstd, scale.ravel()
        )
        lines = zip(u, g, strict=True)
        dx = [a * (total(b, a) / -n) + b - total(b, over=n) * centred for a, b in lines] * r
        same(back.dx, dx.reshape(shape))
        channels = [(dy[:, c], u.reshape(shape)[:, c]) for c in range(shape[1])]
        same(back.dscale, np.array([total(a, b) for a, b in channels]))
        same(back.dshift, np.array([total(a) for a, _ in channels]))


@TYPES
def test_softmax_backward_is_its_recipe(dtype):
    y, dy = values(dtype, 5, 67), values(dtype, 5, 67, seed=1)
    plain = [(g - total(g, row)) * row for row, g in zip(y, dy, strict=True)]
    logarithmic = [samebits.exp(row) * -total(g) + g for row, g in zip(y, dy, strict=True)]
    same(layers.softmax_backward(y, dy), np.array(plain))
    same(layers.softmax_backward(y.T, dy.T, axis=0, logarithmic=True).T, np.array(logarithmic))


@TYPES
@pytest.mark.parametrize("pooling", ["max", "mean", "mean_of_padded"])
def test_pooling_is_its_recipe(dtype, pooling):
    x, dy = values(dtype, 1, 2, 9, 8), values(dtype, 1, 2, 5, 3, seed=1)
    x[0, 0, 4, 1] = np.nan
    y, dx = np.zeros_like(dy), np.zeros_like(x)
    for c, i, j in np.ndindex(dy.shape[1:]):
        taps = itertools.product(range(2 * i - 1, 2 * i + 2), range(3 * j - 1, 3 * j + 2, 2))
        inside = [(0, c, a, b) for a, b in taps if 0 <= a < 9 and 0 <= b < 8]
        if pooling == "max":
            best = inside[np.argmax([x[at] for at in inside])]
            y[0, c, i, j] = x[best]
            dx[best] += dy[0, c, i, j]
            continue
        count = len(inside) if pooling == "mean" else 6
        y[0, c, i, j] = sum(x[at] for at in inside) / count
        for at in inside:
            dx[at] += dy[0, c, i, j] / count
    options = {"stride": (2, 3), "padding": 1, "dilation": (1, 2)}
    for form in layouts(x):
        same(layers.pool(form, (3, 2), pooling, **options), y)
        same(layers.pool_backward(form, dy, (3, 2), pooling, **options), dx)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_a_bag_adds_its_rows_in_order(dtype):
    table, weights = values(dtype, 7, 19), values(dtype, 6, seed=1)
    rows, factors = (it.astype(np.promote_types(dtype, np.float32)) for it in (table, weights))
    first = rows[3] * factors[0] + rows[3] * factors[2] + rows[6] * factors[3]
    expected = np.array(
        [first / 3, first * 0 + 0, (rows[0] * factors[4] + rows[1] * factors[5]) / 2], dtype
    )
    found = layers.embedding_bag(
        table, [3, 9, 3, 6, 0, 1], [0, 4, 4], weights, mean=True, padding=9
    )
    same(found, expected)


@TYPES
@pytest.mark.parametrize("options", [False, True])
def test_optimisers_are_their_recipes(dtype, options):
    start, given, m, s, top = values(dtype, 5, 3, 1001)
    s, top = s * s, top * top
    g = -given + start * 0.1 if options else given
    state = [it.copy() for it in (start, m, s, top)]
    layers.adam_step(
        state[0],
        given,
        *state[1:3],
        2,
        betas=(0.5, 0.75),
        weight_decay=0.1 * options,
        maximise=options,
        peak=state[3] if options else None,
    )
    mean, square = (g - m) * -0.5 + g, g * 0.25 * g + s * 0.75
    deviation = np.sqrt(np.maximum(top, square) if options else square) / math.sqrt(7 / 16) + 1e-8
    same(np.array(state[:3]), np.array([mean * (-1e-3 / 0.75) / deviation + start, mean, square]))

    p, v = start.copy(), m.copy()
    layers.sgd_step(
        p,
        given,
        v,
        momentum=0.9,
        dampening=0.25,
        weight_decay=0.1 * options,
        nesterov=options,
        maximise=options,
    )
    same(v, g * 0.75 + m * 0.9)
    same(p, (v * 0.9 + g if options else v) * -1e-3 + start)


def test_the_three_convolutions_are_each_other_s_transposes():
    """On whole numbers, which round nowhere."""
    x, w, dy = (
        values(float, *shape).round() for shape in ((2, 4, 9, 8), (6, 2, 3, 2), (2, 6, 5, 4))
    )
    options = {"stride": 2, "padding": 1, "dilation": (1, 2), "groups": 2}
    product = (layers.convolve(x, w, **options) * dy).sum()
    assert product == (layers.convolve_transposed(dy, w, size=(9, 8), **options) * x).sum() != 0
    assert product == (layers.convolve_weight_gradient(x, dy, (3, 2), **options) * w).sum()


X, W = np.ones((2, 4, 5)), np.ones((6, 4, 3))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: layers.convolve(X[0], W), "needs 3 to 5 axes"),
        (lambda: layers.convolve(X, W[:, :3]), "axis 1 of weight has length 3, not 4"),
        (lambda: layers.convolve(X, W, groups=3), "do not make 3 groups"),
        (lambda: layers.convolve(X, W, stride=0), "stride needs 1 whole numbers of at least 1"),
        (lambda: layers.convolve(X, W, dilation=3), "does not fit"),
        (lambda: layers.convolve(X, W, [1.0]), "axis 0 of bias"),
        (lambda: layers.pool(X, 2, "min"), "pooling must be one of"),
        (lambda: layers.batch_norm(X, training=False), "running_mean"),
        (lambda: layers.group_norm(X, 3), "that the groups divide"),
        (lambda: layers.embedding_bag(X[0], [4], [0]), "index 0 is 4, and the table has 4 rows"),
        (lambda: layers.embedding_bag(X[0], [1], [2]), "offset 0"),
        (lambda: layers.sgd_step([1.0], [1.0]), "writable, contiguous"),
        (lambda: layers.sgd_step(np.ones(3), [1.0]), "axis 0 of gradient"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        call()
