"""Fine-tunes a small Hugging Face model to the same weights on any number of ranks, however often
it is stopped and on whatever it resumes.

    torchrun --standalone --nproc-per-node 4 resume_anywhere.py --checkpoint run.pt --stop-after 3
    torchrun --standalone --nproc-per-node 3 resume_anywhere.py --checkpoint run.pt
    python resume_anywhere.py

The last two print the same hash. Needs `pip install transformers`, and downloads about 90 MB.
"""

import argparse
import hashlib
import os
from pathlib import Path
from typing import Any

import samebits.torch
import torch
import torch.distributed as dist
from samebits.torch.distributed import backward
from torch import Tensor
from transformers import AutoModelForSequenceClassification, AutoTokenizer

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
STEPS, MICRO_BATCHES, MICRO_BATCH = 6, 5, 2
REVIEWS = [
    (f"The {thing} was {verdict}.", label)
    for thing in ("film", "soup", "hotel by the station", "second act", "service")
    for label, verdicts in enumerate([("dull", "a waste of money"), ("superb", "well worth it")])
    for verdict in verdicts
]


def save(path: Path, state: dict[str, Any]) -> None:
    """A kill at any moment leaves a whole checkpoint."""
    partial = path.with_name(path.name + ".partial")
    torch.save(state, partial)
    partial.replace(path)


def train(checkpoint: Path | None, stop_after: int, leads: bool) -> None:
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForSequenceClassification.from_pretrained(MODEL, num_labels=2).train()
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-4)
    torch.manual_seed(1)
    done = 0
    if checkpoint and checkpoint.exists():
        state = torch.load(checkpoint)
        done = state["done"]
        model.load_state_dict(state["model"])
        optimizer.load_state_dict(state["optimizer"])
        torch.set_rng_state(state["random"])

    def loss_of(indices: Tensor) -> Tensor:
        texts, labels = zip(*(REVIEWS[i] for i in indices), strict=True)
        inputs = tokenizer(list(texts), padding=True, return_tensors="pt")
        return model(**inputs, labels=torch.tensor(labels)).loss

    while done < stop_after:
        chosen = torch.randperm(len(REVIEWS))[: MICRO_BATCHES * MICRO_BATCH]
        loss = backward(model, loss_of, chosen.split(MICRO_BATCH))
        optimizer.step()
        optimizer.zero_grad()
        done += 1
        if leads and checkpoint:
            states = {"model": model.state_dict(), "optimizer": optimizer.state_dict()}
            save(checkpoint, {"done": done, "random": torch.get_rng_state(), **states})
        if leads:
            print(f"step {done}: loss {loss:.6f}", flush=True)

    if leads:
        weights = b"".join(x.numpy().tobytes() for x in model.state_dict().values())
        print(f"weights after {done} steps: {hashlib.sha256(weights).hexdigest()[:16]}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Fine-tune, stop, and resume on any ranks.")
    parser.add_argument("--checkpoint", type=Path, help="resume from it, and save each step to it")
    parser.add_argument("--stop-after", type=int, default=STEPS, metavar="STEP")
    options = parser.parse_args()
    samebits.torch.enable()
    if "RANK" in os.environ:
        dist.init_process_group("gloo")
    train(options.checkpoint, options.stop_after, leads=os.environ.get("RANK", "0") == "0")
    if dist.is_initialized():
        dist.barrier()
        dist.destroy_process_group()


if __name__ == "__main__":
    main()
