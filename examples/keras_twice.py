"""Trains a Keras model with a dropout LSTM twice, and prints a hash of its weights each time.

    pip install keras torch
    python examples/keras_twice.py

The two are equal, and stay so with any OMP_NUM_THREADS and any SAMEBITS_TARGET.
"""

import hashlib
import os

os.environ["KERAS_BACKEND"] = "torch"

import keras
import samebits.torch
import torch


def train() -> str:
    keras.utils.set_random_seed(1)
    tokens = torch.randint(100, (96, 20))
    labels = (tokens[:, :10].sum(1) > tokens[:, 10:].sum(1)).float()
    model = keras.Sequential(
        [
            keras.layers.Embedding(100, 48),
            keras.layers.LSTM(200, dropout=0.2, recurrent_dropout=0.2),
            keras.layers.Dense(1, activation="sigmoid"),
        ]
    )
    model.compile(optimizer="adam", loss="binary_crossentropy")
    model.fit(tokens, labels, batch_size=32, epochs=2, verbose=0)
    return hashlib.sha256(b"".join(w.tobytes() for w in model.get_weights())).hexdigest()[:16]


if __name__ == "__main__":
    with samebits.torch.enable():
        print(train())
        print(train())
