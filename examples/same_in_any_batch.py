"""Two unmodified Hugging Face models give a text the same bits alone and in a padded batch.

Needs `pip install transformers`, and downloads about 450 MB of weights the first time.
"""

from typing import Any

import samebits.torch
import torch
from torch import Tensor
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer

TEXTS = [
    "The capital of France is",
    "Floating-point addition is not associative, which means that",
    "Hello",
    "Once upon a time, in a small village at the foot of a very tall mountain, there lived",
    "To make bread you need flour, water and",
    "Two plus two",
    "The committee met on Tuesday and, after a long debate, decided",
    "Rain again today, so",
]


def generated_logits(model: Any, tokenizer: Any, texts: list[str]) -> Tensor:
    """The logits behind each of 8 new tokens: (text, token, vocabulary)."""
    output = model.generate(
        **tokenizer(texts, padding=True, return_tensors="pt"),
        min_new_tokens=8,
        max_new_tokens=8,
        do_sample=False,
        pad_token_id=tokenizer.pad_token_id,
        output_logits=True,
        return_dict_in_generate=True,
    )
    return torch.stack(output.logits, 1)


def embeddings(model: Any, tokenizer: Any, texts: list[str]) -> Tensor:
    """The mean over the real tokens, scaled to length 1."""
    inputs = tokenizer(texts, padding=True, return_tensors="pt")
    real = inputs["attention_mask"][..., None]
    means = (model(**inputs).last_hidden_state * real).sum(1) / real.sum(1)
    return torch.nn.functional.normalize(means)


@torch.no_grad()
def changed_by_batching(function: Any, model: Any, tokenizer: Any) -> str:
    together = function(model, tokenizer, TEXTS)
    alone = torch.cat([function(model, tokenizer, [text]) for text in TEXTS])
    changed = together.view(torch.int32) != alone.view(torch.int32)
    return f"{changed.sum()} of {changed.numel()}"


def compare(name: str, function: Any, model: Any, tokenizer: Any) -> None:
    print(f"{name}, stock: {changed_by_batching(function, model, tokenizer)} values change")
    with samebits.torch.enable():
        print(f"{name}, samebits: {changed_by_batching(function, model, tokenizer)} values change")


def main() -> None:
    name = "distilbert/distilgpt2"
    tokenizer = AutoTokenizer.from_pretrained(name, padding_side="left")
    tokenizer.pad_token = tokenizer.eos_token
    compare(name, generated_logits, AutoModelForCausalLM.from_pretrained(name), tokenizer)

    name = "sentence-transformers/all-MiniLM-L6-v2"
    compare(name, embeddings, AutoModel.from_pretrained(name), AutoTokenizer.from_pretrained(name))


if __name__ == "__main__":
    main()
