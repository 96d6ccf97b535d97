"""Softcap, the GRU's early reset and the backward calls, against other calls and differences."""

import numpy as np
import pytest
import samebits
from exact import LAYOUTS, assert_same_bits


def drawn(dtype, *shapes):
    rng = np.random.default_rng(1)
    return [rng.uniform(-1, 1, shape).astype(dtype) for shape in shapes]


def differences(function, arrays):
    """The gradient of a scalar function by each array, in float64."""
    arrays = [x.astype(np.float64) for x in arrays]
    found = [np.empty_like(x) for x in arrays]
    for x, gradient in zip(arrays, found, strict=True):
        for at in np.ndindex(x.shape):
            centre, sides = x[at], []
            for x[at] in centre + 1e-6, centre - 1e-6:
                sides.append(function(*arrays))
            x[at], gradient[at] = centre, (sides[0] - sides[1]) / 2e-6
    return found


def test_attention_with_a_softcap_and_its_gradients_are_the_recipes():
    q, k, v, dy, bias = drawn(
        "f4", (2, 4, 5, 16), (2, 2, 7, 16), (2, 2, 7, 3), (2, 4, 5, 3), (5, 7)
    )
    cap, keys, values = np.float32(0.3), k.repeat(2, 1), v.repeat(2, 1)
    c = samebits.tanh(samebits.matmul(q, keys.mT) / 4 / cap)
    p = samebits.softmax(cap * c + bias, -1)
    dp = samebits.matmul(dy, values.mT)
    ds = (dp - samebits.vecdot(dp, p)[..., None]) * p
    du = ds * (1 - c * c)
    by_head = samebits.matmul(du.mT, q) / 4, samebits.matmul(p.mT, dy)
    expected = samebits.matmul(du, keys) / 4, *(x[:, ::2] + x[:, 1::2] for x in by_head), ds
    assert_same_bits(
        samebits.attention(q, k, v, mask=bias, softcap=0.3), samebits.matmul(p, values)
    )
    for layout in LAYOUTS.values():
        arrays = map(layout, (dy, q, k, v))
        found = samebits.attention_backward(*arrays, mask=bias, softcap=0.3, mask_grad=True)
        for a, b in zip(found, expected, strict=True):
            assert_same_bits(a, b)


def test_attention_s_gradients_are_derivatives():
    dy, *inputs = drawn("f4", (2, 3, 2), (2, 3, 4), (1, 5, 4), (1, 5, 2))

    def loss(q, k, v):
        e = np.exp(0.4 * np.tanh(q @ k.mT / 2 / 0.4)) * np.tri(3, 5, 2)
        return (e / e.sum(-1, keepdims=True) @ v * dy).sum()

    found = samebits.attention_backward(dy, *inputs, causal="end", softcap=0.4)
    for a, b in zip(found, differences(loss, inputs), strict=True):
        np.testing.assert_allclose(a, b, atol=1e-6)


def test_a_gru_that_resets_before_its_product_is_the_recipe():
    x, h, w, u, b = drawn("f4", (1, 3, 4), (1, 3, 5), (15, 4), (15, 5), (15,))
    a = samebits.matmul(x, w.T)
    r, z = np.split(samebits.sigmoid(a[..., :10] + (samebits.matmul(h, u[:10].T) + b[:10])), 2, -1)
    n = samebits.tanh(a[..., 10:] + (samebits.matmul(r * h, u[10:].T) + b[10:]))
    weights = {"weight_ih_l0": w, "weight_hh_l0": u, "bias_hh_l0": b}
    assert_same_bits(samebits.gru(x, weights, h, reset="before").h, n + z * (h - n))


def test_a_step_has_the_bits_of_a_pass():
    x, h, c, w, u = drawn("f4", (1, 3, 4), (1, 3, 5), (1, 3, 5), (20, 4), (20, 5))
    a, b = samebits.matmul(x[0], w.T), samebits.matmul(h[0], u.T)
    whole = samebits.lstm(x, {"weight_ih_l0": w, "weight_hh_l0": u}, h, c)
    assert_same_bits(np.stack(samebits.lstm_step(a, b, c[0])[:2]), np.vstack([whole.h, whole.c]))
    whole = samebits.gru(x, {"weight_ih_l0": w[:15], "weight_hh_l0": u[:15]}, h)
    assert_same_bits(samebits.gru_step(a[:, :15], b[:, :15], h[0])[0], whole.h[0])


def test_the_backward_steps_are_derivatives():
    a, b, state, dh, dc = drawn("f8", (2, 12), (2, 12), (2, 3), (2, 3), (2, 3))

    def lstm_loss(*inputs):
        h, c, _ = samebits.lstm_step(*inputs)
        return (h * dh + c * dc).sum()

    d_gates, d_state = samebits.lstm_step_backward(samebits.lstm_step(a, b, state)[2], dh, dc)
    found, expected = [d_gates, d_gates, d_state], differences(lstm_loss, [a, b, state])
    inputs = [a[:, :9], b[:, :9], state]
    found += samebits.gru_step_backward(samebits.gru_step(*inputs)[1], dh)
    expected += differences(lambda *x: (samebits.gru_step(*x)[0] * dh).sum(), inputs)
    for x, y in zip(found, expected, strict=True):
        np.testing.assert_allclose(x, y, atol=1e-8)


X = np.ones((1, 2, 3), np.float32)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: samebits.attention(X, X, X, softcap=-1), ValueError, "softcap -1"),
        (lambda: samebits.attention_backward(X.mT, X, X, X), ValueError, "grad has the shape"),
        (lambda: samebits.gru(X, {}, reset="never"), ValueError, "reset must be"),
        (lambda: samebits.gru_step(X[0], X[0], X[0]), ValueError, "from_x has the shape"),
        (lambda: samebits.lstm_step(X, X, X), ValueError, "2 axes"),
        (lambda: samebits.gru_step_backward(*[X[0].astype("f2")] * 2), TypeError, "float16"),
    ],
)
def test_bad_arguments_are_named(call, error, message):
    with pytest.raises(error, match=message):
        call()
