"""Generator states that a release saved still open, and go on with the draws that it recorded.

As a script, it writes them into a release's folder: see tests/released/record.sh.
"""

import json
import pickle
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import pytest
import samebits.torch
import torch
from samebits.torch import scope

RELEASES = sorted(
    path.parent for path in Path(__file__).parents[3].glob("tests/released/*/include")
)
STATES = ["seeded", "drawn", "scopes", "in_a_scope"]


def surroundings(name: str) -> Any:
    return scope("encoder") if name == "in_a_scope" else nullcontext()


def state() -> bytes:
    return bytes(torch.get_rng_state().tolist())


def next_draws() -> list[list[str]]:
    draws = [torch.rand(2), torch.randn(2)]
    with scope("encoder"):
        draws.append(torch.rand(2))
        with scope("tête"):
            draws.append(torch.randn(2))
    with scope("unused so far"):
        draws.append(torch.rand(2))
    return [[x.hex() for x in draw.tolist()] for draw in draws]


def kept_by(dropout: torch.nn.Module) -> list[int]:
    torch.manual_seed(3)
    return dropout(torch.ones(37)).nonzero().flatten().tolist()


def recorded(release: Path) -> dict[str, Any]:
    return json.loads((release / "torch.json").read_bytes())


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def release(request: pytest.FixtureRequest, enabled: None) -> Iterator[Path]:
    yield request.param
    torch.manual_seed(0)  # or the scopes' counts would outlast the test


@pytest.mark.parametrize("name", STATES)
def test_a_state_opens_and_is_saved_again(release: Path, name: str) -> None:
    saved = (release / "torch" / f"{name}.bin").read_bytes()
    torch.manual_seed(99)
    next_draws()
    with surroundings(name):
        torch.set_rng_state(torch.tensor(list(saved), dtype=torch.uint8))
        assert state() == saved
        assert next_draws() == recorded(release)[name]


def test_a_pickled_module_keeps_its_scope(release: Path) -> None:
    dropout = pickle.loads((release / "torch" / "module.pickle").read_bytes())
    assert kept_by(dropout) == recorded(release)["module"] != kept_by(torch.nn.Dropout())


def write(release: Path) -> None:
    assert samebits.__version__ == release.name
    (release / "torch").mkdir()
    results: dict[str, Any] = {}
    for name in STATES:
        torch.manual_seed(2**40 + 7)
        if name != "seeded":
            torch.randn(5)
        if name in ("scopes", "in_a_scope"):
            next_draws()
            next_draws()
        with surroundings(name):
            (release / "torch" / f"{name}.bin").write_bytes(state())
            results[name] = next_draws()
    dropout = scope("dropout")(torch.nn.Dropout())
    (release / "torch" / "module.pickle").write_bytes(pickle.dumps(dropout, 4))
    results["module"] = kept_by(dropout)
    lines = (f'"{name}": {json.dumps(value)}' for name, value in results.items())
    (release / "torch.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", "ascii")


if __name__ == "__main__":
    with samebits.torch.enable():
        write(Path(sys.argv[1]))
