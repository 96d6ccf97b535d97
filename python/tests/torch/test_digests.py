"""The backend's results are those of digests.txt, which `./dev fingerprint` writes."""

import re

import invariance
import pinned
import pytest
import samebits
from pinned import Digests
from samebits.torch._registry import COMPLEX, OVERRIDES

COMMITTED = pinned.parsed(pinned.FILE.read_text(encoding="ascii"))


def assert_as_committed(found: Digests) -> None:
    shared = found.keys() & COMMITTED.keys()
    faults = {
        "changed, and users' results with them": {n for n in shared if found[n] != COMMITTED[n]},
        "no longer computed": {
            n for n in COMMITTED.keys() - shared if re.split("[:/ ]", n)[0] not in pinned.ABSENT
        },
        "new, so run ./dev fingerprint": found.keys() - shared,
    }
    lines = [f"{what}: {', '.join(sorted(names))}" for what, names in faults.items() if names]
    if lines:
        pytest.fail("\n".join(lines), pytrace=False)


def test_every_replaced_operator_has_a_digest_in_each_of_its_types() -> None:
    wanted = {f"{name} {pinned.TYPES[t]}" for name, types in pinned.REPLACED.items() for t in types}
    both = [name for name, it in OVERRIDES.items() if it.dtypes >= COMPLEX]
    wanted |= {f"{name}:complex f32" for name in both if not name.startswith(("_fft", "polar"))}
    assert sorted(wanted - COMMITTED.keys()) == [], "add calls to pinned_calls.py"


def test_the_file_is_as_the_script_writes_it() -> None:
    assert pinned.FILE.read_text(encoding="ascii") == pinned.formatted(COMMITTED)


def test_results_are_the_committed_ones() -> None:
    with invariance.threads(1):
        assert_as_committed(pinned.computed())


@pytest.mark.long
@pytest.mark.parametrize("name", samebits.targets())
def test_they_are_on_three_threads_of_every_target(name: str) -> None:
    with invariance.threads(3), invariance.target(name):
        assert_as_committed(pinned.computed())


@pytest.mark.parametrize("capability", invariance.other_capabilities() or ["default"])
def test_they_are_on_pytorchs_other_instruction_sets(capability: str) -> None:
    assert_as_committed(pinned.parsed(invariance.run_with_capability(capability, pinned.__file__)))
