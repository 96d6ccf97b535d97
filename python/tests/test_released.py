"""Accumulators and streams that a release saved still open, with the results that it recorded.

As a script, it writes them into a release's folder: see tests/released/record.sh.
"""

import json
import pickle
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import samebits
from samebits import Accumulator, Stream

RELEASES = sorted(
    path.parent for path in Path(__file__).parents[2].glob("tests/released/*/include")
)
CLASSES = {"accumulators": Accumulator, "streams": Stream}
PICKLE_PROTOCOL = 4
RESULTS = {"sum": "sum mean", "dot": "dot", "moments": "sum mean norm var std"}


def observed(subject: Accumulator | Stream) -> dict[str, Any]:
    """All that an accumulator can say, or a stream's next draws, which use it up."""
    if isinstance(subject, Stream):
        return {
            "position": subject.position,
            "bits": subject.bits(3).tolist(),
            "normal": [x.hex() for x in subject.normal(3).tolist()],
            "integers": subject.integers(3, -5, 1000).tolist(),
            "child": subject.child("next").bits(2).tolist(),
        }

    def results() -> dict[str, list[str]]:
        methods = {name: getattr(subject, name) for name in RESULTS[subject.kind].split()}
        types = np.float64, np.float32
        return {name: [float(it(dtype)).hex() for dtype in types] for name, it in methods.items()}

    found = {"kind": subject.kind, "count": subject.count, "results": results()}
    # Taking the rounded total away lays bare the digits below it.
    total = subject.dot() if subject.kind == "dot" else subject.sum()
    subject.add([-total], [1.0] if subject.kind == "dot" else None)
    return found | {"without the total": results()}


def recorded(kind: str) -> list[Any]:
    return [
        pytest.param(kind, release / kind / name, results, id=f"{release.name}-{kind}-{name}")
        for release in RELEASES
        for name, results in json.loads((release / f"{kind}.json").read_bytes()).items()
    ]


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "stem" in metafunc.fixturenames:
        cases = [case for kind in CLASSES for case in recorded(kind)]
        metafunc.parametrize(("kind", "stem", "results"), cases)


def test_every_saved_file_has_its_results() -> None:
    assert RELEASES
    for kind in CLASSES:
        files = {path.with_suffix("") for release in RELEASES for path in release.glob(f"{kind}/*")}
        assert files and files == {case.values[1] for case in recorded(kind)}


def test_saved_bytes_open_and_are_saved_again(kind: str, stem: Path, results: Any) -> None:
    saved = stem.with_suffix(".bin").read_bytes()
    subject = CLASSES[kind].from_bytes(saved)
    assert subject.to_bytes() == saved
    assert observed(subject) == results


def test_pickles_open_and_are_saved_again(kind: str, stem: Path, results: Any) -> None:
    saved = stem.with_suffix(".pickle").read_bytes()
    subject = pickle.loads(saved)
    assert type(subject) is CLASSES[kind]
    assert pickle.dumps(subject, PICKLE_PROTOCOL) == saved
    assert observed(subject) == results


def accumulators() -> Iterator[tuple[str, Accumulator]]:
    stream, limits = Stream(1, "released"), np.finfo(np.float64)
    every_exponent = np.ldexp(stream.uniform(2098, -1, 1), np.arange(-1074, 1024))
    data = {
        "empty": np.empty(0),
        "few": np.array([0.1, -0.7, 3], np.float32),
        "halves": stream.normal(67, dtype=np.float16),
        "negative": stream.uniform(67, -9, -1),
        "zeros": np.array([-0.0, -0.0]),
        "subnormal": np.array([5e-324, 1e-310, -3e-320]),
        "huge": np.array([limits.max, limits.max, 1]),
        "infinity": np.array([1, np.inf]),
        "minus_infinity": np.array([1, -np.inf]),
        "both_infinities": np.array([np.inf, 1, -np.inf]),
        "nan": np.array([1, np.nan]),
        "every_exponent": every_exponent,
        "long": stream.normal(1_000_003, 5, 3),
    }
    for kind in RESULTS:
        for name, x in data.items():
            accumulator = Accumulator(kind).add(x, np.roll(np.abs(x), 1) if kind == "dot" else None)
            for _ in range(40 if name == "long" else 0):  # for a count past 2^59
                accumulator.merge(accumulator)
            yield f"{kind}_{name}", accumulator


def streams() -> Iterator[tuple[str, Stream]]:
    yield "fresh", Stream(0)
    for name, stream, position in [
        ("named", Stream(2**64 - 1, "données"), 37),
        ("child", Stream(7, "model").child("layer").child(3), 2**32 + 1),
        ("near_the_end", Stream(7), 2**64 - 10),
    ]:
        stream.position = position
        yield name, stream


def write(release: Path) -> None:
    assert samebits.__version__ == release.name
    for kind, subjects in ("accumulators", accumulators()), ("streams", streams()):
        (release / kind).mkdir()
        lines = []
        for name, subject in subjects:
            (release / kind / f"{name}.bin").write_bytes(subject.to_bytes())
            (release / kind / f"{name}.pickle").write_bytes(pickle.dumps(subject, PICKLE_PROTOCOL))
            lines.append(f'"{name}": {json.dumps(observed(subject))}')
        (release / f"{kind}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", "ascii")


if __name__ == "__main__":
    write(Path(sys.argv[1]))
