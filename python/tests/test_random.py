"""Streams, dropout and the recurrent layers. The C tests hold the models of their recipes."""

import pickle

import numpy as np
import pytest
import samebits
from exact import LAYOUTS, TYPES, assert_same_bits, sample
from samebits import Stream

DRAWS = {
    "uniform": {"low": 2, "high": 3, "dtype": np.float16},
    "normal": {"mean": 1, "std": 2, "dtype": np.float32},
    "truncated_normal": {"low": -1, "high": 0.5},
    "bernoulli": {"p": 0.3},
    "integers": {"low": -5, "high": 7},
    "bits": {},
}


@pytest.mark.parametrize(("name", "options"), DRAWS.items())
def test_draws_in_pieces_by_offset_or_after_a_pickle_are_one_sequence(name, options):
    whole = getattr(Stream(7, "a"), name)((4, 10), **options).ravel()
    stream = Stream(7, "a")
    assert_same_bits(getattr(stream, name)(9, **options), whole[:9])
    assert_same_bits(getattr(stream, name)(5, offset=30, **options), whole[30:35])
    assert_same_bits(getattr(stream, name)((), **options), whole[9])
    twin = pickle.loads(pickle.dumps(stream))
    assert twin == stream and b"._" not in pickle.dumps(stream)
    assert_same_bits(getattr(twin, name)(30, **options), whole[10:])


def test_each_distribution_takes_its_parameters():
    x = {name: getattr(Stream(1), name)(20_000, **options) for name, options in DRAWS.items()}
    assert x["uniform"].min() == 2 and x["uniform"].max() == np.nextafter(np.float16(3), 0)
    assert (round(x["normal"].mean(), 1), round(x["normal"].std(), 1)) == (1, 2)
    assert -1 <= x["truncated_normal"].min() < -0.99 < 0.49 < x["truncated_normal"].max() <= 0.5
    assert 0.28 < x["bernoulli"].mean() < 0.32
    assert set(x["integers"]) == set(range(-5, 7))


def test_seeds_names_and_children_give_distinct_streams_that_draws_do_not_move():
    root = Stream(1)
    streams = [Stream(2), Stream(1, "a"), root.child("7"), root.child(7), root.child(8), root]
    assert len({stream.bits(2).tobytes() for stream in streams}) == 6
    assert root.child(7) == Stream(1).child(7)


def test_shuffle_applies_the_permutation():
    order = Stream(3).permutation(50)
    assert sorted(order) == list(range(50)) != order.tolist()
    rows = np.arange(100).reshape(50, 2)
    Stream(3).shuffle(rows)
    assert (rows[:, 0] == 2 * order).all()


@pytest.mark.parametrize("dtype", TYPES.values(), ids=TYPES)
@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_dropout_scales_what_its_mask_keeps(dtype, layout):
    x, stream = sample((9, 11), dtype), Stream(5)
    y, mask = samebits.dropout(layout(x), 0.75, stream, return_mask=True)
    assert 10 < mask.sum() < 40 and stream.position == 99
    assert_same_bits(y, np.where(mask, x * dtype.type(4), dtype.type(0)))
    assert_same_bits(samebits.dropout_backward(layout(x), 0.75, mask), y)
    assert_same_bits(samebits.dropout(x[2:], 0.75, stream, offset=22), y[2:])
    assert_same_bits(samebits.dropout(layout(x), 0.75, stream, training=False), x)
    assert stream.position == 99


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda stream: Stream(-1), "seed"),
        (lambda stream: stream.child(2**64), "number"),
        (lambda stream: stream.normal(3, std=-1), "deviation"),
        (lambda stream: stream.uniform(3, offset=2**64 - 1), r"2\^64"),
        (lambda stream: samebits.dropout([1.0], 1.5, stream), "rate"),
        (lambda stream: Stream.from_bytes(stream.to_bytes()[1:]), "sb_stream_load"),
    ],
)
def test_misuse_names_its_cause_and_leaves_the_stream(call, message):
    stream = Stream(0)
    with pytest.raises(ValueError, match=message):
        call(stream)
    assert stream == Stream(0)


def weights_of(gates, layers, suffixes=("",), inputs=3, hidden=4):
    weights = {}
    for layer in range(layers):
        for suffix in suffixes:
            rows, width = gates * hidden, hidden * len(suffixes) if layer else inputs
            shapes = {
                "weight_ih": (rows, width),
                "weight_hh": (rows, hidden),
                "bias_ih": rows,
                "bias_hh": rows,
            }
            for name, shape in shapes.items():
                weights[f"{name}_l{layer}{suffix}"] = sample(shape, np.float32, len(weights)) / 2
    return weights


@pytest.mark.parametrize(("name", "gates"), [("LSTM", 4), ("GRU", 3)])
def test_recurrent_layers_read_pytorch_s_weights(name, gates):
    torch = pytest.importorskip("torch")
    module = getattr(torch.nn, name)(3, 4, 2, bidirectional=True, batch_first=True)
    weights = weights_of(gates, 2, ("", "_reverse"))
    module.load_state_dict({key: torch.tensor(value) for key, value in weights.items()})
    x = sample((2, 5, 3), np.float32)
    with torch.no_grad():
        output, state = module(torch.tensor(x))
    got = getattr(samebits, name.lower())(x, module.state_dict(), batch_first=True)
    np.testing.assert_allclose(got.output, output, atol=1e-6)
    np.testing.assert_allclose(
        got.c if gates == 4 else got.h, state[1] if gates == 4 else state, atol=1e-6
    )


def test_a_sequence_has_the_same_bits_alone_and_in_pieces_with_dropout():
    weights, x = weights_of(4, 3), sample((6, 3, 3), np.float32)
    options = {"dropout": 0.5, "stream": Stream(9)}
    batch = samebits.lstm(x, weights, ids=[10, 11, 12], lengths=[2, 6, 4], **options)
    first = samebits.lstm(x[:4, 1:2], weights, ids=[11], **options)
    rest = samebits.lstm(x[4:, 1:2], weights, first.h, first.c, ids=[11], starts=[4], **options)
    assert_same_bits(np.concatenate([first.output, rest.output]), batch.output[:, 1:2])
    assert_same_bits(rest.c, batch.c[:, 1:2])
    assert batch.dropped[:, 1].tolist() == (~batch.masks[:, :, 1]).sum((1, 2)).tolist()
    assert batch.dropped.all() and not batch.output[2:, 0].any()


def test_wrong_weights_and_missing_ids_are_named():
    weights, x = weights_of(3, 2), np.ones((2, 1, 3), np.float32)
    with pytest.raises(ValueError, match=r"weight_ih_l0 has the shape \(12, 3\).*\(16, 3\)"):
        samebits.lstm(x, weights)
    with pytest.raises(ValueError, match="no use: weight_hr_l0"):
        samebits.gru(x, {**weights, "weight_hr_l0": x})
    with pytest.raises(ValueError, match="needs a stream, and ids"):
        samebits.gru(x, weights, dropout=0.5)
    with pytest.raises(ValueError, match="length"):
        samebits.gru(x, weights, lengths=[3])
