"""Small LSTM, GRU and ResNet models, written as a user would. The sizes are odd on purpose."""

import torch
from invariance import Subject
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

BATCH, LENGTH, VOCABULARY, WIDTH, UNITS = 5, 13, 101, 44, 67


class Recurrent(nn.Module):
    def __init__(self, kind: type[nn.RNNBase], bidirectional: bool) -> None:
        super().__init__()
        self.tokens = nn.Embedding(VOCABULARY, WIDTH)
        self.layers = kind(
            WIDTH, UNITS, 2, batch_first=True, dropout=0.2, bidirectional=bidirectional
        )
        self.head = nn.Linear(UNITS * (1 + bidirectional), VOCABULARY)

    def forward(self, tokens: Tensor, lengths: Tensor | None = None) -> Tensor:
        x = self.tokens(tokens)
        if lengths is None:
            return self.head(self.layers(x)[0])
        packed = pack_padded_sequence(x, lengths, batch_first=True, enforce_sorted=False)
        return self.head(pad_packed_sequence(self.layers(packed)[0], batch_first=True)[0])

    def in_pieces(self, tokens: Tensor, size: int) -> Tensor:
        """Each piece starts from the state that the one before left."""
        state, logits = None, []
        for piece in tokens.split(size, 1):
            y, state = self.layers(self.tokens(piece), state)
            logits.append(self.head(y))
        return torch.cat(logits, 1)


def _normed(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


class _Residual(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.first, self.second = _normed(inputs, outputs, 3, stride), _normed(outputs, outputs, 3)
        self.shortcut = nn.Identity() if stride == 1 else _normed(inputs, outputs, 1, stride)

    def forward(self, x: Tensor) -> Tensor:
        return (self.second(self.first(x).relu_()) + self.shortcut(x)).relu_()


def resnet() -> nn.Module:
    stem = _normed(3, 12, 5), nn.ReLU(), nn.MaxPool2d(3, 2, 1)
    head = nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Dropout(0.2), nn.Linear(21, 10)
    return nn.Sequential(*stem, _Residual(12, 12, 1), _Residual(12, 21, 2), *head)


def _tokens() -> Tensor:
    return torch.randint(VOCABULARY, (BATCH, LENGTH))


LSTM = Subject("lstm", lambda: Recurrent(nn.LSTM, bidirectional=False), _tokens)
GRU = Subject("gru", lambda: Recurrent(nn.GRU, bidirectional=True), _tokens)
RESNET = Subject("resnet", resnet, lambda: torch.randn(BATCH, 3, 19, 21))
SUBJECTS = [LSTM, GRU, RESNET]
