"""A small GPT, Llama and BERT. No size is a multiple of a vector, so every loop has a tail."""

import torch
from invariance import Subject
from torch import Tensor, nn
from torch.nn import functional

VOCABULARY, WIDTH, HEADS, LAYERS, LENGTH, BATCH = 101, 60, 6, 2, 37, 5
HEAD_SIZE = WIDTH // HEADS

# The keys and values so far, by layer.
Cache = dict[nn.Module, tuple[Tensor, Tensor]]


def _rotated(x: Tensor, positions: Tensor) -> Tensor:
    frequencies = 10000.0 ** -(torch.arange(0, HEAD_SIZE, 2, dtype=torch.float32) / HEAD_SIZE)
    angles = (positions[:, None, :, None] * frequencies).repeat(1, 1, 1, 2)
    first, second = x.chunk(2, -1)
    return (x * angles.cos() + torch.cat([-second, first], -1) * angles.sin()).to(x.dtype)


class _CausalAttention(nn.Module):
    def __init__(self, llama: bool) -> None:
        super().__init__()
        self.llama = llama
        self.heads = [HEADS, 2, 2] if llama else [HEADS] * 3
        self.qkv = nn.Linear(WIDTH, sum(self.heads) * HEAD_SIZE, bias=not llama)
        self.out = nn.Linear(WIDTH, WIDTH, bias=not llama)

    def forward(self, x: Tensor, positions: Tensor, real: Tensor | None, cache: Cache) -> Tensor:
        q, k, v = self.qkv(x).unflatten(2, (-1, HEAD_SIZE)).transpose(1, 2).split(self.heads, 1)
        if self.llama:
            q, k = _rotated(q, positions), _rotated(k, positions)
        if self in cache:
            k, v = (torch.cat(pair, 2) for pair in zip(cache[self], (k, v), strict=True))
        cache[self] = k, v
        earlier = k.size(2) - q.size(2)
        mask = None
        if real is not None or earlier:
            mask = torch.ones(q.size(2), k.size(2), dtype=torch.bool).tril(earlier)
            mask = mask if real is None else mask & real[:, None, None]
        y = functional.scaled_dot_product_attention(
            q, k, v, mask, is_causal=mask is None, enable_gqa=self.llama
        )
        return self.out(y.transpose(1, 2).flatten(2))


class _Block(nn.Module):
    def __init__(self, llama: bool) -> None:
        super().__init__()
        norm = nn.RMSNorm if llama else nn.LayerNorm
        self.llama = llama
        self.norm1, self.attention, self.norm2 = norm(WIDTH), _CausalAttention(llama), norm(WIDTH)
        self.up, self.down = nn.Linear(WIDTH, 394 if llama else 197), nn.Linear(197, WIDTH)
        self.dropout = nn.Dropout(0.1)

    def forward(self, x: Tensor, positions: Tensor, real: Tensor | None, cache: Cache) -> Tensor:
        x = x + self.dropout(self.attention(self.norm1(x), positions, real, cache))
        hidden = self.up(self.norm2(x))
        if self.llama:
            gate, value = hidden.chunk(2, -1)
            hidden = functional.silu(gate) * value
        else:
            hidden = functional.gelu(hidden, approximate="tanh")
        return x + self.dropout(self.down(hidden))


def _from_zero(tokens: Tensor) -> Tensor:
    return torch.arange(tokens.size(1)).expand_as(tokens)


class Decoder(nn.Module):
    """GPT; or Llama, with rotary positions, grouped queries, RMS norms and a gated activation."""

    def __init__(self, llama: bool) -> None:
        super().__init__()
        self.tokens = nn.Embedding(VOCABULARY, WIDTH)
        self.positions = None if llama else nn.Embedding(LENGTH, WIDTH)
        self.blocks = nn.ModuleList(_Block(llama) for _ in range(LAYERS))
        self.norm = nn.RMSNorm(WIDTH) if llama else nn.LayerNorm(WIDTH)
        self.head = nn.Linear(WIDTH, VOCABULARY, bias=False)

    def forward(
        self,
        tokens: Tensor,
        positions: Tensor | None = None,
        real: Tensor | None = None,
        cache: Cache | None = None,
    ) -> Tensor:
        positions = _from_zero(tokens) if positions is None else positions
        x = self.tokens(tokens)
        if self.positions is not None:
            x = x + self.positions(positions)
        for block in self.blocks:
            x = block(x, positions, real, {} if cache is None else cache)
        return self.head(self.norm(x))


class Bert(nn.Module):
    """PyTorch's own encoder, which has fused paths for inference and dropout within attention."""

    def __init__(self) -> None:
        super().__init__()
        self.tokens, self.positions = nn.Embedding(VOCABULARY, WIDTH), nn.Embedding(LENGTH, WIDTH)
        self.norm = nn.LayerNorm(WIDTH)
        layer = nn.TransformerEncoderLayer(WIDTH, HEADS, 197, activation="gelu", batch_first=True)
        self.encoder = nn.TransformerEncoder(layer, LAYERS)
        self.head = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.Tanh(), nn.Linear(WIDTH, VOCABULARY))

    def forward(
        self, tokens: Tensor, positions: Tensor | None = None, real: Tensor | None = None
    ) -> Tensor:
        positions = _from_zero(tokens) if positions is None else positions
        x = self.norm(self.tokens(tokens) + self.positions(positions))
        return self.head(self.encoder(x, src_key_padding_mask=None if real is None else ~real))


def _tokens() -> Tensor:
    return torch.randint(VOCABULARY, (BATCH, LENGTH))


DECODERS = [
    Subject("gpt", lambda: Decoder(llama=False), _tokens),
    Subject("llama", lambda: Decoder(llama=True), _tokens),
]
SUBJECTS = [*DECODERS, Subject("bert", Bert, _tokens)]
