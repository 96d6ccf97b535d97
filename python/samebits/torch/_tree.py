"""The order in which micro-batches are added, and the ranks' shares of them.

A span of micro-batches sums to its first half plus its second, and the first takes the odd one.
That tree depends only on their count. A rank adds up the subtrees that lie within its share, and
the rest of the tree is the same whoever adds it. Over 2^k ranks each share is one subtree.
"""

from collections.abc import Mapping

from torch import Tensor


def halves(span: range) -> tuple[range, range]:
    middle = (len(span) + 1) // 2
    return span[:middle], span[middle:]


def shares(span: range, ranks: int) -> list[range]:
    """A run of the span for each rank, in order. None is longer than it has to be."""
    if ranks % 2 == 0:
        return [share for half in halves(span) for share in shares(half, ranks // 2)]
    edges = [-(-len(span) * rank // ranks) for rank in range(ranks + 1)]
    return [span[edges[rank] : edges[rank + 1]] for rank in range(ranks)]


def subtrees(span: range, share: range) -> list[range]:
    """The largest subtrees of the span that lie within the share, in order: at most two a level."""
    if max(span.start, share.start) >= min(span.stop, share.stop):
        return []
    if share.start <= span.start and span.stop <= share.stop:
        return [span]
    return [subtree for half in halves(span) for subtree in subtrees(half, share)]


def total(span: range, sums: Mapping[range, Tensor]) -> Tensor:
    """From the sums of subtrees that make up the span, which it overwrites."""
    if span in sums:
        return sums[span]
    first, second = halves(span)
    return total(first, sums).add_(total(second, sums))
