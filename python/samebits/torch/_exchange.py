"""Moving vectors between the ranks of a process group, by its own sends and receives.

A reduction cuts its vectors into one slice for each rank. That rank gets everyone's slice, combines
them, and sends the result back. No transport ever adds, so none can change a bit.
"""

import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from torch import Tensor

Group: TypeAlias = Any  # a ProcessGroup, which a build of PyTorch may lack; or None for no group
Messages: TypeAlias = Iterable[tuple[int, Tensor]]  # with the other rank

_TAG = 0x7362  # apart from a program's own messages, and small enough for any MPI
# The elements of a slice. Longer vectors take several rounds, which keeps the scratch small.
_SLICE = 1 << 19


def place(group: Group) -> tuple[int, int]:
    """This rank, and the count of ranks."""
    return (0, 1) if group is None else (group.rank(), group.size())


def _post(group: Group, sends: Messages, receives: Messages) -> list[Any]:
    """Messages between two ranks match in the order in which they are posted."""
    rank = place(group)[0]
    works = [group.recv([x], peer, _TAG) for peer, x in receives if peer != rank and len(x)]
    return works + [group.send([x], peer, _TAG) for peer, x in sends if peer != rank and len(x)]


def _wait(works: list[Any]) -> None:
    for work in works:
        work.wait()


def gathering(
    group: Group, parts: Sequence[Sequence[Tensor]], counts: Sequence[int], like: Tensor
) -> Callable[[], Tensor]:
    """Sends the vectors parts[r] to rank r, and gets counts[r] from it, each the size of `like`.
    Returns a function that waits for those, and gives them as the rows of a matrix, by rank."""
    rank = place(group)[0]
    rows = like.new_empty(sum(counts), len(like))
    sources = [peer for peer, count in enumerate(counts) for _ in range(count)]
    for row, x in enumerate(parts[rank], sum(counts[:rank])):
        rows[row].copy_(x)
    sends = [(peer, x) for peer, part in enumerate(parts) for x in part]
    works = _post(group, sends, zip(sources, rows.unbind(), strict=True))

    def arrived() -> Tensor:
        _wait(works)
        return rows

    return arrived


def combine(
    group: Group,
    vectors: Sequence[Tensor],
    counts: Sequence[int],
    function: Callable[[Tensor], Tensor],
    out: Tensor,
    root: int | None = None,
) -> None:
    """Rank r gives counts[r] vectors, and `function` makes one row of a matrix of their slices.
    The whole result goes to `out`, which may be one of the vectors, on the root or on all."""
    rank, size = place(group)
    takers = range(size) if root is None else [root]

    def begin(start: int) -> tuple[list[slice], Callable[[], Tensor]]:
        length = min(size * _SLICE, len(out) - start)
        edges = [start + length * peer // size for peer in range(size + 1)]
        slices = list(itertools.starmap(slice, itertools.pairwise(edges)))
        parts = [[x[s] for x in vectors] for s in slices]
        return slices, gathering(group, parts, counts, out[slices[rank]])

    # While a round is combined, the next one's slices and the last one's results are under way.
    rounds = itertools.chain(map(begin, range(0, len(out), size * _SLICE)), [None])
    ahead, returning = next(rounds), list[Any]()
    while ahead is not None:
        (slices, arrived), ahead = ahead, next(rounds)
        result, receives = function(arrived()), []
        if rank in takers:
            out[slices[rank]].copy_(result)
            receives = [(peer, out[s]) for peer, s in enumerate(slices)]
        earlier, returning = returning, _post(group, [(peer, result) for peer in takers], receives)
        _wait(earlier)
    _wait(returning)
